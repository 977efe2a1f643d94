/* Launches. Before the call only what is cheap, and what a driver accepts or dies of, is checked.
 */
#include "base/numbers.h"
#include "rules/working_shape.h"
#include "watch/opencl/events.h"
#include "watch/opencl/kernels.h"
#include "watch/opencl/programs.h"
#include "watch/peek.h"

static gw_status check_all_set(const gwi_cl_kernel *kernel) {
    size_t unset[8], total = 0;
    for (size_t i = 0; i < kernel->signature.count; i++) {
        if (!kernel->arguments[i].is_set && total++ < GWI_COUNT(unset))
            unset[total - 1] = i;
    }
    return total == 0 ? gw_ok()
                      : gwi_cl_unset_arguments(&kernel->signature, unset,
                                               gwi_min(total, GWI_COUNT(unset)), total);
}

/* A kernel does not retain its arguments. */
static gw_status check_all_alive(gwi_cl_kernel *kernel) {
    uint64_t releases = gwi_cl_release_count();
    if (kernel->checked_at == releases)
        return gw_ok();
    for (size_t i = 0; i < kernel->signature.count && gwi_cl_knows_all(); i++) {
        const gwi_cl_object *was = &kernel->arguments[i].object;
        gwi_cl_object now;
        if (was->handle &&
            (!gwi_cl_find(was->handle, &now) || now.serial != was->serial || now.references == 0))
            return gwi_cl_in_argument(gwi_cl_released_handle("its value", was->kind, was->maker),
                                      &kernel->signature, i);
    }
    kernel->checked_at = releases;
    return gw_ok();
}

/* An object that is looked up counts as in use, and so is no leak. */
static void note_use_of_arguments(const gwi_cl_kernel *kernel) {
    for (size_t i = 0; i < kernel->signature.count; i++) {
        const gwi_cl_argument *argument = &kernel->arguments[i];
        if (argument->object.handle)
            gwi_cl_find(argument->object.handle, &(gwi_cl_object){0});
        else if (argument->svm)
            gwi_cl_find_svm(argument->svm, &(gwi_cl_allocation){0});
    }
}

static gw_status check_local_memory(const gwi_cl_object *queue, const gwi_cl_kernel *kernel) {
    uint64_t own = kernel->measured_on == queue->parent ? kernel->own_local_memory : 0;
    if (queue->size == 0 || own + kernel->given_local_memory <= queue->size)
        return gw_ok();
    gwi_kernel_limits limits = {.api = GW_API_OPENCL,
                                .name = kernel->signature.kernel,
                                .device = &(gw_device_info){.local_memory = queue->size},
                                .local_memory = own};
    return gwi_check_local_memory(&limits, kernel->given_local_memory);
}

static bool ask_limits(cl_kernel kernel, cl_device_id device, gw_device_info *info,
                       gwi_kernel_limits *limits, size_t required[3]) {
    size_t sides[32] = {1, 1, 1}, group_size;
    if (!ASK(sides, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES) ||
        !ASK(group_size, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE) ||
        CL->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                     3 * sizeof(size_t), required, NULL) != 0)
        return false;
    info->max_group_size = gwi_cl_device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits->max_group_size = group_size;
    for (int d = 0; d < 3; d++) {
        info->max_local[d] = sides[d];
        info->max_global[d] = info->max_groups[d] =
            gwi_cl_device_number(device, CL_DEVICE_ADDRESS_BITS) < 64 ? UINT32_MAX : INT64_MAX;
        limits->required[d] = required[d];
    }
    return true;
}

