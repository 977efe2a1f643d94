/* Generated from catalog/ by `./dev generate`. Do not edit. */
/* NOLINTBEGIN(performance-no-int-to-ptr) */

__attribute__((noinline))
static gw_status check_clGetPlatformIDs(gwi_cl_call *call, cl_uint entries,
                                        cl_platform_id *platforms, cl_uint *count) {
    return gwi_cl_validate_platform_ids(call, entries, platforms, count);
}

static cl_int CL_API_CALL watched_clGetPlatformIDs(cl_uint entries, cl_platform_id *platforms,
                                                   cl_uint *count) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetPlatformIDs, entries, platforms, count);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetPlatformIDs", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetPlatformIDs(call, entries, platforms, count);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetPlatformIDs(entries, platforms, count);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_platforms();
        } else {
            gwi_cl_fail(call, check_clGetPlatformIDs(call, entries, platforms, count));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetDeviceIDs(gwi_cl_call *call, cl_platform_id platform,
                                      cl_device_type type, cl_uint entries, cl_device_id *devices,
                                      cl_uint *count) {
    return gwi_cl_validate_device_ids(call, platform, type, entries, devices, count);
}

static cl_int CL_API_CALL watched_clGetDeviceIDs(cl_platform_id platform, cl_device_type type,
                                                 cl_uint entries, cl_device_id *devices,
                                                 cl_uint *count) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetDeviceIDs, platform, type, entries, devices,
                                     count);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetDeviceIDs", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetDeviceIDs(call, platform, type, entries, devices, count);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_get_device_ids(platform, type, entries, devices, count);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetDeviceIDs(call, platform, type, entries, devices, count));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateSubDevices(gwi_cl_call *call, cl_device_id in_device,
                                          const cl_device_partition_property *properties,
                                          cl_uint entries, cl_device_id *parts) {
    GWI_TRY(gwi_cl_need(call, "in_device", GWI_CL_DEVICE, in_device, NULL));
    return gwi_cl_validate_sub_devices(call, in_device, properties, entries, parts);
}

static cl_int CL_API_CALL watched_clCreateSubDevices(cl_device_id in_device,
                                                     const cl_device_partition_property *properties,
                                                     cl_uint entries, cl_device_id *parts,
                                                     cl_uint *count) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clCreateSubDevices, in_device, properties, entries,
                                     parts, count);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateSubDevices", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateSubDevices(call, in_device, properties, entries, parts);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_create_sub_devices(in_device, properties, entries, parts, count);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clCreateSubDevices(call, in_device, properties, entries,
                        parts));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetHostTimer(gwi_cl_call *call, cl_device_id device,
                                      cl_ulong *host_timestamp) {
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    GWI_TRY(gwi_cl_check_given("host_timestamp", host_timestamp, "the address of a cl_ulong"));
    return gwi_cl_validate_timer(call);
}

static cl_int CL_API_CALL watched_clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetHostTimer, device, host_timestamp);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetHostTimer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetHostTimer(call, device, host_timestamp);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetHostTimer(device, host_timestamp);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetHostTimer(call, device, host_timestamp));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetDeviceAndHostTimer(gwi_cl_call *call, cl_device_id device,
                                               cl_ulong *device_timestamp,
                                               cl_ulong *host_timestamp) {
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    GWI_TRY(gwi_cl_check_given("device_timestamp", device_timestamp, "the address of a cl_ulong"));
    GWI_TRY(gwi_cl_check_given("host_timestamp", host_timestamp, "the address of a cl_ulong"));
    return gwi_cl_validate_timer(call);
}

static cl_int CL_API_CALL watched_clGetDeviceAndHostTimer(cl_device_id device,
                                                          cl_ulong *device_timestamp,
                                                          cl_ulong *host_timestamp) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetDeviceAndHostTimer, device, device_timestamp,
                                     host_timestamp);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetDeviceAndHostTimer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetDeviceAndHostTimer(call, device, device_timestamp,
                                                        host_timestamp);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetDeviceAndHostTimer(device, device_timestamp, host_timestamp);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetDeviceAndHostTimer(call, device, device_timestamp,
                        host_timestamp));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateContext(gwi_cl_call *call, const cl_context_properties *properties,
                                       cl_uint count, const cl_device_id *devices,
                                       gwi_cl_context_callback callback, void *data) {
    return gwi_cl_validate_context(call, properties, count, devices, callback, data);
}

static cl_context CL_API_CALL watched_clCreateContext(const cl_context_properties *properties,
                                                      cl_uint count, const cl_device_id *devices,
                                                      gwi_cl_context_callback callback, void *data,
                                                      cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_context)GWI_WITH_ROOM(watched_clCreateContext, properties, count, devices,
                                         callback, data, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_context made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateContext", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateContext(call, properties, count, devices, callback, data);
        gwi_cl_enter_driver(call, found);
        made = gwi_cl_create_context(properties, count, devices, callback, data, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_context(call, made);
        } else {
            gwi_cl_fail(call, check_clCreateContext(call, properties, count, devices, callback,
                        data));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_CONTEXT, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateContextFromType(gwi_cl_call *call,
                                               const cl_context_properties *properties,
                                               cl_device_type type,
                                               gwi_cl_context_callback callback, void *data) {
    return gwi_cl_validate_context_from_type(call, properties, type, callback, data);
}

static cl_context CL_API_CALL watched_clCreateContextFromType(
    const cl_context_properties *properties, cl_device_type type, gwi_cl_context_callback callback,
    void *data, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_context)GWI_WITH_ROOM(watched_clCreateContextFromType, properties, type,
                                         callback, data, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_context made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateContextFromType", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateContextFromType(call, properties, type, callback, data);
        gwi_cl_enter_driver(call, found);
        made = gwi_cl_create_context_from_type(properties, type, callback, data, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_context(call, made);
        } else {
            gwi_cl_fail(call, check_clCreateContextFromType(call, properties, type, callback,
                        data));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_CONTEXT, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clUnloadPlatformCompiler(gwi_cl_call *call, cl_platform_id platform) {
    return gwi_cl_need(call, "platform", GWI_CL_PLATFORM, platform, NULL);
}

static cl_int CL_API_CALL watched_clUnloadPlatformCompiler(cl_platform_id platform) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clUnloadPlatformCompiler, platform);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clUnloadPlatformCompiler", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clUnloadPlatformCompiler(call, platform);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clUnloadPlatformCompiler(platform);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clUnloadPlatformCompiler(call, platform));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateCommandQueue(gwi_cl_call *call, cl_context context,
                                            cl_device_id device,
                                            cl_command_queue_properties properties) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    return gwi_cl_validate_queue(call, context, device, properties);
}

static cl_command_queue CL_API_CALL watched_clCreateCommandQueue(
    cl_context context, cl_device_id device, cl_command_queue_properties properties,
    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_command_queue)GWI_WITH_ROOM(watched_clCreateCommandQueue, context, device,
                                               properties, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_command_queue made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateCommandQueue", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateCommandQueue(call, context, device, properties);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateCommandQueue(context, device, properties, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_queue(call, made, device);
        } else {
            gwi_cl_fail(call, check_clCreateCommandQueue(call, context, device, properties));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_QUEUE, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateCommandQueueWithProperties(gwi_cl_call *call, cl_context context,
                                                          cl_device_id device,
                                                          const cl_queue_properties *properties) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    return gwi_cl_validate_queue_with_properties(call, context, device, properties);
}

static cl_command_queue CL_API_CALL watched_clCreateCommandQueueWithProperties(
    cl_context context, cl_device_id device, const cl_queue_properties *properties,
    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_command_queue)GWI_WITH_ROOM(watched_clCreateCommandQueueWithProperties, context,
                                               device, properties, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_command_queue made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateCommandQueueWithProperties", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateCommandQueueWithProperties(call, context, device,
                                                                   properties);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateCommandQueueWithProperties(context, device, properties, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_queue(call, made, device);
        } else {
            gwi_cl_fail(call, check_clCreateCommandQueueWithProperties(call, context, device,
                        properties));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_QUEUE, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clSetDefaultDeviceCommandQueue(gwi_cl_call *call, cl_context context,
                                                      cl_device_id device,
                                                      cl_command_queue command_queue) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    return gwi_cl_validate_default_queue(call, context, device, command_queue);
}

static cl_int CL_API_CALL watched_clSetDefaultDeviceCommandQueue(cl_context context,
                                                                 cl_device_id device,
                                                                 cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetDefaultDeviceCommandQueue, context, device,
                                     command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetDefaultDeviceCommandQueue", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetDefaultDeviceCommandQueue(call, context, device,
                                                               command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetDefaultDeviceCommandQueue(context, device, command_queue);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetDefaultDeviceCommandQueue(call, context, device,
                        command_queue));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clFlush(gwi_cl_call *call, cl_command_queue command_queue) {
    return gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL);
}

static cl_int CL_API_CALL watched_clFlush(cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clFlush, command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clFlush", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clFlush(call, command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clFlush(command_queue);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clFlush(call, command_queue));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clFinish(gwi_cl_call *call, cl_command_queue command_queue) {
    return gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL);
}

static cl_int CL_API_CALL watched_clFinish(cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clFinish, command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clFinish", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clFinish(call, command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clFinish(command_queue);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_wait(call, true);
        } else {
            gwi_cl_fail(call, check_clFinish(call, command_queue));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueBarrier(gwi_cl_call *call, cl_command_queue command_queue) {
    return gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL);
}

static cl_int CL_API_CALL watched_clEnqueueBarrier(cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueBarrier, command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueBarrier", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueBarrier(call, command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueBarrier(command_queue);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clEnqueueBarrier(call, command_queue));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueMarker(gwi_cl_call *call, cl_command_queue command_queue,
                                       cl_event *event) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    return gwi_cl_check_given("event", event, "the address of a cl_event");
}

static cl_int CL_API_CALL watched_clEnqueueMarker(cl_command_queue command_queue, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueMarker, command_queue, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueMarker", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueMarker(call, command_queue, event);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueMarker(command_queue, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueMarker(call, command_queue, event));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueWaitForEvents(gwi_cl_call *call, cl_command_queue command_queue,
                                              cl_uint count, const cl_event *list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    return gwi_cl_validate_queued_wait(call, count, list);
}

static cl_int CL_API_CALL watched_clEnqueueWaitForEvents(cl_command_queue command_queue,
                                                         cl_uint count, const cl_event *list) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueWaitForEvents, command_queue, count, list);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueWaitForEvents", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueWaitForEvents(call, command_queue, count, list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueWaitForEvents(command_queue, count, list);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clEnqueueWaitForEvents(call, command_queue, count, list));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueMarkerWithWaitList(gwi_cl_call *call,
                                                   cl_command_queue command_queue,
                                                   cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    return gwi_cl_check_wait_list(call, wait_count, wait_list);
}

