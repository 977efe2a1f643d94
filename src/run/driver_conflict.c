#include "run/driver_conflict.h"

#include "binary/dynamic_loader.h"
#include "rules/rule.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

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
