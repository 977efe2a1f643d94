/* What happens around each call that comes through a stub. Most calls pass, and are over in
 * nanoseconds, so all else is kept off their path. */
#include "watch/cuda/calls.h"
#include "watch/libraries/diagnose.h"
#include "watch/libraries/effects.h"
#include "watch/libraries/inject.h"
#include "watch/libraries/rules/rules.h"
#include "watch/report.h"
#include "watch/room.h"
#include "watch/unwind.h"

#include <errno.h>
#include <pthread.h>

#define APART __attribute__((noinline))

static bool is_injecting(void) {
    return gwi_wants_injection() || gwi_run->orders.sweeps;
}

static void begin(gwi_cuda_thread *thread, const gwi_library_call *call, gwi_ref site,
                  CUcontext context) {
    gwi_cuda_call_begins(thread, site, context);
    thread->stub_position = (uintptr_t)call;
    thread->stub_caller = call->caller;
    thread->stub_api = gwi_stub_of(call)->function->api;
    gwi_note_watched(thread->stub_api);
}

/* For an outermost call. Returns the status that is to take the place of the real call, or 0. */
APART static int32_t begin_with_care(gwi_cuda_thread *thread, const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    thread->muted = true;
    bool ends_context = stub->function->action == GWI_DOES_END_CONTEXT;
    begin(thread, call, gwi_site_of_call(stub->name.text, call->caller),
          ends_context ? gwi_context_of(call) : NULL);
    int32_t code = gwi_wants_injection() && gwi_returns_a_status(stub->function)
                       ? gwi_inject_into_library(thread, call)
                       : 0;
    gw_status suspicion =
        stub->takes_a_handle && !call->words[0] ? gwi_suspect_null_handle(call) : gw_ok();
    if (gw_failed(suspicion))
        gwi_suspect(gw_set(suspicion, GW_FIELD_CALL, "%s", stub->name.text));
    thread->muted = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return code;
}

/* cuDNN has forgotten the message that the watcher read. */
static void give_back_message(gwi_cuda_thread *thread, const gwi_library_call *call) {
    char *message = gwi_pointer_of(call, 0);
    size_t capacity = gwi_word_of(call, 1);
    if (*thread->last_message && message && capacity > 0 && !*message)
        snprintf(message, capacity, "%s", thread->last_message);
    *thread->last_message = '\0';
}

/* A retry is known by its whole stack, which a quick call does not take beforehand. */
static void prepare_for_retry(const gwi_library_call *call) {
    gwi_stub *stub = &gwi_stubs[call->number];
    GWI_STORE(stub->has_failed, true);
    GWI_STORE(gwi_thread_state_here()->site, gwi_site_of_call(stub->name.text, call->caller));
}

/* Returns the status for the program. */
APART static int32_t end_with_care(gwi_cuda_thread *thread, const gwi_library_call *call,
                                   int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    gwi_action action = stub->function->action;
    bool is_outermost = thread->depth == 1;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    thread->muted = true;
    if (is_outermost && is_injecting())
        code = gwi_amend_answer(thread, call, code);
    if (code == 0)
        gwi_learn_kernel_from(call);
    if (code == 0 && action == GWI_DOES_LEAVE_TRACE)
        gwi_follow_trace(thread, call);
    if (is_outermost && action == GWI_DOES_READ_LAST_MESSAGE)
        give_back_message(thread, call);
    if (is_outermost && code != 0 && action < GWI_DOES_WORK)
        prepare_for_retry(call);
    if (is_outermost && code != 0 && !thread->is_reported)
        thread->is_reported = gwi_report_library_failure(thread, call, code);
    gwi_cuda_call ended = {stub->function->api, stub->name.text, code, .caller = call->caller,
                           .arguments = gwi_effect_of(call)};
    if (code != 0 || action >= GWI_DOES_WORK)
        ended.context = gwi_context_of(call);
    if (code != 0 && !thread->is_reported)
        gwi_find_kernel_of(call, &ended);
    thread->muted = false;
    gwi_cuda_call_ends(thread, &ended);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return code;
}

void gwi_abandon_call(void) {
    gwi_cuda_thread *thread = gwi_this_thread.cuda;
    if (thread && !thread->muted && thread->depth > 0)
        gwi_cuda_call_passes(thread);
}

typedef struct search {
    uintptr_t position, in_stub, previous;
    bool is_gone;
} search;

static _Unwind_Reason_Code look_for_stub(struct _Unwind_Context *context, void *data) {
    search *it = data;
    uintptr_t bottom = _Unwind_GetCFA(context);
    bool has_reached_it = it->previous < it->position && it->position <= bottom;
    it->is_gone =
        has_reached_it && (bottom > it->position || _Unwind_GetIP(context) != it->in_stub);
    it->previous = bottom;
    return has_reached_it ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

/* Whether a longjmp has left the outermost call. Every stub's frame has the address `in_stub`. */
APART static int32_t has_jumped_out(const gwi_cuda_thread *thread, const void *in_stub) {
    search it = {thread->stub_position, (uintptr_t)in_stub, .previous = UINTPTR_MAX};
    gwi_walk_stack(look_for_stub, &it);
    return it.is_gone;
}

#define WITH_ROOM(function, ...)                                                                   \
    (gwi_lacks_room() ? (int32_t)GWI_WITH_ROOM(function, __VA_ARGS__) : function(__VA_ARGS__))

uint64_t gwi_watch_call(const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    gwi_action action = stub->function->action;
    gwi_cuda_thread *thread = gwi_this_cuda_thread();
    if (!thread || thread->muted)
        return gwi_make_real_call(call);
    if (action == GWI_DOES_REGISTER_KERNEL) { /* there are thousands, each at a site of its own */
        gwi_learn_kernel_from(call);
        return gwi_make_real_call(call);
    }
    /* A call that is no deeper in the stack than the outermost follows a longjmp out of that. */
    if (thread->stub_position && !gwi_left_stack_at && (uintptr_t)call >= thread->stub_position)
        gwi_abandon_cuda_calls(thread);
    unsigned depth = thread->depth;
    /* Apart from work, only a retry of the same function can settle a failure that is held. */
    bool may_be_a_retry = gwi_this_thread.holds_failures && GWI_LOAD(stub->has_failed);
    bool needs_care = action >= GWI_DOES_WORK || may_be_a_retry || is_injecting() ||
                      (stub->takes_a_handle && !call->words[0]);
    int32_t code = 0;
    if (depth > 0)
        gwi_cuda_call_begins(thread, 0, NULL);
    else if (needs_care)
        code = WITH_ROOM(begin_with_care, thread, call);
    else
        begin(thread, call, gwi_site_of_caller(stub->name.text, call->caller), NULL);

    uint64_t result = code ? 0 : gwi_make_real_call(call);
    if (!code && gwi_returns_a_status(stub->function))
        code = (int32_t)result;
    thread->depth = depth + 1; /* a longjmp may have left a call within */
    if (code && depth > 0 && thread->stub_position &&
        WITH_ROOM(has_jumped_out, thread, __builtin_return_address(0))) {
        gwi_abandon_cuda_calls(thread);
        begin(thread, call, 0, NULL);
    }
    if (code || needs_care || (action != GWI_DOES_OTHER && action != GWI_DOES_READ_LAST_ERROR))
        return (uint32_t)WITH_ROOM(end_with_care, thread, call, code);
    gwi_cuda_call_passes(thread);
    return result;
}
