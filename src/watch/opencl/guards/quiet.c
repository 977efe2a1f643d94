#include "watch/opencl/guards/quiet.h"

#include "base/numbers.h"
#include "watch/flights.h"
#include "watch/opencl/events.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    PATIENCE_MS = 20 /* with other threads' calls, which may be long waits */
};

static atomic_uint is_closed, inside;
static atomic_int callbacks, atomic_svm;
static atomic_bool has_unseen_commands, is_forked;

/* The queues that have had commands since the last quiet, and the latest launch or native kernel
 * that may wait for the host. The lock of guarded.h protects them. */
static struct busy {
    cl_command_queue queue;
    uint64_t serial;
    bool may_await_host;
    uint64_t flight; /* once this one has landed, it does so no longer */
} busy[256];
static size_t busy_count;

static void after_fork(void) {
    is_forked = true;
    is_closed = 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* A compiler may install a signal handler, or fork. */
static bool passes_the_gate(const char *call) {
    return starts_with(call, "clEnqueue") || starts_with(call, "clBuild") ||
           starts_with(call, "clCompile") || starts_with(call, "clLink") ||
           starts_with(call, "clSetEventCallback") || starts_with(call, "clReleaseCommandQueue");
}

static void go_out(void) {
    inside--;
    if (is_closed)
        gwi_wake(&inside);
}

static void go_in(void) {
    for (inside++; is_closed; inside++) {
        go_out();
        gwi_wait_while(&is_closed, 1, GWI_STUCK_MS);
    }
}

void gwi_cl_enter_gate(gwi_cl_call *call) {
    call->is_within_gate =
        !(call->outer && call->outer->is_within_gate) && passes_the_gate(call->name);
    if (call->is_within_gate)
        go_in();
}

/* With the lock. NULL if there are too many. */
static struct busy *busy_entry(const void *queue, bool adds) {
    struct busy *it = busy;
    while (it < busy + busy_count && it->queue != queue)
        it++;
    if (it < busy + busy_count)
        return it;
    if (!adds || busy_count == GWI_COUNT(busy))
        return NULL;
    *it = (struct busy){.queue = (cl_command_queue)queue};
    busy_count++;
    return it;
}

static void note_command(const gwi_cl_call *call) {
    gwi_cl_lock_guarded();
    struct busy *it = call->first_role && call->first.kind == GWI_CL_QUEUE
                          ? busy_entry(call->first.handle, true)
                          : NULL;
    if (it)
        it->serial = call->first.serial;
    gwi_cl_unlock_guarded();
    if (!it)
        has_unseen_commands = true;
    else if (strcmp(call->name, "clEnqueueNativeKernel") == 0)
        gwi_cl_note_programs_function(call->first.handle);
}

void gwi_cl_leave_gate(const gwi_cl_call *call) {
    if (call->code == 0 && starts_with(call->name, "clEnqueue"))
        note_command(call);
    if (call->is_within_gate)
        go_out();
}

void gwi_cl_note_launch_that_may_await_host(const gwi_cl_use *use) {
    gwi_cl_lock_guarded();
    struct busy *it = busy_entry(use->queue, true);
    if (it) {
        it->may_await_host = true;
        it->flight = use->flight > it->flight ? use->flight : it->flight;
    }
    gwi_cl_unlock_guarded();
}

/* It has no flight, so the next one stands for it. */
void gwi_cl_note_programs_function(const void *queue) {
    gwi_cl_note_launch_that_may_await_host(
        &(gwi_cl_use){.queue = queue, .flight = gwi_count_flights() + 1});
}

void gwi_cl_count_atomic_svm(int change) {
    atomic_svm += change;
}

bool gwi_cl_has_unseen_commands(void) {
    return has_unseen_commands;
}

void gwi_cl_note_unseen_launch(void) {
    has_unseen_commands = true;
}

bool gwi_cl_may_wait(void) {
    const gwi_cl_call *call = gwi_cl_current_call();
    bool may = call && !call->outer && !is_forked && callbacks == 0 && atomic_svm == 0 &&
               !gwi_cl_has_open_user_event();
    gwi_cl_lock_guarded();
    for (struct busy *it = busy; may && it < busy + busy_count; it++) {
        it->may_await_host =
            it->may_await_host && it->flight >= gwi_oldest_flight((uintptr_t)it->queue);
        may = !it->may_await_host;
    }
    gwi_cl_unlock_guarded();
    return may;
}

static bool have_others_left(void) {
    uint64_t end = gwi_now() + PATIENCE_MS;
    for (unsigned count; (count = inside) > 1 && gwi_now() < end;)
        gwi_wait_while(&inside, count, PATIENCE_MS);
    return inside <= 1;
}

/* Nobody else can add a queue or release one now. */
static bool finish_all(void) {
    for (const struct busy *it = busy; it < busy + busy_count; it++) {
        gwi_cl_object queue;
        if (gwi_cl_find(it->queue, &queue) && queue.serial == it->serial && queue.references > 0 &&
            DRIVER->clFinish(it->queue) != CL_SUCCESS)
            return false;
    }
    gwi_cl_lock_guarded();
    busy_count = 0;
    gwi_cl_unlock_guarded();
    return true;
}

static bool has_all_that_it_awaits(const gwi_cl_launch *launch) {
    for (cl_uint i = 0; launch->wait_list && i < launch->wait_count; i++) {
        cl_int status = CL_QUEUED;
        gwi_cl_object event;
        if (gwi_cl_find(launch->wait_list[i], &event) && event.kind == GWI_CL_EVENT &&
            event.references > 0)
            DRIVER->clGetEventInfo(launch->wait_list[i], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                   sizeof status, &status, NULL);
        if (status != CL_COMPLETE)
            return false;
    }
    return true;
}

bool gwi_cl_begin_quiet(const gwi_cl_launch *launch) {
    if (has_unseen_commands || !gwi_cl_may_wait())
        return false;
    /* Of two threads that both want it, one waits its turn outside. */
    while (atomic_exchange(&is_closed, 1)) {
        go_out();
        go_in();
    }
    if (have_others_left() && !has_unseen_commands && gwi_cl_may_wait() && finish_all() &&
        has_all_that_it_awaits(launch))
        return true;
    gwi_cl_end_quiet();
    return false;
}

void gwi_cl_end_quiet(void) {
    is_closed = 0;
    gwi_wake(&is_closed);
}

typedef struct callback {
    gwi_cl_event_callback function;
    void *data;
} callback;

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data) {
    callback own = *(callback *)data;
    free(data);
    own.function(event, status, own.data);
    callbacks--;
}

