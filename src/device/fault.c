#include "device/fault.h"

#include "catalog/codes.h"
#include "device/backend.h"
#include "device/history.h"
#include "rules/rule.h"

/* An injected failure has its rule from the start, and is still noted once as a real one is. */
static bool is_explained(gw_status status) {
    if (gwi_was_injected(status))
        return gw_fact(status, "device", NULL, 0) > 0;
    return gw_get(status, GW_FIELD_RULE, NULL, 0) > 0;
}

/* A failure may pass through here more than once on its way out, and only the first time counts.
 * `from_earlier`: queued work may have caused it, so the launches are named. `poisons`: the context
 * is lost, so later calls echo it. An illegal address on CUDA is both, and a bad size neither. */
static gw_status note(gw_device *device, gw_status failure, bool from_earlier, bool poisons) {
    if (gw_failed(device->fault) || is_explained(failure))
        return failure;
    if (from_earlier)
        gwi_name_launches(&device->history, failure);
    if (from_earlier && gwi_was_injected(failure)) /* that has replaced its rule and its fix */
        gwi_apply_rule(failure, GWI_RULE_INJECTED);
    gw_set_fact(failure, "device", device->listing.id);
    if (poisons) {
        device->fault = failure;
        gw_save(failure, &device->fault_record);
    }
    return failure;
}

static bool is_asynchronous(gw_status status) {
    const gw_entry *entry = gw_entry_by_code((gw_api)status.api, status.code);
    return entry && entry->asynchronous;
}

/* OpenCL does not say whether a context has survived, but one that has can still be waited for. */
static bool queue_is_lost(gw_device *device, gw_status failure) {
    bool lost = gw_failed(device->backend->wait(device));
    gw_set_last(failure);
    return lost;
}

/* After a kernel's fault, NVIDIA's OpenCL driver gives these for whatever is queued next. */
static bool may_follow_a_fault(gw_status status) {
    return status.api == GW_API_OPENCL &&
           (status.code == GWI_CL_OUT_OF_RESOURCES || status.code == GWI_CL_INVALID_COMMAND_QUEUE ||
            is_asynchronous(status));
}

gw_status gwi_note_failure(gw_device *device, gw_status failure) {
    bool lost = may_follow_a_fault(failure) && device->history.launched.total > 0 &&
                !gw_failed(device->fault) && !is_explained(failure) &&
                queue_is_lost(device, failure);
    return note(device, failure, lost || is_asynchronous(failure), lost || gwi_poisons(failure));
}

gw_status gwi_note_failed_launch(const gw_kernel *kernel, gw_status failure) {
    gwi_note_failure(kernel->program->device, failure);
    if (gwi_was_injected(failure) && !gwi_poisons(failure) &&
        gw_fact(failure, "launches", NULL, 0) == 0)
        return gw_set_fact(failure, "kernel", kernel->name);
    if (is_explained(failure) || gwi_poisons(failure))
        return failure;
    gwi_add_why(failure, "the driver refused kernel \"%s\", which passed gpuwhy's checks",
                kernel->name);
    return gw_set_fact(failure, "kernel", kernel->name);
}

gw_status gwi_note_failed_wait(gw_device *device, gw_status failure) {
    if (failure.api != GW_API_OPENCL || gw_is_out_of_memory(failure))
        return gwi_note_failure(device, failure);
    bool lost = queue_is_lost(device, failure);
    bool may_be_fault = lost || gw_class_of(failure) == GW_CLASS_OUT_OF_RESOURCES;
    return note(device, failure,
                is_asynchronous(failure) || (may_be_fault && device->history.launched.total > 0),
                lost || gwi_poisons(failure));
}

gw_status gwi_echo_fault(gw_device *device) {
    /* Since it was saved, the user's check may have added where it happened. */
    if (gw_line(device->fault) != 0)
        gw_save(device->fault, &device->fault_record);
    gw_status first = device->fault;
    gw_restore(&device->fault_record, &first);
    gw_status echo = gwi_broke_as(
        (gw_api)first.api, first.code, GWI_RULE_POISONED_CONTEXT,
        "the call was not made, since an earlier fault has left %s unusable", device->listing.id);
    return gw_set_cause(echo, first);
}
