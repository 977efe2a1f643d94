#include "device/inject.h"

#include "base/setting.h"
#include "device/backend.h"
#include "error/driver.h"
#include "error/fault.h"
#include "error/platform.h"

#include <stdlib.h>
#include <string.h>

/* One that has been replaced is kept, since another thread may still be counting in it. */
typedef struct settings {
    gwi_plan plan;
    struct settings *earlier;
    char specs[];
} settings;

gwi_plan *_Atomic gwi_failure_plan;
static settings *latest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GWI_THREAD_LOCAL bool in_composed_function;

static gw_status read_plan(const char *specs, gwi_plan *plan) {
    const char *seed = secure_getenv("GPUWHY_FAIL_SEED");
    GWI_TRY(gwi_add_injections(plan, gwi_known_calls, "GPUWHY_FAIL", specs));
    return *gwi_trimmed(seed).text ? gwi_set_seed(plan, "GPUWHY_FAIL_SEED", seed) : gw_ok();
}

static void put_in_force(settings *read) {
    gwi_watch_for_unloading();
    pthread_mutex_lock(&lock);
    if (atomic_load(&gwi_failure_plan) && latest->plan.seed == read->plan.seed &&
        strcmp(latest->specs, read->specs) == 0) {
        free(read);
    } else {
        read->earlier = latest;
        latest = read;
        atomic_store(&gwi_failure_plan, &read->plan);
    }
    pthread_mutex_unlock(&lock);
}

GWI_LAST_DESTRUCTOR static void free_settings(void) {
    while (gwi_unloading() && latest) {
        settings *earlier = latest->earlier;
        atomic_store(&gwi_failure_plan, NULL);
        free(latest);
        latest = earlier;
    }
}

gw_status gwi_read_failure_settings(void) {
    const char *specs = secure_getenv("GPUWHY_FAIL");
    if (!*gwi_trimmed(specs).text) {
        atomic_store(&gwi_failure_plan, NULL);
        return gw_ok();
    }
    size_t size = strlen(specs) + 1;
    settings *read = calloc(1, sizeof *read + size);
    if (!read)
        return gwi_no_host_memory("the specs of GPUWHY_FAIL", sizeof *read + size);
    memcpy(read->specs, specs, size);
    gw_status status = read_plan(specs, &read->plan);
    if (gw_failed(status))
        free(read);
    else
        put_in_force(read);
    return status;
}

static gw_status count(const char *call) {
    gwi_plan *plan = atomic_load(&gwi_failure_plan);
    return plan ? gwi_inject(plan, call) : gw_ok();
}

bool gwi_call_fails(const char *call) {
    gw_status status = count(call);
    if (!gw_failed(status))
        return false;
    gwi_driver.describe(status, call);
    gwi_follow_fault(status);
    gw_set_last(status);
    return true;
}

bool gwi_function_fails(const char *function) {
    return !in_composed_function && gwi_call_fails(function);
}

int32_t gwi_failing_code(const char *call) {
    gw_status last = gw_last();
    int32_t code = count(call).code;
    gw_set_last(last);
    return code;
}

bool gwi_mark_composed(bool inside) {
    return in_composed_function = inside;
}
