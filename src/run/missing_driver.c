#include "run/missing_driver.h"

#include "binary/dynamic_loader.h"
#include "binary/gpu_files.h"
#include "catalog/apis.h"
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "error/status.h"
#include "rules/rule.h"
#include "run/descendants.h"
#include "run/driver_conflict.h"
#include "run/fresh_start.h"
#include "run/misfit.h"
#include "run/signals.h"
#include "run/summary.h"

#include <stdlib.h>

typedef struct driver_search {
    gwi_findings *findings;
    const char *watcher;
    bool lacks_cause;
    bool has_gpu_code;
    size_t tried, inspected;
} driver_search;

/* It names no cause, since the process may have stopped before it needed the driver. */
static void add_unmet_need(driver_search *run, gw_status failure, const char *process, gw_api api) {
    gwi_add_why(failure,
                "%s needs %s; nothing shows whether it failed for this, or before its first call",
                process, gwi_api(api)->title);
    gwi_add_finding(run->findings, failure, GWI_ERROR, 1);
}

/* A driver that is too old for a static runtime loads, and starts no hook. */
static void try_cuda_driver(driver_search *run, const gwi_sighting *it, const char *driver,
                            int major) {
    gwi_fresh_start fresh = gwi_start_cuda_like(it, driver, major);
    gwi_strings program = {it->program, strlen(it->program) + 1};
    gw_status misfit = gwi_has_rule(fresh.status, GWI_RULE_RUNTIME_NEWER_THAN_DRIVER)
                           ? gwi_check_runtimes(program, driver, fresh.cuda_version)
                           : gw_ok();
    if (fresh.has_answered && gw_failed(fresh.status))
        add_unmet_need(run, gw_failed(misfit) ? misfit : fresh.status, gwi_title_of(it),
                       GW_API_CUDA);
}

/* A runtime that is too new refuses without a word to the driver, so no hook sees it. Programs that
 * never use the GPU load such libraries too, which is why this is only a warning. */
static void look_for_new_runtimes(driver_search *run, const gwi_sighting *it) {
    gwi_strings files = {0};
    gwi_add_string(&files, it->program);
    gwi_add_strings(&files, it->libraries);
    const char *driver = gwi_library_in(files, "libcuda.so");
    int version = gwi_any_uses_cuda_runtime(files)
                      ? gwi_cuda_version_like(it, driver ? driver : GWI_LIBCUDA)
                      : 0;
    gw_status misfit =
        version > 0 ? gwi_check_runtimes(files, driver ? driver : "", version) : gw_ok();
    if (gw_failed(misfit)) {
        gwi_add_why(misfit, "%s had loaded it; nothing shows whether it failed for this",
                    gwi_title_of(it));
        gwi_add_finding(run->findings, misfit, GWI_WARNING, 1);
    }
    free(files.text);
}

static bool is_no_platform(gw_status status) {
    return gw_is(status, GW_API_OPENCL, GWI_CL_PLATFORM_NOT_FOUND_KHR);
}

/* Khronos's loader starts the layer even then. */
static bool failed_for_no_platform(const gwi_findings *all) {
    for (const gwi_finding *it = all->list; it < all->list + all->count; it++) {
        if ((it == all->last_probe || it->severity == GWI_ERROR) &&
            is_no_platform(gwi_status_of_finding(it)))
            return true;
    }
    return false;
}

/* Such a driver is an error only if the process counted on OpenCL, and was left with no other. */
static void add_conflicts(driver_search *run, const gwi_sighting *it, gwi_strings fresh,
                          bool counted_on_it) {
    gw_status conflicts[GWI_MOST_TRIED];
    size_t count = 0;
    bool has_another = gwi_has_api(it->apis, GW_API_OPENCL);
    GWI_EACH_STRING(path, fresh) {
        if (!gwi_is_opencl_driver(path) || count == GWI_MOST_TRIED)
            continue;
        bool is_loaded = it->has_hook && gwi_has_string(it->libraries, path);
        conflicts[count] = is_loaded ? gw_ok() : gwi_check_driver_loads(it, path, fresh);
        if (gw_failed(conflicts[count]))
            count++;
        else
            has_another = has_another || !it->has_hook;
    }
    if (has_another && !it->has_hook && !gwi_opencl_driver_in(it->libraries))
        return; /* a call would have loaded that one */
    for (size_t i = 0; i < count; i++) {
        if (counted_on_it && !has_another)
            add_unmet_need(run, conflicts[i], "the process", GW_API_OPENCL);
        else
            gwi_add_finding(run->findings, conflicts[i], GWI_WARNING, 1);
    }
}

