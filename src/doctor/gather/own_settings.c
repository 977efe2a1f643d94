/* Tries gpuwhy's own variables on the code that reads them in a program. */
#include "base/files.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include "device/choose.h"
#include "device/inject.h"
#include "device/settings.h"
#include "rules/rule.h"
#include "vendor/cupti.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static gw_status try_threads(void) {
    const char *value = getenv("GPUWHY_THREADS");
    size_t threads;
    if (gwi_parse_threads(value, &threads))
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_SETTING, "GPUWHY_THREADS is \"%s\", and so is ignored", value);
    return gwi_fix(status, "set GPUWHY_THREADS to a whole number such as 4, or unset it");
}

void gwi_read_own_settings(gwi_own_settings *settings) {
    uint64_t limit;
    bool sync;
    settings->memory_limit = gwi_memory_limit_setting(UINT64_MAX, &limit);
    settings->sync = gwi_sync_setting(&sync);
    settings->failures = gwi_read_failure_settings();
    settings->plans_failures = gwi_injecting();
    settings->threads = try_threads();
}

void gwi_drop_own_settings(void) {
    unsetenv("GPUWHY_MEMORY_LIMIT");
    unsetenv("GPUWHY_SYNC");
    unsetenv("GPUWHY_FAIL");
}

gw_status gwi_try_device_setting(void *unused) {
    (void)unused;
    gwi_drop_own_settings();
    gwi_probe_step("finding the device of GPUWHY_DEVICE");
    const gw_device_info *chosen;
    gw_status status = gwi_choose_device(NULL, &chosen);
    if (!gw_failed(status) || gw_is(status, GW_API_GPUWHY, GW_NO_SUCH_DEVICE))
        return status;
    return gwi_broke(GWI_RULE_DEVICE_ID,
                     "GPUWHY_DEVICE is \"%s\", and that back end does not start",
                     getenv("GPUWHY_DEVICE"));
}

gw_status gwi_try_cupti_setting(void *unused) {
    (void)unused;
    const char *file = gwi_variable_value("GPUWHY_CUPTI");
    if (!file || strcmp(file, "0") == 0 || strcmp(file, "1") == 0)
        return gw_ok();
    gwi_probe_step("loading %s", file);
    bool loads = gwi_load(&gwi_cupti_library, file);
    if (loads && !gwi_lacking_symbol(&gwi_cupti_library, GWI_COUNT_ROWS(GWI_CUPTI_FUNCTIONS)))
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_SETTING,
                                 "GPUWHY_CUPTI is \"%s\", so `gpuwhy run` does without CUPTI: %s",
                                 file, loads ? "that library lacks CUPTI's functions" : dlerror());
    return gwi_fix(status, "set GPUWHY_CUPTI to 0, 1 or the path of libcupti.so, or unset it");
}
