#include "watch/cuda/calls.h"

#include "vendor/driver_log.h"
#include "watch/cuda/diagnose.h"
#include "watch/cuda/failed_start.h"
#include "watch/cuda/rules/log.h"
#include "watch/flights.h"
#include "watch/peek.h"
#include "watch/report.h"
#include "watch/requests.h"

#include <stdio.h>

static bool is_failure(const gwi_cuda_call *call) {
    const gw_entry *entry = call->code ? gw_entry_by_code(call->api, call->code) : NULL;
    return entry ? entry->failure : call->code != 0;
}

void gwi_cuda_failure_is_dealt_with(gwi_cuda_thread *thread, int32_t code) {
    thread->last_code = code;
    thread->dealt_with[(uint32_t)code % GWI_CUDA_CODES] = true;
}

bool gwi_cuda_calls_are_seen;

static gwi_attempt attempt_of(const gwi_cuda_call *call) {
    static const gwi_purpose purposes[GWI_CUDA_READ_LAST_ERROR + 1] = {
        [GWI_CUDA_LAUNCH] = GWI_LAUNCH,       [GWI_CUDA_OPAQUE_LAUNCH] = GWI_LAUNCH,
        [GWI_CUDA_ALLOCATE] = GWI_ALLOCATION, [GWI_CUDA_ALLOCATE_ON_HOST] = GWI_ALLOCATION,
        [GWI_CUDA_COPY] = GWI_COMMAND,        [GWI_CUDA_DOWNLOAD] = GWI_COMMAND};
    gwi_purpose purpose =
        gwi_is_cuda_lookup(call->function) ? GWI_LOOKUP : purposes[call->arguments.action];
    return (gwi_attempt){.call = call->function,
                         .purpose = purpose,
                         .size = purpose == GWI_ALLOCATION ? call->arguments.size : 0,
                         .kernel = purpose == GWI_LAUNCH ? call->arguments.name : NULL,
                         .successes_are_unseen = !gwi_cuda_calls_are_seen && !call->caller};
}

static void report(gwi_cuda_thread *thread, gwi_cuda_call call, const char *reason) {
    gwi_cuda_caller caller =
        call.caller ? (gwi_cuda_caller){(uintptr_t)call.caller, 0} : gwi_find_cuda_caller();
    call.is_from_runtime = call.api == GW_API_CUDA && gwi_is_cuda_runtime(caller, call.function);
    gwi_attempt attempt = attempt_of(&call);
    attempt.is_runtimes_own =
        call.is_from_runtime && gwi_cuda_runtime_deals_with(call.function, call.code);
    attempt.is_failed_start = gwi_is_failed_cuda_start(call.function, call.code);
    gwi_severity severity;
    thread->muted = true;
    gw_status status = gwi_diagnose_cuda(&call, reason, &severity);
    gwi_report_attempt(status, severity, &attempt);
    if (attempt.is_failed_start && call.is_from_runtime)
        gwi_follow_failed_start(caller, call.code);
    thread->muted = false;
    gwi_cuda_failure_is_dealt_with(thread, call.code);
}

/* The runtime cleans up and probes after the failure that matters, too. Where it only passes the
 * driver's status on, the driver's call tells more. */
static void keep_inner(gwi_cuda_thread *thread, const gwi_cuda_call *call) {
    if (gwi_is_failed_cuda_start(call->function, call->code))
        gwi_note_failed_cuda_start(call->code);
    else if (thread->inner.code && (gwi_is_cuda_probe(call->function, call->code) ||
                                    (call->api != GW_API_CUDA && call->code == thread->inner.code)))
        return;
    thread->inner = *call;
    snprintf(thread->inner_function, sizeof thread->inner_function, "%s", call->function);
    thread->inner.function = thread->inner_function;
    thread->inner_probed = gwi_is_cuda_probe(call->function, call->code);
    const char *name = call->arguments.name;
    bool named = name && gwi_peek_text(thread->inner_name, name, sizeof thread->inner_name);
    thread->inner.arguments.kept_name = 0;
    thread->inner.arguments.name = named ? thread->inner_name : NULL;
    memcpy(thread->inner_reason, thread->logged, sizeof thread->logged);
}