static cl_int CL_API_CALL watched_clEnqueueMarkerWithWaitList(cl_command_queue command_queue,
                                                              cl_uint wait_count,
                                                              const cl_event *wait_list,
                                                              cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueMarkerWithWaitList, command_queue, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueMarkerWithWaitList", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueMarkerWithWaitList(call, command_queue, wait_count,
                                                            wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueMarkerWithWaitList(command_queue, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueMarkerWithWaitList(call, command_queue, wait_count,
                        wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueBarrierWithWaitList(gwi_cl_call *call,
                                                    cl_command_queue command_queue,
                                                    cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    return gwi_cl_check_wait_list(call, wait_count, wait_list);
}

static cl_int CL_API_CALL watched_clEnqueueBarrierWithWaitList(cl_command_queue command_queue,
                                                               cl_uint wait_count,
                                                               const cl_event *wait_list,
                                                               cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueBarrierWithWaitList, command_queue,
                                     wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueBarrierWithWaitList", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueBarrierWithWaitList(call, command_queue, wait_count,
                                                             wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueBarrierWithWaitList(command_queue, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueBarrierWithWaitList(call, command_queue, wait_count,
                        wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateBuffer(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                      size_t size, void *host_ptr) {
    call->size = size;
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_buffer(call, context, NULL, flags, size, host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateBuffer(cl_context context, cl_mem_flags flags,
                                                 size_t size, void *host_ptr, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateBuffer, context, flags, size, host_ptr,
                                     errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateBuffer(call, context, flags, size, host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateBuffer(context, flags, size, host_ptr, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_buffer(call, made, size);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateBuffer(call, context, flags, size, host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateBufferWithProperties(gwi_cl_call *call, cl_context context,
                                                    const cl_mem_properties *properties,
                                                    cl_mem_flags flags, size_t size,
                                                    void *host_ptr) {
    call->size = size;
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_buffer(call, context, properties, flags, size, host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateBufferWithProperties(cl_context context,
                                                               const cl_mem_properties *properties,
                                                               cl_mem_flags flags, size_t size,
                                                               void *host_ptr,
                                                               cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateBufferWithProperties, context, properties,
                                     flags, size, host_ptr, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateBufferWithProperties", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateBufferWithProperties(call, context, properties, flags, size,
                                                             host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateBufferWithProperties(context, properties, flags, size, host_ptr, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_buffer(call, made, size);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateBufferWithProperties(call, context, properties, flags,
                        size, host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateSubBuffer(gwi_cl_call *call, cl_mem buffer, cl_mem_flags flags,
                                         cl_buffer_create_type type,
                                         const void *buffer_create_info) {
    return gwi_cl_validate_sub_buffer(call, buffer, flags, type, buffer_create_info);
}

static cl_mem CL_API_CALL watched_clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                                                    cl_buffer_create_type type,
                                                    const void *buffer_create_info,
                                                    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateSubBuffer, buffer, flags, type,
                                     buffer_create_info, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateSubBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateSubBuffer(call, buffer, flags, type, buffer_create_info);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateSubBuffer(buffer, flags, type, buffer_create_info, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_sub_buffer(call, made, buffer_create_info);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateSubBuffer(call, buffer, flags, type,
                        buffer_create_info));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreatePipe(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                    cl_uint packet_size, cl_uint packets,
                                    const cl_pipe_properties *properties) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_pipe(call, context, flags, packet_size, packets, properties);
}

static cl_mem CL_API_CALL watched_clCreatePipe(cl_context context, cl_mem_flags flags,
                                               cl_uint packet_size, cl_uint packets,
                                               const cl_pipe_properties *properties,
                                               cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreatePipe, context, flags, packet_size, packets,
                                     properties, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreatePipe", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreatePipe(call, context, flags, packet_size, packets,
                                             properties);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreatePipe(context, flags, packet_size, packets, properties, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_pipe(call, made, packet_size, packets);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreatePipe(call, context, flags, packet_size, packets,
                        properties));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clEnqueueReadBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                           cl_mem buffer, size_t offset, size_t size, void *ptr,
                                           cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_transfer(call, buffer, true, offset, size, ptr);
}

static cl_int CL_API_CALL watched_clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                      cl_bool blocking, size_t offset, size_t size,
                                                      void *ptr, cl_uint wait_count,
                                                      const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueReadBuffer, command_queue, buffer, blocking,
                                     offset, size, ptr, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueReadBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueReadBuffer(call, command_queue, buffer, offset, size, ptr,
                                                    wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueReadBuffer(command_queue, buffer, blocking, offset, size, ptr,
                                             wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_read(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueReadBuffer(call, command_queue, buffer, offset, size,
                        ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueWriteBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                            cl_mem buffer, size_t offset, size_t size,
                                            const void *ptr, cl_uint wait_count,
                                            const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_transfer(call, buffer, false, offset, size, ptr);
}

static cl_int CL_API_CALL watched_clEnqueueWriteBuffer(cl_command_queue command_queue,
                                                       cl_mem buffer, cl_bool blocking,
                                                       size_t offset, size_t size, const void *ptr,
                                                       cl_uint wait_count,
                                                       const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueWriteBuffer, command_queue, buffer, blocking,
                                     offset, size, ptr, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueWriteBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueWriteBuffer(call, command_queue, buffer, offset, size, ptr,
                                                     wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueWriteBuffer(command_queue, buffer, blocking, offset, size, ptr,
                                              wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_write(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueWriteBuffer(call, command_queue, buffer, offset, size,
                        ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueCopyBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                           cl_mem source, cl_mem target, size_t from_offset,
                                           size_t to_offset, size_t size, cl_uint wait_count,
                                           const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_copy(call, source, target, from_offset, to_offset, size);
}

static cl_int CL_API_CALL watched_clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem source,
                                                      cl_mem target, size_t from_offset,
                                                      size_t to_offset, size_t size,
                                                      cl_uint wait_count, const cl_event *wait_list,
                                                      cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueCopyBuffer, command_queue, source, target,
                                     from_offset, to_offset, size, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueCopyBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueCopyBuffer(call, command_queue, source, target,
                                                    from_offset, to_offset, size, wait_count,
                                                    wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueCopyBuffer(command_queue, source, target, from_offset, to_offset,
                                             size, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueCopyBuffer(call, command_queue, source, target,
                        from_offset, to_offset, size, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueFillBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                           cl_mem buffer, const void *pattern, size_t pattern_size,
                                           size_t offset, size_t size, cl_uint wait_count,
                                           const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_fill(call, buffer, pattern, pattern_size, offset, size);
}

static cl_int CL_API_CALL watched_clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                      const void *pattern, size_t pattern_size,
                                                      size_t offset, size_t size,
                                                      cl_uint wait_count, const cl_event *wait_list,
                                                      cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueFillBuffer, command_queue, buffer, pattern,
                                     pattern_size, offset, size, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueFillBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueFillBuffer(call, command_queue, buffer, pattern,
                                                    pattern_size, offset, size, wait_count,
                                                    wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueFillBuffer(command_queue, buffer, pattern, pattern_size, offset,
                                             size, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueFillBuffer(call, command_queue, buffer, pattern,
                        pattern_size, offset, size, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueMapBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                          cl_mem buffer, cl_map_flags flags, size_t offset,
                                          size_t size, cl_uint wait_count,
                                          const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_map(call, buffer, flags, offset, size);
}

static void *CL_API_CALL watched_clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                    cl_bool blocking, cl_map_flags flags,
                                                    size_t offset, size_t size, cl_uint wait_count,
                                                    const cl_event *wait_list, cl_event *event,
                                                    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (void *)GWI_WITH_ROOM(watched_clEnqueueMapBuffer, command_queue, buffer, blocking,
                                     flags, offset, size, wait_count, wait_list, event,
                                     errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    void *made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueMapBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueMapBuffer(call, command_queue, buffer, flags, offset, size,
                                                   wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        made = CL->clEnqueueMapBuffer(command_queue, buffer, blocking, flags, offset, size,
                                      wait_count, wait_list, event, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_mapped(call, buffer, made, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueMapBuffer(call, command_queue, buffer, flags, offset,
                        size, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    return made;
}

__attribute__((noinline))
static gw_status check_clEnqueueUnmapMemObject(gwi_cl_call *call, cl_command_queue command_queue,
                                               cl_mem memobj, void *pointer, cl_uint wait_count,
                                               const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_unmap(call, memobj, pointer);
}

static cl_int CL_API_CALL watched_clEnqueueUnmapMemObject(cl_command_queue command_queue,
                                                          cl_mem memobj, void *pointer,
                                                          cl_uint wait_count,
                                                          const cl_event *wait_list,
                                                          cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueUnmapMemObject, command_queue, memobj,
                                     pointer, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueUnmapMemObject", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueUnmapMemObject(call, command_queue, memobj, pointer,
                                                        wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueUnmapMemObject(command_queue, memobj, pointer, wait_count,
                                                 wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueUnmapMemObject(call, command_queue, memobj, pointer,
                        wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueMigrateMemObjects(gwi_cl_call *call, cl_command_queue command_queue,
                                                  cl_uint count, const cl_mem *list,
                                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                                  const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_migration(call, count, list, flags);
}

static cl_int CL_API_CALL watched_clEnqueueMigrateMemObjects(cl_command_queue command_queue,
                                                             cl_uint count, const cl_mem *list,
                                                             cl_mem_migration_flags flags,
                                                             cl_uint wait_count,
                                                             const cl_event *wait_list,
                                                             cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueMigrateMemObjects, command_queue, count, list,
                                     flags, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueMigrateMemObjects", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueMigrateMemObjects(call, command_queue, count, list, flags,
                                                           wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueMigrateMemObjects(command_queue, count, list, flags, wait_count,
                                                    wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueMigrateMemObjects(call, command_queue, count, list,
                        flags, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueReadBufferRect(gwi_cl_call *call, cl_command_queue command_queue,
                                               cl_mem buffer, const size_t *first_origin,
                                               const size_t *second_origin, const size_t *region,
                                               size_t first_row, size_t first_slice,
                                               size_t second_row, size_t second_slice, void *ptr,
                                               cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_rectangle(call, buffer, true, first_origin, second_origin, region,
                                     first_row, first_slice, second_row, second_slice, ptr);
}

static cl_int CL_API_CALL watched_clEnqueueReadBufferRect(cl_command_queue command_queue,
                                                          cl_mem buffer, cl_bool blocking,
                                                          const size_t *first_origin,
                                                          const size_t *second_origin,
                                                          const size_t *region, size_t first_row,
                                                          size_t first_slice, size_t second_row,
                                                          size_t second_slice, void *ptr,
                                                          cl_uint wait_count,
                                                          const cl_event *wait_list,
                                                          cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueReadBufferRect, command_queue, buffer,
                                     blocking, first_origin, second_origin, region, first_row,
                                     first_slice, second_row, second_slice, ptr, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueReadBufferRect", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueReadBufferRect(call, command_queue, buffer, first_origin,
                                                        second_origin, region, first_row,
                                                        first_slice, second_row, second_slice, ptr,
                                                        wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueReadBufferRect(command_queue, buffer, blocking, first_origin,
                                                 second_origin, region, first_row, first_slice,
                                                 second_row, second_slice, ptr, wait_count,
                                                 wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_read(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueReadBufferRect(call, command_queue, buffer,
                        first_origin, second_origin, region, first_row, first_slice, second_row,
                        second_slice, ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueWriteBufferRect(gwi_cl_call *call, cl_command_queue command_queue,
                                                cl_mem buffer, const size_t *first_origin,
                                                const size_t *second_origin, const size_t *region,
                                                size_t first_row, size_t first_slice,
                                                size_t second_row, size_t second_slice,
                                                const void *ptr, cl_uint wait_count,
                                                const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_rectangle(call, buffer, false, first_origin, second_origin, region,
                                     first_row, first_slice, second_row, second_slice, ptr);
}

static cl_int CL_API_CALL watched_clEnqueueWriteBufferRect(cl_command_queue command_queue,
                                                           cl_mem buffer, cl_bool blocking,
                                                           const size_t *first_origin,
                                                           const size_t *second_origin,
                                                           const size_t *region, size_t first_row,
                                                           size_t first_slice, size_t second_row,
                                                           size_t second_slice, const void *ptr,
                                                           cl_uint wait_count,
                                                           const cl_event *wait_list,
                                                           cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueWriteBufferRect, command_queue, buffer,
                                     blocking, first_origin, second_origin, region, first_row,
                                     first_slice, second_row, second_slice, ptr, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueWriteBufferRect", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueWriteBufferRect(call, command_queue, buffer, first_origin,
                                                         second_origin, region, first_row,
                                                         first_slice, second_row, second_slice, ptr,
                                                         wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueWriteBufferRect(command_queue, buffer, blocking, first_origin,
                                                  second_origin, region, first_row, first_slice,
                                                  second_row, second_slice, ptr, wait_count,
                                                  wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_write(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueWriteBufferRect(call, command_queue, buffer,
                        first_origin, second_origin, region, first_row, first_slice, second_row,
                        second_slice, ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueCopyBufferRect(gwi_cl_call *call, cl_command_queue command_queue,
                                               cl_mem source, cl_mem target,
                                               const size_t *first_origin,
                                               const size_t *second_origin, const size_t *region,
                                               size_t first_row, size_t first_slice,
                                               size_t second_row, size_t second_slice,
                                               cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_rectangle_copy(call, source, target, first_origin, second_origin, region,
                                          first_row, first_slice, second_row, second_slice);
}

static cl_int CL_API_CALL watched_clEnqueueCopyBufferRect(cl_command_queue command_queue,
                                                          cl_mem source, cl_mem target,
                                                          const size_t *first_origin,
                                                          const size_t *second_origin,
                                                          const size_t *region, size_t first_row,
                                                          size_t first_slice, size_t second_row,
                                                          size_t second_slice, cl_uint wait_count,
                                                          const cl_event *wait_list,
                                                          cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueCopyBufferRect, command_queue, source, target,
                                     first_origin, second_origin, region, first_row, first_slice,
                                     second_row, second_slice, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueCopyBufferRect", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueCopyBufferRect(call, command_queue, source, target,
                                                        first_origin, second_origin, region,
                                                        first_row, first_slice, second_row,
                                                        second_slice, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueCopyBufferRect(command_queue, source, target, first_origin,
                                                 second_origin, region, first_row, first_slice,
                                                 second_row, second_slice, wait_count, wait_list,
                                                 event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueCopyBufferRect(call, command_queue, source, target,
                        first_origin, second_origin, region, first_row, first_slice, second_row,
                        second_slice, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateImage(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                     const cl_image_format *image_format,
                                     const cl_image_desc *image_desc, void *host_ptr) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_image(call, context, NULL, flags, image_format, image_desc, host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateImage(cl_context context, cl_mem_flags flags,
                                                const cl_image_format *image_format,
                                                const cl_image_desc *image_desc, void *host_ptr,
                                                cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateImage, context, flags, image_format,
                                     image_desc, host_ptr, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateImage(call, context, flags, image_format, image_desc,
                                              host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateImage(context, flags, image_format, image_desc, host_ptr, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_image(call, made);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateImage(call, context, flags, image_format, image_desc,
                        host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateImageWithProperties(gwi_cl_call *call, cl_context context,
                                                   const cl_mem_properties *properties,
                                                   cl_mem_flags flags,
                                                   const cl_image_format *image_format,
                                                   const cl_image_desc *image_desc,
                                                   void *host_ptr) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_image(call, context, properties, flags, image_format, image_desc,
                                 host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateImageWithProperties(cl_context context,
                                                              const cl_mem_properties *properties,
                                                              cl_mem_flags flags,
                                                              const cl_image_format *image_format,
                                                              const cl_image_desc *image_desc,
                                                              void *host_ptr, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateImageWithProperties, context, properties,
                                     flags, image_format, image_desc, host_ptr, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateImageWithProperties", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateImageWithProperties(call, context, properties, flags,
                                                            image_format, image_desc, host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateImageWithProperties(context, properties, flags, image_format, image_desc,
                                               host_ptr, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_image(call, made);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateImageWithProperties(call, context, properties, flags,
                        image_format, image_desc, host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateImage2D(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, size_t width, size_t height,
                                       size_t row_pitch, void *host_ptr) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_image_2d(call, context, flags, format, width, height, row_pitch,
                                    host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateImage2D(cl_context context, cl_mem_flags flags,
                                                  const cl_image_format *format, size_t width,
                                                  size_t height, size_t row_pitch, void *host_ptr,
                                                  cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateImage2D, context, flags, format, width, height,
                                     row_pitch, host_ptr, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateImage2D", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateImage2D(call, context, flags, format, width, height,
                                                row_pitch, host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateImage2D(context, flags, format, width, height, row_pitch, host_ptr,
                                   code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_image(call, made);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateImage2D(call, context, flags, format, width, height,
                        row_pitch, host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateImage3D(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, size_t width, size_t height,
                                       size_t depth, size_t row_pitch, size_t slice_pitch,
                                       void *host_ptr) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_image_3d(call, context, flags, format, width, height, depth, row_pitch,
                                    slice_pitch, host_ptr);
}

static cl_mem CL_API_CALL watched_clCreateImage3D(cl_context context, cl_mem_flags flags,
                                                  const cl_image_format *format, size_t width,
                                                  size_t height, size_t depth, size_t row_pitch,
                                                  size_t slice_pitch, void *host_ptr,
                                                  cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_mem)GWI_WITH_ROOM(watched_clCreateImage3D, context, flags, format, width, height,
                                     depth, row_pitch, slice_pitch, host_ptr, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_mem made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateImage3D", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateImage3D(call, context, flags, format, width, height, depth,
                                                row_pitch, slice_pitch, host_ptr);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateImage3D(context, flags, format, width, height, depth, row_pitch,
                                   slice_pitch, host_ptr, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_image(call, made);
            if (gwi_cl_injects && (call->code = gwi_cl_refuse_object(call->name, made)) != 0)
                made = NULL;
        } else {
            gwi_cl_fail(call, check_clCreateImage3D(call, context, flags, format, width, height,
                        depth, row_pitch, slice_pitch, host_ptr));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_MEMORY, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clGetSupportedImageFormats(gwi_cl_call *call, cl_context context,
                                                  cl_mem_flags flags, cl_mem_object_type type,
                                                  cl_uint entries, cl_image_format *formats,
                                                  cl_uint *count) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_image_formats(call, flags, type, entries, formats, count);
}

static cl_int CL_API_CALL watched_clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                                             cl_mem_object_type type,
                                                             cl_uint entries,
                                                             cl_image_format *formats,
                                                             cl_uint *count) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetSupportedImageFormats, context, flags, type,
                                     entries, formats, count);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetSupportedImageFormats", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetSupportedImageFormats(call, context, flags, type, entries,
                                                           formats, count);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetSupportedImageFormats(context, flags, type, entries, formats, count);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetSupportedImageFormats(call, context, flags, type, entries,
                        formats, count));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueReadImage(gwi_cl_call *call, cl_command_queue command_queue,
                                          cl_mem image, const size_t *origin, const size_t *region,
                                          size_t row_pitch, size_t slice_pitch, void *ptr,
                                          cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_transfer(call, image, true, origin, region, row_pitch, slice_pitch,
                                          ptr);
}

static cl_int CL_API_CALL watched_clEnqueueReadImage(cl_command_queue command_queue, cl_mem image,
                                                     cl_bool blocking, const size_t *origin,
                                                     const size_t *region, size_t row_pitch,
                                                     size_t slice_pitch, void *ptr,
                                                     cl_uint wait_count, const cl_event *wait_list,
                                                     cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueReadImage, command_queue, image, blocking,
                                     origin, region, row_pitch, slice_pitch, ptr, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueReadImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueReadImage(call, command_queue, image, origin, region,
                                                   row_pitch, slice_pitch, ptr, wait_count,
                                                   wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueReadImage(command_queue, image, blocking, origin, region,
                                            row_pitch, slice_pitch, ptr, wait_count, wait_list,
                                            event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_read(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueReadImage(call, command_queue, image, origin, region,
                        row_pitch, slice_pitch, ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueWriteImage(gwi_cl_call *call, cl_command_queue command_queue,
                                           cl_mem image, const size_t *origin, const size_t *region,
                                           size_t row_pitch, size_t slice_pitch, const void *ptr,
                                           cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_transfer(call, image, false, origin, region, row_pitch,
                                          slice_pitch, ptr);
}

static cl_int CL_API_CALL watched_clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image,
                                                      cl_bool blocking, const size_t *origin,
                                                      const size_t *region, size_t row_pitch,
                                                      size_t slice_pitch, const void *ptr,
                                                      cl_uint wait_count, const cl_event *wait_list,
                                                      cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueWriteImage, command_queue, image, blocking,
                                     origin, region, row_pitch, slice_pitch, ptr, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueWriteImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueWriteImage(call, command_queue, image, origin, region,
                                                    row_pitch, slice_pitch, ptr, wait_count,
                                                    wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueWriteImage(command_queue, image, blocking, origin, region,
                                             row_pitch, slice_pitch, ptr, wait_count, wait_list,
                                             event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_write(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueWriteImage(call, command_queue, image, origin, region,
                        row_pitch, slice_pitch, ptr, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueFillImage(gwi_cl_call *call, cl_command_queue command_queue,
                                          cl_mem image, const void *colour, const size_t *origin,
                                          const size_t *region, cl_uint wait_count,
                                          const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_fill(call, image, colour, origin, region);
}

static cl_int CL_API_CALL watched_clEnqueueFillImage(cl_command_queue command_queue, cl_mem image,
                                                     const void *colour, const size_t *origin,
                                                     const size_t *region, cl_uint wait_count,
                                                     const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueFillImage, command_queue, image, colour,
                                     origin, region, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueFillImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueFillImage(call, command_queue, image, colour, origin,
                                                   region, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueFillImage(command_queue, image, colour, origin, region,
                                            wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueFillImage(call, command_queue, image, colour, origin,
                        region, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueCopyImage(gwi_cl_call *call, cl_command_queue command_queue,
                                          cl_mem source, cl_mem target, const size_t *from_origin,
                                          const size_t *to_origin, const size_t *region,
                                          cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_copy(call, source, target, from_origin, to_origin, region);
}

static cl_int CL_API_CALL watched_clEnqueueCopyImage(cl_command_queue command_queue, cl_mem source,
                                                     cl_mem target, const size_t *from_origin,
                                                     const size_t *to_origin, const size_t *region,
                                                     cl_uint wait_count, const cl_event *wait_list,
                                                     cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueCopyImage, command_queue, source, target,
                                     from_origin, to_origin, region, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueCopyImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueCopyImage(call, command_queue, source, target, from_origin,
                                                   to_origin, region, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueCopyImage(command_queue, source, target, from_origin, to_origin,
                                            region, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueCopyImage(call, command_queue, source, target,
                        from_origin, to_origin, region, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueCopyImageToBuffer(gwi_cl_call *call, cl_command_queue command_queue,
                                                  cl_mem image, cl_mem buffer, const size_t *origin,
                                                  const size_t *region, size_t offset,
                                                  cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_to_buffer(call, image, buffer, origin, region, offset);
}

static cl_int CL_API_CALL watched_clEnqueueCopyImageToBuffer(cl_command_queue command_queue,
                                                             cl_mem image, cl_mem buffer,
                                                             const size_t *origin,
                                                             const size_t *region, size_t offset,
                                                             cl_uint wait_count,
                                                             const cl_event *wait_list,
                                                             cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueCopyImageToBuffer, command_queue, image,
                                     buffer, origin, region, offset, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueCopyImageToBuffer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueCopyImageToBuffer(call, command_queue, image, buffer,
                                                           origin, region, offset, wait_count,
                                                           wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueCopyImageToBuffer(command_queue, image, buffer, origin, region,
                                                    offset, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueCopyImageToBuffer(call, command_queue, image, buffer,
                        origin, region, offset, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueCopyBufferToImage(gwi_cl_call *call, cl_command_queue command_queue,
                                                  cl_mem buffer, cl_mem image, size_t offset,
                                                  const size_t *origin, const size_t *region,
                                                  cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_buffer_to_image(call, buffer, image, offset, origin, region);
}

static cl_int CL_API_CALL watched_clEnqueueCopyBufferToImage(cl_command_queue command_queue,
                                                             cl_mem buffer, cl_mem image,
                                                             size_t offset, const size_t *origin,
                                                             const size_t *region,
                                                             cl_uint wait_count,
                                                             const cl_event *wait_list,
                                                             cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueCopyBufferToImage, command_queue, buffer,
                                     image, offset, origin, region, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueCopyBufferToImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueCopyBufferToImage(call, command_queue, buffer, image,
                                                           offset, origin, region, wait_count,
                                                           wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueCopyBufferToImage(command_queue, buffer, image, offset, origin,
                                                    region, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueCopyBufferToImage(call, command_queue, buffer, image,
                        offset, origin, region, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueMapImage(gwi_cl_call *call, cl_command_queue command_queue,
                                         cl_mem image, cl_map_flags flags, const size_t *origin,
                                         const size_t *region, size_t *row_pitch,
                                         size_t *slice_pitch, cl_uint wait_count,
                                         const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_image_map(call, image, flags, origin, region, row_pitch, slice_pitch);
}

static void *CL_API_CALL watched_clEnqueueMapImage(cl_command_queue command_queue, cl_mem image,
                                                   cl_bool blocking, cl_map_flags flags,
                                                   const size_t *origin, const size_t *region,
                                                   size_t *row_pitch, size_t *slice_pitch,
                                                   cl_uint wait_count, const cl_event *wait_list,
                                                   cl_event *event, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (void *)GWI_WITH_ROOM(watched_clEnqueueMapImage, command_queue, image, blocking,
                                     flags, origin, region, row_pitch, slice_pitch, wait_count,
                                     wait_list, event, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    void *made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueMapImage", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueMapImage(call, command_queue, image, flags, origin, region,
                                                  row_pitch, slice_pitch, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        made = CL->clEnqueueMapImage(command_queue, image, blocking, flags, origin, region,
                                     row_pitch, slice_pitch, wait_count, wait_list, event, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_mapped(call, image, made, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueMapImage(call, command_queue, image, flags, origin,
                        region, row_pitch, slice_pitch, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateSampler(gwi_cl_call *call, cl_context context, cl_bool normalized,
                                       cl_addressing_mode addressing, cl_filter_mode filter) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_sampler(call, context, normalized, addressing, filter);
}

static cl_sampler CL_API_CALL watched_clCreateSampler(cl_context context, cl_bool normalized,
                                                      cl_addressing_mode addressing,
                                                      cl_filter_mode filter, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_sampler)GWI_WITH_ROOM(watched_clCreateSampler, context, normalized, addressing,
                                         filter, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_sampler made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateSampler", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateSampler(call, context, normalized, addressing, filter);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateSampler(context, normalized, addressing, filter, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_SAMPLER, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateSampler(call, context, normalized, addressing, filter));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_SAMPLER, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateSamplerWithProperties(gwi_cl_call *call, cl_context context,
                                                     const cl_sampler_properties *properties) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_sampler_with_properties(call, context, properties);
}

static cl_sampler CL_API_CALL watched_clCreateSamplerWithProperties(
    cl_context context, const cl_sampler_properties *properties, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_sampler)GWI_WITH_ROOM(watched_clCreateSamplerWithProperties, context, properties,
                                         errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_sampler made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateSamplerWithProperties", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateSamplerWithProperties(call, context, properties);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateSamplerWithProperties(context, properties, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_SAMPLER, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateSamplerWithProperties(call, context, properties));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_SAMPLER, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clSVMAlloc(gwi_cl_call *call, cl_context context, cl_svm_mem_flags flags,
                                  size_t size, cl_uint alignment) {
    call->size = size;
    return gwi_cl_validate_svm_allocation(call, context, flags, size, alignment);
}

static void *CL_API_CALL watched_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                            cl_uint alignment) {
    if (gwi_lacks_room())
        return (void *)GWI_WITH_ROOM(watched_clSVMAlloc, context, flags, size, alignment);
    if (gwi_cl_injects && gwi_cl_refuse_bytes("clSVMAlloc", context, size) != 0)
        return NULL;
    void *made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSVMAlloc", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSVMAlloc(call, context, flags, size, alignment);
        gwi_cl_enter_driver(call, found);
        made = CL->clSVMAlloc(context, flags, size, alignment);
        call->code = made ? 0 : GWI_CL_RETURNED_NULL;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_svm(context, made, size);
        } else {
            gwi_cl_fail(call, check_clSVMAlloc(call, context, flags, size, alignment));
        }
    }
    gwi_cl_end(call);
    return made;
}

__attribute__((noinline))
static gw_status check_clSVMFree(gwi_cl_call *call, cl_context context, void *pointer) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_svm_free(call, pointer);
}

static void CL_API_CALL watched_clSVMFree(cl_context context, void *pointer) {
    if (gwi_lacks_room()) {
        GWI_WITH_ROOM(watched_clSVMFree, context, pointer);
        return;
    }
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSVMFree", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSVMFree(call, context, pointer);
        gwi_cl_enter_driver(call, found);
        CL->clSVMFree(context, pointer);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSVMFree(call, context, pointer));
    }
    gwi_cl_end(call);
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMFree(gwi_cl_call *call, cl_command_queue command_queue,
                                        cl_uint count, void **pointers,
                                        gwi_cl_free_callback function, cl_uint wait_count,
                                        const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_queued_svm_free(call, count, pointers, function);
}

static cl_int CL_API_CALL watched_clEnqueueSVMFree(cl_command_queue command_queue, cl_uint count,
                                                   void **pointers, gwi_cl_free_callback function,
                                                   void *data, cl_uint wait_count,
                                                   const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMFree, command_queue, count, pointers,
                                     function, data, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMFree", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMFree(call, command_queue, count, pointers, function,
                                                 wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMFree(command_queue, count, pointers, function, data,
                                          wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_queued_svm_free(count, pointers, function);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMFree(call, command_queue, count, pointers, function,
                        wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMMemcpy(gwi_cl_call *call, cl_command_queue command_queue,
                                          void *to, const void *from, size_t size,
                                          cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_svm_copy(call, to, from, size);
}

static cl_int CL_API_CALL watched_clEnqueueSVMMemcpy(cl_command_queue command_queue,
                                                     cl_bool blocking, void *to, const void *from,
                                                     size_t size, cl_uint wait_count,
                                                     const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMMemcpy, command_queue, blocking, to, from,
                                     size, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMMemcpy", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMMemcpy(call, command_queue, to, from, size, wait_count,
                                                   wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMMemcpy(command_queue, blocking, to, from, size, wait_count,
                                            wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_read(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMMemcpy(call, command_queue, to, from, size,
                        wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMMemFill(gwi_cl_call *call, cl_command_queue command_queue,
                                           void *pointer, const void *pattern, size_t pattern_size,
                                           size_t size, cl_uint wait_count,
                                           const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    GWI_TRY(gwi_cl_check_given("pattern", pattern, "the address of the value, also if that is 0,"));
    return gwi_cl_validate_svm_fill(call, pointer, pattern, pattern_size, size);
}

static cl_int CL_API_CALL watched_clEnqueueSVMMemFill(cl_command_queue command_queue, void *pointer,
                                                      const void *pattern, size_t pattern_size,
                                                      size_t size, cl_uint wait_count,
                                                      const cl_event *wait_list, cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMMemFill, command_queue, pointer, pattern,
                                     pattern_size, size, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMMemFill", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMMemFill(call, command_queue, pointer, pattern,
                                                    pattern_size, size, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMMemFill(command_queue, pointer, pattern, pattern_size, size,
                                             wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMMemFill(call, command_queue, pointer, pattern,
                        pattern_size, size, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMMap(gwi_cl_call *call, cl_command_queue command_queue,
                                       cl_map_flags flags, void *pointer, size_t size,
                                       cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_svm_map(call, flags, pointer, size);
}

static cl_int CL_API_CALL watched_clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking,
                                                  cl_map_flags flags, void *pointer, size_t size,
                                                  cl_uint wait_count, const cl_event *wait_list,
                                                  cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMMap, command_queue, blocking, flags,
                                     pointer, size, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMMap", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMMap(call, command_queue, flags, pointer, size,
                                                wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMMap(command_queue, blocking, flags, pointer, size, wait_count,
                                         wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_wait(call, blocking);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMMap(call, command_queue, flags, pointer, size,
                        wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMUnmap(gwi_cl_call *call, cl_command_queue command_queue,
                                         void *pointer, cl_uint wait_count,
                                         const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_svm_unmap(call, pointer);
}

static cl_int CL_API_CALL watched_clEnqueueSVMUnmap(cl_command_queue command_queue, void *pointer,
                                                    cl_uint wait_count, const cl_event *wait_list,
                                                    cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMUnmap, command_queue, pointer, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMUnmap", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMUnmap(call, command_queue, pointer, wait_count,
                                                  wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMUnmap(command_queue, pointer, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMUnmap(call, command_queue, pointer, wait_count,
                        wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueSVMMigrateMem(gwi_cl_call *call, cl_command_queue command_queue,
                                              cl_uint count, const void **svm_pointers,
                                              const size_t *sizes, cl_mem_migration_flags flags,
                                              cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_svm_migration(call, count, svm_pointers, sizes, flags);
}

static cl_int CL_API_CALL watched_clEnqueueSVMMigrateMem(cl_command_queue command_queue,
                                                         cl_uint count, const void **svm_pointers,
                                                         const size_t *sizes,
                                                         cl_mem_migration_flags flags,
                                                         cl_uint wait_count,
                                                         const cl_event *wait_list,
                                                         cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueSVMMigrateMem, command_queue, count,
                                     svm_pointers, sizes, flags, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueSVMMigrateMem", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueSVMMigrateMem(call, command_queue, count, svm_pointers,
                                                       sizes, flags, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueSVMMigrateMem(command_queue, count, svm_pointers, sizes, flags,
                                                wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueSVMMigrateMem(call, command_queue, count, svm_pointers,
                        sizes, flags, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateProgramWithSource(gwi_cl_call *call, cl_context context,
                                                 cl_uint count, const char **strings,
                                                 const size_t *lengths) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_source(call, count, strings, lengths);
}

static cl_program CL_API_CALL watched_clCreateProgramWithSource(cl_context context, cl_uint count,
                                                                const char **strings,
                                                                const size_t *lengths,
                                                                cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_program)GWI_WITH_ROOM(watched_clCreateProgramWithSource, context, count, strings,
                                         lengths, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_program made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateProgramWithSource", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateProgramWithSource(call, context, count, strings, lengths);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateProgramWithSource(context, count, strings, lengths, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateProgramWithSource(call, context, count, strings,
                        lengths));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_PROGRAM, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateProgramWithBinary(gwi_cl_call *call, cl_context context,
                                                 cl_uint count, const cl_device_id *devices,
                                                 const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_binaries(call, context, count, devices, lengths, binaries, statuses);
}

static cl_program CL_API_CALL watched_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                                const cl_device_id *devices,
                                                                const size_t *lengths,
                                                                const unsigned char **binaries,
                                                                cl_int *statuses,
                                                                cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_program)GWI_WITH_ROOM(watched_clCreateProgramWithBinary, context, count, devices,
                                         lengths, binaries, statuses, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_program made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateProgramWithBinary", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateProgramWithBinary(call, context, count, devices, lengths,
                                                          binaries, statuses);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses,
                                             code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateProgramWithBinary(call, context, count, devices,
                        lengths, binaries, statuses));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_PROGRAM, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateProgramWithIL(gwi_cl_call *call, cl_context context, const void *il,
                                             size_t length) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_il(call, il, length);
}

static cl_program CL_API_CALL watched_clCreateProgramWithIL(cl_context context, const void *il,
                                                            size_t length, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_program)GWI_WITH_ROOM(watched_clCreateProgramWithIL, context, il, length,
                                         errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_program made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateProgramWithIL", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateProgramWithIL(call, context, il, length);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateProgramWithIL(context, il, length, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateProgramWithIL(call, context, il, length));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_PROGRAM, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateProgramWithBuiltInKernels(gwi_cl_call *call, cl_context context,
                                                         cl_uint count, const cl_device_id *devices,
                                                         const char *names) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    return gwi_cl_validate_built_in_kernels(call, context, count, devices, names);
}

static cl_program CL_API_CALL watched_clCreateProgramWithBuiltInKernels(cl_context context,
                                                                        cl_uint count,
                                                                        const cl_device_id *devices,
                                                                        const char *names,
                                                                        cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_program)GWI_WITH_ROOM(watched_clCreateProgramWithBuiltInKernels, context, count,
                                         devices, names, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_program made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateProgramWithBuiltInKernels", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateProgramWithBuiltInKernels(call, context, count, devices,
                                                                  names);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateProgramWithBuiltInKernels(context, count, devices, names, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clCreateProgramWithBuiltInKernels(call, context, count, devices,
                        names));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_PROGRAM, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clBuildProgram(gwi_cl_call *call, cl_program program, cl_uint count,
                                      const cl_device_id *devices, const char *options,
                                      gwi_cl_program_callback callback, void *data) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    return gwi_cl_validate_build(call, program, count, devices, options, callback, data);
}

static cl_int CL_API_CALL watched_clBuildProgram(cl_program program, cl_uint count,
                                                 const cl_device_id *devices, const char *options,
                                                 gwi_cl_program_callback callback, void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clBuildProgram, program, count, devices, options,
                                     callback, data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clBuildProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clBuildProgram(call, program, count, devices, options, callback,
                                               data);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_build_program(program, count, devices, options, callback, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clBuildProgram(call, program, count, devices, options, callback,
                        data));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCompileProgram(gwi_cl_call *call, cl_program program, cl_uint count,
                                        const cl_device_id *devices, const char *options,
                                        cl_uint header_count, const cl_program *headers,
                                        const char **names, gwi_cl_program_callback callback,
                                        void *data) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    return gwi_cl_validate_compilation(call, program, count, devices, options, header_count,
                                       headers, names, callback, data);
}

static cl_int CL_API_CALL watched_clCompileProgram(cl_program program, cl_uint count,
                                                   const cl_device_id *devices, const char *options,
                                                   cl_uint header_count, const cl_program *headers,
                                                   const char **names,
                                                   gwi_cl_program_callback callback, void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clCompileProgram, program, count, devices, options,
                                     header_count, headers, names, callback, data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCompileProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCompileProgram(call, program, count, devices, options,
                                                 header_count, headers, names, callback, data);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_compile_program(program, count, devices, options, header_count, headers,
                                            names, callback, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clCompileProgram(call, program, count, devices, options,
                        header_count, headers, names, callback, data));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clLinkProgram(gwi_cl_call *call, cl_context context, cl_uint count,
                                     const cl_device_id *devices, const char *options,
                                     cl_uint input_count, const cl_program *inputs,
                                     gwi_cl_program_callback callback, void *data,
                                     cl_program made) {
    return gwi_cl_validate_link(call, made, context, count, devices, options, input_count, inputs,
                                callback, data);
}

static cl_program CL_API_CALL watched_clLinkProgram(cl_context context, cl_uint count,
                                                    const cl_device_id *devices,
                                                    const char *options, cl_uint input_count,
                                                    const cl_program *inputs,
                                                    gwi_cl_program_callback callback, void *data,
                                                    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_program)GWI_WITH_ROOM(watched_clLinkProgram, context, count, devices, options,
                                         input_count, inputs, callback, data, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_program made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clLinkProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clLinkProgram(call, context, count, devices, options, input_count,
                                              inputs, callback, data, made);
        gwi_cl_enter_driver(call, found);
        made = CL->clLinkProgram(context, count, devices, options, input_count, inputs, callback,
                                 data, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
        } else {
            gwi_cl_fail(call, check_clLinkProgram(call, context, count, devices, options,
                        input_count, inputs, callback, data, made));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_link(call, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clSetProgramSpecializationConstant(gwi_cl_call *call, cl_program program,
                                                          cl_uint id, size_t size,
                                                          const void *spec_value) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    GWI_TRY(gwi_cl_check_given("spec_value", spec_value, "the address of the constant's value"));
    return gwi_cl_validate_specialization(call, id, size);
}

static cl_int CL_API_CALL watched_clSetProgramSpecializationConstant(cl_program program, cl_uint id,
                                                                     size_t size,
                                                                     const void *spec_value) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetProgramSpecializationConstant, program, id, size,
                                     spec_value);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetProgramSpecializationConstant", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetProgramSpecializationConstant(call, program, id, size,
                                                                   spec_value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetProgramSpecializationConstant(program, id, size, spec_value);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetProgramSpecializationConstant(call, program, id, size,
                        spec_value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateKernel(gwi_cl_call *call, cl_program program,
                                      const char *kernel_name) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    GWI_TRY(gwi_cl_check_given("kernel_name", kernel_name, "the name of the kernel's function"));
    return gwi_cl_validate_kernel(call, program, kernel_name);
}

static cl_kernel CL_API_CALL watched_clCreateKernel(cl_program program, const char *kernel_name,
                                                    cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_kernel)GWI_WITH_ROOM(watched_clCreateKernel, program, kernel_name, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_kernel made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateKernel(call, program, kernel_name);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateKernel(program, kernel_name, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_kernel(call, program, made);
        } else {
            gwi_cl_fail(call, check_clCreateKernel(call, program, kernel_name));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_KERNEL, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clCreateKernelsInProgram(gwi_cl_call *call, cl_program program,
                                                cl_uint entries, cl_kernel *kernels) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    return gwi_cl_validate_kernels(call, program, entries, kernels);
}

static cl_int CL_API_CALL watched_clCreateKernelsInProgram(cl_program program, cl_uint entries,
                                                           cl_kernel *kernels, cl_uint *count) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clCreateKernelsInProgram, program, entries, kernels,
                                     count);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateKernelsInProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateKernelsInProgram(call, program, entries, kernels);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clCreateKernelsInProgram(program, entries, kernels, count);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_kernels(call, program, entries, kernels);
        } else {
            gwi_cl_fail(call, check_clCreateKernelsInProgram(call, program, entries, kernels));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCloneKernel(gwi_cl_call *call, cl_kernel source_kernel) {
    return gwi_cl_need(call, "source_kernel", GWI_CL_KERNEL, source_kernel, NULL);
}

static cl_kernel CL_API_CALL watched_clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_kernel)GWI_WITH_ROOM(watched_clCloneKernel, source_kernel, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_kernel made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCloneKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCloneKernel(call, source_kernel);
        gwi_cl_enter_driver(call, found);
        made = CL->clCloneKernel(source_kernel, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_clone(call, source_kernel, made);
        } else {
            gwi_cl_fail(call, check_clCloneKernel(call, source_kernel));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_KERNEL, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clSetKernelArg(gwi_cl_call *call, cl_kernel kernel, cl_uint index,
                                      size_t size, const void *value) {
    return gwi_cl_validate_argument(call, kernel, index, size, value);
}

static cl_int CL_API_CALL watched_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size,
                                                 const void *value) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetKernelArg, kernel, index, size, value);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetKernelArg", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetKernelArg(call, kernel, index, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetKernelArg(kernel, index, size, value);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_argument(call, index, size, value);
        } else {
            gwi_cl_fail(call, check_clSetKernelArg(call, kernel, index, size, value));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetKernelArgSVMPointer(gwi_cl_call *call, cl_kernel kernel, cl_uint index,
                                                const void *pointer) {
    return gwi_cl_validate_svm_argument(call, kernel, index, pointer);
}

static cl_int CL_API_CALL watched_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index,
                                                           const void *pointer) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetKernelArgSVMPointer, kernel, index, pointer);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetKernelArgSVMPointer", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetKernelArgSVMPointer(call, kernel, index, pointer);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetKernelArgSVMPointer(kernel, index, pointer);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_argument(call, index, 0, pointer);
        } else {
            gwi_cl_fail(call, check_clSetKernelArgSVMPointer(call, kernel, index, pointer));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetKernelExecInfo(gwi_cl_call *call, cl_kernel kernel,
                                           cl_kernel_exec_info name, size_t size,
                                           const void *value) {
    GWI_TRY(gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL));
    return gwi_cl_validate_exec_info(call, name, size, value);
}

static cl_int CL_API_CALL watched_clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name,
                                                      size_t size, const void *value) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetKernelExecInfo, kernel, name, size, value);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetKernelExecInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetKernelExecInfo(call, kernel, name, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetKernelExecInfo(kernel, name, size, value);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetKernelExecInfo(call, kernel, name, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueNDRangeKernel(gwi_cl_call *call, cl_command_queue command_queue,
                                              cl_kernel kernel, cl_uint dimensions,
                                              const size_t *offset, const size_t *global_work_size,
                                              const size_t *local_work_size, cl_uint wait_count,
                                              const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_launch(call, kernel, dimensions, offset, global_work_size,
                                  local_work_size);
}

static cl_int CL_API_CALL watched_clEnqueueNDRangeKernel(cl_command_queue command_queue,
                                                         cl_kernel kernel, cl_uint dimensions,
                                                         const size_t *offset,
                                                         const size_t *global_work_size,
                                                         const size_t *local_work_size,
                                                         cl_uint wait_count,
                                                         const cl_event *wait_list,
                                                         cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueNDRangeKernel, command_queue, kernel,
                                     dimensions, offset, global_work_size, local_work_size,
                                     wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueNDRangeKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueNDRangeKernel(call, command_queue, kernel, dimensions,
                                                       offset, global_work_size, local_work_size,
                                                       wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueNDRangeKernel(command_queue, kernel, dimensions, offset,
                                                global_work_size, local_work_size, wait_count,
                                                wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_wait_under_sync(call, command_queue);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueNDRangeKernel(call, command_queue, kernel, dimensions,
                        offset, global_work_size, local_work_size, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueTask(gwi_cl_call *call, cl_command_queue command_queue,
                                     cl_kernel kernel, cl_uint wait_count,
                                     const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_task(call, kernel);
}

static cl_int CL_API_CALL watched_clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                                                cl_uint wait_count, const cl_event *wait_list,
                                                cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueTask, command_queue, kernel, wait_count,
                                     wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueTask", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueTask(call, command_queue, kernel, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueTask(command_queue, kernel, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_wait_under_sync(call, command_queue);
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueTask(call, command_queue, kernel, wait_count,
                        wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clEnqueueNativeKernel(gwi_cl_call *call, cl_command_queue command_queue,
                                             gwi_cl_native_kernel function, void *args, size_t size,
                                             cl_uint count, const cl_mem *list, const void **places,
                                             cl_uint wait_count, const cl_event *wait_list) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_check_wait_list(call, wait_count, wait_list));
    return gwi_cl_validate_native_kernel(call, function, args, size, count, list, places);
}

static cl_int CL_API_CALL watched_clEnqueueNativeKernel(cl_command_queue command_queue,
                                                        gwi_cl_native_kernel function, void *args,
                                                        size_t size, cl_uint count,
                                                        const cl_mem *list, const void **places,
                                                        cl_uint wait_count,
                                                        const cl_event *wait_list,
                                                        cl_event *event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clEnqueueNativeKernel, command_queue, function, args,
                                     size, count, list, places, wait_count, wait_list, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clEnqueueNativeKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clEnqueueNativeKernel(call, command_queue, function, args, size,
                                                      count, list, places, wait_count, wait_list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clEnqueueNativeKernel(command_queue, function, args, size, count, list,
                                               places, wait_count, wait_list, event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            if (event || call->wait_count > 0)
                gwi_cl_note_command(call, event);
        } else {
            gwi_cl_fail(call, check_clEnqueueNativeKernel(call, command_queue, function, args, size,
                        count, list, places, wait_count, wait_list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clWaitForEvents(gwi_cl_call *call, cl_uint count, const cl_event *list) {
    return gwi_cl_validate_wait(call, count, list);
}

static cl_int CL_API_CALL watched_clWaitForEvents(cl_uint count, const cl_event *list) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clWaitForEvents, count, list);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clWaitForEvents", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clWaitForEvents(call, count, list);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clWaitForEvents(count, list);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_all_ended(count, list);
        } else {
            gwi_cl_fail(call, check_clWaitForEvents(call, count, list));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clCreateUserEvent(gwi_cl_call *call, cl_context context) {
    return gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL);
}

static cl_event CL_API_CALL watched_clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
    if (gwi_lacks_room())
        return (cl_event)GWI_WITH_ROOM(watched_clCreateUserEvent, context, errcode_ret);
    cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;
    cl_event made = NULL;
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clCreateUserEvent", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clCreateUserEvent(call, context);
        gwi_cl_enter_driver(call, found);
        made = CL->clCreateUserEvent(context, code);
        call->code = *code;
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_add_user_event(call, made);
        } else {
            gwi_cl_fail(call, check_clCreateUserEvent(call, context));
        }
    }
    gwi_cl_end(call);
    *code = call->code;
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_EVENT, made);
    return made;
}

__attribute__((noinline))
static gw_status check_clSetUserEventStatus(gwi_cl_call *call, cl_event event, cl_int status) {
    return gwi_cl_validate_user_status(call, event, status);
}

static cl_int CL_API_CALL watched_clSetUserEventStatus(cl_event event, cl_int status) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetUserEventStatus, event, status);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetUserEventStatus", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetUserEventStatus(call, event, status);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetUserEventStatus(event, status);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_user_status();
        } else {
            gwi_cl_fail(call, check_clSetUserEventStatus(call, event, status));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetEventCallback(gwi_cl_call *call, cl_event event, cl_int type,
                                          gwi_cl_event_callback pfn_notify) {
    GWI_TRY(gwi_cl_need(call, "event", GWI_CL_EVENT, event, NULL));
    GWI_TRY(gwi_cl_check_given("pfn_notify", pfn_notify, "the function to call"));
    return gwi_cl_validate_event_callback(call, type);
}

static cl_int CL_API_CALL watched_clSetEventCallback(cl_event event, cl_int type,
                                                     gwi_cl_event_callback pfn_notify, void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetEventCallback, event, type, pfn_notify, data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetEventCallback", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetEventCallback(call, event, type, pfn_notify);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_set_event_callback(event, type, pfn_notify, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetEventCallback(call, event, type, pfn_notify));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainDevice(gwi_cl_call *call, cl_device_id device) {
    return gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL);
}

static cl_int CL_API_CALL watched_clRetainDevice(cl_device_id device) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainDevice, device);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainDevice", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainDevice(call, device);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainDevice(device);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_DEVICE, device);
        } else {
            gwi_cl_fail(call, check_clRetainDevice(call, device));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseDevice(gwi_cl_call *call, cl_device_id device) {
    return gwi_cl_check_release(call, "device", GWI_CL_DEVICE, device);
}

static cl_int CL_API_CALL watched_clReleaseDevice(cl_device_id device) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseDevice, device);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseDevice", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseDevice(call, device);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseDevice(device);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseDevice(call, device));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainContext(gwi_cl_call *call, cl_context context) {
    return gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL);
}

static cl_int CL_API_CALL watched_clRetainContext(cl_context context) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainContext, context);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainContext", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainContext(call, context);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainContext(context);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_CONTEXT, context);
        } else {
            gwi_cl_fail(call, check_clRetainContext(call, context));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseContext(gwi_cl_call *call, cl_context context) {
    return gwi_cl_check_release(call, "context", GWI_CL_CONTEXT, context);
}

static cl_int CL_API_CALL watched_clReleaseContext(cl_context context) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseContext, context);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseContext", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseContext(call, context);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseContext(context);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseContext(call, context));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainCommandQueue(gwi_cl_call *call, cl_command_queue command_queue) {
    return gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL);
}

static cl_int CL_API_CALL watched_clRetainCommandQueue(cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainCommandQueue, command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainCommandQueue", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainCommandQueue(call, command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainCommandQueue(command_queue);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_QUEUE, command_queue);
        } else {
            gwi_cl_fail(call, check_clRetainCommandQueue(call, command_queue));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseCommandQueue(gwi_cl_call *call, cl_command_queue command_queue) {
    return gwi_cl_check_release(call, "command_queue", GWI_CL_QUEUE, command_queue);
}

static cl_int CL_API_CALL watched_clReleaseCommandQueue(cl_command_queue command_queue) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseCommandQueue, command_queue);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseCommandQueue", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseCommandQueue(call, command_queue);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseCommandQueue(command_queue);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseCommandQueue(call, command_queue));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainMemObject(gwi_cl_call *call, cl_mem memobj) {
    return gwi_cl_need(call, "memobj", GWI_CL_MEMORY, memobj, NULL);
}

static cl_int CL_API_CALL watched_clRetainMemObject(cl_mem memobj) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainMemObject, memobj);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainMemObject", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainMemObject(call, memobj);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainMemObject(memobj);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_MEMORY, memobj);
        } else {
            gwi_cl_fail(call, check_clRetainMemObject(call, memobj));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseMemObject(gwi_cl_call *call, cl_mem memobj) {
    return gwi_cl_check_release(call, "memobj", GWI_CL_MEMORY, memobj);
}

static cl_int CL_API_CALL watched_clReleaseMemObject(cl_mem memobj) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseMemObject, memobj);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseMemObject", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseMemObject(call, memobj);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseMemObject(memobj);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseMemObject(call, memobj));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainSampler(gwi_cl_call *call, cl_sampler sampler) {
    return gwi_cl_need(call, "sampler", GWI_CL_SAMPLER, sampler, NULL);
}

static cl_int CL_API_CALL watched_clRetainSampler(cl_sampler sampler) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainSampler, sampler);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainSampler", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainSampler(call, sampler);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainSampler(sampler);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_SAMPLER, sampler);
        } else {
            gwi_cl_fail(call, check_clRetainSampler(call, sampler));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseSampler(gwi_cl_call *call, cl_sampler sampler) {
    return gwi_cl_check_release(call, "sampler", GWI_CL_SAMPLER, sampler);
}

static cl_int CL_API_CALL watched_clReleaseSampler(cl_sampler sampler) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseSampler, sampler);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseSampler", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseSampler(call, sampler);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseSampler(sampler);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseSampler(call, sampler));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainProgram(gwi_cl_call *call, cl_program program) {
    return gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL);
}

static cl_int CL_API_CALL watched_clRetainProgram(cl_program program) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainProgram, program);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainProgram(call, program);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainProgram(program);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_PROGRAM, program);
        } else {
            gwi_cl_fail(call, check_clRetainProgram(call, program));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseProgram(gwi_cl_call *call, cl_program program) {
    return gwi_cl_check_release(call, "program", GWI_CL_PROGRAM, program);
}

static cl_int CL_API_CALL watched_clReleaseProgram(cl_program program) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseProgram, program);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseProgram", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseProgram(call, program);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseProgram(program);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseProgram(call, program));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainKernel(gwi_cl_call *call, cl_kernel kernel) {
    return gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL);
}

static cl_int CL_API_CALL watched_clRetainKernel(cl_kernel kernel) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainKernel, kernel);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainKernel(call, kernel);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainKernel(kernel);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_KERNEL, kernel);
        } else {
            gwi_cl_fail(call, check_clRetainKernel(call, kernel));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseKernel(gwi_cl_call *call, cl_kernel kernel) {
    return gwi_cl_check_release(call, "kernel", GWI_CL_KERNEL, kernel);
}

static cl_int CL_API_CALL watched_clReleaseKernel(cl_kernel kernel) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseKernel, kernel);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseKernel", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseKernel(call, kernel);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseKernel(kernel);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseKernel(call, kernel));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clRetainEvent(gwi_cl_call *call, cl_event event) {
    return gwi_cl_need(call, "event", GWI_CL_EVENT, event, NULL);
}

static cl_int CL_API_CALL watched_clRetainEvent(cl_event event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clRetainEvent, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clRetainEvent", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clRetainEvent(call, event);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clRetainEvent(event);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_retain(call, GWI_CL_EVENT, event);
        } else {
            gwi_cl_fail(call, check_clRetainEvent(call, event));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clReleaseEvent(gwi_cl_call *call, cl_event event) {
    return gwi_cl_check_release(call, "event", GWI_CL_EVENT, event);
}

static cl_int CL_API_CALL watched_clReleaseEvent(cl_event event) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clReleaseEvent, event);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clReleaseEvent", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clReleaseEvent(call, event);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clReleaseEvent(event);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clReleaseEvent(call, event));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetContextDestructorCallback(gwi_cl_call *call, cl_context context,
                                                      gwi_cl_context_destructor pfn_notify) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    GWI_TRY(gwi_cl_check_given("pfn_notify", pfn_notify, "the function to call"));
    return gwi_cl_validate_destructor(call);
}

static cl_int CL_API_CALL watched_clSetContextDestructorCallback(
    cl_context context, gwi_cl_context_destructor pfn_notify, void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetContextDestructorCallback, context, pfn_notify,
                                     data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetContextDestructorCallback", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetContextDestructorCallback(call, context, pfn_notify);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetContextDestructorCallback(context, pfn_notify, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetContextDestructorCallback(call, context, pfn_notify));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetMemObjectDestructorCallback(gwi_cl_call *call, cl_mem memobj,
                                                        gwi_cl_memory_destructor pfn_notify) {
    GWI_TRY(gwi_cl_need(call, "memobj", GWI_CL_MEMORY, memobj, NULL));
    GWI_TRY(gwi_cl_check_given("pfn_notify", pfn_notify, "the function to call"));
    return gwi_cl_validate_destructor(call);
}

static cl_int CL_API_CALL watched_clSetMemObjectDestructorCallback(
    cl_mem memobj, gwi_cl_memory_destructor pfn_notify, void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetMemObjectDestructorCallback, memobj, pfn_notify,
                                     data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetMemObjectDestructorCallback", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetMemObjectDestructorCallback(call, memobj, pfn_notify);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetMemObjectDestructorCallback(memobj, pfn_notify, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetMemObjectDestructorCallback(call, memobj, pfn_notify));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clSetProgramReleaseCallback(gwi_cl_call *call, cl_program program,
                                                   gwi_cl_program_callback pfn_notify) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    GWI_TRY(gwi_cl_check_given("pfn_notify", pfn_notify, "the function to call"));
    return gwi_cl_validate_destructor(call);
}

static cl_int CL_API_CALL watched_clSetProgramReleaseCallback(cl_program program,
                                                              gwi_cl_program_callback pfn_notify,
                                                              void *data) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clSetProgramReleaseCallback, program, pfn_notify,
                                     data);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clSetProgramReleaseCallback", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clSetProgramReleaseCallback(call, program, pfn_notify);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clSetProgramReleaseCallback(program, pfn_notify, data);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clSetProgramReleaseCallback(call, program, pfn_notify));
    }
    gwi_cl_end(call);
    return call->code;
}

static void *CL_API_CALL watched_clGetExtensionFunctionAddress(const char *name) {
    return gwi_cl_get_extension(name);
}

static void *CL_API_CALL watched_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform,
                                                                          const char *name) {
    return gwi_cl_get_platform_extension(platform, name);
}

static cl_mem CL_API_CALL watched_clCreateFromGLTexture(cl_context context, cl_mem_flags flags,
                                                        cl_GLenum target, cl_GLint level,
                                                        cl_GLuint texture, cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromGLTexture(context, flags, target, level, texture,
                                                         errcode_ret));
}

static cl_mem CL_API_CALL watched_clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags,
                                                          cl_GLenum target, cl_GLint level,
                                                          cl_GLuint texture, cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromGLTexture2D(context, flags, target, level, texture,
                                                           errcode_ret));
}

static cl_mem CL_API_CALL watched_clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags,
                                                          cl_GLenum target, cl_GLint level,
                                                          cl_GLuint texture, cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromGLTexture3D(context, flags, target, level, texture,
                                                           errcode_ret));
}

static cl_mem CL_API_CALL watched_clCreateFromGLBuffer(cl_context context, cl_mem_flags flags,
                                                       cl_GLuint buffer, cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromGLBuffer(context, flags, buffer, errcode_ret));
}

static cl_mem CL_API_CALL watched_clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags,
                                                             cl_GLuint buffer,
                                                             cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromGLRenderbuffer(context, flags, buffer, errcode_ret));
}

static cl_event CL_API_CALL watched_clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync,
                                                               cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return CL->clCreateEventFromGLsyncKHR(context, sync, errcode_ret);
}

static cl_mem CL_API_CALL watched_clCreateFromEGLImageKHR(
    cl_context context, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags,
    const cl_egl_image_properties_khr *properties, cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return gwi_cl_count_shared(CL->clCreateFromEGLImageKHR(context, display, image, flags,
                                                           properties, errcode_ret));
}

static cl_event CL_API_CALL watched_clCreateEventFromEGLSyncKHR(cl_context context,
                                                                CLeglSyncKHR sync,
                                                                CLeglDisplayKHR display,
                                                                cl_int *errcode_ret) {
    gwi_cl_expect_strangers();
    return CL->clCreateEventFromEGLSyncKHR(context, sync, display, errcode_ret);
}

static cl_int CL_API_CALL watched_clCreateSubDevicesEXT(
    cl_device_id in_device, const cl_device_partition_property_ext *properties, cl_uint entries,
    cl_device_id *parts, cl_uint *count) {
    gwi_cl_expect_strangers();
    return CL->clCreateSubDevicesEXT(in_device, properties, entries, parts, count);
}

__attribute__((noinline))
static gw_status check_clGetPlatformInfo(gwi_cl_call *call, cl_platform_id platform, cl_uint query,
                                         size_t size, void *value) {
    GWI_TRY(gwi_cl_validate_platform_query(call, platform));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetPlatformInfo(platform, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetPlatformInfo(cl_platform_id platform, cl_uint query,
                                                    size_t size, void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetPlatformInfo, platform, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetPlatformInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetPlatformInfo(call, platform, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetPlatformInfo(platform, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetPlatformInfo(call, platform, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetDeviceInfo(gwi_cl_call *call, cl_device_id device, cl_uint query,
                                       size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetDeviceInfo(device, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetDeviceInfo(cl_device_id device, cl_uint query, size_t size,
                                                  void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetDeviceInfo, device, query, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetDeviceInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetDeviceInfo(call, device, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetDeviceInfo(device, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_limit_answer(device, query, value);
        } else {
            gwi_cl_fail(call, check_clGetDeviceInfo(call, device, query, size, value));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetContextInfo(gwi_cl_call *call, cl_context context, cl_uint query,
                                        size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetContextInfo(context, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetContextInfo(cl_context context, cl_uint query, size_t size,
                                                   void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetContextInfo, context, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetContextInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetContextInfo(call, context, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetContextInfo(context, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetContextInfo(call, context, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetCommandQueueInfo(gwi_cl_call *call, cl_command_queue command_queue,
                                             cl_uint query, size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL));
    GWI_TRY(gwi_cl_validate_queue_query(call, query));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetCommandQueueInfo(command_queue, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetCommandQueueInfo(cl_command_queue command_queue,
                                                        cl_uint query, size_t size, void *value,
                                                        size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetCommandQueueInfo, command_queue, query, size,
                                     value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetCommandQueueInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetCommandQueueInfo(call, command_queue, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetCommandQueueInfo(command_queue, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetCommandQueueInfo(call, command_queue, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetMemObjectInfo(gwi_cl_call *call, cl_mem memobj, cl_uint query,
                                          size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "memobj", GWI_CL_MEMORY, memobj, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetMemObjectInfo(memobj, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetMemObjectInfo(cl_mem memobj, cl_uint query, size_t size,
                                                     void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetMemObjectInfo, memobj, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetMemObjectInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetMemObjectInfo(call, memobj, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetMemObjectInfo(memobj, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetMemObjectInfo(call, memobj, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetImageInfo(gwi_cl_call *call, cl_mem image, cl_uint query, size_t size,
                                      void *value) {
    GWI_TRY(gwi_cl_validate_image_query(call, image));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetImageInfo(image, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetImageInfo(cl_mem image, cl_uint query, size_t size,
                                                 void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetImageInfo, image, query, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetImageInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetImageInfo(call, image, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetImageInfo(image, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetImageInfo(call, image, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetPipeInfo(gwi_cl_call *call, cl_mem pipe, cl_uint query, size_t size,
                                     void *value) {
    GWI_TRY(gwi_cl_validate_pipe_query(call, pipe));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetPipeInfo(pipe, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetPipeInfo(cl_mem pipe, cl_uint query, size_t size,
                                                void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetPipeInfo, pipe, query, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetPipeInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetPipeInfo(call, pipe, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetPipeInfo(pipe, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetPipeInfo(call, pipe, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetSamplerInfo(gwi_cl_call *call, cl_sampler sampler, cl_uint query,
                                        size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "sampler", GWI_CL_SAMPLER, sampler, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetSamplerInfo(sampler, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetSamplerInfo(cl_sampler sampler, cl_uint query, size_t size,
                                                   void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetSamplerInfo, sampler, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetSamplerInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetSamplerInfo(call, sampler, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetSamplerInfo(sampler, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetSamplerInfo(call, sampler, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetProgramInfo(gwi_cl_call *call, cl_program program, cl_uint query,
                                        size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    GWI_TRY(gwi_cl_validate_program_query(call, program, query, size, value));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetProgramInfo(program, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetProgramInfo(cl_program program, cl_uint query, size_t size,
                                                   void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetProgramInfo, program, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetProgramInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetProgramInfo(call, program, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetProgramInfo(program, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetProgramInfo(call, program, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetProgramBuildInfo(gwi_cl_call *call, cl_program program,
                                             cl_device_id device, cl_uint query, size_t size,
                                             void *value) {
    GWI_TRY(gwi_cl_need(call, "program", GWI_CL_PROGRAM, program, NULL));
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    GWI_TRY(gwi_cl_validate_build_query(program, device));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (gwi_cl_get_build_info(program, device, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                                        cl_uint query, size_t size, void *value,
                                                        size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetProgramBuildInfo, program, device, query, size,
                                     value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetProgramBuildInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetProgramBuildInfo(call, program, device, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_get_build_info(program, device, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetProgramBuildInfo(call, program, device, query, size,
                        value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetKernelInfo(gwi_cl_call *call, cl_kernel kernel, cl_uint query,
                                       size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetKernelInfo(kernel, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetKernelInfo(cl_kernel kernel, cl_uint query, size_t size,
                                                  void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetKernelInfo, kernel, query, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetKernelInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetKernelInfo(call, kernel, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetKernelInfo(kernel, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetKernelInfo(call, kernel, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetKernelArgInfo(gwi_cl_call *call, cl_kernel kernel, cl_uint index,
                                          cl_uint query, size_t size, void *value) {
    GWI_TRY(gwi_cl_validate_argument_query(call, kernel, index));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (gwi_cl_get_argument_info(kernel, index, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_uint query,
                                                     size_t size, void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetKernelArgInfo, kernel, index, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetKernelArgInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetKernelArgInfo(call, kernel, index, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = gwi_cl_get_argument_info(kernel, index, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetKernelArgInfo(call, kernel, index, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetKernelWorkGroupInfo(gwi_cl_call *call, cl_kernel kernel,
                                                cl_device_id device, cl_uint query, size_t size,
                                                void *value) {
    GWI_TRY(gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL));
    GWI_TRY(gwi_cl_validate_group_query(call, device));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetKernelWorkGroupInfo(kernel, device, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                                           cl_uint query, size_t size, void *value,
                                                           size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetKernelWorkGroupInfo, kernel, device, query, size,
                                     value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetKernelWorkGroupInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetKernelWorkGroupInfo(call, kernel, device, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetKernelWorkGroupInfo(kernel, device, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetKernelWorkGroupInfo(call, kernel, device, query, size,
                        value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetKernelSubGroupInfo(gwi_cl_call *call, cl_kernel kernel,
                                               cl_device_id device, cl_uint query,
                                               size_t input_size, const void *input, size_t size,
                                               void *value) {
    GWI_TRY(gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL));
    GWI_TRY(gwi_cl_validate_sub_group_query(call, device, query, input_size, input));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetKernelSubGroupInfo(kernel, device, query, input_size, input, 0, NULL,
                                    &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                                                          cl_uint query, size_t input_size,
                                                          const void *input, size_t size,
                                                          void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetKernelSubGroupInfo, kernel, device, query,
                                     input_size, input, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetKernelSubGroupInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetKernelSubGroupInfo(call, kernel, device, query, input_size,
                                                        input, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetKernelSubGroupInfo(kernel, device, query, input_size, input, size,
                                                 value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetKernelSubGroupInfo(call, kernel, device, query, input_size,
                        input, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetEventInfo(gwi_cl_call *call, cl_event event, cl_uint query, size_t size,
                                      void *value) {
    GWI_TRY(gwi_cl_need(call, "event", GWI_CL_EVENT, event, NULL));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetEventInfo(event, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetEventInfo(cl_event event, cl_uint query, size_t size,
                                                 void *value, size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetEventInfo, event, query, size, value, size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetEventInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetEventInfo(call, event, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetEventInfo(event, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code == 0) {
            gwi_cl_note_event_query(call, query, value);
        } else {
            gwi_cl_fail(call, check_clGetEventInfo(call, event, query, size, value));
        }
    }
    gwi_cl_end(call);
    return call->code;
}

__attribute__((noinline))
static gw_status check_clGetEventProfilingInfo(gwi_cl_call *call, cl_event event, cl_uint query,
                                               size_t size, void *value) {
    GWI_TRY(gwi_cl_need(call, "event", GWI_CL_EVENT, event, NULL));
    GWI_TRY(gwi_cl_validate_profiling_query(call, event, query));
    if (call->code == 0)
        return gwi_cl_check_address("param_value", value, size);
    size_t needed = SIZE_MAX;
    if (CL->clGetEventProfilingInfo(event, query, 0, NULL, &needed) != 0)
        needed = SIZE_MAX;
    return gwi_cl_explain_query(call, query, size, value, needed);
}

static cl_int CL_API_CALL watched_clGetEventProfilingInfo(cl_event event, cl_uint query,
                                                          size_t size, void *value,
                                                          size_t *size_ret) {
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(watched_clGetEventProfilingInfo, event, query, size, value,
                                     size_ret);
    gwi_cl_call frame, *call = &frame;
    gwi_cl_begin(call, "clGetEventProfilingInfo", __builtin_return_address(0));
    if (!gwi_cl_is_made_to_fail(call)) {
        gw_status found = check_clGetEventProfilingInfo(call, event, query, size, value);
        gwi_cl_enter_driver(call, found);
        call->code = CL->clGetEventProfilingInfo(event, query, size, value, size_ret);
        gwi_cl_leave_driver(call);
        if (call->code != 0)
            gwi_cl_fail(call, check_clGetEventProfilingInfo(call, event, query, size, value));
    }
    gwi_cl_end(call);
    return call->code;
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void install_wrappers(cl_icd_dispatch *table) {
    table->clGetPlatformIDs = watched_clGetPlatformIDs;
    table->clGetDeviceIDs = watched_clGetDeviceIDs;
    table->clCreateSubDevices = watched_clCreateSubDevices;
    table->clGetHostTimer = watched_clGetHostTimer;
    table->clGetDeviceAndHostTimer = watched_clGetDeviceAndHostTimer;
    table->clCreateContext = watched_clCreateContext;
    table->clCreateContextFromType = watched_clCreateContextFromType;
    table->clUnloadPlatformCompiler = watched_clUnloadPlatformCompiler;
    table->clCreateCommandQueue = watched_clCreateCommandQueue;
    table->clCreateCommandQueueWithProperties = watched_clCreateCommandQueueWithProperties;
    table->clSetDefaultDeviceCommandQueue = watched_clSetDefaultDeviceCommandQueue;
    table->clFlush = watched_clFlush;
    table->clFinish = watched_clFinish;
    table->clEnqueueBarrier = watched_clEnqueueBarrier;
    table->clEnqueueMarker = watched_clEnqueueMarker;
    table->clEnqueueWaitForEvents = watched_clEnqueueWaitForEvents;
    table->clEnqueueMarkerWithWaitList = watched_clEnqueueMarkerWithWaitList;
    table->clEnqueueBarrierWithWaitList = watched_clEnqueueBarrierWithWaitList;
    table->clCreateBuffer = watched_clCreateBuffer;
    table->clCreateBufferWithProperties = watched_clCreateBufferWithProperties;
    table->clCreateSubBuffer = watched_clCreateSubBuffer;
    table->clCreatePipe = watched_clCreatePipe;
    table->clEnqueueReadBuffer = watched_clEnqueueReadBuffer;
    table->clEnqueueWriteBuffer = watched_clEnqueueWriteBuffer;
    table->clEnqueueCopyBuffer = watched_clEnqueueCopyBuffer;
    table->clEnqueueFillBuffer = watched_clEnqueueFillBuffer;
    table->clEnqueueMapBuffer = watched_clEnqueueMapBuffer;
    table->clEnqueueUnmapMemObject = watched_clEnqueueUnmapMemObject;
    table->clEnqueueMigrateMemObjects = watched_clEnqueueMigrateMemObjects;
    table->clEnqueueReadBufferRect = watched_clEnqueueReadBufferRect;
    table->clEnqueueWriteBufferRect = watched_clEnqueueWriteBufferRect;
    table->clEnqueueCopyBufferRect = watched_clEnqueueCopyBufferRect;
    table->clCreateImage = watched_clCreateImage;
    table->clCreateImageWithProperties = watched_clCreateImageWithProperties;
    table->clCreateImage2D = watched_clCreateImage2D;
    table->clCreateImage3D = watched_clCreateImage3D;
    table->clGetSupportedImageFormats = watched_clGetSupportedImageFormats;
    table->clEnqueueReadImage = watched_clEnqueueReadImage;
    table->clEnqueueWriteImage = watched_clEnqueueWriteImage;
    table->clEnqueueFillImage = watched_clEnqueueFillImage;
    table->clEnqueueCopyImage = watched_clEnqueueCopyImage;
    table->clEnqueueCopyImageToBuffer = watched_clEnqueueCopyImageToBuffer;
    table->clEnqueueCopyBufferToImage = watched_clEnqueueCopyBufferToImage;
    table->clEnqueueMapImage = watched_clEnqueueMapImage;
    table->clCreateSampler = watched_clCreateSampler;
    table->clCreateSamplerWithProperties = watched_clCreateSamplerWithProperties;
    table->clSVMAlloc = watched_clSVMAlloc;
    table->clSVMFree = watched_clSVMFree;
    table->clEnqueueSVMFree = watched_clEnqueueSVMFree;
    table->clEnqueueSVMMemcpy = watched_clEnqueueSVMMemcpy;
    table->clEnqueueSVMMemFill = watched_clEnqueueSVMMemFill;
    table->clEnqueueSVMMap = watched_clEnqueueSVMMap;
    table->clEnqueueSVMUnmap = watched_clEnqueueSVMUnmap;
    table->clEnqueueSVMMigrateMem = watched_clEnqueueSVMMigrateMem;
    table->clCreateProgramWithSource = watched_clCreateProgramWithSource;
    table->clCreateProgramWithBinary = watched_clCreateProgramWithBinary;
    table->clCreateProgramWithIL = watched_clCreateProgramWithIL;
    table->clCreateProgramWithBuiltInKernels = watched_clCreateProgramWithBuiltInKernels;
    table->clBuildProgram = watched_clBuildProgram;
    table->clCompileProgram = watched_clCompileProgram;
    table->clLinkProgram = watched_clLinkProgram;
    table->clSetProgramSpecializationConstant = watched_clSetProgramSpecializationConstant;
    table->clCreateKernel = watched_clCreateKernel;
    table->clCreateKernelsInProgram = watched_clCreateKernelsInProgram;
    table->clCloneKernel = watched_clCloneKernel;
    table->clSetKernelArg = watched_clSetKernelArg;
    table->clSetKernelArgSVMPointer = watched_clSetKernelArgSVMPointer;
    table->clSetKernelExecInfo = watched_clSetKernelExecInfo;
    table->clEnqueueNDRangeKernel = watched_clEnqueueNDRangeKernel;
    table->clEnqueueTask = watched_clEnqueueTask;
    table->clEnqueueNativeKernel = watched_clEnqueueNativeKernel;
    table->clWaitForEvents = watched_clWaitForEvents;
    table->clCreateUserEvent = watched_clCreateUserEvent;
    table->clSetUserEventStatus = watched_clSetUserEventStatus;
    table->clSetEventCallback = watched_clSetEventCallback;
    table->clRetainDevice = watched_clRetainDevice;
    table->clReleaseDevice = watched_clReleaseDevice;
    table->clRetainContext = watched_clRetainContext;
    table->clReleaseContext = watched_clReleaseContext;
    table->clRetainCommandQueue = watched_clRetainCommandQueue;
    table->clReleaseCommandQueue = watched_clReleaseCommandQueue;
    table->clRetainMemObject = watched_clRetainMemObject;
    table->clReleaseMemObject = watched_clReleaseMemObject;
    table->clRetainSampler = watched_clRetainSampler;
    table->clReleaseSampler = watched_clReleaseSampler;
    table->clRetainProgram = watched_clRetainProgram;
    table->clReleaseProgram = watched_clReleaseProgram;
    table->clRetainKernel = watched_clRetainKernel;
    table->clReleaseKernel = watched_clReleaseKernel;
    table->clRetainEvent = watched_clRetainEvent;
    table->clReleaseEvent = watched_clReleaseEvent;
    table->clSetContextDestructorCallback = watched_clSetContextDestructorCallback;
    table->clSetMemObjectDestructorCallback = watched_clSetMemObjectDestructorCallback;
    table->clSetProgramReleaseCallback = watched_clSetProgramReleaseCallback;
    table->clGetExtensionFunctionAddress = watched_clGetExtensionFunctionAddress;
    table->clGetExtensionFunctionAddressForPlatform = watched_clGetExtensionFunctionAddressForPlatform;
    table->clCreateFromGLTexture = watched_clCreateFromGLTexture;
    table->clCreateFromGLTexture2D = watched_clCreateFromGLTexture2D;
    table->clCreateFromGLTexture3D = watched_clCreateFromGLTexture3D;
    table->clCreateFromGLBuffer = watched_clCreateFromGLBuffer;
    table->clCreateFromGLRenderbuffer = watched_clCreateFromGLRenderbuffer;
    table->clCreateEventFromGLsyncKHR = watched_clCreateEventFromGLsyncKHR;
    table->clCreateFromEGLImageKHR = watched_clCreateFromEGLImageKHR;
    table->clCreateEventFromEGLSyncKHR = watched_clCreateEventFromEGLSyncKHR;
    table->clCreateSubDevicesEXT = watched_clCreateSubDevicesEXT;
    table->clGetPlatformInfo = watched_clGetPlatformInfo;
    table->clGetDeviceInfo = watched_clGetDeviceInfo;
    table->clGetContextInfo = watched_clGetContextInfo;
    table->clGetCommandQueueInfo = watched_clGetCommandQueueInfo;
    table->clGetMemObjectInfo = watched_clGetMemObjectInfo;
    table->clGetImageInfo = watched_clGetImageInfo;
    table->clGetPipeInfo = watched_clGetPipeInfo;
    table->clGetSamplerInfo = watched_clGetSamplerInfo;
    table->clGetProgramInfo = watched_clGetProgramInfo;
    table->clGetProgramBuildInfo = watched_clGetProgramBuildInfo;
    table->clGetKernelInfo = watched_clGetKernelInfo;
    table->clGetKernelArgInfo = watched_clGetKernelArgInfo;
    table->clGetKernelWorkGroupInfo = watched_clGetKernelWorkGroupInfo;
    table->clGetKernelSubGroupInfo = watched_clGetKernelSubGroupInfo;
    table->clGetEventInfo = watched_clGetEventInfo;
    table->clGetEventProfilingInfo = watched_clGetEventProfilingInfo;
}
