#include "watch/cuda/rules/log.h"

#include "base/numbers.h"
#include "base/patterns.h"
#include "catalog/codes.h"
#include "rules/rule.h"
#include "watch/frames.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool is_like(const char *text, const char *pattern) {
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

/* The wording is that of drivers 575 to 595 and runtime 13.0. The first that fits is taken. */
static const struct {
    const char *words;
    gwi_rule_id rule;
    const char *fix; /* where the words tell more than the rule does */
} known[] = {
    {"*cannot be NULL*", GWI_RULE_CUDA_NULL_ARGUMENT, NULL},
    {"*invalid*flags*", GWI_RULE_CUDA_FLAGS, NULL},
    {"*flags is *valid*", GWI_RULE_CUDA_FLAGS, NULL},
    {"*flags* must be *", GWI_RULE_CUDA_FLAGS, NULL},
    {"*cluster dimensions*evenly divide*", GWI_RULE_LAUNCH_CLUSTER,
     "round each side of the grid up to a multiple of the cluster's: the grid counts blocks"},
    {"*cluster size*exceeds portable size*", GWI_RULE_LAUNCH_CLUSTER,
     "use a smaller cluster, or set the kernel's cudaFuncAttributeNonPortableClusterSizeAllowed "
     "with `cudaFuncSetAttribute`"},
    {"*block dimensions*zero*", GWI_RULE_LAUNCH_EMPTY_GROUP, NULL},
    {"*block dimensions*exceed*", GWI_RULE_LAUNCH_GROUP_LIMIT, NULL},
    {"*grid dimension*nonzero*", GWI_RULE_LAUNCH_EMPTY, NULL},
    {"*grid dimension*exceeds*", GWI_RULE_LAUNCH_GRID_LIMIT, NULL},
    {"*dynamic shared memory size of*exceeds*", GWI_RULE_LAUNCH_LOCAL_MEMORY,
     "ask for less, or raise the kernel's cudaFuncAttributeMaxDynamicSharedMemorySize with "
     "`cudaFuncSetAttribute`, up to the device's sharedMemPerBlockOptin"},
    {"*no CUDA context is current*", GWI_RULE_NO_CURRENT_CONTEXT, NULL},
    {"*invalid device number*", GWI_RULE_CUDA_DEVICE_ORDINAL, NULL},
};

/* The catalogue's advice may start with reading the log, which has been done. */
static gw_status without_advice_to_log(gw_status failure) {
    char fix[512];
    gw_get(failure, GW_FIELD_FIX, fix, sizeof fix);
    const char *rest = strstr(fix, "; ");
    return rest && is_like(fix, "run with `CUDA_LOG_FILE*") ? gwi_fix(failure, "%s", rest + 2)
                                                            : failure;
}

/* The catalogue's guesses for this status are about copies and launches. */
static bool outdoes_the_guesses(gw_status failure, const char *words) {
    char call[64];
    gw_get(failure, GW_FIELD_CALL, call, sizeof call);
    return failure.code == GWI_CUDA_ERROR_INVALID_VALUE &&
           (*words || (*call && !strstr(call, "Launch") && !strstr(call, "Mem") &&
                       !strstr(call, "Free") && !strstr(call, "LastError")));
}

gw_status gwi_explain_by_cuda_log(gw_status failure, const char *words) {
    if (gw_get(failure, GW_FIELD_RULE, NULL, 0) > 0)
        return *words ? gw_set_fact(failure, "driver_log", words) : failure;
    gwi_add_why(failure, "%s", *words ? words : "the reason is unknown: the driver gave none");
    for (size_t i = 0; i < GWI_COUNT(known); i++) {
        if (!is_like(words, known[i].words))
            continue;
        gwi_apply_rule(failure, known[i].rule);
        return known[i].fix ? gwi_fix(failure, "%s", known[i].fix) : failure;
    }
    if (outdoes_the_guesses(failure, words))
        return gwi_fix(failure, *words ? "change the argument that this reason is about"
                                       : "hold each argument against this function's reference: "
                                         "a NULL pointer, unknown flags, a value out of range");
    return without_advice_to_log(failure);
}

int32_t gwi_code_of_runtime_refusal(const char *words) {
    static const struct {
        const char *words, *status;
    } refusals[] = {
        {"* cannot be NULL", "cudaErrorInvalidValue"},
        {"value of * is *valid", "cudaErrorInvalidValue"},
        {"invalid value for *", "cudaErrorInvalidValue"},
        {"invalid device number *", "cudaErrorInvalidDevice"},
        {"* with a non-primary current context", "cudaErrorIncompatibleDriverContext"},
    };
    for (size_t i = 0; i < GWI_COUNT(refusals); i++) {
        if (is_like(words, refusals[i].words))
            return gw_entry_by_name(refusals[i].status)->code;
    }
    return 0;
}