static void look_for_opencl_drivers(driver_search *run, gwi_sighting *it, bool calls_opencl) {
    /* The last sample may be from before the program had all that it starts with. */
    bool starts = gwi_list_libraries(gwi_invocation_of(it), &it->libraries);
    const char *loader = starts ? gwi_opencl_loader_in(it->libraries) : NULL;
    if (!loader)
        return;
    gwi_fresh_start fresh = gwi_start_opencl_like(it, loader, run->watcher);
    /* Khronos's loader would have given a process that called it the layer, in any case. */
    bool never_called = !it->has_hook && ((fresh.visited_icds && !it->visited_icds) ||
                                          (fresh.has_layer && gw_failed(fresh.status)));
    if (!fresh.has_answered || never_called)
        return;
    /* A loader that came with a wheel or with conda has a folder of its own. */
    bool reads_icds = fresh.visited_icds || *gwi_variable_of(it, "OCL_ICD_VENDORS");
    if (!gw_failed(fresh.status)) {
        gwi_strings working = {0};
        if (reads_icds)
            gwi_add_strings(&working, gwi_start_each_icd_like(it, loader, true).libraries);
        gwi_add_strings(&working, fresh.libraries);
        add_conflicts(run, it, working, calls_opencl || it->has_hook);
        free(working.text);
    } else if (calls_opencl && run->lacks_cause && is_no_platform(fresh.status)) {
        gw_status reason = gwi_start_each_icd_like(it, loader, reads_icds).status;
        add_unmet_need(run, gw_failed(reason) ? reason : fresh.status, gwi_title_of(it),
                       GW_API_OPENCL);
    }
}

/* A fork may have executed another program, and failed as that, between two samples. */
static void look_for_missing_drivers(gwi_sighting *it, void *data) {
    driver_search *run = data;
    if (!it->program || it->process.is_fork || gwi_may_not_have_started(it) ||
        !(gwi_exited_with_failure(it) || it->ending == GWI_UNKNOWN_ENDING))
        return;
    gwi_needs needs =
        gwi_needs_of(!it->has_hook && gwi_exited_with_failure(it) ? gwi_file_of(it) : NULL);
    bool has_loader = gwi_opencl_loader_in(it->libraries);
    const char *driver = gwi_library_in(it->libraries, "libcuda.so");
    bool tries_cuda = driver && needs.cuda && !needs.has_cuda_library && run->lacks_cause;
    bool tries_opencl = it->has_hook ? gwi_has_api(it->apis, GW_API_OPENCL) ||
                                           (has_loader && failed_for_no_platform(run->findings))
                                     : needs.opencl || has_loader;
    run->has_gpu_code = run->has_gpu_code || needs.cuda || needs.opencl || has_loader ||
                        gwi_library_in(it->libraries, "libcuda");
    if (!tries_cuda && run->lacks_cause && gwi_exited_with_failure(it) &&
        gwi_count_problems(run->findings) == 0 && run->inspected++ < GWI_MOST_TRIED &&
        !gwi_is_told_to_end())
        look_for_new_runtimes(run, it);
    if (!(tries_cuda || tries_opencl) || run->tried++ >= GWI_MOST_TRIED || gwi_is_told_to_end())
        return;
    if (tries_cuda)
        try_cuda_driver(run, it, driver, needs.cuda_major);
    if (tries_opencl)
        look_for_opencl_drivers(run, it, needs.opencl);
}

bool gwi_report_missing_drivers(gwi_findings *findings, const char *watcher, bool lacks_cause) {
    driver_search run = {findings, watcher, .lacks_cause = lacks_cause};
    gwi_visit_sightings(look_for_missing_drivers, &run);
    return run.has_gpu_code;
}

/* Only a visit to the drivers' folder shows that it asked. Another library may use a loader for
 * ends of its own. */
gw_status gwi_why_no_platform(gwi_sighting *it, const char *watcher) {
    if (it->has_hook || !it->visited_icds || !it->program || gwi_opencl_driver_in(it->libraries) ||
        !(it->is_the_program || gwi_opencl_loader_in(it->libraries)))
        return gw_ok();
    if (gwi_needs_of(gwi_file_of(it)).opencl)
        gwi_list_libraries(gwi_invocation_of(it), &it->libraries);
    else if (!gwi_library_in(it->libraries, "_cl.cpython")) /* pyopencl */
        return gw_ok();
    const char *loader = gwi_opencl_loader_in(it->libraries);
    gwi_fresh_start fresh =
        loader ? gwi_start_opencl_like(it, loader, watcher) : (gwi_fresh_start){0};
    if (!fresh.has_answered || fresh.has_layer || !is_no_platform(fresh.status))
        return gw_ok();
    gw_status reason = gwi_start_each_icd_like(it, loader, true).status;
    return gw_failed(reason) ? reason : fresh.status;
}
