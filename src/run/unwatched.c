#include "run/unwatched.h"

#include "binary/dynamic_loader.h"
#include "binary/elf_file.h"
#include "binary/gpu_files.h"
#include "catalog/apis.h"
#include "error/text.h"
#include "rules/rule.h"
#include "run/descendants.h"
#include "run/driver_conflict.h"
#include "run/fresh_start.h"
#include "run/program.h"
#include "run/signals.h"
#include "watch/libraries/files.h"
#include "watch/protocol.h"

#include <stdlib.h>
#include <sys/wait.h>

#define WATCHER "/libgpuwhy-watch.so"
#define PRELOAD "/libgpuwhy-preload"

typedef struct unwatched_search {
    gwi_findings *findings;
    unsigned watched_apis;
    const char *watcher;
    size_t tried;
    gwi_strings reported_programs;
} unwatched_search;

typedef struct opencl_use {
    const char *driver;    /* that the process had loaded */
    bool is_linked;        /* it was started with that, so no loader stood between them */
    const char *loader;    /* or NULL */
    gwi_fresh_start fresh; /* with that loader */
} opencl_use;

/* The variable that keeps the hook from the process, or NULL. ocl-icd cuts OPENCL_LAYERS at its
 * colons, in place, so its value goes on until the next variable. */
static const char *lost_variable(const gwi_sighting *it, gw_api api) {
    const char *hook = gwi_api(api)->hook, *part = gwi_variable_of(it, hook);
    if (!*part)
        return hook;
    while (!strstr(part, WATCHER)) {
        part = argz_next(it->environment.text, it->environment.size, part);
        if (!part || strchr(part, '='))
            return hook;
    }
    return *gwi_variable_of(it, GWI_WATCH_VARIABLE) ? NULL : GWI_WATCH_VARIABLE;
}

static gw_status as_unwatched(gw_status status, const gwi_sighting *it, gw_api api) {
    gw_set(status, GW_FIELD_WHAT, "a process's %s calls were not watched", gwi_api(api)->title);
    return gw_set_fact(status, "module", it->program);
}

static gw_status blame_environment(gw_status status, const gwi_sighting *it, gw_api api) {
    gwi_add_why(status, "it was started without gpuwhy's value of %s", lost_variable(it, api));
    return gwi_fix(status,
                   "pass %s and " GWI_WATCH_VARIABLE " on to that process, or put "
                   "`gpuwhy run --` directly before it",
                   gwi_api(api)->hook);
}

static const char *unhooked_cuda_driver(const gwi_sighting *it) {
    return lost_variable(it, GW_API_CUDA) ? gwi_library_in(it->libraries, "libcuda.so") : NULL;
}

bool gwi_may_be_unwatched(const gwi_sighting *it) {
    return gwi_opencl_driver_in(it->libraries) || unhooked_cuda_driver(it);
}

static gw_status check_cuda_watched(const gwi_sighting *it) {
    const char *driver = unhooked_cuda_driver(it);
    if (!driver)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_CUDA_NOT_WATCHED, "%s loaded %s", gwi_title_of(it), driver);
    return blame_environment(as_unwatched(status, it, GW_API_CUDA), it, GW_API_CUDA);
}

static gw_status explain_cut_off(const gwi_sighting *it) {
    gw_status status = gwi_broke(GWI_RULE_OUT_OF_REACH,
                                 "process %d (%s) ran in a sandbox that hides gpuwhy from it, so "
                                 "this run has none of its failures",
                                 it->process.pid, it->process.name);
    return gw_set(status, GW_FIELD_WHAT,
                  "the run cannot vouch for a process that could not reach it");
}

static bool is_a_layer(const char *watcher) {
    gwi_elf *elf = gwi_open_elf(watcher);
    bool is = !elf || gwi_elf_has_function(elf, GWI_EXPORTED, "clInitLayer");
    gwi_close_elf(elf);
    return is;
}