bool gwi_is_cuda_probe(const char *function, int32_t code) {
    /* The runtime's numbers for these are the driver's. */
    static const struct {
        const char *function, *status; /* NULL for any */
    } probes[] = {
        /* Is there a context, or has the process begun to exit? */
        {"cuCtxGet*", "CUDA_ERROR_INVALID_CONTEXT"},
        {"cuCtxGet*", "CUDA_ERROR_CONTEXT_IS_DESTROYED"},
        {"cuCtxGet*", "CUDA_ERROR_NOT_INITIALIZED"},
        {"*", "CUDA_ERROR_DEINITIALIZED"},
        /* What kind of memory is this? */
        {"*PointerGetAttribute*", "CUDA_ERROR_INVALID_VALUE"},
        {"*PointerGetAttribute*", "CUDA_ERROR_INVALID_CONTEXT"},
        {"*HostGetFlags", "CUDA_ERROR_INVALID_VALUE"},
        {"cuMemGetAddressRange", "CUDA_ERROR_NOT_FOUND"},
        {"cuMemRetainAllocationHandle", "CUDA_ERROR_INVALID_VALUE"},
        /* Does this driver, device or module have it? */
        {"cuInit", "CUDA_ERROR_NO_DEVICE"},
        {"cudaGetDeviceCount", "CUDA_ERROR_NO_DEVICE"},
        {"cudaDriverGetVersion", "CUDA_ERROR_NO_DEVICE"},
        {"cuInit", "CUDA_ERROR_STUB_LIBRARY"},
        {"*GetDeviceCount", "CUDA_ERROR_STUB_LIBRARY"},
        {"*DriverGetVersion", "CUDA_ERROR_STUB_LIBRARY"},
        {"cudaFuncGetAttributes", "CUDA_ERROR_NO_BINARY_FOR_GPU"},
        {"cuGetProcAddress", NULL},
        {"cuGetExportTable", NULL},
        {"cudaGetDriverEntryPoint*", NULL},
        {"cuGetError*", NULL},
        {"*DeviceGetAttribute", "CUDA_ERROR_INVALID_VALUE"},
        {"*DeviceGet*", "CUDA_ERROR_NOT_SUPPORTED"},
        {"cuMemCreate", "CUDA_ERROR_NOT_PERMITTED"},
        {"cuMemCreate", "CUDA_ERROR_NOT_SUPPORTED"},
        {"cuModuleGetGlobal", "CUDA_ERROR_NOT_FOUND"},
        {"cuLibraryGetGlobal", "CUDA_ERROR_NOT_FOUND"},
        {"cuLibraryGetManaged", "CUDA_ERROR_NOT_FOUND"},
        /* Has it been done already, or can it be done the quick way? */
        {"*EnablePeerAccess", "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"},
        {"*DisablePeerAccess", "CUDA_ERROR_PEER_ACCESS_NOT_ENABLED"},
        {"*HostRegister", "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"},
        {"*GraphExecUpdate", "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE"},
    };
    const gw_entry *entry = gw_entry_by_code(GW_API_CUDA, code);
    char plain[64]; /* CUPTI's names have a version, such as _v2 */
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(function, "_"), function);
    for (size_t i = 0; i < GWI_COUNT(probes); i++) {
        const char *status = probes[i].status;
        if ((!status || (entry && strcmp(entry->name, status) == 0)) &&
            is_like(plain, probes[i].function))
            return true;
    }
    return false;
}

bool gwi_is_cuda_lookup(const char *function) {
    return (strstr(function, "Get") && !strstr(function, "LastError")) ||
           strcmp(function, "cuInit") == 0;
}

bool gwi_is_cuda_misfit(gw_api api, int32_t code) {
    return (api == GW_API_CUDART && code == GWI_cudaErrorInsufficientDriver) ||
           ((api == GW_API_CUDA || api == GW_API_CUDART) &&
            (code == GWI_CUDA_ERROR_NO_BINARY_FOR_GPU ||
             code == GWI_CUDA_ERROR_UNSUPPORTED_PTX_VERSION));
}

bool gwi_is_failed_cuda_start(const char *function, int32_t code) {
    return code == GWI_CUDA_ERROR_STUB_LIBRARY ||
           (strcmp(function, "cuInit") == 0 && code != GWI_CUDA_ERROR_INVALID_VALUE);
}

/* It makes the context that it lacks, and looks for more than the program named. */
bool gwi_cuda_runtime_deals_with(const char *function, int32_t code) {
    if (gwi_is_failed_cuda_start(function, code))
        return false;
    return code == GWI_CUDA_ERROR_NOT_INITIALIZED || code == GWI_CUDA_ERROR_INVALID_CONTEXT ||
           code == GWI_CUDA_ERROR_CONTEXT_IS_DESTROYED ||
           (gwi_is_cuda_lookup(function) &&
            (code == GWI_CUDA_ERROR_INVALID_HANDLE || code == GWI_CUDA_ERROR_NOT_FOUND));
}

bool gwi_cuda_call_needs_a_gpu(const char *function) {
    static const char *const work[] = {"cudaMalloc*",       "cudaHostAlloc",    "cudaMemcpy*",
                                       "cudaMemset*",       "cudaLaunch*",      "cudaSetDevice",
                                       "cudaStreamCreate*", "cudaEventCreate*", NULL};
    return gwi_matches_any(function, work);
}
