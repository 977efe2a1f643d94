#include "run/fresh_start.h"

#include "catalog/apis.h"
#include "catalog/codes.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"
#include "doctor/judge/machine_queries.h"
#include "doctor/judge/verdict.h"
#include "error/amend.h"
#include "rules/rule.h"
#include "rules/setup.h"
#include "run/icd_visits.h"
#include "run/memory.h"
#include "vendor/cuda.h"
#include "vendor/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef struct listing {
    size_t size;
    char text[1 << 16];
} listing;

/* It is in a file that the new process has as its input. */
typedef struct request {
    enum {
        START_CUDA,
        ASK_CUDA_VERSION,
        START_OPENCL,
        START_EACH_ICD
    } kind;
    char library[PATH_MAX];
    int cuda_major;
    bool loader_reads_icds;

    int cuda_version;
    bool has_answered, has_layer;
    gw_record result;
    listing libraries;
} request;

/* The new process asks only for those of the doctor's facts that bear on its request. */
static gwi_machine machine;

/* The judge's first record, with the complaints about any other drivers. */
static gw_status ask(void (*judge)(const gwi_machine *, gwi_verdict *)) {
    static gwi_verdict verdict;
    gwi_read_host("", &machine.host);
    machine.cuda.is_needed = machine.opencl.is_needed = true;
    judge(&machine, &verdict);
    for (size_t i = 1; i < verdict.count; i++) {
        char why[2 * GWI_PATH];
        gw_get(verdict.problems[i], GW_FIELD_WHY, why, sizeof why);
        if (gwi_has_rule(verdict.problems[i], GWI_RULE_OPENCL_ICD_BROKEN))
            gwi_add_why(*verdict.problems, "%s", why);
    }
    return *verdict.problems;
}

static void add_own_libraries(listing *all) {
    gwi_strings own = {0};
    gwi_read_libraries(getpid(), "", NULL, &own);
    if (own.text && own.size <= sizeof all->text - all->size) {
        memcpy(all->text + all->size, own.text, own.size);
        all->size += own.size;
    }
    free(own.text);
}

/* The runtime compares the versions before it starts the driver. */
static gw_status load_cuda(request *it) {
    const gwi_cuda *cuda = gwi_load_driver(&gwi_cuda_library, it->library, machine.cuda.library);
    if (!cuda)
        return gwi_no_cuda_driver(dlerror());
    if (cuda->cuDriverGetVersion && cuda->cuDriverGetVersion(&it->cuda_version) == 0 &&
        it->cuda_major)
        GWI_TRY(gwi_check_runtime(it->cuda_major, it->cuda_version));
    bool is_stub =
        it->kind == START_CUDA && cuda->cuInit && cuda->cuInit(0) == GWI_CUDA_ERROR_STUB_LIBRARY;
    return is_stub
               ? gw_set(gw_make(GW_API_CUDA, GWI_CUDA_ERROR_STUB_LIBRARY), GW_FIELD_CALL, "cuInit")
               : gw_ok();
}

static gw_status start_cuda(request *it) {
    machine.cuda.start = load_cuda(it);
    if (!gw_failed(machine.cuda.start))
        return gw_ok();
    gwi_find_copies("", &machine.copies);
    gwi_mark_loaded_copy(&machine.copies, GWI_LIBCUDA, machine.cuda.library);
    return ask(gwi_judge_cuda_start);
}

/* The layer gets a run of its own, which nobody serves, to show that it was started. */
static gw_status start_opencl(request *it) {
    gwi_memory memory = {0};
    char address[256];
    const gwi_opencl *cl = gwi_load(&gwi_opencl_library, it->library);
    if (!cl || !cl->clGetPlatformIDs || gwi_open_memory(&memory) != 0)
        _exit(1);
    memory.shared->closed = true;
    gwi_spell_address(&memory, "", address, sizeof address);
    setenv(GWI_WATCH_VARIABLE, address, 1);
    cl_uint count = 0;
    cl_int code = cl->clGetPlatformIDs(0, NULL, &count);
    it->has_layer = gwi_has_api(memory.shared->watched_apis, GW_API_OPENCL);
    add_own_libraries(&it->libraries);
    if (code == GWI_CL_PLATFORM_NOT_FOUND_KHR || (code == 0 && count == 0))
        return gwi_no_opencl_platform(getenv("OCL_ICD_VENDORS"));
    return code == 0 ? gw_ok() : gw_make(GW_API_OPENCL, code);
}

typedef struct lone_start {
    gwi_icd icd;
    listing libraries;
} lone_start;

static gw_status start_alone(void *facts) {
    lone_start *it = facts;
    gw_status status = gwi_start_icd(&it->icd);
    if (it->icd.platforms > 0)
        add_own_libraries(&it->libraries);
    return status;
}

