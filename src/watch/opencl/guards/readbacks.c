#include "watch/opencl/guards/readbacks.h"

#include "watch/flights.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/records.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_PENDING = 1024
};

typedef struct gwi_cl_readback {
    struct gwi_cl_readback *next;
    gwi_cl_guarded *root; /* with a reference */
    gwi_cl_use use;
    uint32_t epoch;
    bool writes_marks;
    cl_event done;
    char sides[2][GWI_CL_PAD];
} readback;

/* In the order of their launches. The lock of guarded.h protects them. */
static readback *first, **end = &first;
static atomic_uint pending;

static void after_fork(void) {
    *(end = &first) = NULL;
    pending = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

static int64_t offset_of(const gwi_cl_guarded *root, int side) {
    return side ? (int64_t)root->view.size : -GWI_CL_PAD;
}

/* `*event` is what it waits for, or NULL. It becomes the command's own, also in part of a chain. */
static bool transfer(cl_command_queue queue, const gwi_cl_guarded *root, int side, char *to,
                     cl_event *event) {
    int64_t offset = offset_of(root, side);
    const char *marks = gwi_cl_marks_at(root, offset);
    cl_event before = event ? *event : NULL, *list = before ? &before : NULL;
    cl_uint count = before != NULL;
    size_t place = (size_t)(offset + GWI_CL_PAD);
    cl_int code = !root->held
                      ? DRIVER->clEnqueueSVMMemcpy(queue, CL_FALSE, to ? to : root->start + offset,
                                                   to ? root->start + offset : marks, GWI_CL_PAD,
                                                   count, list, event)
                  : to ? DRIVER->clEnqueueReadBuffer(queue, root->held, CL_FALSE, place, GWI_CL_PAD,
                                                     to, count, list, event)
                       : DRIVER->clEnqueueWriteBuffer(queue, root->held, CL_FALSE, place,
                                                      GWI_CL_PAD, marks, count, list, event);
    if (code == CL_SUCCESS && before)
        DRIVER->clReleaseEvent(before);
    else if (code != CL_SUCCESS && event)
        *event = before;
    return code == CL_SUCCESS;
}

static void discard(readback *it) {
    gwi_cl_lock_guarded();
    if (--it->root->readback_count == 0) {
        it->root->uses = (gwi_cl_uses){0};
        it->root->is_shared = false;
    }
    gwi_cl_unlock_guarded();
    gwi_cl_drop_guarded(it->root);
    free(it);
}

/* Later launches of an epoch find the earlier one's damage too, so only a longer reach is theirs.
 */
static void judge(const readback *it) {
    gwi_cl_guarded *root = it->root;
    gwi_cl_overrun overrun = {.whole = root->view, .writes = true, .uses = {1, false, {it->use}}};
    for (int side = 0; side < 2; side++)
        gwi_cl_find_damage(root, it->sides[side], GWI_CL_PAD, offset_of(root, side),
                           &overrun.reach);
    gwi_cl_lock_guarded();
    gwi_cl_reach found = overrun.reach;
    gwi_cl_reach known = root->damaged_epoch == it->epoch ? root->written : (gwi_cl_reach){0};
    if (gwi_cl_has_reach(found)) {
        root->written = found;
        root->damaged_epoch = it->epoch;
    }
    if (it->epoch == root->epoch && gwi_cl_has_reach(found))
        gwi_cl_distrust_marks(root);
    else if (it->epoch == root->epoch)
        root->has_marks = true;
    if (root->is_shared)
        overrun.uses = root->uses;
    gwi_cl_unlock_guarded();
    overrun.reach = (gwi_cl_reach){found.before < known.before ? found.before : 0,
                                   found.past > known.past ? found.past : 0};
    overrun.may_go_further =
        found.before < -GWI_CL_PAD / 2 || found.past - (int64_t)root->view.size > GWI_CL_PAD / 2;
    if (gwi_cl_has_reach(overrun.reach))
        gwi_cl_report_overrun(&overrun);
}

/* A failed command takes those behind it along, and the marks may have been among them. */
static bool had_marks(const readback *it, cl_int status) {
    gwi_cl_guarded *root = it->root;
    gwi_cl_lock_guarded();
    if (status != CL_COMPLETE)
        root->failed_epoch = it->epoch;
    if (root->failed_epoch == root->epoch)
        gwi_cl_distrust_marks(root);
    bool had = it->epoch > root->failed_epoch;
    gwi_cl_unlock_guarded();
    return had;
}

/* False if it has not ended. */
static bool settle(readback *it, bool waits) {
    cl_int status = CL_INVALID_EVENT;
    if (waits)
        DRIVER->clWaitForEvents(1, &it->done);
    DRIVER->clGetEventInfo(it->done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           NULL);
    if (status > CL_COMPLETE)
        return false;
    if (had_marks(it, status))
        judge(it);
    DRIVER->clReleaseEvent(it->done);
    pending--;
    discard(it);
    return true;
}

/* It takes the list, so that other threads can launch meanwhile, and puts the rest back before
 * theirs. After one that has not ended, it skips those of the same queue. */
static void settle_some(size_t awaited) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    bool may_wait = gwi_cl_may_wait();
    if (!pending || pthread_mutex_trylock(&one_at_a_time) != 0)
        return;
    gwi_cl_lock_guarded();
    readback *taken = first, **link = &taken;
    *(end = &first) = NULL;
    gwi_cl_unlock_guarded();
    const void *busy_queue = NULL;
    for (readback *it; (it = *link); awaited -= awaited > 0) {
        readback *next = it->next;
        const void *queue = it->use.queue;
        if (queue != busy_queue &&
            settle(it, may_wait &&
                           (awaited > 0 || it->use.flight < gwi_oldest_flight((uintptr_t)queue)))) {
            *link = next;
        } else {
            busy_queue = queue;
            link = &it->next;
        }
    }
    gwi_cl_lock_guarded();
    if (taken) {
        end = first ? end : link;
        *link = first;
        first = taken;
    }
    gwi_cl_unlock_guarded();
    pthread_mutex_unlock(&one_at_a_time);
}

