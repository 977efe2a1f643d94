/* Queues, and the commands that only order others. */
#include "watch/opencl/facts.h"

#include "watch/opencl/rules/queues.h"

static void add_queue(const gwi_cl_call *call, cl_command_queue queue, cl_device_id device) {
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

static gw_status check_device_of(gwi_cl_call *call, cl_context context, cl_device_id device) {
    NEED(CONTEXT, context);
    NEED(DEVICE, device);
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    return gwi_cl_check_member(&devices, "device", device, "the context");
}

static gw_status check_properties(cl_device_id device, cl_command_queue_properties properties) {
    return gwi_cl_check_queue_properties(
        properties, gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES),
        gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES));
}

WATCH_MAKER(cl_command_queue, GWI_CL_QUEUE, clCreateCommandQueue,
            (cl_context context, cl_device_id device, cl_command_queue_properties properties),
            (context, device, properties), add_queue(call, made, device)) {
    GWI_TRY(check_device_of(call, context, device));
    AFTER_FAILURE(check_properties(device, properties));
    return gw_ok();
}

WATCH_MAKER(cl_command_queue, GWI_CL_QUEUE, clCreateCommandQueueWithProperties,
            (cl_context context, cl_device_id device, const cl_queue_properties *properties),
            (context, device, properties), add_queue(call, made, device)) {
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    GWI_TRY(check_device_of(call, context, device));
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    uint64_t flags = gwi_cl_property(pairs, CL_QUEUE_PROPERTIES, 0),
             size = gwi_cl_property(pairs, CL_QUEUE_SIZE, 0);
    AFTER_FAILURE(check_properties(device, flags));
    if (flags & CL_QUEUE_ON_DEVICE && flags < 2 * CL_QUEUE_ON_DEVICE_DEFAULT) /* PoCL exits */
        GWI_TRY(check_properties(device, flags));
    AFTER_FAILURE(gwi_cl_check_queue_list(pairs));
    if (size > 0)
        GWI_TRY(gwi_cl_check_queue_size(
            flags, size,
            (cl_uint)gwi_cl_device_number(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)));
    return gw_ok();
}

WATCH(clSetDefaultDeviceCommandQueue,
      (cl_context context, cl_device_id device, cl_command_queue command_queue),
      (context, device, command_queue), NOTHING) {
    GWI_TRY(check_device_of(call, context, device));
    NEED(QUEUE, command_queue);
    AFTER_FAILURE(gwi_cl_check_support(
        gwi_cl_device_number(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) &
            CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
        "a default queue that can be replaced", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"));
    return gw_ok();
}

WATCH(clFlush, (cl_command_queue queue), (queue), NOTHING) {
    return gwi_cl_check_command(call, queue, 0, NULL);
}

WATCH(clFinish, (cl_command_queue queue), (queue), gwi_cl_note_wait(call, CL_TRUE)) {
    return gwi_cl_check_command(call, queue, 0, NULL);
}

WATCH(clEnqueueBarrier, (cl_command_queue queue), (queue), NOTHING) {
    return gwi_cl_check_command(call, queue, 0, NULL);
}

WATCH(clEnqueueMarker, (cl_command_queue queue, cl_event *event), (queue, event),
      gwi_cl_note_command(call, event)) {
    GWI_TRY(gwi_cl_check_command(call, queue, 0, NULL));
    return gwi_cl_check_given(CL_INVALID_VALUE, "event", event, "the address of a cl_event");
}

WATCH(clEnqueueWaitForEvents, (cl_command_queue queue, cl_uint count, const cl_event *list),
      (queue, count, list), NOTHING) {
    GWI_TRY(gwi_cl_check_command(call, queue, count, list));
    AFTER_FAILURE(
        gwi_cl_check_list(CL_INVALID_VALUE, "num_events", count, "event_list", list, true));
    return gw_ok();
}

WATCH(clEnqueueMarkerWithWaitList, (cl_command_queue queue, GWI_EVENTS),
      (queue, wait_count, wait_list, event), gwi_cl_note_command(call, event)) {
    return gwi_cl_check_command(call, queue, wait_count, wait_list);
}

WATCH(clEnqueueBarrierWithWaitList, (cl_command_queue queue, GWI_EVENTS),
      (queue, wait_count, wait_list, event), gwi_cl_note_command(call, event)) {
    return gwi_cl_check_command(call, queue, wait_count, wait_list);
}

void gwi_cl_watch_queues(cl_icd_dispatch *table) {
    INSTALL(clCreateCommandQueue);
    INSTALL(clCreateCommandQueueWithProperties);
    INSTALL(clSetDefaultDeviceCommandQueue);
    INSTALL(clFlush);
    INSTALL(clFinish);
    INSTALL(clEnqueueBarrier);
    INSTALL(clEnqueueMarker);
    INSTALL(clEnqueueWaitForEvents);
    INSTALL(clEnqueueMarkerWithWaitList);
    INSTALL(clEnqueueBarrierWithWaitList);
}
