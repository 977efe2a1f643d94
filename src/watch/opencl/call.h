/* The frame around every watched OpenCL call. wrappers.inc, which is generated from the rows of
 * catalog/calls/opencl.toml, puts it together for each.
 *
 * Each call has one check, which gathers facts and applies the rules. It runs before the driver has
 * the call, and again if the call fails. What it finds beforehand is a warning if the driver
 * accepts the call or dies of it. So a rule that an extension or a version may lift, or that costs
 * time, goes under AFTER_FAILURE.
 *
 * A wrapper's own frame must be small, since it may run on a thread that is short of stack. That is
 * why its check is a function apart, and is never inlined. */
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
    bool is_within_gate; /* of the guards */
    gw_status mistake;
    char *driver_message;
    const char *guards_part; /* in a failure that they have likely caused */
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

    /* What the check has found for the row's `after`: a kernel, and the object that it is given. */
    const char *kernel;
    void *details;
    gwi_cl_object argument;
} gwi_cl_call;

void gwi_cl_begin(gwi_cl_call *call, const char *name, const void *caller);
GW_COLD_ void gwi_cl_suspect(gwi_cl_call *call, gw_status mistake);
GW_COLD_ void gwi_cl_fail(gwi_cl_call *call, gw_status mistake);
void gwi_cl_end(gwi_cl_call *call);

/* The call that this thread is in, or NULL. */
gwi_cl_call *gwi_cl_current_call(void);

/* The driver does not get such a call. */
static inline bool gwi_cl_is_made_to_fail(gwi_cl_call *call) {
    return gwi_cl_injects && (call->code = gwi_cl_inject(call->name)) != 0;
}

/* `found` is what the check has said beforehand. */
static inline void gwi_cl_enter_driver(gwi_cl_call *call, gw_status found) {
    if (gw_failed(found))
        gwi_cl_suspect(call, found);
    call->in_driver = true;
}

static inline void gwi_cl_leave_driver(gwi_cl_call *call) {
    call->in_driver = false;
    if (call->code != 0) /* the check starts again */
        call->first_role = NULL;
}

/* The code of a call that has no status and returned NULL, until its check finds a better one. It
 * is one that lets the check blame the context. */
#define GWI_CL_RETURNED_NULL CL_INVALID_CONTEXT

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

#define AFTER_FAILURE(call, check) GWI_TRY(gwi_cl_was_refused(call) ? (check) : gw_ok())

/* OpenCL's headers give these no names. */
typedef void(CL_CALLBACK *gwi_cl_context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *gwi_cl_context_destructor)(cl_context, void *);
typedef void(CL_CALLBACK *gwi_cl_memory_destructor)(cl_mem, void *);
typedef void(CL_CALLBACK *gwi_cl_program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *gwi_cl_event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *gwi_cl_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *gwi_cl_native_kernel)(void *);

/* The functions that the rows name. */
#include "watch/opencl/prototypes.inc"

#endif