static gw_status blame_loader(gw_status status, const char *loader) {
    gwi_elf *elf = gwi_open_elf(loader);
    bool knows_layers = gwi_elf_find(elf, gwi_api(GW_API_OPENCL)->hook, NULL, 0);
    gwi_close_elf(elf);
    gwi_add_why(status, knows_layers ? "that loader does not accept gpuwhy's layer"
                                     : "that loader has no support for layers");
    return gwi_fix(status, "have the program load ocl-icd 2.3 or later in its place (on Debian and "
                           "Ubuntu, ocl-icd-libopencl1), for example by LD_LIBRARY_PATH");
}

/* A loader starts its drivers before its layers. So a process that was ended, or was forked, in
 * that time looks the same as one that went without the layer. */
static bool has_outlived_loading(const gwi_sighting *it) {
    return it->ending != GWI_UNKNOWN_ENDING && WIFEXITED(it->ending) && !it->process.is_fork &&
           !it->has_hook;
}

/* The first reason that holds, or success if none is sure. */
static gw_status add_reason(gw_status status, const gwi_sighting *it, const opencl_use *use,
                            const char *watcher) {
    if (use->is_linked)
        return gwi_fix(gwi_add_why(status, "the driver is linked or preloaded, and only a loader "
                                           "starts layers"),
                       "link the program with -lOpenCL, and choose the driver by OCL_ICD_VENDORS");
    if (use->loader && (!use->fresh.has_answered || gw_failed(use->fresh.status)))
        return gw_ok(); /* without a platform there is nothing to watch */
    if (!is_a_layer(watcher))
        return gwi_fix(gwi_add_why(status, "this gpuwhy was built with -DGPUWHY_OPENCL=OFF"),
                       "build gpuwhy again without that option");
    if (use->loader && !use->fresh.has_layer)
        return blame_loader(status, use->loader);
    if (lost_variable(it, GW_API_OPENCL))
        return blame_environment(status, it, GW_API_OPENCL);
    if (!has_outlived_loading(it))
        return gw_ok();
    if (!use->loader)
        return gwi_fix(gwi_add_why(status, "it had no libOpenCL.so, which is what starts layers"),
                       "have the program load libOpenCL.so.1, and choose the driver by "
                       "OCL_ICD_VENDORS");
    gwi_add_why(status, "a fresh process with the same environment gets the layer, so this one "
                        "changed OPENCL_LAYERS as it ran, or the driver gave it no platform");
    return gwi_fix(status, "have the program leave OPENCL_LAYERS as it is");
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

static gw_status check_opencl_watched(const gwi_sighting *it, gwi_strings linked,
                                      const char *watcher) {
    opencl_use use = {.driver = gwi_opencl_driver_in(linked),
                      .loader = gwi_opencl_loader_in(it->libraries)};
    use.is_linked = use.driver;
    bool has_loader = use.loader && !use.is_linked;
    if (has_loader)
        use.fresh = gwi_start_opencl_like(it, use.loader, watcher);
    if (!use.is_linked && !(use.driver = driver_in_use(it, &use.fresh)))
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_OPENCL_NOT_WATCHED, "%s loaded the driver %s%s%s, and not gpuwhy's layer",
        gwi_title_of(it), use.driver, has_loader ? " through " : "", has_loader ? use.loader : "");
    return add_reason(as_unwatched(status, it, GW_API_OPENCL), it, &use, watcher);
}

