/* Queues, and the commands that only order others. */
#include "watch/opencl/facts.h"

#include "watch/opencl/rules/queues.h"

void gwi_cl_add_queue(gwi_cl_call *call, cl_command_queue queue, cl_device_id device) {
    cl_command_queue_properties properties = 0;
    gwi_cl_object found;
    (void)ASK(properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    /* Asking for the device's default queue again only retains it. */
    if (properties & CL_QUEUE_ON_DEVICE_DEFAULT && gwi_cl_find(queue, &found) &&
        found.references > 0) {
        gwi_cl_retain(queue);
        return;
    }
    gwi_cl_add_made(
        call, GWI_CL_QUEUE, queue,
        (gwi_cl_object){.parent = device,
                        .runs_on_host =
                            gwi_cl_device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
                        .is_unordered = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                        .size = gwi_cl_device_number(device, CL_DEVICE_LOCAL_MEM_SIZE),
                        .profiles = properties & CL_QUEUE_PROFILING_ENABLE});
}

static gw_status check_device_of(cl_context context, cl_device_id device) {
    return gwi_cl_check_member(gwi_cl_devices_of(context), "device", device, "the context");
}

static gw_status check_properties(cl_device_id device, cl_command_queue_properties properties) {
    return gwi_cl_check_queue_properties(
        properties, gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES),
        gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES));
}

gw_status gwi_cl_validate_queue(gwi_cl_call *call, cl_context context, cl_device_id device,
                                cl_command_queue_properties properties) {
    GWI_TRY(check_device_of(context, device));
    AFTER_FAILURE(call, check_properties(device, properties));
    return gw_ok();
}

gw_status gwi_cl_validate_queue_with_properties(gwi_cl_call *call, cl_context context,
                                                cl_device_id device,
                                                const cl_queue_properties *properties) {
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    GWI_TRY(check_device_of(context, device));
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    uint64_t flags = gwi_cl_property(pairs, CL_QUEUE_PROPERTIES, 0),
             size = gwi_cl_property(pairs, CL_QUEUE_SIZE, 0);
    AFTER_FAILURE(call, check_properties(device, flags));
    if (flags & CL_QUEUE_ON_DEVICE && flags < 2 * CL_QUEUE_ON_DEVICE_DEFAULT) /* PoCL exits */
        GWI_TRY(check_properties(device, flags));
    AFTER_FAILURE(call, gwi_cl_check_queue_list(pairs));
    if (size > 0)
        GWI_TRY(gwi_cl_check_queue_size(
            flags, size,
            (cl_uint)gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)));
    return gw_ok();
}

gw_status gwi_cl_validate_default_queue(gwi_cl_call *call, cl_context context, cl_device_id device,
                                        cl_command_queue command_queue) {
    GWI_TRY(check_device_of(context, device));
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    AFTER_FAILURE(call, gwi_cl_check_support(
                            gwi_cl_device_number(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) &
                                CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
                            "a default queue that can be replaced",
                            "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"));
    return gw_ok();
}

gw_status gwi_cl_validate_queued_wait(gwi_cl_call *call, cl_uint count, const cl_event *list) {
    GWI_TRY(gwi_cl_check_wait_list(call, count, list));
    AFTER_FAILURE(
        call, gwi_cl_check_list(CL_INVALID_VALUE, "num_events", count, "event_list", list, true));
    return gw_ok();
}
