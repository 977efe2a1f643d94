#include "device/sweep.h"

#include "device/movement_jobs.h"
#include "device/whole_job.h"

#include "inject/calls.h"

#include <stdlib.h>

static bool fired[GWI_MAX_SYMBOLS], reported[GWI_MAX_SYMBOLS];

static bool frees(const char *call) {
    return strstr(call, "Free") || strstr(call, "Unload") || strstr(call, "Destroy") ||
           strstr(call, "Release");
}

/* When a call of the clean-up fails, nothing is left to free its object with. */
static int most_left(const char *call, bool goes_on) {
    if (!frees(call) && !strstr(call, "PushCurrent"))
        return 0;
    return goes_on ? INT_MAX : 1;
}

/* Out of memory where the call has it, since that also runs the reclaim steps. */
static const char *status_for(const gwi_known_call *call) {
    static const char *const preferred[] = {"CL_MEM_OBJECT_ALLOCATION_FAILURE",
                                            "CL_OUT_OF_RESOURCES",
                                            "CL_OUT_OF_HOST_MEMORY",
                                            "CUDA_ERROR_OUT_OF_MEMORY",
                                            "CUDA_ERROR_INVALID_CONTEXT",
                                            "CUDA_ERROR_INVALID_VALUE",
                                            "CUDA_ERROR_NOT_INITIALIZED",
                                            "NVRTC_ERROR_OUT_OF_MEMORY",
                                            "NVRTC_ERROR_INVALID_INPUT"};
    for (size_t i = 0; i < COUNT_OF(preferred); i++) {
        if (gwi_can_return(call, preferred[i]))
            return preferred[i];
    }
    return "NVRTC_ERROR_INVALID_PROGRAM";
}

typedef struct turn {
    const swept *driver;
    gw_status (*job)(const char *id, const char *name);
    const char *name;
    size_t row;
} turn;

/* Returns whether the job made that many calls. */
static bool fail_nth(turn it, unsigned nth, bool goes_on, const char *status_name) {
    const char *call = it.driver->calls[it.row];
    char spec[160];
    snprintf(spec, sizeof spec, "%s#%u%s=%s", call, nth, goes_on ? "+" : "", status_name);
    if (it.driver->prepare)
        it.driver->prepare();
    setenv("GPUWHY_FAIL", spec, 1);
    assert_ok(gwi_read_failure_settings());
    gw_status status = it.job(it.driver->id, it.name);
    bool made = gwi_failure_plan->list[0].seen >= nth;
    unsetenv("GPUWHY_FAIL");
    assert_ok(gwi_read_failure_settings());

    if (gw_failed(status) && strcmp(fact_of(status, "injected"), spec) != 0 &&
        strcmp(fact_of(gw_cause(status), "injected"), spec) != 0)
        fail_msg("%s with %s gave another failure:\n%s", it.name, spec, text_of(status));
    int left = it.driver->count_left();
    if (left < 0 || left > (made ? most_left(call, goes_on) : 0))
        fail_msg("%s with %s left %d objects", it.name, spec, left);
    fired[it.row] |= made;
    reported[it.row] |= gw_failed(status);
    return made;
}

void sweep(const swept *driver, gw_status (*job)(const char *id, const char *name),
           const char *name) {
    unsigned count = 0;

    for (turn it = {driver, job, name, 0}; driver->calls[it.row]; it.row++) {
        const gwi_known_call *call = gwi_find_call(driver->calls[it.row]);
        for (unsigned nth = 1; call && fail_nth(it, nth, false, status_for(call)); nth++, count++) {
            fail_nth(it, nth, true, status_for(call));
            if (driver->fault && gwi_can_return(call, driver->fault))
                fail_nth(it, nth, false, driver->fault);
        }
    }
    print_message("%s: %u calls\n", name, count);
    assert_true(count > 0);
}

static const gwi_backend *searched;

static gw_status discover(const char *id, const char *name) {
    (void)id, (void)name;
    gwi_listings found = {0};
    gw_status status = searched->discover(&found);
    free(found.devices);
    assert_true(gw_failed(status) || found.count > 0);
    return status;
}

static gw_status whole_job(const char *id, const char *name) {
    (void)name;
    return run_whole_job(id);
}

void sweep_common_jobs(const swept *driver) {
    searched = driver->backend;
    sweep(driver, discover, "discovery");
    sweep(driver, whole_job, "the whole job");
    for (const char *const *function = movements; *function; function++)
        sweep(driver, run_movement, *function);
}

void assert_all_were_swept(const swept *driver, const char *unused) {
    for (size_t row = 0; driver->calls[row]; row++) {
        const char *call = driver->calls[row];
        bool optional = frees(call) || strstr(call, "PopCurrent") || strstr(call, "ArgInfo");
        if (gwi_can_return(&(gwi_known_call){.statuses = unused}, call))
            assert_false(fired[row]);
        else if (!fired[row] || (!reported[row] && !optional))
            fail_msg("%s was never %s", call, fired[row] ? "reported" : "made to fail");
    }
}

void **built_from(const char *source, const char *options) {
    static struct {
        char *source, *options;
        void *built;
    } kept[32];
    size_t i = 0;
    while (kept[i].source &&
           (strcmp(kept[i].options, options) != 0 || strcmp(kept[i].source, source) != 0))
        assert_true(++i < COUNT_OF(kept));
    if (!kept[i].source) {
        kept[i].source = strdup(source);
        kept[i].options = strdup(options);
    }
    return &kept[i].built;
}
