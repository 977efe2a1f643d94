/* The commands on buffers. Some versions of OpenCL let them have a size of 0. */
#include "watch/opencl/buffers.h"

#include "watch/opencl/rules/rectangles.h"

#define HOST_MEMORY "the address of the host's memory"

gw_status gwi_cl_validate_transfer(gwi_cl_call *call, cl_mem buffer, bool reads, size_t offset,
                                   size_t size, const void *ptr) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_buffer(call, "buffer", buffer, &memory));
    GWI_TRY(gwi_cl_check_range_in(reads ? "the read" : "the write", offset, size, &memory));
    GWI_TRY(gwi_cl_check_host_access(&memory, reads, !reads));
    AFTER_FAILURE(call, gwi_cl_check_transfer_size(offset, size));
    GWI_TRY(gwi_cl_check_given("ptr", ptr || size == 0, HOST_MEMORY));
    gwi_cl_check_heap_block(call, "ptr", ptr, 0, size, reads);
    GWI_TRY(gwi_cl_check_host_memory(call, "ptr", ptr, size));
    return reads && size > 0 ? gwi_cl_check_writable(call, "ptr", ptr) : gw_ok();
}

gw_status gwi_cl_validate_copy(gwi_cl_call *call, cl_mem source, cl_mem target, size_t from_offset,
                               size_t to_offset, size_t size) {
    gwi_cl_memory from, to;
    GWI_TRY(gwi_cl_need_buffer(call, "src_buffer", source, &from));
    GWI_TRY(gwi_cl_need_buffer(call, "dst_buffer", target, &to));
    GWI_TRY(gwi_cl_check_range_in("the copy from src_buffer", from_offset, size, &from));
    GWI_TRY(gwi_cl_check_range_in("the copy to dst_buffer", to_offset, size, &to));
    AFTER_FAILURE(call, gwi_cl_check_nonzero("size", size));
    return gwi_cl_check_copy_overlap(&from, from_offset, &to, to_offset, size);
}

gw_status gwi_cl_validate_fill(gwi_cl_call *call, cl_mem buffer, const void *pattern,
                               size_t pattern_size, size_t offset, size_t size) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_buffer(call, "buffer", buffer, &memory));
    GWI_TRY(gwi_cl_check_given("pattern", pattern, "the address of the value, also if that is 0,"));
    GWI_TRY(gwi_cl_check_pattern(pattern_size, "offset", offset, size));
    GWI_TRY(gwi_cl_check_range_in("the fill", offset, size, &memory));
    AFTER_FAILURE(call, gwi_cl_check_transfer_size(offset, size));
    return gwi_cl_check_host_memory(call, "pattern", pattern, pattern_size);
}

gw_status gwi_cl_validate_map(gwi_cl_call *call, cl_mem buffer, cl_map_flags flags, size_t offset,
                              size_t size) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_buffer(call, "buffer", buffer, &memory));
    GWI_TRY(gwi_cl_check_range_in("the map", offset, size, &memory));
    AFTER_FAILURE(call, gwi_cl_check_transfer_size(offset, size));
    return gwi_cl_check_map(call, buffer, &memory, flags);
}

/* With good handles, the pointer is all that this call can refuse as a value. */
gw_status gwi_cl_validate_unmap(gwi_cl_call *call, cl_mem memobj, void *pointer) {
    cl_uint maps = 1, owners_maps;
    gwi_cl_object found;
    GWI_TRY(gwi_cl_need(call, "memobj", GWI_CL_MEMORY, memobj, &found));
    if (gwi_cl_was_refused(call))
        (void)ASK(maps, clGetMemObjectInfo, memobj, CL_MEM_MAP_COUNT);
    /* PoCL has another status for an object that the host may not map. */
    if (call->code != CL_INVALID_VALUE && (call->code != CL_INVALID_OPERATION || maps > 0))
        return gw_ok();
    cl_mem owner = found.mapped == pointer ? NULL : gwi_cl_mapped_at(pointer, memobj);
    if (owner && ASK(owners_maps, clGetMemObjectInfo, owner, CL_MEM_MAP_COUNT) && owners_maps > 0)
        return gwi_cl_mapped_elsewhere(pointer, memobj, owner);
    return gwi_cl_not_mapped(pointer, maps, found.mapped);
}

