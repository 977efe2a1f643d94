#include "watch/opencl/rules/queues.h"

#include "base/numbers.h"
#include "error/text.h"
#include "watch/opencl/rules/general.h"

#include <string.h>

#define USER_EVENT "clCreateUserEvent"

gw_status gwi_cl_check_device_type(cl_device_type type) {
    bool valid = type == CL_DEVICE_TYPE_ALL || (type != 0 && type < 2 * CL_DEVICE_TYPE_CUSTOM);
    return gwi_cl_check_choice("device_type", type, valid,
                               "CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU or another CL_DEVICE_TYPE_");
}

static gwi_cl_words spell_types(cl_device_type types) {
    static const char *const names[] = {"DEFAULT", "CPU", "GPU", "ACCELERATOR", "CUSTOM"};
    gwi_cl_words words;
    gwi_text text = gwi_text_in(words.text, sizeof words.text);
    for (size_t bit = 0; types != CL_DEVICE_TYPE_ALL && bit < GWI_COUNT(names); bit++) {
        if (types >> bit & 1)
            gwi_putf(&text, "%sCL_DEVICE_TYPE_%s", text.length ? " or " : "", names[bit]);
    }
    gwi_put(&text, text.length ? "" : "any type");
    gwi_finish(&text);
    return words;
}

gw_status gwi_cl_no_such_device(const char *platform, cl_device_type wanted,
                                cl_device_type present) {
    gw_status status = gwi_broke(GWI_RULE_DEVICE_TYPE, "the platform \"%s\" has no device of %s",
                                 platform, spell_types(wanted).text);
    gw_set_fact(status, "device_type", spell_types(wanted).text);
    present &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    if (present == 0)
        return status;
    return gwi_fix(status,
                   "try every platform, or ask for %s, which this one has; `gpuwhy devices` "
                   "lists them all",
                   spell_types(present).text);
}

gw_status gwi_cl_foreign_device(const char *role, const char *name, const char *owner) {
    return gwi_fix(gwi_broke(GWI_RULE_DEVICE_MEMBERSHIP,
                             "%s (\"%s\") is not one of the devices of %s", role, name, owner),
                   "pass a device that %s has, or create the context with this one", owner);
}

gw_status gwi_cl_check_platform(cl_uint index, bool same, const char *other) {
    if (same)
        return gw_ok();
    return gwi_broke(GWI_RULE_SAME_PLATFORM, "devices[%u] belongs to another platform than %s",
                     index, other);
}

gw_status gwi_cl_check_available(cl_uint index, bool available) {
    if (available)
        return gw_ok();
    return gwi_broke(GWI_RULE_DEVICE_UNAVAILABLE, "CL_DEVICE_AVAILABLE is CL_FALSE for devices[%u]",
                     index);
}

gw_status gwi_cl_check_partition(const uint64_t *properties, cl_uint compute_units,
                                 cl_uint most_parts) {
    GWI_TRY(
        gwi_cl_check_support(most_parts > 0, "sub-devices", "CL_DEVICE_PARTITION_MAX_SUB_DEVICES"));
    GWI_TRY(gwi_cl_check_choice("properties[0]", properties[0],
                                properties[0] >= CL_DEVICE_PARTITION_EQUALLY &&
                                    properties[0] <= CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                "a scheme from CL_DEVICE_PARTITION_PROPERTIES"));
    uint64_t units = 0;
    for (size_t i = 1;
         properties[i] != 0 && (i == 1 || properties[0] == CL_DEVICE_PARTITION_BY_COUNTS); i++)
        units = gwi_sum(units, properties[i]);
    if (properties[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ||
        (units > 0 && units <= compute_units))
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_PARTITION_UNITS,
                                 "%s asks for %" PRIu64 " compute units, and the device has %u "
                                 "(CL_DEVICE_MAX_COMPUTE_UNITS)",
                                 gwi_cl_name(properties[0]).text, units, compute_units);
    return gwi_fix(gwi_over_limit(status, units, compute_units), "ask for 1 to %u in all",
                   compute_units);
}

