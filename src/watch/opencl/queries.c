/* The clGet...Info functions. After a failure the driver is asked again, for the size alone. */
#include "base/numbers.h"
#include "watch/opencl/added_option.h"
#include "watch/opencl/events.h"
#include "watch/opencl/kernels.h"
#include "watch/opencl/programs.h"
#include "watch/opencl/rules/programs.h"
#include "watch/opencl/rules/queues.h"
#include "watch/peek.h"

#define ANSWER size_t size, void *value, size_t *size_ret
#define QUERY cl_uint query, ANSWER
#define QUERY_VALUES query, size, value, size_ret

/* `needed` is SIZE_MAX if the driver does not give the size either. */
static gw_status explain_query(gwi_cl_call *call, cl_uint query, size_t size, const void *value,
                               size_t needed) {
    if (needed != SIZE_MAX)
        return value ? gwi_cl_check_answer_size(query, size, needed) : gw_ok();
    GWI_TRY(gwi_cl_check_answerer(call->name, query));
    call->harmless = call->code == CL_INVALID_VALUE || call->code == CL_INVALID_OPERATION;
    return call->harmless ? gwi_cl_unanswered(query) : gw_ok();
}

#define EXPLAIN(function, ...)                                                                     \
    __extension__({                                                                                \
        size_t needed = SIZE_MAX;                                                                  \
        if (call->code != 0 && function(__VA_ARGS__, 0, NULL, &needed) != CL_SUCCESS)              \
            needed = SIZE_MAX;                                                                     \
        call->code != 0 ? explain_query(call, query, size, value, needed)                          \
                        : gwi_cl_check_address("param_value", value, size);                        \
    })

#define WATCH_QUERY(function, type, kind, role)                                                    \
    WATCH(function, (type role, QUERY), (role, QUERY_VALUES), NOTHING) {                           \
        NEED(kind, role);                                                                          \
        return EXPLAIN(CL->function, role, query);                                                 \
    }

WATCH_QUERY(clGetContextInfo, cl_context, CONTEXT, context)
WATCH_QUERY(clGetMemObjectInfo, cl_mem, MEMORY, memobj)
WATCH_QUERY(clGetSamplerInfo, cl_sampler, SAMPLER, sampler)
WATCH_QUERY(clGetKernelInfo, cl_kernel, KERNEL, kernel)

WATCH(clGetDeviceInfo, (cl_device_id device, QUERY), (device, QUERY_VALUES),
      gwi_cl_injects ? gwi_cl_shrink_answer(device, query, value) : NOTHING) {
    NEED(DEVICE, device);
    return EXPLAIN(CL->clGetDeviceInfo, device, query);
}

/* What a NULL platform means is up to the loader, so trying one is no mistake. */
WATCH(clGetPlatformInfo, (cl_platform_id platform, QUERY), (platform, QUERY_VALUES), NOTHING) {
    call->harmless = !platform && call->code == CL_INVALID_PLATFORM;
    if (platform || call->harmless)
        NEED(PLATFORM, platform);
    return EXPLAIN(CL->clGetPlatformInfo, platform, query);
}

/* Only a queue on the device has a size. */
WATCH(clGetCommandQueueInfo, (cl_command_queue command_queue, QUERY), (command_queue, QUERY_VALUES),
      NOTHING) {
    NEED(QUEUE, command_queue);
    call->harmless = query == CL_QUEUE_SIZE && call->code == CL_INVALID_COMMAND_QUEUE;
    return call->harmless ? gwi_cl_unanswered(query)
                          : EXPLAIN(CL->clGetCommandQueueInfo, command_queue, query);
}

WATCH(clGetImageInfo, (cl_mem image, QUERY), (image, QUERY_VALUES), NOTHING) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_memory(call, "image", image, &memory));
    GWI_TRY(gwi_cl_check_is_image(&memory));
    return EXPLAIN(CL->clGetImageInfo, image, query);
}

WATCH(clGetPipeInfo, (cl_mem pipe, QUERY), (pipe, QUERY_VALUES), NOTHING) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_memory(call, "pipe", pipe, &memory));
    AFTER_FAILURE(gwi_cl_check_memory_type(&memory, CL_MEM_OBJECT_PIPE));
    return EXPLAIN(CL->clGetPipeInfo, pipe, query);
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

WATCH(clGetProgramInfo, (cl_program program, QUERY), (program, QUERY_VALUES), NOTHING) {
    NEED(PROGRAM, program);
    if (call->code == CL_INVALID_PROGRAM_EXECUTABLE || call->code == CL_INVALID_PROGRAM)
        GWI_TRY(gwi_cl_check_built("program", program, NULL));
    if (call->code == 0 && query == CL_PROGRAM_BINARIES && value)
        GWI_TRY(check_room_for_binaries(call, program, size, value));
    return EXPLAIN(CL->clGetProgramInfo, program, query);
}