static gw_status explain_shape(gwi_cl_call *call, cl_kernel kernel, cl_uint dimensions,
                               const size_t *offset, const size_t *global_work_size,
                               const size_t *local_work_size) {
    gw_device_info info = {0};
    gwi_kernel_limits limits = {.api = GW_API_OPENCL, .name = call->kernel, .device = &info};
    gw_shape shape = {.dimensions = dimensions};
    size_t required[3], offsets[3] = {0}, size = dimensions * sizeof(size_t);
    GWI_TRY(gwi_check_dimensions(&limits, dimensions));
    if (!ask_limits(kernel, call->first.parent, &info, &limits, required))
        return gw_ok();
    GWI_TRY(gwi_cl_read(call, "global_work_size", shape.global, global_work_size, size));
    if (local_work_size)
        GWI_TRY(gwi_cl_read(call, "local_work_size", shape.local, local_work_size, size));
    if (offset)
        GWI_TRY(gwi_cl_read(call, "global_work_offset", offsets, offset, size));
    GWI_TRY(gwi_cl_check_size_type(call->kernel, shape.local[0], info.max_group_size));
    GWI_TRY(gwi_cl_check_global_offset(call->kernel, dimensions, offsets, shape.global));
    if (!local_work_size && required[0] != 0 && call->code == CL_INVALID_WORK_GROUP_SIZE)
        return gwi_cl_no_local_size(call->kernel, required);
    if (!local_work_size)
        memcpy(shape.local, required, sizeof required);
    GWI_TRY(gwi_check_shape(&limits, &shape));
    return local_work_size && shape.local[0] == 0 ? gwi_cl_zero_local_size(call->kernel) : gw_ok();
}

/* Newer devices take empty launches and uneven work-groups, so the driver must point to the shape.
 */
static bool blames_the_shape(cl_int code) {
    return (code <= CL_INVALID_WORK_DIMENSION && code >= CL_INVALID_GLOBAL_OFFSET) ||
           code == CL_INVALID_GLOBAL_WORK_SIZE || code == CL_INVALID_VALUE;
}

/* A negative global size, or a local size of 0, which a driver may take as any size. */
static bool has_absurd_size(cl_uint dimensions, const size_t *global_work_size,
                            const size_t *local_work_size) {
    size_t global[3], local[3] = {1, 1, 1}, size = dimensions * sizeof(size_t);
    if (dimensions > 3 || !gwi_peek_again(global, global_work_size, size) ||
        (local_work_size && !gwi_peek_again(local, local_work_size, size)))
        return false;
    bool absurd = false;
    for (cl_uint d = 0; d < dimensions; d++) {
        /* Newer devices take an empty launch. Arrays of int can look like one. */
        if (global[d] == 0)
            return global[0] > UINT32_MAX && local[0] > UINT32_MAX;
        absurd = absurd || global[d] > INT64_MAX || local[d] == 0;
    }
    return absurd;
}

