/* The clGet...Info functions. After a failure the driver is asked again, for the size alone. */
#include "base/numbers.h"
#include "watch/opencl/events.h"
#include "watch/opencl/kernels.h"
#include "watch/opencl/programs.h"
#include "watch/opencl/rules/programs.h"
#include "watch/opencl/rules/queues.h"
#include "watch/peek.h"

gw_status gwi_cl_explain_query(gwi_cl_call *call, cl_uint query, size_t size, const void *value,
                               size_t needed) {
    if (needed != SIZE_MAX)
        return value ? gwi_cl_check_answer_size(query, size, needed) : gw_ok();
    GWI_TRY(gwi_cl_check_answerer(call->name, query));
    call->harmless = call->code == CL_INVALID_VALUE || call->code == CL_INVALID_OPERATION;
    return call->harmless ? gwi_cl_unanswered(query) : gw_ok();
}

/* What a NULL platform means is up to the loader, so trying one is no mistake. */
gw_status gwi_cl_validate_platform_query(gwi_cl_call *call, cl_platform_id platform) {
    call->harmless = !platform && call->code == CL_INVALID_PLATFORM;
    if (platform || call->harmless)
        GWI_TRY(gwi_cl_need(call, "platform", GWI_CL_PLATFORM, platform, NULL));
    return gw_ok();
}

/* Only a queue on the device has a size. */
gw_status gwi_cl_validate_queue_query(gwi_cl_call *call, cl_uint query) {
    call->harmless = query == CL_QUEUE_SIZE && call->code == CL_INVALID_COMMAND_QUEUE;
    return call->harmless ? gwi_cl_unanswered(query) : gw_ok();
}

gw_status gwi_cl_validate_image_query(gwi_cl_call *call, cl_mem image) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_memory(call, "image", image, &memory));
    return gwi_cl_check_is_image(&memory);
}

gw_status gwi_cl_validate_pipe_query(gwi_cl_call *call, cl_mem pipe) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_memory(call, "pipe", pipe, &memory));
    AFTER_FAILURE(call, gwi_cl_check_memory_type(&memory, CL_MEM_OBJECT_PIPE));
    return gw_ok();
}

/* This query alone reads param_value. A driver skips the entry of a device with no binary. */
static gw_status check_room_for_binaries(gwi_cl_call *call, cl_program program, size_t size,
                                         void *const *entries) {
    size_t count = gwi_min(gwi_cl_devices_of_program(program).count, size / sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        void *entry;
        char byte;
        GWI_TRY(gwi_cl_read(call, "param_value", &entry, entries + i, sizeof entry));
        if (entry && !gwi_peek(&byte, entry, 1)) {
            call->uncertain = true;
            return gwi_cl_no_room_for_binary(i, entry);
        }
    }
    return gw_ok();
}

gw_status gwi_cl_validate_program_query(gwi_cl_call *call, cl_program program, cl_uint query,
                                        size_t size, void *value) {
    if (call->code == CL_INVALID_PROGRAM_EXECUTABLE || call->code == CL_INVALID_PROGRAM)
        GWI_TRY(gwi_cl_check_built("program", program, NULL));
    if (call->code == 0 && query == CL_PROGRAM_BINARIES && value)
        GWI_TRY(check_room_for_binaries(call, program, size, value));
    return gw_ok();
}

gw_status gwi_cl_validate_build_query(cl_program program, cl_device_id device) {
    return gwi_cl_check_member(gwi_cl_devices_of_program(program), "device", device, "the program");
}

gw_status gwi_cl_validate_argument_query(gwi_cl_call *call, cl_kernel kernel, cl_uint index) {
    gwi_cl_object found;
    GWI_TRY(gwi_cl_need_kernel(call, kernel, &found));
    GWI_TRY(gwi_cl_check_argument_index(&((gwi_cl_kernel *)found.details)->signature, index));
    call->harmless = call->code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return call->harmless ? gwi_cl_no_argument_info(found.kernel) : gw_ok();
}

/* The device may be NULL if the kernel has only one. */
gw_status gwi_cl_validate_group_query(gwi_cl_call *call, cl_device_id device) {
    if (!device && call->code != CL_INVALID_DEVICE)
        return gw_ok();
    GWI_TRY(gwi_cl_need(call, "device", GWI_CL_DEVICE, device, NULL));
    return gwi_cl_validate_build_query(call->first.parent, device);
}

gw_status gwi_cl_validate_sub_group_query(gwi_cl_call *call, cl_device_id device, cl_uint query,
                                          size_t input_size, const void *input) {
    GWI_TRY(gwi_cl_validate_group_query(call, device));
    bool takes_input = query == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE ||
                       query == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ||
                       query == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
    if (call->code != CL_INVALID_VALUE || !takes_input)
        return gw_ok();
    GWI_TRY(gwi_cl_check_given("input_value", input, "the local sizes or the count of sub-groups"));
    return gwi_cl_check_choice("input_value_size", input_size,
                               input_size > 0 && input_size <= 3 * sizeof(size_t) &&
                                   input_size % sizeof(size_t) == 0,
                               "the bytes of one to three size_t");
}

/* A program that polls learns in this way how a command has ended. */
void gwi_cl_note_event_query(gwi_cl_call *call, cl_uint query, void *value) {
    cl_int status;
    if (query != CL_EVENT_COMMAND_EXECUTION_STATUS || !value || !call->first_role)
        return;
    memcpy(&status, value, sizeof status);
    if (status == CL_COMPLETE)
        gwi_cl_note_ended(&call->first);
    else if (status > 0)
        gwi_note_polling();
    else
        gwi_cl_report_failed_command(&call->first, "the event that is asked here", status);
}

gw_status gwi_cl_validate_profiling_query(gwi_cl_call *call, cl_event event, cl_uint query) {
    const gwi_cl_object *found = &call->first;
    cl_int status;
    if (call->code != CL_PROFILING_INFO_NOT_AVAILABLE ||
        !ASK(status, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS))
        return gw_ok();
    /* Some drivers never have times for some commands. */
    cl_ulong time;
    if (found->parent && found->profiles && status == CL_COMPLETE &&
        !ASK(time, clGetEventProfilingInfo, event, query))
        return gwi_cl_undecided();
    return gwi_cl_check_profiling(found->maker, found->profiles, status);
}