static gw_status start_each_icd(request *it) {
    static lone_start one;
    gwi_icds *icds = &machine.icds;
    gwi_find_icds("", icds);
    for (gwi_icd *icd = icds->at; icd < icds->at + icds->count; icd++) {
        one.icd = *icd;
        if (!*icd->complaint)
            (void)gwi_probe(start_alone, &one, sizeof one, GWI_CHILD_SECONDS);
        *icd = one.icd;
    }
    it->libraries = one.libraries;
    GWI_KEEP(machine.opencl.library, it->library);
    machine.opencl.start = gwi_no_opencl_platform(getenv("OCL_ICD_VENDORS"));
    gw_status reason = ask(gwi_judge_opencl_start);
    if (gwi_has_rule(reason, GWI_RULE_OPENCL_ICD_BROKEN)) /* this is what the program was told */
        reason = gwi_recode(reason, GW_API_OPENCL, GWI_CL_PLATFORM_NOT_FOUND_KHR);
    /* What is wrong in a folder that the loader has passed over is no cause. */
    bool was_passed_over = !it->loader_reads_icds && !*icds->setting && icds->place_exists;
    return was_passed_over && !gwi_has_rule(reason, GWI_RULE_OPENCL_LOADER_MISSES_ICD) ? gw_ok()
                                                                                       : reason;
}

void gwi_be_the_fresh_start(void) {
    static request it;
    if (lseek(STDIN_FILENO, 0, SEEK_END) != sizeof it ||
        pread(STDIN_FILENO, &it, sizeof it, 0) != sizeof it)
        return;
    gw_save(it.kind == START_CUDA         ? start_cuda(&it)
            : it.kind == ASK_CUDA_VERSION ? load_cuda(&it)
            : it.kind == START_OPENCL     ? start_opencl(&it)
                                          : start_each_icd(&it),
            &it.result);
    it.has_answered = true;
    _exit(pwrite(STDIN_FILENO, &it, sizeof it, 0) != sizeof it);
}

/* The new process has none of the hooks, but for the one that `hook` sets, if it is not NULL. */
static gwi_fresh_start send_request(request *it, const gwi_sighting *process, const char *hook) {
    static const char *const argv[] = {"/proc/self/exe", "run", GWI_FRESH_START_FLAG, NULL};
    const char *changes[GW_API_COUNT_ + 3] = {GWI_WATCH_VARIABLE}, **change = changes + 1;
    for (gw_api api = 0; api < GW_API_COUNT_; api++) {
        if (gwi_api(api)->hook)
            *change++ = gwi_api(api)->hook;
    }
    *change = hook;
    gwi_fresh_start start = {0};
    int file = memfd_create("request", MFD_CLOEXEC);
    if (file < 0)
        return start;
    unsigned icd_visits = gwi_count_icd_visits();
    if (write(file, it, sizeof *it) == sizeof *it)
        gwi_run_command((gwi_command){argv, gwi_invocation_of(process), changes, file, true});
    start.has_answered = pread(file, it, sizeof *it, 0) == sizeof *it && it->has_answered &&
                         !gw_failed(gw_restore(&it->result, &start.status));
    close(file);
    start.has_layer = it->has_layer;
    start.cuda_version = it->cuda_version;
    start.visited_icds = gwi_count_icd_visits() != icd_visits;
    start.libraries = (gwi_strings){it->libraries.text, it->libraries.size};
    return start;
}

gwi_fresh_start gwi_start_opencl_like(const gwi_sighting *process, const char *loader,
                                      const char *watcher) {
    static request it;
    char layers[PATH_MAX + 64];
    snprintf(layers, sizeof layers, "%s=%s", gwi_api(GW_API_OPENCL)->hook, watcher);
    it = (request){.kind = START_OPENCL};
    GWI_KEEP(it.library, loader);
    return send_request(&it, process, layers);
}

gwi_fresh_start gwi_start_each_icd_like(const gwi_sighting *process, const char *loader,
                                        bool loader_reads_icds) {
    static request it;
    it = (request){.kind = START_EACH_ICD, .loader_reads_icds = loader_reads_icds};
    GWI_KEEP(it.library, loader);
    return send_request(&it, process, NULL);
}

gwi_fresh_start gwi_start_cuda_like(const gwi_sighting *process, const char *driver, int major) {
    static request it;
    it = (request){.kind = START_CUDA, .cuda_major = major};
    GWI_KEEP(it.library, driver);
    return send_request(&it, process, NULL);
}

int gwi_cuda_version_like(const gwi_sighting *process, const char *driver) {
    static request it;
    it = (request){.kind = ASK_CUDA_VERSION};
    GWI_KEEP(it.library, driver);
    return send_request(&it, process, NULL).cuda_version;
}
