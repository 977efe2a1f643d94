#include "run/unwatched.h"

#include "binary/elf_file.h"
#include "binary/gpu_files.h"
#include "rules/rule.h"
#include "watch/protocol.h"

#include <sys/wait.h>

#define WATCHER "/libgpuwhy-watch.so"

/* The variable that keeps the hook from the process, or NULL. ocl-icd cuts OPENCL_LAYERS at its
 * colons, in place, so its value goes on until the next variable. */
static const char *lost_variable(const gwi_sighting *it, const char *hook) {
    const char *part = gwi_variable_of(it, hook);
    if (!*part)
        return hook;
    while (!strstr(part, WATCHER)) {
        part = argz_next(it->environment.text, it->environment.size, part);
        if (!part || strchr(part, '='))
            return hook;
    }
    return *gwi_variable_of(it, GWI_WATCH_VARIABLE) ? NULL : GWI_WATCH_VARIABLE;
}

static gw_status blame_environment(gw_status status, const char *lost, const char *hook) {
    gwi_add_why(status, "it was started without gpuwhy's value of %s", lost);
    return gwi_fix(status,
                   "pass %s and " GWI_WATCH_VARIABLE " on to that process, or put "
                   "`gpuwhy run --` directly before it",
                   hook);
}

static const char *unhooked_cuda_driver(const gwi_sighting *it) {
    return lost_variable(it, "CUDA_INJECTION64_PATH") ? gwi_library_in(it->libraries, "libcuda.so")
                                                      : NULL;
}

bool gwi_may_be_unwatched(const gwi_sighting *it) {
    GWI_EACH_STRING(path, it->libraries) {
        if (gwi_is_opencl_driver(path))
            return true;
    }
    return unhooked_cuda_driver(it);
}

gw_status gwi_check_cuda_watched(const gwi_sighting *it) {
    const char *driver = unhooked_cuda_driver(it), *hook = "CUDA_INJECTION64_PATH";
    if (!driver)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_CUDA_NOT_WATCHED, "%s loaded %s", gwi_title_of(it), driver);
    gw_set(status, GW_FIELD_WHAT, "a process's CUDA calls were not watched");
    return blame_environment(gw_set_fact(status, "module", it->program), lost_variable(it, hook),
                             hook);
}

gw_status gwi_explain_cut_off(const gwi_sighting *it) {
    gw_status status = gwi_broke(GWI_RULE_OUT_OF_REACH,
                                 "process %d (%s) ran in a sandbox that hides gpuwhy from it, so "
                                 "this run has none of its failures",
                                 it->process.pid, it->process.name);
    gw_set(status, GW_FIELD_WHAT, "the run cannot vouch for a process that could not reach it");
    return gwi_fix(status, "put `gpuwhy run --` inside the sandbox, directly before the program");
}

static bool is_a_layer(const char *watcher) {
    gwi_elf *elf = gwi_open_elf(watcher);
    bool is = !elf || gwi_elf_has_function(elf, GWI_EXPORTED, "clInitLayer");
    gwi_close_elf(elf);
    return is;
}

static gw_status blame_loader(gw_status status, const char *loader) {
    gwi_elf *elf = gwi_open_elf(loader);
    bool knows_layers = gwi_elf_find(elf, "OPENCL_LAYERS", NULL, 0);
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

static gw_status add_reason(gw_status status, const gwi_sighting *it, const gwi_opencl_use *use,
                            const char *watcher) {
    const char *lost = lost_variable(it, "OPENCL_LAYERS");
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
    if (lost)
        return blame_environment(status, lost, "OPENCL_LAYERS");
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

gw_status gwi_check_opencl_watched(const gwi_sighting *it, const gwi_opencl_use *use,
                                   const char *watcher) {
    bool has_loader = use->loader && !use->is_linked;
    gw_status status =
        gwi_broke(GWI_RULE_OPENCL_NOT_WATCHED,
                  "%s loaded the driver %s%s%s, and not gpuwhy's layer", gwi_title_of(it),
                  use->driver, has_loader ? " through " : "", has_loader ? use->loader : "");
    gw_set(status, GW_FIELD_WHAT, "a process's OpenCL calls were not watched");
    return add_reason(gw_set_fact(status, "module", it->program), it, use, watcher);
}
