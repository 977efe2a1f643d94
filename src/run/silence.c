#include "run/silence.h"

#include "binary/dynamic_loader.h"
#include "catalog/codes.h"
#include "error/status.h"
#include "run/descendants.h"
#include "run/missing_driver.h"
#include "run/signals.h"
#include "run/summary.h"
#include "run/unwatched.h"

#include <stdlib.h>

enum {
    MOST_TRIED = 8 /* processes of each kind, since starting a driver can take seconds */
};

typedef struct inquiry {
    gwi_findings *findings;
    unsigned watched_apis;
    const char *watcher;
    bool lacks_cause;
    bool doctor_may_help;
    size_t unwatched, failures;
    gwi_strings unwatched_programs;
} inquiry;

static bool add(inquiry *run, gw_status status, gwi_severity severity) {
    if (gw_failed(status))
        gwi_add_finding(run->findings, status, severity, 1);
    return gw_failed(status);
}

static bool has_opencl(unsigned apis) {
    return apis >> GW_API_OPENCL & 1;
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

static const char *first_driver_in(gwi_strings libraries) {
    GWI_EACH_STRING(path, libraries) {
        if (gwi_is_opencl_driver(path))
            return path;
    }
    return NULL;
}

/* A driver that fails to load is mapped for a moment, and a sample may have caught it. */
static const char *driver_in_use(const gwi_sighting *it, const gwi_fresh_start *fresh) {
    GWI_EACH_STRING(path, it->libraries) {
        if (gwi_is_opencl_driver(path) &&
            !gw_failed(gwi_check_driver_loads(it, path, fresh->libraries)))
            return path;
    }
    return NULL;
}

static gw_status check_opencl_watched(inquiry *run, gwi_sighting *it) {
    gwi_strings linked = {0};
    gwi_list_libraries(gwi_invocation_of(it), NULL, &linked);
    gwi_opencl_use use = {.driver = first_driver_in(linked),
                          .loader = gwi_opencl_loader_in(it->libraries)};
    use.is_linked = use.driver;
    if (!use.is_linked && use.loader)
        use.fresh = gwi_start_opencl_like(it, use.loader, run->watcher);
    if (!use.is_linked)
        use.driver = driver_in_use(it, &use.fresh);
    gw_status status = use.driver ? gwi_check_opencl_watched(it, &use, run->watcher) : gw_ok();
    free(linked.text);
    return status;
}

/* NVIDIA's OpenCL driver is built on its CUDA driver, so a hook may be CUDA's alone. */
static void look_for_unwatched(gwi_sighting *it, void *data) {
    inquiry *run = data;
    if (gwi_was_cut_off(it)) {
        add(run, gwi_explain_cut_off(it), GWI_WARNING);
        return;
    }
    if ((it->has_hook && has_opencl(run->watched_apis)) ||
        gwi_has_string(run->unwatched_programs, it->program))
        return;
    bool may_have_driver = first_driver_in(it->libraries) ||
                           (it->is_the_program && gwi_calls_opencl_directly(gwi_file_of(it)));
    bool is_found = may_have_driver && run->unwatched++ < MOST_TRIED && !gwi_is_told_to_end() &&
                    add(run, check_opencl_watched(run, it), GWI_WARNING);
    if (is_found || (!it->has_hook && add(run, gwi_check_cuda_watched(it), GWI_WARNING)))
        gwi_add_string(&run->unwatched_programs, it->program);
}

/* Such a driver is an error only if the process counted on OpenCL, and was left with no other. */
static void add_conflicts(inquiry *run, const gwi_sighting *it, gwi_strings fresh,
                          bool counted_on_it) {
    gw_status conflicts[MOST_TRIED];
    size_t count = 0;
    bool has_another = has_opencl(it->apis);
    GWI_EACH_STRING(path, fresh) {
        if (!gwi_is_opencl_driver(path) || count == MOST_TRIED)
            continue;
        bool is_loaded = it->has_hook && gwi_has_string(it->libraries, path);
        conflicts[count] = is_loaded ? gw_ok() : gwi_check_driver_loads(it, path, fresh);
        if (gw_failed(conflicts[count]))
            count++;
        else
            has_another = has_another || !it->has_hook;
    }
    if (has_another && !it->has_hook && !first_driver_in(it->libraries))
        return; /* a call would have loaded that one */
    for (size_t i = 0; i < count; i++) {
        if (counted_on_it && !has_another)
            add(run, gwi_as_unmet_need(conflicts[i], "the process", "OpenCL"), GWI_ERROR);
        else
            add(run, conflicts[i], GWI_WARNING);
    }
}

static void look_for_opencl_drivers(inquiry *run, gwi_sighting *it, bool calls_opencl) {
    /* The last sample may be from before the program had all that it starts with. */
    bool starts = gwi_list_libraries(gwi_invocation_of(it), NULL, &it->libraries);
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
    gwi_fresh_start alone = fresh.visited_icds || *gwi_variable_of(it, "OCL_ICD_VENDORS")
                                ? gwi_start_each_icd_like(it)
                                : (gwi_fresh_start){0};
    if (!gw_failed(fresh.status)) {
        gwi_strings working = {0};
        gwi_add_strings(&working, alone.libraries);
        gwi_add_strings(&working, fresh.libraries);
        add_conflicts(run, it, working, calls_opencl || it->has_hook);
        free(working.text);
    } else if (calls_opencl && run->lacks_cause && is_no_platform(fresh.status)) {
        char complaints[1024];
        if (gw_get(alone.status, GW_FIELD_WHY, complaints, sizeof complaints) > 0)
            gwi_add_why(fresh.status, "%s", complaints);
        add(run, gwi_as_unmet_need(fresh.status, gwi_title_of(it), "OpenCL"), GWI_ERROR);
    }
}

/* A fork may have executed another program, and failed as that, between two samples. */
static void look_for_missing_drivers(gwi_sighting *it, void *data) {
    inquiry *run = data;
    if (!it->program || it->process.is_fork ||
        !(gwi_gave_up(it) || it->ending == GWI_UNKNOWN_ENDING))
        return;
    gwi_needs needs = gwi_needs_of(!it->has_hook && gwi_gave_up(it) ? gwi_file_of(it) : NULL);
    bool has_loader = gwi_opencl_loader_in(it->libraries);
    bool tries_cuda = needs.cuda && !needs.has_cuda_library && run->lacks_cause;
    bool tries_opencl =
        it->has_hook ? has_opencl(it->apis) || (has_loader && failed_for_no_platform(run->findings))
                     : needs.opencl || has_loader;
    run->doctor_may_help = run->doctor_may_help || needs.cuda || needs.opencl || has_loader ||
                           gwi_library_in(it->libraries, "libcuda");
    if (!(tries_cuda || tries_opencl) || run->failures++ >= MOST_TRIED || gwi_is_told_to_end())
        return;
    if (tries_cuda)
        add(run, gwi_check_cuda_driver(it, needs), GWI_ERROR);
    if (tries_opencl)
        look_for_opencl_drivers(run, it, needs.opencl);
}

void gwi_explain_silence(gwi_findings *all, unsigned watched_apis, const char *watcher,
                         bool failed) {
    inquiry run = {all, watched_apis, watcher, .lacks_cause = gwi_count_problems(all) == 0};
    gwi_visit_sightings(look_for_unwatched, &run);
    free(run.unwatched_programs.text);
    if (failed)
        gwi_visit_sightings(look_for_missing_drivers, &run);
    if (!watched_apis && gwi_count_problems(all) == 0)
        fprintf(stderr, "gpuwhy: saw no OpenCL or CUDA call.%s\n",
                run.doctor_may_help ? " `gpuwhy doctor` tries this machine's drivers." : "");
}
