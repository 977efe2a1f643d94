#include "watch/cuda/diagnose.h"

#include "catalog/codes.h"
#include "error/amend.h"
#include "error/fault.h"
#include "error/status.h"
#include "error/text.h"
#include "rules/memory.h"
#include "rules/rule.h"
#include "watch/cuda/calls.h"
#include "watch/cuda/driver.h"
#include "watch/cuda/questions.h"
#include "watch/cuda/rules/calls.h"
#include "watch/cuda/rules/log.h"
#include "watch/flights.h"
#include "watch/peek.h"

#include <stdlib.h>

static atomic_int failed_start;

void gwi_note_failed_cuda_start(int32_t code) {
    failed_start = code;
    gwi_this_process()->facts.has_failed_start = true;
}

int32_t gwi_failed_cuda_start(void) {
    return failed_start;
}

static gw_status check_range(const char *role, uint64_t address, uint64_t size,
                             gwi_cuda_extent held) {
    return held.size > 0 ? gwi_check_range(role, address - held.start, size, held.size) : gw_ok();
}

/* The rules that make a record of their own. */
static gw_status check_arguments(const gwi_cuda_arguments *arguments, const char *kernel,
                                 const gwi_cuda_answers *answers) {
    if (answers->has_limits)
        return gwi_check_cuda_launch(kernel, &arguments->shape, &answers->limits);
    if (arguments->action != GWI_CUDA_COPY && arguments->action != GWI_CUDA_DOWNLOAD)
        return gw_ok();
    GWI_TRY(check_range("the destination", arguments->to, arguments->size, answers->to));
    return check_range("the source", arguments->from, arguments->size, answers->from);
}

/* After a device assert, the driver's API can make a new context. The runtime cannot. */
static gw_api api_of(const gwi_cuda_call *call) {
    const gw_entry *own = gw_entry_by_code(call->api, call->code);
    const gw_entry *runtimes = gw_entry_by_code(GW_API_CUDART, call->code);
    bool differs = own && runtimes && own->poisons && own->recovery != runtimes->recovery;
    return differs && call->is_from_runtime ? GW_API_CUDART : call->api;
}

static gw_status make_record(const gwi_cuda_call *call, const char *kernel,
                             gwi_cuda_answers *answers) {
    gw_class kind = gw_class_of(gw_bare_(call->api, call->code, true));
    bool is_refusal = kind == GW_CLASS_INVALID_ARGUMENT || kind == GW_CLASS_OUT_OF_RESOURCES;
    bool has_questions =
        is_refusal || kind == GW_CLASS_OUT_OF_MEMORY || gwi_is_cuda_misfit(call->api, call->code);
    *answers = has_questions ? gwi_ask_about(call) : (gwi_cuda_answers){0};
    gw_status status = is_refusal ? check_arguments(&call->arguments, kernel, answers) : gw_ok();
    status = gw_failed(status) ? gwi_recode(status, call->api, call->code)
                               : gw_make(api_of(call), call->code);
    const char *function = call->function + strspn(call->function, "_");
    if (*function)
        gw_set(status, GW_FIELD_CALL, "%.*s", (int)strcspn(function, "_"), function);
    return status;
}

static void explain_arguments(gw_status status, const gwi_cuda_arguments *arguments,
                              const gwi_cuda_answers *answers) {
    gwi_cuda_action action = arguments->action;
    bool invalid = gw_class_of(status) == GW_CLASS_INVALID_ARGUMENT;
    char name[512];
    if (action == GWI_CUDA_ALLOCATE && gw_is_out_of_memory(status)) {
        if (answers->has_memory)
            gwi_explain_cuda_allocation(status, arguments->size, answers->free_bytes,
                                        answers->total);
        else
            gw_set_requested(status, arguments->size);
    } else if (action == GWI_CUDA_ALLOCATE_ON_HOST && gw_is_out_of_memory(status)) {
        gwi_explain_cuda_host_allocation(status, arguments->size);
    } else if (action == GWI_CUDA_LAUNCH) {
        gwi_add_cuda_shape(status, &arguments->shape);
    } else if (action == GWI_CUDA_RELEASE && invalid && answers->has_extents) {
        gwi_explain_cuda_release(status, arguments->to, answers->to.start);
    } else if (action == GWI_CUDA_CHOOSE_DEVICE && invalid) {
        gwi_explain_cuda_ordinal(status, arguments->ordinal, answers->devices,
                                 getenv("CUDA_VISIBLE_DEVICES"));
    } else if (action == GWI_CUDA_FIND_KERNEL && status.code == GWI_CUDA_ERROR_NOT_FOUND &&
               gwi_peek_text(name, arguments->name, sizeof name)) {
        gwi_explain_cuda_kernel_name(status, name);
    }
}

