#include "run/missing_driver.h"

#include "binary/dynamic_loader.h"
#include "rules/rule.h"
#include "run/fresh_start.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBCUDA "libcuda.so.1"

gw_status gwi_as_unmet_need(gw_status failure, const char *process, const char *api) {
    return gwi_add_why(
        failure, "%s needs %s; nothing shows whether it failed for this, or before its first call",
        process, api);
}

gw_status gwi_check_cuda_driver(const gwi_sighting *it, gwi_needs needs) {
    gwi_strings libraries = {0};
    gwi_fresh_start fresh = {0};
    if (gwi_list_libraries(gwi_invocation_of(it), LIBCUDA, &libraries)) {
        const char *driver = gwi_library_in(it->libraries, "libcuda.so");
        if (!driver && !needs.finds_driver_alone)
            driver = gwi_library_in(libraries, "libcuda.so");
        fresh = gwi_start_cuda_like(it, driver ? driver : LIBCUDA, needs.cuda_major);
    }
    free(libraries.text);
    return fresh.has_answered && gw_failed(fresh.status)
               ? gwi_as_unmet_need(fresh.status, gwi_title_of(it), "CUDA")
               : gw_ok();
}

/* A complaint about a version starts with the path of the library that lacks it. */
static const char *newer_copy(const char *complaint, gwi_strings fresh) {
    char old[PATH_MAX];
    snprintf(old, sizeof old, "%.*s", (int)strcspn(complaint, ":"), complaint);
    const char *name = basename(old), *ending = strstr(name, ".so");
    GWI_EACH_STRING(path, fresh) {
        if (ending && strncmp(basename(path), name, (size_t)(ending - name) + strlen(".so")) == 0 &&
            strcmp(path, old) != 0)
            return path;
    }
    return NULL;
}

gw_status gwi_check_driver_loads(const gwi_sighting *it, const char *driver, gwi_strings fresh) {
    char *complaint = gwi_complaint_about(gwi_invocation_of(it), driver, it->libraries, fresh);
    if (!complaint)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_OPENCL_DRIVER_CONFLICT,
                  "%s loads in a fresh process, but not beside the libraries of %s: %s", driver,
                  gwi_title_of(it), complaint);
    gw_set(status, GW_FIELD_WHAT, "an OpenCL driver cannot be loaded into this program");
    const char *newer = newer_copy(complaint, fresh);
    free(complaint);
    if (newer)
        gwi_fix(status, "start the program with LD_PRELOAD=%s, the copy that the driver works with",
                newer);
    else
        gwi_fix(status,
                "have the program load a newer copy of the library that should have this "
                "symbol; `ldd %s` lists the copies that the driver works with",
                driver);
    return gw_set_fact(status, "module", driver);
}
