/* Making buffers and pipes. */
#include "watch/opencl/buffers.h"

#include "base/numbers.h"

enum {
    BUFFER_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR |
                   CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_WRITE_ONLY |
                   CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS
};

static const cl_uint no_properties[] = {0};

gw_status gwi_cl_check_memory_flags(const gwi_cl_call *call, cl_mem_flags flags) {
    if (call->code == CL_INVALID_VALUE)
        GWI_TRY(gwi_cl_check_known_flags(flags, BUFFER_FLAGS));
    return gwi_cl_check_flags(flags & BUFFER_FLAGS);
}

gw_status gwi_cl_check_memory_properties(gwi_cl_call *call, const cl_mem_properties *properties) {
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    if (call->code != CL_INVALID_PROPERTY && call->code != CL_INVALID_VALUE)
        return gw_ok();
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    return gwi_cl_check_properties(pairs, no_properties);
}

gw_status gwi_cl_check_map(const gwi_cl_call *call, cl_mem handle, const gwi_cl_memory *memory,
                           cl_map_flags flags) {
    cl_uint maps;
    if (flags < 2 * CL_MAP_WRITE_INVALIDATE_REGION || gwi_cl_was_refused(call))
        GWI_TRY(gwi_cl_check_map_flags(flags));
    GWI_TRY(gwi_cl_check_host_access(memory, flags & CL_MAP_READ,
                                     flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)));
    /* The specification has no other cause for this status. */
    if (call->code == CL_INVALID_OPERATION &&
        ASK(maps, clGetMemObjectInfo, handle, CL_MEM_MAP_COUNT) && maps > 0)
        return gwi_cl_still_mapped(memory->role, maps);
    return gw_ok();
}

void gwi_cl_add_buffer(gwi_cl_call *call, cl_mem made, size_t size) {
    gwi_cl_add_made(call, GWI_CL_MEMORY, made, (gwi_cl_object){.size = size, .extent = size});
}

/* Drivers allow more than the limit they give, and vendors' flags give host_ptr other meanings. */
gw_status gwi_cl_validate_buffer(gwi_cl_call *call, cl_context context,
                                 const cl_mem_properties *properties, cl_mem_flags flags,
                                 size_t size, void *host_ptr) {
    if (call->code == CL_INVALID_VALUE)
        GWI_TRY(gwi_cl_check_flags_and_size(flags, size));
    GWI_TRY(gwi_cl_check_memory_flags(call, flags));
    if (flags <= BUFFER_FLAGS || call->code == CL_INVALID_HOST_PTR)
        GWI_TRY(gwi_cl_check_host_pointer(flags, host_ptr));
    gwi_cl_allocation shared;
    if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) && gwi_cl_find_svm(host_ptr, &shared))
        GWI_TRY(gwi_cl_check_range("the SVM at host_ptr", (uintptr_t)host_ptr - shared.start, size,
                                   shared.size));
    if (call->code != 0)
        GWI_TRY(gwi_cl_check_buffer_size(
            size, gwi_cl_context_number(context, CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
    if (call->code == CL_MEM_OBJECT_ALLOCATION_FAILURE || call->code == CL_OUT_OF_HOST_MEMORY)
        return gw_set_requested(gw_make(GW_API_OPENCL, call->code), size);
    if (flags <= BUFFER_FLAGS)
        gwi_cl_check_heap_block(call, "host_ptr", host_ptr, 0, size, false);
    if (flags & CL_MEM_COPY_HOST_PTR)
        GWI_TRY(gwi_cl_check_host_memory(call, "host_ptr", host_ptr, size));
    return gwi_cl_check_memory_properties(call, properties);
}

void gwi_cl_add_sub_buffer(gwi_cl_call *call, cl_mem made, const void *buffer_create_info) {
    const cl_buffer_region *region = buffer_create_info;
    gwi_cl_add_made(call, GWI_CL_MEMORY, made,
                    (gwi_cl_object){.extent = region ? region->size : 0});
}

/* One device that can use it is enough. */
static cl_uint least_alignment(cl_context context) {
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    uint64_t least = devices.count > 0 ? UINT32_MAX : 0;
    for (size_t i = 0; i < devices.count; i++)
        least =
            gwi_min(least, gwi_cl_device_number(devices.list[i], CL_DEVICE_MEM_BASE_ADDR_ALIGN));
    return (cl_uint)least;
}

gw_status gwi_cl_validate_sub_buffer(gwi_cl_call *call, cl_mem buffer, cl_mem_flags flags,
                                     cl_buffer_create_type type, const void *buffer_create_info) {
    gwi_cl_memory parent;
    cl_buffer_region region;
    GWI_TRY(gwi_cl_need_buffer(call, "buffer", buffer, &parent));
    AFTER_FAILURE(call, gwi_cl_check_parent(&parent));
    GWI_TRY(gwi_cl_check_memory_flags(call, flags));
    AFTER_FAILURE(call, gwi_cl_check_inherited_flags(flags, &parent));
    GWI_TRY(gwi_cl_check_choice("buffer_create_type", type, type == CL_BUFFER_CREATE_TYPE_REGION,
                                "CL_BUFFER_CREATE_TYPE_REGION"));
    GWI_TRY(gwi_cl_read(call, "buffer_create_info", &region, buffer_create_info, sizeof region));
    AFTER_FAILURE(call, gwi_cl_check_buffer_size(region.size, UINT64_MAX));
    GWI_TRY(gwi_cl_check_range("the sub-buffer", region.origin, region.size, parent.extent.size));
    AFTER_FAILURE(call, gwi_cl_check_origin("the sub-buffer", region.origin,
                                            least_alignment(call->first.context)));
    return gw_ok();
}

void gwi_cl_add_pipe(gwi_cl_call *call, cl_mem made, cl_uint packet_size, cl_uint packets) {
    gwi_cl_add_buffer(call, made, (size_t)packet_size * packets);
}

gw_status gwi_cl_validate_pipe(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                               cl_uint packet_size, cl_uint packets,
                               const cl_pipe_properties *properties) {
    if (!gwi_cl_was_refused(call))
        return gw_ok();
    uint64_t limit = gwi_cl_context_number(context, CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    GWI_TRY(gwi_cl_check_support(limit > 0, "pipes", "CL_DEVICE_PIPE_SUPPORT"));
    GWI_TRY(gwi_cl_check_known_flags(flags, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS));
    GWI_TRY(gwi_cl_check_nonzero("pipe_packet_size", packet_size));
    GWI_TRY(gwi_cl_check_nonzero("pipe_max_packets", packets));
    GWI_TRY(gwi_cl_check_packet_size(packet_size, limit));
    return gwi_cl_check_memory_properties(call, (const cl_mem_properties *)properties);
}
