#include "watch/opencl/guards/guards.h"

#include "watch/opencl/guards/buffers.h"
#include "watch/opencl/guards/contents.h"
#include "watch/opencl/guards/launches.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/queries.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/readbacks.h"
#include "watch/opencl/guards/svm.h"
#include "watch/opencl/guards/used.h"

#include <stdlib.h>

bool gwi_cl_has_guards;

/* The driver may be half gone, so only the pages are looked at. */
static void check_at_exit(void) {
    enum {
        MOST_CHECKED = 1024
    };
    static gwi_cl_guarded *all[MOST_CHECKED];
    size_t count = 0;
    if (gwi_cl_holds_guarded()) /* a signal's handler has called exit */
        return;
    gwi_cl_check_used(true);
    gwi_cl_lock_guarded();
    for (gwi_cl_guarded *it = gwi_cl_first_svm(); it && count < MOST_CHECKED; it = it->next)
        (all[count++] = it)->references++;
    gwi_cl_unlock_guarded();
    while (count-- > 0) {
        gwi_cl_check_pages(all[count]);
        gwi_cl_drop_guarded(all[count]);
    }
}

void gwi_cl_install_guards(cl_icd_dispatch *table) {
    if (!gwi_cl_has_guards) {
        gwi_cl_prepare_marks();
        atexit(check_at_exit);
    }
    gwi_cl_has_guards = true;
    gwi_cl_driver = *table;
    gwi_cl_install_buffers(table);
    gwi_cl_install_contents(table);
    gwi_cl_install_launches(table);
    gwi_cl_install_queries(table);
    gwi_cl_install_quiet(table);
    gwi_cl_install_svm(table);
}

void gwi_cl_enter_guards(gwi_cl_call *call) {
    gwi_cl_enter_gate(call);
}

/* Its flights are given up before the driver has the call, while they may still run. */
static bool releases_a_queue(const gwi_cl_call *call) {
    return call && strcmp(call->name, "clReleaseCommandQueue") == 0;
}

static void check(void) {
    gwi_cl_check_used(false);
    gwi_cl_check_readbacks(false);
}

void gwi_cl_leave_guards(const gwi_cl_call *call) {
    if (call->code == 0 && strncmp(call->name, "clCreateImage", 13) == 0)
        gwi_run->unguarded[GWI_UNGUARDED_IMAGE]++;
    else if (call->code == 0 && strcmp(call->name, "clCreatePipe") == 0)
        gwi_run->unguarded[GWI_UNGUARDED_PIPE]++;
    gwi_cl_leave_gate(call);
    if (releases_a_queue(call))
        check();
    if (!call->outer)
        gwi_cl_release_leftovers();
}

void gwi_cl_check_guards(void) {
    if (!releases_a_queue(gwi_cl_current_call()))
        check();
}