void gwi_cl_check_readbacks(bool have_all_ended) {
    settle_some(have_all_ended ? SIZE_MAX : 0);
}

/* Marks that one queue is yet to write are of no use to another. SVM gets them anew for each
 * launch, since the host and other kernels can reach it unseen. */
static readback *prepare(const gwi_cl_launch *launch, const gwi_cl_operand *operand) {
    gwi_cl_guarded *root = operand->root;
    bool is_checked = gwi_cl_has_own_guards(operand);
    readback *it = is_checked && pending < MOST_PENDING ? malloc(sizeof *it) : NULL;
    gwi_cl_lock_guarded();
    if (!it || !root->held)
        gwi_cl_distrust_marks(root);
    if (it) {
        it->root = root;
        it->use = operand->use;
        it->epoch = root->epoch;
        it->writes_marks = !root->has_marks && root->marked_on != launch->queue;
        root->references++;
        root->readback_count++;
    }
    if (root->readback_count > 0) {
        root->is_shared = root->is_shared || operand->use.is_unordered ||
                          (root->uses.count > 0 && root->uses.list->queue != launch->queue);
        gwi_cl_add_use(&root->uses, &operand->use);
    }
    gwi_cl_unlock_guarded();
    gwi_run->unguarded[GWI_UNCHECKED_LAUNCH] += is_checked && !it;
    return it;
}

/* Another thread's launch in this queue may count on the marks only once they are queued. */
static bool write_marks(const readback *it, cl_command_queue queue, cl_event *chain) {
    if (!transfer(queue, it->root, 0, NULL, chain) || !transfer(queue, it->root, 1, NULL, chain))
        return false;
    gwi_cl_lock_guarded();
    if (!chain && it->epoch == it->root->epoch)
        it->root->marked_on = queue;
    gwi_cl_unlock_guarded();
    return true;
}

static void give_up(gwi_cl_operand *operand) {
    gwi_cl_lock_guarded();
    gwi_cl_distrust_marks(operand->root);
    gwi_cl_unlock_guarded();
    discard(operand->readback);
    operand->readback = NULL;
}

static void read_back(const gwi_cl_launch *launch, gwi_cl_operand *operand, cl_event launched) {
    readback *it = operand->readback;
    if ((it->done = launched))
        DRIVER->clRetainEvent(launched);
    bool has_begun = transfer(launch->queue, it->root, 0, it->sides[0], &it->done);
    if (!has_begun) {
        if (launched)
            DRIVER->clReleaseEvent(launched);
        give_up(operand);
        return;
    }
    if (!transfer(launch->queue, it->root, 1, it->sides[1], &it->done))
        gwi_cl_mark_bytes(it->root, it->sides[1], GWI_CL_PAD, offset_of(it->root, 1));
    gwi_cl_lock_guarded();
    it->next = NULL;
    *end = it;
    end = &it->next;
    pending++;
    gwi_cl_unlock_guarded();
    operand->readback = NULL;
}

static bool is_first_writer(const gwi_cl_launch *launch, const gwi_cl_operand *operand) {
    for (const gwi_cl_operand *it = launch->operands; it < operand; it++) {
        if (it->root == operand->root && it->readback)
            return false;
    }
    return operand->root->guards == GWI_CL_BYTES && operand->use.may_write;
}

/* In a queue without order, the launch waits for the marks, and the reads wait for the launch. */
static cl_int enqueue_after(const gwi_cl_launch *launch, cl_event marked, cl_event *launched) {
    gwi_cl_launch own = *launch;
    cl_event *list = marked ? calloc(own.wait_count + 1, sizeof(cl_event)) : NULL;
    if (marked && !list)
        return CL_OUT_OF_HOST_MEMORY;
    if (list && (own.wait_count > 0) == (own.wait_list != NULL)) {
        for (cl_uint i = 0; i < own.wait_count; i++)
            list[i] = own.wait_list[i];
        list[own.wait_count++] = marked;
        own.wait_list = list;
    }
    own.event = launched;
    cl_int code = gwi_cl_enqueue(&own);
    free(list);
    return code;
}

cl_int gwi_cl_enqueue_with_readbacks(gwi_cl_launch *launch) {
    cl_event marked = NULL, launched = NULL, *chain = launch->model.is_unordered ? &marked : NULL;
    bool has_any = false;
    if (pending > MOST_PENDING / 2)
        settle_some(MOST_PENDING / 4);
    GWI_CL_EACH_OPERAND (it, launch) {
        if (!is_first_writer(launch, it) || !(it->readback = prepare(launch, it)))
            continue;
        if (it->readback->writes_marks && !write_marks(it->readback, launch->queue, chain))
            give_up(it);
        has_any = true;
    }
    if (!has_any)
        return gwi_cl_enqueue(launch);
    cl_int code = enqueue_after(launch, marked, chain || launch->event ? &launched : NULL);
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->readback && (code == CL_SUCCESS || !it->root->held))
            read_back(launch, it, !chain ? NULL : code == CL_SUCCESS ? launched : marked);
        else if (it->readback)
            give_up(it);
    }
    if (marked)
        DRIVER->clReleaseEvent(marked);
    if (code == CL_SUCCESS && launch->event)
        *launch->event = launched;
    else if (code == CL_SUCCESS && launched)
        DRIVER->clReleaseEvent(launched);
    return code;
}