/* The driver's arguments have the kernel's handle, and what the runtime does not disclose. */
static void report_outermost(gwi_cuda_thread *thread, gwi_cuda_call call) {
    const gwi_cuda_call *inner = &thread->inner;
    bool related = inner->code && (inner->code == call.code || !thread->inner_probed);
    if (related && inner->arguments.action != GWI_CUDA_OTHER &&
        (call.arguments.action == GWI_CUDA_OTHER || inner->arguments.action == GWI_CUDA_LAUNCH)) {
        gwi_cuda_arguments own = call.arguments, *all = &call.arguments;
        *all = inner->arguments;
        all->name = gwi_is_launch(&own) && own.name ? own.name : all->name;
        all->function = all->function ? all->function : own.function;
    }
    report(thread, call, *thread->logged || !related ? thread->logged : thread->inner_reason);
}

static void note_launch(const gwi_cuda_call *call) {
    const char *name = call->arguments.name ? call->arguments.name : "a kernel without a name";
    gwi_ref kept = call->arguments.kept_name;
    gwi_note_flight(&(gwi_flight){.owner = (uintptr_t)call->context,
                                  .stream = call->arguments.stream,
                                  .site = gwi_current_site(),
                                  .kernel = kept ? kept : gwi_keep_name(name),
                                  .api = GW_API_CUDA});
}

static void note_success(gwi_cuda_thread *thread, const gwi_cuda_call *call) {
    const gwi_cuda_arguments *arguments = &call->arguments;
    gwi_cuda_action action = arguments->action;
    if (gwi_is_launch(arguments) && thread->noted_launch_at <= thread->depth) {
        note_launch(call);
        thread->noted_launch_at = thread->depth;
    } else if (action == GWI_CUDA_WAIT_FOR_STREAM || action == GWI_CUDA_DOWNLOAD) {
        gwi_land_flights((uintptr_t)call->context, arguments->stream, 0, thread->launches);
        gwi_land_flights((uintptr_t)call->context, GWI_UNKNOWN_STREAM, 0, thread->launches);
    } else if (action == GWI_CUDA_WAIT_FOR_CONTEXT || action == GWI_CUDA_END_CONTEXT) {
        gwi_land_flights((uintptr_t)(thread->context ? thread->context : call->context),
                         GWI_EVERY_STREAM, 0, thread->launches);
    }
    if (action == GWI_CUDA_LAUNCH || action == GWI_CUDA_ALLOCATE)
        gwi_note_gpu_use();
    if (action == GWI_CUDA_END_CONTEXT)
        gw_forget_fault(call->api);
    if (thread->depth == 0 && gwi_this_thread.holds_failures) {
        gwi_attempt attempt = attempt_of(call);
        gwi_note_success(&attempt);
    }
}

void gwi_cuda_call_begins(gwi_cuda_thread *thread, gwi_ref site, CUcontext context) {
    thread->logged[0] = '\0';
    thread->unclosed = 0;
    if (thread->depth++ > 0)
        return;
    thread->outer = gwi_enter_site(site);
    thread->launches = gwi_count_flights();
    thread->context = context;
    thread->inner.code = 0;
}

/* The depth is that of its caller again. */
static void forget_call(gwi_cuda_thread *thread, bool announced) {
    thread->logged[0] = '\0';
    if (thread->noted_launch_at > thread->depth)
        thread->noted_launch_at = thread->depth;
    if (thread->depth > 0)
        return;
    if (announced)
        gwi_leave_call(thread->outer);
    thread->inner.code = 0;
    thread->stub_position = 0;
    thread->is_reported = thread->stub_limits = false;
}

