/* The frame around every watched OpenCL call.
 *
 * Each call has one check, which gathers facts and applies the rules. It runs before the driver has
 * the call, and again if the call fails. What it finds beforehand is a warning if the driver
 * accepts the call or dies of it. So a rule that an extension or a version may lift, or that costs
 * time, goes under AFTER_FAILURE. */
#ifndef GWI_WATCH_OPENCL_CALL_H
#define GWI_WATCH_OPENCL_CALL_H

#include "watch/opencl/inject.h"
#include "watch/opencl/objects.h"
#include "watch/report.h"
#include "watch/room.h"

#include <CL/cl_layer.h>

/* The next layer, or the loader. */
extern cl_icd_dispatch gwi_cl_next;
#define CL (&gwi_cl_next)

/* Whether a clGet...Info function filled the variable. */
#define ASK(variable, function, ...)                                                               \
    (CL->function(__VA_ARGS__, sizeof(__typeof__(variable)), &(variable), NULL) == CL_SUCCESS)

typedef struct gwi_cl_call {
    const char *name;
    cl_int code;    /* 0 until the driver has failed the call */
    bool uncertain; /* what was found may be valid, and is no warning if the driver accepts it */
    bool harmless;  /* correct programs have this failure too */
    bool in_driver; /* and not in the layer's own queries */
    gw_status mistake;
    char *driver_message;
    struct gwi_cl_call *outer;
    gwi_outer_call outer_state;
    uint64_t size;                   /* that an allocation asks for, or an SVM argument has */
    uint64_t flights_before, flight; /* the numbers of the latest before it, and of its own or 0 */
    cl_uint wait_count;
    const cl_event *wait_list;

    /* The first object that was found, other than a platform or a device. A command's is its
     * queue. */
    const char *first_role;
    gwi_cl_object first;

    /* What the check has found for `on_success`: a kernel, and the object that it is given. */
    const char *kernel;
    void *details;
    gwi_cl_object argument;
} gwi_cl_call;

void gwi_cl_begin(gwi_cl_call *call, const char *name, const void *caller);
GW_COLD_ void gwi_cl_suspect(gwi_cl_call *call, gw_status mistake);
GW_COLD_ void gwi_cl_fail(gwi_cl_call *call, gw_status mistake);
void gwi_cl_end(gwi_cl_call *call);

gwi_attempt gwi_cl_attempt(const char *name, uint64_t size);

/* Takes what a driver tells a context's callback. False if it is about the layer's own query. */
bool gwi_cl_take_message(const char *message);

/* Ends a check that cannot go on, without blaming anything. */
static inline gw_status gwi_cl_undecided(void) {
    return gw_bare_(GW_API_OPENCL, 0, true);
}

/* OpenCL has no status for a kernel's fault. Drivers give these, at the next call on the queue. */
bool gwi_cl_may_be_a_fault(cl_int code);

/* Whether the call has failed, and not for a fault or for want of memory. Those say nothing against
 * the arguments. */
static inline bool gwi_cl_was_refused(const gwi_cl_call *call) {
    return call->code != 0 && call->code != CL_OUT_OF_HOST_MEMORY &&
           call->code != CL_MEM_OBJECT_ALLOCATION_FAILURE && !gwi_cl_may_be_a_fault(call->code);
}

#define AFTER_FAILURE(...) GWI_TRY(gwi_cl_was_refused(call) ? __VA_ARGS__ : gw_ok())

#define GWI_LIST(...) __VA_ARGS__
#define GWI_CHECK_OF(function, parameters)                                                         \
    __attribute__((noinline)) static gw_status check_##function(gwi_cl_call *call,                 \
                                                                GWI_LIST parameters)