gw_status gwi_cl_validate_migration(gwi_cl_call *call, cl_uint count, const cl_mem *list,
                                    cl_mem_migration_flags flags) {
    AFTER_FAILURE(call, gwi_cl_check_list(CL_INVALID_VALUE, "num_mem_objects", count, "mem_objects",
                                          list, true));
    GWI_TRY(gwi_cl_need_each(call, "mem_objects", GWI_CL_MEMORY, count, list));
    AFTER_FAILURE(call, gwi_cl_check_migration_flags(flags));
    return gw_ok();
}

/* The sides have their names and their pitches. */
static gw_status read_rectangles(gwi_cl_call *call, gwi_cl_rectangle sides[2], size_t size[3],
                                 const size_t *first_origin, const size_t *second_origin,
                                 const size_t *region) {
    bool copies = *sides[0].side == 's';
    GWI_TRY(gwi_cl_read(call, copies ? "src_origin" : "buffer_origin", sides[0].origin,
                        first_origin, sizeof sides->origin));
    GWI_TRY(gwi_cl_read(call, copies ? "dst_origin" : "host_origin", sides[1].origin, second_origin,
                        sizeof sides->origin));
    GWI_TRY(gwi_cl_read(call, "region", size, region, sizeof sides->origin));
    GWI_TRY(gwi_cl_check_region(size));
    GWI_TRY(gwi_cl_check_pitches(&sides[0], size, call->code == CL_INVALID_VALUE));
    return gwi_cl_check_pitches(&sides[1], size, call->code == CL_INVALID_VALUE);
}

gw_status gwi_cl_validate_rectangle(gwi_cl_call *call, cl_mem buffer, bool reads,
                                    const size_t *first_origin, const size_t *second_origin,
                                    const size_t *region, size_t first_row, size_t first_slice,
                                    size_t second_row, size_t second_slice, const void *ptr) {
    gwi_cl_memory memory;
    gwi_cl_rectangle sides[2] = {
        {.side = "buffer", .row_pitch = first_row, .slice_pitch = first_slice},
        {.side = "host", .row_pitch = second_row, .slice_pitch = second_slice}};
    size_t size[3];
    GWI_TRY(gwi_cl_need_buffer(call, "buffer", buffer, &memory));
    GWI_TRY(gwi_cl_check_given("ptr", ptr, HOST_MEMORY));
    GWI_TRY(gwi_cl_check_host_memory(call, "ptr", ptr, 1));
    GWI_TRY(gwi_cl_check_host_access(&memory, reads, !reads));
    GWI_TRY(read_rectangles(call, sides, size, first_origin, second_origin, region));
    GWI_TRY(gwi_cl_check_rectangle_range(&sides[0], size, &memory));
    gwi_cl_check_heap_block(call, "ptr", ptr, gwi_cl_rectangle_start(&sides[1]),
                            gwi_cl_rectangle_end(&sides[1], size), reads);
    return reads ? gwi_cl_check_writable(call, "ptr", ptr) : gw_ok();
}

gw_status gwi_cl_validate_rectangle_copy(gwi_cl_call *call, cl_mem source, cl_mem target,
                                         const size_t *first_origin, const size_t *second_origin,
                                         const size_t *region, size_t first_row, size_t first_slice,
                                         size_t second_row, size_t second_slice) {
    gwi_cl_memory buffers[2];
    gwi_cl_rectangle sides[2] = {
        {.side = "src", .row_pitch = first_row, .slice_pitch = first_slice},
        {.side = "dst", .row_pitch = second_row, .slice_pitch = second_slice}};
    size_t size[3];
    GWI_TRY(gwi_cl_need_buffer(call, "src_buffer", source, &buffers[0]));
    GWI_TRY(gwi_cl_need_buffer(call, "dst_buffer", target, &buffers[1]));
    GWI_TRY(read_rectangles(call, sides, size, first_origin, second_origin, region));
    GWI_TRY(gwi_cl_check_rectangle_range(&sides[0], size, &buffers[0]));
    GWI_TRY(gwi_cl_check_rectangle_range(&sides[1], size, &buffers[1]));
    return gwi_cl_check_rectangle_overlap(sides, buffers, size);
}
