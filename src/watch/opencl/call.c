#include "watch/opencl/call.h"

#include "base/numbers.h"
#include "error/amend.h"
#include "error/text.h"
#include "inject/calls.h"
#include "watch/opencl/facts.h"
#include "watch/opencl/guards/guards.h"
#include "watch/opencl/holders.h"
#include "watch/opencl/progress.h"

#include <stdlib.h>

enum {
    NVIDIA_ILLEGAL_ACCESS = -9999
};

static GWI_THREAD_LOCAL gwi_cl_call *current;

void gwi_cl_begin(gwi_cl_call *call, const char *name, const void *caller) {
    call->name = name;
    call->code = 0;
    call->uncertain = call->harmless = call->in_driver = false;
    call->mistake = gw_ok();
    call->details = call->driver_message = NULL;
    call->first_role = call->kernel = call->guards_part = NULL;
    call->size = call->flight = call->wait_count = 0;
    call->flights_before = gwi_count_flights();
    call->outer = current;
    current = call;
    call->outer_state = gwi_enter_call(name, caller);
    if (gwi_cl_has_guards)
        gwi_cl_enter_guards(call);
}

gwi_cl_call *gwi_cl_current_call(void) {
    return current;
}

void gwi_cl_suspect(gwi_cl_call *call, gw_status mistake) {
    if (mistake.code == 0)
        return;
    call->mistake = gw_set(mistake, GW_FIELD_CALL, "%s", call->name);
    gwi_suspect(mistake);
}

static gwi_purpose purpose_of(const char *name) {
    static const struct {
        const char *start;
        gwi_purpose purpose;
    } purposes[] = {{"clGet", GWI_LOOKUP},
                    {"clCreateKernel", GWI_LOOKUP},
                    {"clCreateProgramWithB", GWI_LOOKUP}, /* a binary, or built-in kernels */
                    {"clCreateBuffer", GWI_ALLOCATION},
                    {"clCreateImage", GWI_ALLOCATION},
                    {"clCreatePipe", GWI_ALLOCATION},
                    {"clSVMAlloc", GWI_ALLOCATION},
                    {"clCreate", GWI_MAKING},
                    {"clBuild", GWI_MAKING},
                    {"clCompile", GWI_MAKING},
                    {"clLink", GWI_MAKING},
                    {"clEnqueueNDRange", GWI_LAUNCH},
                    {"clEnqueueTask", GWI_LAUNCH},
                    {"clEnqueueUnmap", GWI_OTHER_PURPOSE}, /* as in clean-up */
                    {"clEnqueue", GWI_COMMAND}};
    for (size_t i = 0; i < GWI_COUNT(purposes); i++) {
        if (strncmp(name, purposes[i].start, strlen(purposes[i].start)) == 0)
            return purposes[i].purpose;
    }
    return GWI_OTHER_PURPOSE;
}

gwi_attempt gwi_cl_attempt(const char *name, uint64_t size) {
    return (gwi_attempt){.call = name, .purpose = purpose_of(name), .size = size};
}

static gwi_attempt attempt_of(const gwi_cl_call *call) {
    gwi_attempt attempt = gwi_cl_attempt(call->name, call->size);
    attempt.kernel = call->kernel;
    return attempt;
}

static void add_memory_in_use(const gwi_cl_call *call, gw_status status) {
    uint64_t bytes;
    size_t count = gwi_cl_count(GWI_CL_MEMORY, call->first.context, &bytes);
    gwi_add_why(gw_set_fact_uint(status, "used", bytes),
                "the program holds %zu memory object%s in this context, of %s in all", count,
                gwi_plural(count), gwi_size(bytes).text);
    gwi_cl_add_holders(status, call->first.context);
}

/* A driver that allocates at a buffer's first use may fail that command with this status, which it
 * also has for faults. With 7 of 8 GiB in use, the holders are worth naming. */
static bool may_lack_memory(const gwi_cl_call *call) {
    uint64_t bytes;
    if (call->code != CL_OUT_OF_RESOURCES || !call->first_role || call->first.kind != GWI_CL_QUEUE)
        return false;
    gwi_cl_count(GWI_CL_MEMORY, call->first.context, &bytes);
    uint64_t memory = gwi_cl_device_number(call->first.parent, CL_DEVICE_GLOBAL_MEM_SIZE);
    return memory > 0 && bytes >= memory / 8 * 7;
}