void gwi_abandon_cuda_calls(gwi_cuda_thread *thread) {
    bool was_in_one = thread->depth > 0;
    thread->depth = 0;
    forget_call(thread, was_in_one);
}

void gwi_cuda_call_passes(gwi_cuda_thread *thread) {
    thread->depth--;
    forget_call(thread, true);
}

/* The runtime's last error outlasts the failures of the driver, and of a library's own runtime. */
static bool is_old_news(const gwi_cuda_thread *thread, const gwi_cuda_call *call, bool announced) {
    bool repeats = call->arguments.action == GWI_CUDA_READ_LAST_ERROR
                       ? thread->dealt_with[(uint32_t)call->code % GWI_CUDA_CODES]
                       : !announced && call->code == thread->last_code;
    return repeats || (!call->caller && call->code == gwi_failed_cuda_start());
}

/* A failure inside another call is only kept: cuMemAlloc's inside cudaMalloc lends its arguments
 * and its reason to the record of cudaMalloc, if that fails too. */
void gwi_cuda_call_ends(gwi_cuda_thread *thread, const gwi_cuda_call *call) {
    bool announced = thread->depth > 0;
    thread->depth -= announced;
    if (call->code == 0) {
        note_success(thread, call);
    } else if (!is_failure(call)) { /* it is not ready */
        gwi_note_polling();
    } else if (gwi_is_driver_or_runtime(call->api)) {
        if (thread->depth > 0)
            keep_inner(thread, call);
        else if (!thread->is_reported && !is_old_news(thread, call, announced))
            report_outermost(thread, *call);
        if (thread->depth == 0 && call->api != GW_API_CUDA)
            gwi_cuda_failure_is_dealt_with(thread, call->code);
        thread->unclosed = call->api == GW_API_CUDA ? call->code : 0;
    }
    forget_call(thread, announced);
}

static void take_closing_line(gwi_cuda_thread *thread, const gwi_closing_line *closing) {
    gwi_cuda_call call = {.api = GW_API_CUDA, .function = closing->function, .code = closing->code};
    if (strncmp(call.function, "cuLaunch", strlen("cuLaunch")) == 0 ||
        strcmp(call.function, "cuGraphLaunch") == 0)
        call.arguments.action = GWI_CUDA_OPAQUE_LAUNCH;
    /* Driver 595 writes this line in a wrapper, so it can come after CUPTI's news of the end. */
    bool known = thread->unclosed == call.code;
    thread->unclosed = 0;
    if (known || !is_failure(&call))
        return;
    if (thread->depth > 0)
        keep_inner(thread, &call);
    else
        report(thread, call, thread->logged);
}

/* No closing line will follow. The command finds the call in the stack. */
static void take_runtime_line(gwi_cuda_thread *thread, const char *words) {
    gwi_cuda_call call = {.api = GW_API_CUDART, .code = gwi_code_of_runtime_refusal(words)};
    call.function = "";
    if (call.code)
        report(thread, call, words);
}

/* The driver logs its reasons first, and then a closing line with the function and the status. So
 * reasons are collected until that line, or CUPTI's news of the call's end, takes them. */
void gwi_cuda_logs(gwi_cuda_thread *thread, const char *words, uint64_t caller, bool from_runtime) {
    if (caller != thread->logged_for)
        thread->logged[0] = '\0';
    thread->logged_for = caller;
    gwi_closing_line closing;
    if (gwi_read_closing_line(words, &closing)) {
        take_closing_line(thread, &closing);
        thread->logged[0] = '\0';
    } else if (from_runtime && thread->depth == 0) {
        take_runtime_line(thread, words);
    } else if (!strstr(thread->logged, words)) {
        size_t used = strlen(thread->logged);
        snprintf(thread->logged + used, sizeof thread->logged - used, "%s%s", used ? "; " : "",
                 words);
    }
}