gw_status gwi_cl_check_queue_properties(cl_command_queue_properties wanted,
                                        cl_command_queue_properties on_host,
                                        cl_command_queue_properties on_device) {
    GWI_TRY(gwi_cl_check_choice("the queue's properties", wanted,
                                wanted < 2 * CL_QUEUE_ON_DEVICE_DEFAULT,
                                "0, or CL_QUEUE_PROFILING_ENABLE and its kin,"));
    bool is_on_device = wanted & CL_QUEUE_ON_DEVICE;
    if (is_on_device ? !(wanted & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
                     : wanted & CL_QUEUE_ON_DEVICE_DEFAULT)
        return gwi_broke(GWI_RULE_QUEUE_PROPERTIES, "the properties have %s",
                         is_on_device
                             ? "CL_QUEUE_ON_DEVICE without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"
                             : "CL_QUEUE_ON_DEVICE_DEFAULT without CL_QUEUE_ON_DEVICE");
    if (is_on_device)
        return gwi_cl_check_support(on_device != 0, "queues with CL_QUEUE_ON_DEVICE",
                                    "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES");
    return gwi_cl_check_support((wanted & ~on_host) == 0,
                                wanted & ~on_host & CL_QUEUE_PROFILING_ENABLE
                                    ? "CL_QUEUE_PROFILING_ENABLE"
                                    : "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                                "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES");
}

gw_status gwi_cl_check_queue_list(const uint64_t *pairs) {
    static const cl_uint known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
    static const char *const flags[] = {
        NULL, "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "CL_QUEUE_PROFILING_ENABLE",
        "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE"};
    gw_status status = gwi_cl_check_properties(pairs, known);
    if (pairs[0] == 0 || pairs[0] >= GWI_COUNT(flags))
        return status;
    return gwi_fix(status, "put the name before the flags: {CL_QUEUE_PROPERTIES, %s, 0}",
                   flags[pairs[0]]);
}

gw_status gwi_cl_check_queue_size(cl_command_queue_properties properties, uint64_t size,
                                  cl_uint limit) {
    if (!(properties & CL_QUEUE_ON_DEVICE))
        return gwi_fix(
            gwi_broke(GWI_RULE_QUEUE_SIZE,
                      "CL_QUEUE_SIZE is %" PRIu64 ", but the queue lacks CL_QUEUE_ON_DEVICE", size),
            "leave CL_QUEUE_SIZE out: a queue on the host has no size");
    if (size <= limit)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_QUEUE_SIZE,
                             "CL_QUEUE_SIZE = %" PRIu64 " exceeds the limit of %u "
                             "(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)",
                             size, limit),
                   "ask for at most %u bytes", limit);
}

gw_status gwi_cl_failed_event(const char *role, const char *maker, const char *kernel,
                              cl_int status) {
    const gw_entry *entry = gw_entry_by_code(GW_API_OPENCL, status);
    bool by_user = strcmp(maker, USER_EVENT) == 0;
    gw_status failure = gwi_broke(
        GWI_RULE_EVENT_FAILED, "%s, from %s%s%s%s, %s the negative execution status %d%s%s", role,
        maker, kernel ? " of kernel \"" : "", kernel ? kernel : "", kernel ? "\"" : "",
        by_user ? "is a user event that clSetUserEventStatus gave" : "ended with", status,
        entry && !by_user ? ", which is the number of " : "", entry && !by_user ? entry->name : "");
    gw_set_fact_int(gw_set_fact(failure, "kernel", kernel), "execution_status", status);
    if (!by_user)
        return failure;
    return gwi_fix(failure, "set it to CL_COMPLETE if the commands that wait for it should run");
}

gw_status gwi_cl_check_profiling(const char *maker, bool queue_profiles, cl_int status) {
    if (strcmp(maker, USER_EVENT) == 0)
        return gwi_broke(GWI_RULE_PROFILING_USER_EVENT,
                         "event is a user event, which has no times");
    if (!queue_profiles)
        return gwi_broke(GWI_RULE_PROFILING_QUEUE,
                         "the queue of this %s was created without CL_QUEUE_PROFILING_ENABLE",
                         maker);
    if (status < 0)
        return gwi_cl_failed_event("event", maker, NULL, status);
    /* It may have finished since the driver answered. */
    return gwi_broke(GWI_RULE_PROFILING_TOO_EARLY, "its %s %s", maker,
                     status == CL_COMPLETE
                         ? "had not finished, though its status is CL_COMPLETE now"
                         : "has not finished: its status is not yet CL_COMPLETE");
}

gw_status gwi_cl_check_user_status(const char *maker, cl_int now, cl_int wanted) {
    if (strcmp(maker, USER_EVENT) != 0)
        return gwi_broke(GWI_RULE_USER_EVENT, "event comes from %s, and is no user event", maker);
    if (wanted > CL_COMPLETE)
        return gwi_broke(GWI_RULE_USER_EVENT_STATUS,
                         "execution_status is %d, and must be CL_COMPLETE (0) or negative", wanted);
    if (now > CL_COMPLETE)
        return gw_ok();
    return gwi_broke(GWI_RULE_USER_EVENT_TWICE, "the event's status has already been set, to %d",
                     now);
}
