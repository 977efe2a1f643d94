#include "watch/libraries/diagnose.h"

#include "base/patterns.h"
#include "catalog/apis.h"
#include "catalog/codes.h"
#include "error/amend.h"
#include "error/record.h"
#include "error/status.h"
#include "rules/setup.h"
#include "watch/cuda/diagnose.h"
#include "watch/cuda/driver.h"
#include "watch/cuda/rules/log.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/effects.h"
#include "watch/libraries/remembered.h"
#include "watch/libraries/rules/rules.h"
#include "watch/report.h"

static gw_status explain_no_driver(gw_status failure) {
    return gwi_add_why(gwi_apply_rule(failure, GWI_RULE_CUDA_NO_DRIVER),
                       "no NVIDIA driver could be loaded: libcuda.so.1 was not found");
}

/* `code` is cuInit's. */
static gw_status explain_start(gw_api api, int32_t own, int32_t code) {
    gwi_cuda_setup setup = gwi_cuda_setup_here();
    gw_status status = gwi_explain_cuda_start(gw_make(GW_API_CUDA, code), &setup);
    if (api == GW_API_CUDART)
        return gwi_recode(status, api, own);
    char fix[GWI_MAX_TEXT];
    gw_get(status, GW_FIELD_FIX, fix, sizeof fix);
    gwi_add_why(gwi_fix(status, "%s", fix), "so CUDA failed to start, with %s", gw_name(status));
    return gwi_recode(status, api, own);
}

/* The command finds the file whose runtime is too new, by these facts. */
static gw_status explain_old_driver(const gwi_library_call *call, gw_status failure) {
    int (*ask)(int *) = (int (*)(int *))gwi_function_beside(call, "cudaDriverGetVersion");
    int version = 0;
    if (!ask || ask(&version) != 0)
        return failure;
    if (version == 0)
        return gwi_path_of_attached(GW_API_CUDA) ? failure : explain_no_driver(failure);
    gw_set_fact(failure, "driver", gwi_path_of_attached(GW_API_CUDA));
    return gwi_add_why(gw_set_fact_int(failure, "driver_version", version),
                       "the driver supports CUDA %d.%d", version / 1000, version % 1000 / 10);
}

/* Success unless the runtime has failed to start. */
static gw_status explain_runtime_start(const gwi_library_call *call, gw_api api, int32_t code) {
    if (api == GW_API_HIP)
        return gwi_explain_hip_start(call, code);
    if (code == GWI_cudaErrorInsufficientDriver)
        return explain_old_driver(call, gw_make(api, code));
    if (code == gwi_failed_cuda_start() || code == GWI_cudaErrorStubLibrary ||
        code == GWI_cudaErrorNoDevice)
        return explain_start(api, code, code);
    return gw_ok();
}

/* Finding no GPU is a probe while the program only asks, and an error once it counts on one. Every
 * later call repeats the status, and one error is enough. */
static void report_failed_start(gw_status status, const gwi_stub *stub) {
    static const char *const questions[] = {"*GetDeviceCount", "*GetDevice", "*Version", "hipInit",
                                            NULL};
    static atomic_bool has_failed, has_counted_on_it;
    const char *name = stub->name.text;
    bool is_first = !atomic_exchange(&has_failed, true);
    bool asks = gwi_matches_any(name, questions);
    if (status.api == GW_API_HIP)
        gwi_run->has_failed_hip_start = true;
    if (stub->function->action == GWI_DOES_READ_LAST_ERROR && !is_first)
        return;
    bool counts_on_it =
        !asks && (is_first || !gwi_is_driver_or_runtime(stub->function->api) ||
                  stub->function->action >= GWI_DOES_WORK || gwi_cuda_call_needs_a_gpu(name));
    counts_on_it = counts_on_it && !atomic_exchange(&has_counted_on_it, true);
    gwi_report_attempt(
        gw_set(status, GW_FIELD_CALL, "%s", name), counts_on_it ? GWI_ERROR : GWI_PROBE,
        &(gwi_attempt){
            .call = name, .purpose = GWI_LOOKUP, .is_failed_start = true, .is_weighed = true});
    if (asks)
        gwi_hear_later_questions();
}

/* A library's refusal of an argument owes nothing to the driver. */
static bool may_come_from_below(gw_status failure) {
    gw_class kind = gw_class_of(failure);
    return gwi_api((gw_api)failure.api)->layered && kind != GW_CLASS_INVALID_ARGUMENT &&
           kind != GW_CLASS_UNSUPPORTED;
}

static gw_status explain_by_inner(gwi_cuda_thread *thread, const gwi_library_call *outer,
                                  gw_status failure, gwi_severity *severity) {
    if (!thread->inner.context) /* the driver's log does not tell it */
        thread->inner.context = gwi_context_of(outer);
    thread->inner.is_from_runtime = thread->inner.api == GW_API_CUDA; /* each library has one */
    gw_status inner = gwi_diagnose_cuda(&thread->inner, thread->inner_reason, severity);
    char why[GWI_MAX_TEXT], fix[GWI_MAX_TEXT], call[64];
    gw_get(inner, GW_FIELD_WHY, why, sizeof why);
    gw_get(inner, GW_FIELD_FIX, fix, sizeof fix);
    gw_get(inner, GW_FIELD_CALL, call, sizeof call);
    gw_set(inner, GW_FIELD_WHY, "inside it, %s failed with %s", call, gwi_name_to_show(inner));
    gwi_fix(gwi_add_why(inner, "%s", why), "%s", fix);
    return gwi_recode(inner, (gw_api)failure.api, failure.code);
}