/* NVIDIA's OpenCL driver is built on its CUDA driver, so a hook may be CUDA's alone. */
static gw_status check_watched(unwatched_search *run, const gwi_sighting *it) {
    if ((it->has_hook && gwi_has_api(run->watched_apis, GW_API_OPENCL)) ||
        gwi_has_string(run->reported_programs, it->program))
        return gw_ok();
    gw_status status = gw_ok();
    bool may_have_driver = gwi_opencl_driver_in(it->libraries) ||
                           (it->is_the_program && gwi_calls_opencl_directly(gwi_file_of(it)));
    if (may_have_driver && run->tried++ < GWI_MOST_TRIED && !gwi_is_told_to_end()) {
        gwi_strings linked = {0};
        gwi_list_libraries(gwi_invocation_of(it), &linked);
        status = check_opencl_watched(it, linked, run->watcher);
        free(linked.text);
    }
    bool saw_calls = it->has_watcher && (gwi_has_api(run->watched_apis, GW_API_CUDA) ||
                                         gwi_has_api(run->watched_apis, GW_API_CUDART));
    if (!gw_failed(status) && !it->has_hook && !saw_calls)
        status = check_cuda_watched(it);
    if (gw_failed(status))
        gwi_add_string(&run->reported_programs, it->program);
    return status;
}

static void report_if_unwatched(gwi_sighting *it, void *data) {
    unwatched_search *run = data;
    gw_status status = gwi_was_cut_off(it) ? explain_cut_off(it) : check_watched(run, it);
    if (gw_failed(status))
        gwi_add_finding(run->findings, status, GWI_WARNING, 1);
}

void gwi_report_unwatched(gwi_findings *findings, unsigned watched_apis, const char *watcher) {
    unwatched_search run = {findings, watched_apis, .watcher = watcher};
    gwi_visit_sightings(report_if_unwatched, &run);
    free(run.reported_programs.text);
}

typedef struct blind_spot {
    const char *reason; /* that holds for the whole run, or NULL */
    size_t tried;
    char words[2 * PATH_MAX];
} blind_spot;

static const char *watched_library_in(gwi_sighting *it) {
    if (it->is_the_program) /* it may have ended before the first look */
        gwi_list_libraries(gwi_invocation_of(it), &it->libraries);
    GWI_EACH_STRING(path, it->libraries) {
        if (gwi_watched_file_at(basename(path)))
            return basename(path);
    }
    return NULL;
}

static void find_blind_spot(gwi_sighting *it, void *data) {
    blind_spot *spot = data;
    if (*spot->words || !it->program || it->ending <= 0 || gwi_may_not_have_started(it) ||
        spot->tried++ >= GWI_MOST_TRIED)
        return;
    bool is_bare = !strstr(gwi_variable_of(it, "LD_PRELOAD"), PRELOAD);
    const char *library = is_bare ? watched_library_in(it) : NULL;
    if (library)
        snprintf(spot->words, sizeof spot->words, "calls of %s were not watched, since %s. %s.",
                 library,
                 spot->reason ? spot->reason : "a process was started without gpuwhy's LD_PRELOAD",
                 spot->reason ? "Change that, or put GW_CHECK around them"
                              : "Pass it on, or put `gpuwhy run --` directly before that process");
    else if ((library = gwi_static_library_in(gwi_file_of(it))))
        snprintf(
            spot->words, sizeof spot->words,
            "calls of %s were not watched, since %s seems to link it statically. Link the shared "
            "library, or put GW_CHECK around them.",
            library, basename(it->program));
}

bool gwi_say_what_was_unseen(unsigned blind_libraries, const char *watcher, FILE *stream) {
    blind_spot spot = {.reason = gwi_why_libraries_are_unseen(watcher)};
    for (gw_api api = 0; api < GW_API_COUNT_; api++) {
        if (gwi_has_api(blind_libraries, api))
            snprintf(spot.words, sizeof spot.words,
                     "calls of %s were not watched, since the process could not change that "
                     "library's table of symbols. Put GW_CHECK around them.",
                     gwi_api(api)->title);
    }
    gwi_visit_sightings(find_blind_spot, &spot);
    char visible[sizeof spot.words];
    gwi_text text = gwi_text_in(visible, sizeof visible);
    gwi_put_visible(&text, spot.words, strlen(spot.words));
    return gwi_finish(&text) > 0 && fprintf(stream, "gpuwhy: %s\n", visible) > 0;
}
