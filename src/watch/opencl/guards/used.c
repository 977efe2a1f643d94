#include "watch/opencl/guards/used.h"

#include "watch/flights.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/records.h"

#include <pthread.h>

static gwi_cl_guarded *first_used;

static void after_fork(void) {
    first_used = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

gwi_cl_guarded *gwi_cl_first_used(void) {
    return first_used;
}

static void forget_uses(gwi_cl_guarded *it) {
    it->uses.count = 0;
    it->uses.has_lost_some = false;
    if (it->link_used && (*it->link_used = it->next_used))
        it->next_used->link_used = it->link_used;
    it->link_used = NULL;
}

/* A kernel that updates an element has both read and written it. The write says it all. */
static void report(const gwi_cl_guarded *copy) {
    gwi_cl_overrun overrun = {
        .whole = copy->view, .reach = copy->written, .writes = true, .uses = copy->uses};
    if (gwi_cl_has_reach(overrun.reach))
        gwi_cl_report_overrun(&overrun);
    overrun.reach = (gwi_cl_reach){copy->written.before ? 0 : copy->read.before,
                                   copy->written.past ? 0 : copy->read.past};
    overrun.writes = false;
    overrun.may_go_further = copy->has_missed_reads;
    if (gwi_cl_has_reach(overrun.reach))
        gwi_cl_report_overrun(&overrun);
}

static bool has_fault(const gwi_cl_guarded *it) {
    return gwi_cl_has_reach(it->read) || gwi_cl_has_reach(it->written);
}

/* With the lock. True if it had to let go of it. */
static bool check(gwi_cl_guarded *it, bool have_all_ended) {
    gwi_cl_guarded copy;
    if (it->guards != GWI_CL_PAGES || it->is_in_look)
        return false;
    gwi_cl_read_marks(it);
    bool has_overrun = has_fault(it);
    if (has_overrun)
        copy = *it;
    it->read = it->written = (gwi_cl_reach){0};
    it->has_missed_reads = false;
    it->host_had_it = it->maps || !it->handle;
    if (have_all_ended)
        forget_uses(it);
    if (has_overrun) {
        gwi_cl_unlock_guarded();
        report(&copy);
        gwi_cl_lock_guarded();
    }
    return has_overrun;
}

void gwi_cl_check_pages(gwi_cl_guarded *root) {
    gwi_cl_lock_guarded();
    check(root, true);
    gwi_cl_unlock_guarded();
}

static void check_hosts_use(gwi_cl_guarded *root) {
    if (root->host_had_it && root->uses.count == 0)
        check(root, false);
}

void gwi_cl_check_hosts_use(gwi_cl_guarded *root) {
    gwi_cl_lock_guarded();
    check_hosts_use(root);
    gwi_cl_unlock_guarded();
}

void gwi_cl_note_used(gwi_cl_guarded *root, const gwi_cl_use *use) {
    gwi_cl_lock_guarded();
    check_hosts_use(root);
    if (root->guards == GWI_CL_PAGES) {
        gwi_cl_add_use(&root->uses, use);
        if (!root->link_used) {
            if ((root->next_used = first_used))
                first_used->link_used = &root->next_used;
            *(root->link_used = &first_used) = root;
        }
    }
    gwi_cl_unlock_guarded();
}

typedef struct progress {
    const void *queue;
    uint64_t oldest_flight;
} progress;

/* Flights also land after a wait for a later command, which says nothing in a queue without order.
 */
static bool is_being_finished(const void *queue) {
    const gwi_cl_call *call = gwi_cl_current_call();
    return call && strcmp(call->name, "clFinish") == 0 && call->first.handle == queue;
}

/* An earlier answer may not cover a later launch, whose number is then too high for it. */
static bool have_landed(const gwi_cl_uses *uses, progress *known) {
    for (const gwi_cl_use *it = uses->list; it < uses->list + uses->count; it++) {
        if (it->is_unordered && !is_being_finished(it->queue))
            return false;
        if (known->queue != it->queue)
            *known = (progress){it->queue, gwi_oldest_flight((uintptr_t)it->queue)};
        if (it->flight >= known->oldest_flight)
            return false;
    }
    return true;
}

/* A kernel that is still running may go on faulting, so there is a limit to starting again. */
void gwi_cl_check_used(bool have_all_ended) {
    progress known = {0};
    size_t early_reports = 0;
    gwi_cl_lock_guarded();
    for (gwi_cl_guarded *it = first_used, *next; it; it = next) {
        next = it->next_used;
        bool has_landed = have_all_ended || have_landed(&it->uses, &known);
        if ((has_landed || (has_fault(it) && early_reports++ < GWI_CL_MOST_USES)) &&
            check(it, has_landed))
            next = first_used;
    }
    gwi_cl_unlock_guarded();
}
