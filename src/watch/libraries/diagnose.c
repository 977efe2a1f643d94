#include "watch/libraries/diagnose.h"

#include "base/patterns.h"
#include "catalog/apis.h"
#include "catalog/codes.h"
#include "error/amend.h"
#include "error/record.h"
#include "rules/setup.h"
#include "watch/cuda/diagnose.h"
#include "watch/cuda/driver.h"
#include "watch/cuda/rules/log.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/rules/rules.h"
#include "watch/report.h"

static gw_status explain_no_driver(gw_status failure) {
    return gwi_add_why(gwi_apply_rule(failure, GWI_RULE_CUDA_NO_DRIVER),
                       "no NVIDIA driver could be loaded: libcuda.so.1 was not found");
}

/* `code` is cuInit's. */
static gw_status explain_start(gw_api api, int32_t own, int32_t code) {
    gwi_cuda_setup setup = gwi_cuda_setup_here();
    if (!*setup.driver_path && gwi_path_of_attached(GW_API_CUDA))
        setup.driver_path = gwi_path_of_attached(GW_API_CUDA);
    gw_status status = gwi_explain_cuda_start(gw_make(GW_API_CUDA, code), &setup);
    if (api == GW_API_CUDART)
        return gwi_recode(status, api, own);
    char fix[GWI_MAX_TEXT];
    gw_get(status, GW_FIELD_FIX, fix, sizeof fix);
    gwi_add_why(gwi_fix(status, "%s", fix), "so CUDA failed to start, with %s", gw_name(status));
    return gwi_recode(status, api, own);
}

/* The command finds the file whose runtime is too new, by these facts. */
static gw_status explain_old_driver(const gwi_library_call *call, gw_status failure) {
    int (*ask)(int *) = (int (*)(int *))gwi_function_beside(call, "cudaDriverGetVersion");
    int version = 0;
    if (!ask || ask(&version) != 0)
        return failure;
    if (version == 0)
        return gwi_path_of_attached(GW_API_CUDA) ? failure : explain_no_driver(failure);
    gw_set_fact(failure, "driver", gwi_path_of_attached(GW_API_CUDA));
    return gwi_add_why(gw_set_fact_int(failure, "driver_version", version),
                       "the driver supports CUDA %d.%d", version / 1000, version % 1000 / 10);
}

/* Success unless the runtime has failed to start. */
static gw_status explain_runtime_start(const gwi_library_call *call, gw_api api, int32_t code) {
    if (api == GW_API_HIP)
        return gwi_explain_hip_start(call, code);
    if (code == GWI_cudaErrorInsufficientDriver)
        return explain_old_driver(call, gw_make(api, code));
    if (code == gwi_failed_cuda_start() || code == GWI_cudaErrorStubLibrary ||
        code == GWI_cudaErrorNoDevice)
        return explain_start(api, code, code);
    return gw_ok();
}

/* Finding no GPU is a probe while the program only asks, and an error once it counts on one. Every
 * later call repeats the status, and one error is enough. */
static void report_failed_start(gw_status status, const gwi_stub *stub) {
    static const char *const questions[] = {"*GetDeviceCount", "*GetDevice", "*Version", "hipInit",
                                            NULL};
    static atomic_bool has_failed, has_counted_on_it;
    const char *name = stub->name.text;
    bool is_first = !atomic_exchange(&has_failed, true);
    bool asks = gwi_matches_any(name, questions);
    if (stub->function->action == GWI_DOES_READ_LAST_ERROR && !is_first)
        return;
    bool counts_on_it = !asks && (is_first || stub->function->action >= GWI_DOES_WORK ||
                                  gwi_cuda_call_needs_a_gpu(name));
    counts_on_it = counts_on_it && !atomic_exchange(&has_counted_on_it, true);
    gwi_report_attempt(
        gw_set(status, GW_FIELD_CALL, "%s", name), counts_on_it ? GWI_ERROR : GWI_PROBE,
        &(gwi_attempt){
            .call = name, .purpose = GWI_LOOKUP, .is_failed_start = true, .is_weighed = true});
}

/* A library's refusal of an argument owes nothing to the driver. */
static bool may_come_from_below(gw_status failure) {
    gw_class kind = gw_class_of(failure);
    return gwi_api((gw_api)failure.api)->layered && kind != GW_CLASS_INVALID_ARGUMENT &&
           kind != GW_CLASS_UNSUPPORTED;
}

static gw_status explain_by_inner(gwi_cuda_thread *thread, gw_status failure,
                                  gwi_severity *severity) {
    gw_status inner = gwi_diagnose_cuda(&thread->inner, thread->inner_reason, severity);
    char why[GWI_MAX_TEXT], fix[GWI_MAX_TEXT], call[64];
    gw_get(inner, GW_FIELD_WHY, why, sizeof why);
    gw_get(inner, GW_FIELD_FIX, fix, sizeof fix);
    gw_get(inner, GW_FIELD_CALL, call, sizeof call);
    gw_set(inner, GW_FIELD_WHY, "inside it, %s failed with %s", call, gwi_name_to_show(inner));
    gwi_fix(gwi_add_why(inner, "%s", why), "%s", fix);
    return gwi_recode(inner, (gw_api)failure.api, failure.code);
}

static gw_status explain(gwi_cuda_thread *thread, const gwi_library_call *call, int32_t code,
                         gwi_severity *severity) {
    gw_api api = gwi_stub_of(call)->function->api;
    gw_status status = gwi_explain_arguments(gw_make(api, code), call);
    if (gw_get(status, GW_FIELD_RULE, NULL, 0) > 0 || !may_come_from_below(status))
        return status;
    bool needs_a_gpu = gwi_starts_the_gpu(call, code);
    if (needs_a_gpu && gwi_failed_cuda_start())
        return explain_start(api, code, gwi_failed_cuda_start());
    if (needs_a_gpu && !gwi_path_of_attached(GW_API_CUDA) && !gwi_path_of_attached(GW_API_HIP))
        return explain_no_driver(status);
    if (thread->inner.code && !thread->inner_probed &&
        !gwi_cuda_runtime_deals_with(thread->inner.function, thread->inner.code))
        return explain_by_inner(thread, status, severity);
    return status;
}

bool gwi_report_library_failure(gwi_cuda_thread *thread, const gwi_library_call *call,
                                int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    if (gwi_is_driver_or_runtime(api)) {
        gw_status start = api == GW_API_CUDA ? gw_ok() : explain_runtime_start(call, api, code);
        if (gw_failed(start))
            report_failed_start(start, stub);
        return gw_failed(start);
    }
    const gw_entry *entry = gw_entry_by_code(api, code);
    if (entry && !entry->failure)
        return true;
    gwi_severity severity = gwi_is_library_probe(call, code) ? GWI_PROBE : GWI_ERROR;
    gw_status status =
        gw_set(explain(thread, call, code, &severity), GW_FIELD_CALL, "%s", stub->name.text);
    gwi_add_own_words(status, call, thread->last_message, sizeof thread->last_message);
    gwi_report_attempt(
        status, severity,
        &(gwi_attempt){.call = stub->name.text,
                       .purpose = stub->function->action == GWI_DOES_WORK ? GWI_LAUNCH
                                  : gwi_is_cuda_lookup(stub->name.text)   ? GWI_LOOKUP
                                                                          : GWI_MAKING});
    return true;
}