/* The command reads the files, and judges them by these facts. */
static void add_platform(gw_status status, const gwi_cuda_answers *answers, const char *reason) {
    char names[16 * GWI_MOST_CAPABILITIES];
    gwi_text text = gwi_text_in(names, sizeof names);
    for (size_t i = 0; i < GWI_MOST_CAPABILITIES && answers->capabilities[i]; i++)
        gwi_putf(&text, "%ssm_%u", i ? "," : "", answers->capabilities[i]);
    gw_set_fact(status, "architecture", gwi_finish(&text) > 0 ? names : NULL);
    gw_set_fact_int(status, "driver_version", answers->driver_version);
    gw_set_fact(status, "driver_log", *reason ? reason : NULL);
}

/* The latest come first, since a list that is too long loses its end. */
static void blame_context(gw_status fault, CUcontext context) {
    gwi_launched launched = gwi_launched_by((uintptr_t)context, true);
    gwi_blame_launches(fault, &launched, "this context", "--sync");
    if (!gwi_cuda_calls_are_seen && launched.total > 0)
        gwi_add_why(fault, "code with a statically linked runtime may have launched others");
}

static void explain_fault(gw_status fault, const gwi_cuda_call *call, const char *kernel) {
    const char *blocking =
        getenv(call->api == GW_API_HIP ? "HIP_LAUNCH_BLOCKING" : "CUDA_LAUNCH_BLOCKING");
    if (gwi_is_launch(&call->arguments) && blocking && strcmp(blocking, "1") == 0)
        gwi_blame_blocking_launch(fault, kernel);
    else if (!call->context)
        gwi_blame_unseen_launches(fault);
    else
        blame_context(fault, call->context);
}

static void explain(gw_status status, const gwi_cuda_call *call, const char *kernel,
                    const gwi_cuda_answers *answers) {
    const gw_entry *entry = gw_entry_by_code(call->api, call->code);
    if (gwi_is_failed_cuda_start(call->function, call->code)) {
        gwi_cuda_setup setup = gwi_cuda_setup_here();
        gwi_explain_cuda_start(status, &setup);
        gwi_note_failed_cuda_start(call->code);
    } else if (entry && entry->error_class == GW_CLASS_DEVICE_FAULT && entry->asynchronous) {
        explain_fault(status, call, kernel);
    } else {
        explain_arguments(gw_set_fact(status, "kernel", kernel), &call->arguments, answers);
    }
}

gw_status gwi_diagnose_cuda(const gwi_cuda_call *call, const char *reason, gwi_severity *severity) {
    const char *kernel = gwi_is_launch(&call->arguments) ? call->arguments.name : NULL;
    gwi_cuda_answers answers;
    gw_status status = make_record(call, kernel, &answers);
    gwi_follow_fault(status);
    bool echoes = gw_failed(gw_cause(status));
    char function[64];
    gw_get(status, GW_FIELD_CALL, function, sizeof function);
    *severity = echoes || gwi_is_cuda_probe(function, call->code) ? GWI_PROBE : GWI_ERROR;
    if (echoes)
        gwi_add_why(gwi_set_rule(status, GWI_RULE_EARLIER_FAULT),
                    "this only repeats an earlier fault, which left the context unusable");
    else
        explain(status, call, kernel, &answers);
    if (answers.driver_version > 0)
        add_platform(status, &answers, reason);
    if (call->api != GW_API_HIP)
        gwi_explain_by_cuda_log(status, reason);
    if (!*function && call->api == GW_API_CUDART)
        gwi_add_why(status, "the runtime logs no status, so it is inferred from these words");
    return status;
}

gw_status gwi_explain_failed_start(int32_t code) {
    gwi_cuda_setup setup = gwi_cuda_setup_here();
    return gwi_add_why(gwi_explain_cuda_start(gw_make(GW_API_CUDART, code), &setup),
                       "CUDA failed to start in an earlier call, and the runtime repeats that "
                       "status from every later one");
}
