/* Each function of the runtime begins with a call of pthread_once, which is all that shows of it
 * from outside. So that one import of the runtime's module is led through here. The command finds
 * the function's name in the stack, and drops what is no call of the runtime. */
#include "watch/cuda/failed_start.h"

#include "watch/cuda/diagnose.h"
#include "watch/modules.h"
#include "watch/report.h"
#include "watch/room.h"

#include <errno.h>
#include <pthread.h>

enum {
    REMEMBERED_SITES = 256
};

static atomic_int start_code;

/* A program that goes on with the CPU may have a hot pthread_once, so a site is reported once. */
static bool is_new_site(void) {
    static gwi_atomic_ref known[REMEMBERED_SITES];
    gwi_ref site = gwi_site_here(&gwi_this_thread.sites, "", NULL, GWI_NICE_TO_HAVE);
    gwi_atomic_ref *place = &known[site / GWI_BLOCK_ALIGNMENT % REMEMBERED_SITES];
    return GWI_LOAD(*place) != site && atomic_exchange(place, site) != site;
}

static void report(void) {
    if (!is_new_site())
        return;
    int saved_errno = errno;
    gwi_report_attempt(gwi_explain_failed_start(start_code), GWI_PROBE,
                       &(gwi_attempt){.call = "",
                                      .purpose = GWI_LOOKUP,
                                      .is_failed_start = true,
                                      .successes_are_unseen = true});
    errno = saved_errno;
}

static int on_once(pthread_once_t *once, void (*run)(void)) {
    static GWI_THREAD_LOCAL bool is_reporting; /* a program's own malloc may come here too */
    if (!is_reporting) {
        is_reporting = true;
        if (gwi_lacks_room())
            GWI_WITH_ROOM(report, 0L);
        else
            report();
        is_reporting = false;
    }
    return pthread_once(once, run);
}

static uintptr_t replace_once(const char *symbol, uintptr_t address) {
    (void)address;
    return strcmp(symbol, "pthread_once") == 0 ? (uintptr_t)on_once : 0;
}

void gwi_follow_failed_start(gwi_cuda_caller runtime, int32_t code) {
    gwi_module module;
    start_code = code;
    if (gwi_module_at(runtime.address, &module))
        gwi_redirect(&module, replace_once);
}