static gw_status check_buffers(gwi_cl_call *call, const gwi_cl_kernel *kernel) {
    uint64_t limit = gwi_cl_device_number(call->first.parent, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    for (size_t i = 0; i < kernel->signature.count; i++) {
        gwi_cl_memory memory;
        const gwi_cl_argument *argument = &kernel->arguments[i];
        if (!argument->object.handle || argument->type != CL_MEM_OBJECT_BUFFER)
            continue;
        GWI_TRY(gwi_cl_in_argument(
            gwi_cl_need_buffer(call, "its buffer", (cl_mem)argument->object.handle, &memory),
            &kernel->signature, i));
        if (argument->is_constant)
            GWI_TRY(gwi_cl_check_constant_size(&kernel->signature, i, memory.extent.size, limit));
    }
    return gw_ok();
}

static gw_status check_launch(gwi_cl_call *call, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global_work_size,
                              const size_t *local_work_size) {
    gwi_cl_object found;
    GWI_TRY(gwi_cl_need_kernel(call, kernel, &found));
    if (call->code == CL_INVALID_KERNEL_ARGS)
        GWI_TRY(check_all_set(found.details));
    if (!global_work_size)
        return gwi_cl_no_global_size(found.kernel);
    /* A size in place of its address. */
    bool stray = (uintptr_t)global_work_size < 1 << 20 ||
                 (uintptr_t)local_work_size - 1 < 1 << 20 || (uintptr_t)offset - 1 < 1 << 20;
    if (stray || blames_the_shape(call->code) ||
        has_absurd_size(dimensions, global_work_size, local_work_size))
        GWI_TRY(explain_shape(call, kernel, dimensions, offset, global_work_size, local_work_size));
    GWI_TRY(check_local_memory(&call->first, found.details));
    GWI_TRY(check_all_alive(found.details));
    if (gwi_run->orders.checks_memory)
        note_use_of_arguments(found.details);
    if (call->code == CL_MISALIGNED_SUB_BUFFER_OFFSET || call->code == CL_OUT_OF_RESOURCES ||
        call->code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return check_buffers(call, found.details);
    if (call->code == CL_INVALID_PROGRAM_EXECUTABLE)
        return gwi_cl_check_built("the kernel's program, for the queue's device,", found.parent,
                                  call->first.parent);
    return gw_ok();
}

/* It is noted before the driver has it, since the kernel may crash before the call returns. */
static inline void note_launch(gwi_cl_call *call, cl_uint dimensions,
                               const size_t *global_work_size) {
    const gwi_cl_kernel *kernel = call->details;
    if (call->code != 0 || !kernel || call->first.kind != GWI_CL_QUEUE)
        return;
    gwi_flight flight;
    gwi_cl_start_flight(call, &flight);
    flight.kernel = kernel->name;
    if (dimensions <= 3 && global_work_size &&
        gwi_peek_again(flight.global, global_work_size, dimensions * sizeof(size_t)))
        flight.dimensions = (uint8_t)dimensions;
    for (uint32_t i = 0; i < kernel->signature.count && flight.buffer_count < GWI_MOST_BUFFERS;
         i++) {
        const gwi_cl_argument *it = &kernel->arguments[i];
        uint64_t size = it->object.handle ? it->object.extent : it->svm_size;
        if (size > 0)
            flight.buffers[flight.buffer_count++] = (gwi_buffer_argument){it->name, i, size};
    }
    call->flight = gwi_note_flight(&flight);
}

/* The program gets the launch's own status, and meets the fault when it waits itself. */
void gwi_cl_wait_under_sync(gwi_cl_call *call, cl_command_queue queue) {
    if (!gwi_run->orders.sync || gwi_cl_has_open_user_event())
        return;
    cl_int code = CL->clFinish(queue);
    gwi_launched launched = gwi_cl_take_launches(queue);
    if (code != CL_SUCCESS) {
        gw_status fault = gw_set(gw_make(GW_API_OPENCL, code), GW_FIELD_CALL, "%s", call->name);
        gwi_report(gwi_blame_launches(fault, &launched, "this queue", "no user event open"),
                   GWI_ERROR);
    }
}

gw_status gwi_cl_validate_launch(gwi_cl_call *call, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global_work_size,
                                 const size_t *local_work_size) {
    gw_status status =
        check_launch(call, kernel, dimensions, offset, global_work_size, local_work_size);
    note_launch(call, dimensions, global_work_size);
    return status;
}

gw_status gwi_cl_validate_task(gwi_cl_call *call, cl_kernel kernel) {
    size_t one = 1, required[3];
    gw_status status = check_launch(call, kernel, 1, NULL, &one, &one);
    note_launch(call, 1, &one);
    if (call->code == CL_INVALID_WORK_GROUP_SIZE && status.code == call->code &&
        ASK(required, clGetKernelWorkGroupInfo, kernel, call->first.parent,
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE))
        return gwi_cl_fix_task(status, required);
    return status;
}

gw_status gwi_cl_validate_native_kernel(gwi_cl_call *call, gwi_cl_native_kernel function,
                                        void *args, size_t size, cl_uint count, const cl_mem *list,
                                        const void **places) {
    if (!gwi_cl_was_refused(call))
        return gw_ok();
    GWI_TRY(gwi_cl_check_support(
        gwi_cl_device_number(call->first.parent, CL_DEVICE_EXECUTION_CAPABILITIES) &
            CL_EXEC_NATIVE_KERNEL,
        "native kernels", "CL_DEVICE_EXECUTION_CAPABILITIES"));
    GWI_TRY(gwi_cl_check_given("user_func", function, "the function to run"));
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "cb_args", (cl_uint)gwi_min(size, UINT32_MAX),
                              "args", args, count > 0));
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_mem_objects", count, "mem_list", list, false));
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_mem_objects", count, "args_mem_loc", places,
                              false));
    return gwi_cl_need_each(call, "mem_list", GWI_CL_MEMORY, count, list);
}