/* A callback may wait for a lock of the program's, and hold up the driver's thread meanwhile. */
static cl_int CL_API_CALL set_callback(cl_event event, cl_int type, gwi_cl_event_callback function,
                                       void *data) {
    callback *kept = function ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return function ? CL_OUT_OF_HOST_MEMORY
                        : DRIVER->clSetEventCallback(event, type, NULL, data);
    *kept = (callback){function, data};
    callbacks++;
    cl_int code = DRIVER->clSetEventCallback(event, type, on_event, kept);
    if (code != CL_SUCCESS) {
        callbacks--;
        free(kept);
    }
    return code;
}

static void CL_CALLBACK after_destructors(cl_mem memory, void *data) {
    (void)memory, (void)data;
    callbacks--;
}

/* Destructors are pending from the last release on. The one that was set first runs last. */
static cl_int CL_API_CALL set_destructor(cl_mem memory, gwi_cl_memory_destructor function,
                                         void *data) {
    gwi_cl_object found;
    if (gwi_cl_find(memory, &found) && found.kind == GWI_CL_MEMORY && found.references > 0 &&
        !gwi_cl_mark(memory, true))
        DRIVER->clSetMemObjectDestructorCallback(memory, after_destructors, NULL);
    return DRIVER->clSetMemObjectDestructorCallback(memory, function, data);
}

static cl_int CL_API_CALL release_memory(cl_mem memory) {
    const gwi_cl_call *call = gwi_cl_current_call();
    gwi_cl_object found;
    if (call && call->first_role && call->first.handle == memory && call->first.mark &&
        gwi_cl_find(memory, &found) && found.references == 0)
        callbacks++;
    return DRIVER->clReleaseMemObject(memory);
}

static void CL_CALLBACK do_nothing(cl_event event, cl_int status, void *data) {
    (void)event, (void)status, (void)data;
}

/* Its work goes on, and there will be no handle to wait for it with. */
static cl_int CL_API_CALL release_queue(cl_command_queue queue) {
    gwi_cl_object found;
    cl_event marker;
    if (gwi_cl_find(queue, &found) && found.references == 0) {
        gwi_cl_lock_guarded();
        struct busy *it = busy_entry(queue, false);
        bool may_await_host = has_unseen_commands || (it && it->may_await_host);
        if (it)
            *it = busy[--busy_count];
        gwi_cl_unlock_guarded();
        if (it && !may_await_host && gwi_cl_may_wait()) {
            DRIVER->clFinish(queue);
        } else if (it && DRIVER->clEnqueueMarker(queue, &marker) == CL_SUCCESS) {
            set_callback(marker, CL_COMPLETE, do_nothing, NULL); /* no quiet until then */
            DRIVER->clReleaseEvent(marker);
        }
    }
    return DRIVER->clReleaseCommandQueue(queue);
}

static void *note_extension(const char *name, void *function) {
    if (function &&
        (starts_with(name, "clEnqueue") || starts_with(name, "clCommand") ||
         starts_with(name, "clSetKernelArg")) &&
        !strstr(name, "GL"))
        has_unseen_commands = true;
    return function;
}

static void *CL_API_CALL get_extension(const char *name) {
    return note_extension(name, DRIVER->clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL get_platform_extension(cl_platform_id platform, const char *name) {
    return note_extension(name, DRIVER->clGetExtensionFunctionAddressForPlatform(platform, name));
}

void gwi_cl_install_quiet(cl_icd_dispatch *table) {
    pthread_atfork(NULL, NULL, after_fork);
    table->clReleaseCommandQueue = release_queue;
    table->clReleaseMemObject = release_memory;
    table->clSetEventCallback = set_callback;
    table->clSetMemObjectDestructorCallback = set_destructor;
    table->clGetExtensionFunctionAddress = get_extension;
    table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
}