/* Success unless the library has failed because CUDA cannot start. */
static gw_status explain_library_start(gw_status failure, const gwi_library_call *call) {
    if (!gwi_starts_the_gpu(failure, call))
        return gw_ok();
    if (gwi_failed_cuda_start())
        return explain_start((gw_api)failure.api, failure.code, gwi_failed_cuda_start());
    bool has_driver = gwi_path_of_attached(GW_API_CUDA) || gwi_path_of_attached(GW_API_HIP);
    return has_driver ? gw_ok() : explain_no_driver(failure);
}

static bool has_failed_inside(const gwi_cuda_thread *thread) {
    return thread->inner.code && !thread->inner_probed &&
           !gwi_cuda_runtime_deals_with(thread->inner.function, thread->inner.code);
}

static void report(gw_status status, gwi_severity severity, const gwi_stub *stub) {
    const char *name = stub->name.text;
    gwi_attempt attempt = {name, .purpose = gwi_is_cuda_lookup(name) ? GWI_LOOKUP : GWI_MAKING};
    if (stub->function->action == GWI_DOES_WORK)
        attempt = (gwi_attempt){name, GWI_LAUNCH, .kernel = name};
    gwi_report_attempt(gw_set(status, GW_FIELD_CALL, "%s", name), severity, &attempt);
}

/* Reports an argument that a runtime has refused, unless watch/cuda can tell more about it. */
static bool report_refusal(gwi_cuda_thread *thread, const gwi_library_call *call, int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    if (!gwi_rule_fits(GWI_RULE_NULL_RESULT, gw_bare_(api, code, true)) || *thread->logged ||
        thread->inner.code || gwi_is_cuda_probe(stub->name.text, code))
        return false;
    gw_status failure = gw_make(api, code);
    if (!gwi_explain_by_demands(failure, call)) {
        if (api != GW_API_HIP || stub->function->action != GWI_DOES_OTHER)
            return false;
        gwi_add_own_words(failure, call, NULL, 0);
        gwi_fix(failure, "hold each argument against this function's reference: a NULL pointer, "
                         "unknown flags, a value out of range");
    }
    report(failure, GWI_ERROR, stub);
    return true;
}

static bool report_runtime_failure(gwi_cuda_thread *thread, const gwi_library_call *call,
                                   int32_t code) {
    gw_status start = explain_runtime_start(call, gwi_stub_of(call)->function->api, code);
    if (!gw_failed(start))
        return report_refusal(thread, call, code);
    report_failed_start(start, gwi_stub_of(call));
    return true;
}

/* cuDNN 8 has other numbers for the same statuses. */
static const gw_entry *entry_of(gw_api api, int32_t code) {
    const gw_entry *entry = gw_entry_by_code(api, code), *it;
    for (size_t i = 0; !entry && (it = gw_entry_at(i)); i++)
        entry = it->api == api && it->old_code == code ? it : NULL;
    return entry;
}

bool gwi_report_library_failure(gwi_cuda_thread *thread, const gwi_library_call *call,
                                int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    if (gwi_is_driver_or_runtime(api))
        return api != GW_API_CUDA && report_runtime_failure(thread, call, code);
    const gw_entry *entry = entry_of(api, code);
    if (entry && !entry->failure)
        return true;
    gw_status status = gw_make(api, entry ? entry->code : code);
    gwi_severity severity = gwi_is_library_probe(status, call) ? GWI_PROBE : GWI_ERROR;
    bool is_mistake = gwi_explain_by_demands(status, call) || gwi_explain_matrices(status, call) ||
                      gwi_explain_attribute(status, call) || gwi_explain_generator(status, call) ||
                      gwi_explain_compiler(status, call);
    gw_status start = is_mistake ? gw_ok() : explain_library_start(status, call);
    bool is_from_below = !is_mistake && may_come_from_below(status) && has_failed_inside(thread);
    if (gw_failed(start))
        status = start;
    else if (is_from_below)
        status = explain_by_inner(thread, call, status, &severity);
    gwi_add_own_words(status, call, thread->last_message, sizeof thread->last_message);
    if (status.code != code)
        gwi_add_why(status, "the program got %" PRId32 ", this status's number before %s", code,
                    gwi_api(api)->renumbered_in);
    if (gw_failed(start))
        report_failed_start(status, stub);
    else if (is_from_below && gwi_poisons(gw_bare_(thread->inner.api, thread->inner.code, true)))
        /* Nobody survives a fault, and every later failure will count as its echo. */
        gwi_report(gw_set(status, GW_FIELD_CALL, "%s", stub->name.text), severity);
    else
        report(status, severity, stub);
    return true;
}

void gwi_follow_trace(gwi_cuda_thread *thread, const gwi_library_call *call) {
    if (gwi_stub_of(call)->function->api == GW_API_CURAND)
        gwi_follow_generator(call);
    else if (thread->depth == 1)
        gwi_set_message_aside(call, thread->last_message, sizeof thread->last_message);
}