bool gwi_cl_may_be_a_fault(cl_int code) {
    return code == CL_OUT_OF_RESOURCES || code == CL_INVALID_COMMAND_QUEUE ||
           code == NVIDIA_ILLEGAL_ACCESS;
}

static gw_status without_a_rule(const gwi_cl_call *call) {
    gw_status status = gw_make(GW_API_OPENCL, call->code);
    if (call->first_role && call->first.kind == GWI_CL_QUEUE && gwi_cl_may_be_a_fault(call->code)) {
        gwi_launched launched = gwi_cl_take_launches(call->first.handle);
        if (launched.total > 0)
            return gwi_blame_launches(status, &launched, "this queue", "`gpuwhy run --sync`");
    }
    if (call->guards_part)
        return gwi_fix(
            gwi_add_why(status, "the likely cause is --check-memory: %s", call->guards_part),
            "run this program without --check-memory on this device");
    if (!gw_is_out_of_memory(status) && !call->driver_message && !may_lack_memory(call))
        gw_set_fact(status, "reason", "unknown: the call breaks no rule that gpuwhy can check");
    return status;
}

void gwi_cl_fail(gwi_cl_call *call, gw_status mistake) {
    if (call->flight)
        gwi_cancel_flight(call->flight);
    gw_status status =
        mistake.code == 0 ? without_a_rule(call) : gwi_recode(mistake, GW_API_OPENCL, call->code);
    bool is_nearly_full = mistake.code == 0 && may_lack_memory(call);
    if (is_nearly_full)
        gwi_add_why(status, "the device is nearly full, which may be the cause");
    if (is_nearly_full || (call->first_role && gwi_cl_lacked_memory(status)))
        add_memory_in_use(call, status);
    gw_set_fact(gw_set(status, GW_FIELD_CALL, "%s", call->name), "driver_log",
                call->driver_message);
    gwi_attempt attempt = attempt_of(call);
    gwi_severity severity = gwi_cl_released_null(call->name, status) ? GWI_WARNING : GWI_ERROR;
    if (gwi_has_rule(status, GWI_RULE_EARLIER_LAUNCH) ||
        gwi_has_rule(status, GWI_RULE_EVENT_FAILED))
        gwi_report(status, GWI_ERROR); /* the call only noticed it */
    else
        gwi_report_attempt(status, call->harmless ? GWI_PROBE : severity, &attempt);
}

static gw_status message_alone(const char *message) {
    gw_status status = gwi_broke(GWI_RULE_CONTEXT_CALLBACK, "the driver says: %s", message);
    return current ? gw_set(status, GW_FIELD_CALL, "%s", current->name) : status;
}

bool gwi_cl_take_message(const char *message) {
    if (gwi_lacks_room())
        return (uint8_t)GWI_WITH_ROOM(gwi_cl_take_message, message);
    if (current && !current->in_driver)
        return false;
    if (current && !current->driver_message)
        current->driver_message = strdup(message);
    else
        gwi_report(message_alone(message), GWI_WARNING);
    return true;
}

static GW_COLD_ void warn(gwi_cl_call *call) {
    gwi_attempt attempt = attempt_of(call);
    if (gw_failed(call->mistake) && !call->uncertain) {
        gw_set_fact(call->mistake, "driver_log", call->driver_message);
        gwi_report_attempt(gwi_add_why(call->mistake, "this driver accepted the call"), GWI_WARNING,
                           &attempt);
    } else if (call->driver_message) {
        gwi_report_attempt(message_alone(call->driver_message), GWI_WARNING, &attempt);
    }
}

static GW_COLD_ void note_success(const gwi_cl_call *call) {
    gwi_attempt attempt = attempt_of(call);
    gwi_note_success(&attempt);
}

void gwi_cl_end(gwi_cl_call *call) {
    if (call->code == 0 && gwi_this_thread.holds_failures)
        note_success(call);
    if (call->code == 0 && (gw_failed(call->mistake) || call->driver_message))
        warn(call);
    if (call->driver_message)
        free(call->driver_message);
    if (gwi_cl_has_guards)
        gwi_cl_leave_guards(call);
    current = call->outer;
    gwi_leave_call(call->outer_state);
}