/* Comes first in a watched function, whose own frame must be small. */
/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define GWI_MAKE_ROOM(type, function, ...)                                                         \
    if (gwi_lacks_room())                                                                          \
    return (type)GWI_WITH_ROOM(watched_##function, __VA_ARGS__)
/* NOLINTEND(performance-no-int-to-ptr) */

/* `check` gives a status, and `invoke` sets call->code. */
#define GWI_FRAME(function, check, invoke, on_success)                                             \
    gwi_cl_call frame, *call = &frame;                                                             \
    gwi_cl_begin(call, #function, __builtin_return_address(0));                                    \
    __attribute__((unused)) gw_status early;                                                       \
    if (!gwi_cl_injects || (call->code = gwi_cl_inject(#function)) == 0) {                         \
        gw_status found = check;                                                                   \
        if (gw_failed(found))                                                                      \
            gwi_cl_suspect(call, found);                                                           \
        call->in_driver = true;                                                                    \
        invoke;                                                                                    \
        call->in_driver = false;                                                                   \
        if (call->code == 0) {                                                                     \
            on_success;                                                                            \
        } else {                                                                                   \
            call->first_role = NULL;                                                               \
            gwi_cl_fail(call, check);                                                              \
        }                                                                                          \
    }                                                                                              \
    gwi_cl_end(call)

/* Each of these defines watched_FUNCTION, and is followed by the body of the check. */
#define WATCH(function, parameters, arguments, on_success)                                         \
    WATCH_THROUGH(CL->function, function, parameters, arguments, on_success)

/* The same, where something stands between the layer and the driver. */
#define WATCH_THROUGH(callee, function, parameters, arguments, on_success)                         \
    GWI_CHECK_OF(function, parameters);                                                            \
    static cl_int CL_API_CALL watched_##function parameters {                                      \
        GWI_MAKE_ROOM(cl_int, function, GWI_LIST arguments);                                       \
        GWI_FRAME(function, check_##function(call, GWI_LIST arguments),                            \
                  call->code = callee arguments, on_success);                                      \
        return call->code;                                                                         \
    }                                                                                              \
    GWI_CHECK_OF(function, parameters)

#define GWI_MAKE(callee, ...)                                                                      \
    made = callee(__VA_ARGS__, code);                                                              \
    call->code = *code

/* For a call that makes an object, which `on_success` has as `made`. errcode_ret is left out. */
#define WATCH_MAKER(type, kind, function, parameters, arguments, on_success)                       \
    WATCH_MAKER_THROUGH(CL->function, type, kind, function, parameters, arguments, on_success)
#define WATCH_MAKER_THROUGH(callee, type, kind, function, parameters, arguments, on_success)       \
    GWI_CHECK_OF(function, parameters);                                                            \
    static type CL_API_CALL watched_##function(GWI_LIST parameters, cl_int *errcode_ret) {         \
        GWI_MAKE_ROOM(type, function, GWI_LIST arguments, errcode_ret);                            \
        cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;                        \
        type made = NULL;                                                                          \
        GWI_FRAME(function, check_##function(call, GWI_LIST arguments),                            \
                  GWI_MAKE(callee, GWI_LIST arguments), on_success;                                \
                  if (gwi_cl_injects && (kind) == GWI_CL_MEMORY &&                                 \
                      (call->code = gwi_cl_refuse_object(#function, made)) != 0) made = NULL);     \
        if ((*code = call->code) != 0)                                                             \
            gwi_cl_note_failed_maker(call, kind, made);                                            \
        if (call->code != 0 && made) /* as PoCL's context for a type that it lacks */              \
            gwi_cl_expect_strangers();                                                             \
        return made;                                                                               \
    }                                                                                              \
    GWI_CHECK_OF(function, parameters)

/* For a command. Its queue, wait list and event are left out, and are checked first. */
#define GWI_EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define GWI_CHECK_COMMAND(function, arguments)                                                     \
    gw_failed(early = gwi_cl_check_command(call, queue, wait_count, wait_list))                    \
        ? early                                                                                    \
        : check_##function(call, GWI_LIST arguments)
#define WATCH_COMMAND(function, parameters, arguments, on_success)                                 \
    GWI_CHECK_OF(function, parameters);                                                            \
    static cl_int CL_API_CALL watched_##function(cl_command_queue queue, GWI_LIST parameters,      \
                                                 GWI_EVENTS) {                                     \
        GWI_MAKE_ROOM(cl_int, function, queue, GWI_LIST arguments, wait_count, wait_list, event);  \
        GWI_FRAME(function, GWI_CHECK_COMMAND(function, arguments),                                \
                  call->code =                                                                     \
                      CL->function(queue, GWI_LIST arguments, wait_count, wait_list, event),       \
                  (on_success, gwi_cl_note_command(call, event)));                                 \
        return call->code;                                                                         \
    }                                                                                              \
    GWI_CHECK_OF(function, parameters)
#define WATCH_MAP(function, parameters, arguments, on_success)                                     \
    GWI_CHECK_OF(function, parameters);                                                            \
    static void *CL_API_CALL watched_##function(cl_command_queue queue, GWI_LIST parameters,       \
                                                GWI_EVENTS, cl_int *errcode_ret) {                 \
        GWI_MAKE_ROOM(void *, function, queue, GWI_LIST arguments, wait_count, wait_list, event,   \
                      errcode_ret);                                                                \
        cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;                        \
        void *made = NULL;                                                                         \
        GWI_FRAME(function, GWI_CHECK_COMMAND(function, arguments),                                \
                  GWI_MAKE(CL->function, queue, GWI_LIST arguments, wait_count, wait_list, event), \
                  (on_success, gwi_cl_note_command(call, event)));                                 \
        *code = call->code;                                                                        \
        return made;                                                                               \
    }                                                                                              \
    GWI_CHECK_OF(function, parameters)

#define NOTHING ((void)0)

/* Each file puts its functions into the layer's table. */
#define INSTALL(function) table->function = watched_##function
void gwi_cl_watch_buffers(cl_icd_dispatch *table);
void gwi_cl_watch_contexts(cl_icd_dispatch *table);
void gwi_cl_watch_events(cl_icd_dispatch *table);
void gwi_cl_watch_images(cl_icd_dispatch *table);
void gwi_cl_watch_kernels(cl_icd_dispatch *table);
void gwi_cl_watch_launches(cl_icd_dispatch *table);
void gwi_cl_watch_lifetimes(cl_icd_dispatch *table);
void gwi_cl_watch_programs(cl_icd_dispatch *table);
void gwi_cl_watch_queries(cl_icd_dispatch *table);
void gwi_cl_watch_queues(cl_icd_dispatch *table);
void gwi_cl_watch_svm(cl_icd_dispatch *table);
void gwi_cl_watch_transfers(cl_icd_dispatch *table);

#endif