static gw_status check_device_of(gwi_cl_call *call, cl_program program, cl_device_id device) {
    NEED(DEVICE, device);
    gwi_cl_devices devices = gwi_cl_devices_of_program(program);
    return gwi_cl_check_member(&devices, "device", device, "the program");
}

WATCH_THROUGH(gwi_cl_get_build_info, clGetProgramBuildInfo,
              (cl_program program, cl_device_id device, QUERY), (program, device, QUERY_VALUES),
              NOTHING) {
    NEED(PROGRAM, program);
    GWI_TRY(check_device_of(call, program, device));
    return EXPLAIN(gwi_cl_get_build_info, program, device, query);
}

WATCH_THROUGH(gwi_cl_get_argument_info, clGetKernelArgInfo,
              (cl_kernel kernel, cl_uint index, QUERY), (kernel, index, QUERY_VALUES), NOTHING) {
    gwi_cl_object found;
    GWI_TRY(gwi_cl_need_kernel(call, kernel, &found));
    GWI_TRY(gwi_cl_check_argument_index(&((gwi_cl_kernel *)found.details)->signature, index));
    call->harmless = call->code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return call->harmless ? gwi_cl_no_argument_info(found.kernel)
                          : EXPLAIN(CL->clGetKernelArgInfo, kernel, index, query);
}

/* The device may be NULL if the kernel has only one. */
static gw_status check_kernel_on(gwi_cl_call *call, cl_kernel kernel, cl_device_id device) {
    NEED(KERNEL, kernel);
    return device || call->code == CL_INVALID_DEVICE
               ? check_device_of(call, call->first.parent, device)
               : gw_ok();
}

WATCH(clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device, QUERY),
      (kernel, device, QUERY_VALUES), NOTHING) {
    GWI_TRY(check_kernel_on(call, kernel, device));
    return EXPLAIN(CL->clGetKernelWorkGroupInfo, kernel, device, query);
}

WATCH(clGetKernelSubGroupInfo,
      (cl_kernel kernel, cl_device_id device, cl_uint query, size_t input_size, const void *input,
       ANSWER),
      (kernel, device, query, input_size, input, size, value, size_ret), NOTHING) {
    GWI_TRY(check_kernel_on(call, kernel, device));
    bool takes_input = query == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE ||
                       query == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ||
                       query == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
    if (call->code == CL_INVALID_VALUE && takes_input)
        GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "input_value", input,
                                   "the local sizes or the count of sub-groups"));
    if (call->code == CL_INVALID_VALUE && takes_input)
        GWI_TRY(gwi_cl_check_choice(CL_INVALID_VALUE, "input_value_size", input_size,
                                    input_size > 0 && input_size <= 3 * sizeof(size_t) &&
                                        input_size % sizeof(size_t) == 0,
                                    "the bytes of one to three size_t"));
    return EXPLAIN(CL->clGetKernelSubGroupInfo, kernel, device, query, input_size, input);
}

/* A program that polls learns in this way how a command has ended. */
static void note_outcome(const gwi_cl_call *call, cl_uint query, const void *value) {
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

WATCH(clGetEventInfo, (cl_event event, QUERY), (event, QUERY_VALUES),
      note_outcome(call, query, value)) {
    NEED(EVENT, event);
    return EXPLAIN(CL->clGetEventInfo, event, query);
}

WATCH(clGetEventProfilingInfo, (cl_event event, QUERY), (event, QUERY_VALUES), NOTHING) {
    gwi_cl_object found;
    cl_int status;
    GWI_TRY(gwi_cl_need(call, "event", GWI_CL_EVENT, event, &found));
    if (call->code != CL_PROFILING_INFO_NOT_AVAILABLE ||
        !ASK(status, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS))
        return EXPLAIN(CL->clGetEventProfilingInfo, event, query);
    /* Some drivers never have times for some commands. */
    cl_ulong time;
    if (found.parent && found.profiles && status == CL_COMPLETE &&
        !ASK(time, clGetEventProfilingInfo, event, query))
        return gw_ok();
    return gwi_cl_check_profiling(found.maker, found.profiles, status);
}

void gwi_cl_watch_queries(cl_icd_dispatch *table) {
    INSTALL(clGetDeviceInfo);
    INSTALL(clGetContextInfo);
    INSTALL(clGetMemObjectInfo);
    INSTALL(clGetSamplerInfo);
    INSTALL(clGetKernelInfo);
    INSTALL(clGetPlatformInfo);
    INSTALL(clGetCommandQueueInfo);
    INSTALL(clGetImageInfo);
    INSTALL(clGetPipeInfo);
    INSTALL(clGetProgramInfo);
    INSTALL(clGetProgramBuildInfo);
    INSTALL(clGetKernelArgInfo);
    INSTALL(clGetKernelWorkGroupInfo);
    INSTALL(clGetKernelSubGroupInfo);
    INSTALL(clGetEventInfo);
    INSTALL(clGetEventProfilingInfo);
}
