#include "watch/opencl/rules/buffers.h"

#include "base/numbers.h"
#include "error/amend.h"
#include "watch/opencl/rules/general.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    LARGEST_PATTERN = 128
};

static gw_status exclusive(cl_mem_flags clashing, const char *fix) {
    return gwi_fix(gwi_broke(GWI_RULE_MEMORY_FLAGS, "flags has %s, which exclude each other",
                             gwi_cl_memory_flags(clashing).text),
                   "%s", fix);
}

gw_status gwi_cl_check_flags(cl_mem_flags flags) {
    if (gwi_has_several_bits(flags & KERNEL_ACCESS))
        return exclusive(flags & KERNEL_ACCESS,
                         "keep one; for memory that kernels both read and write, use "
                         "CL_MEM_READ_WRITE alone");
    if (gwi_has_several_bits(flags & HOST_ACCESS))
        return exclusive(flags & HOST_ACCESS,
                         "keep one; for memory that the host both reads and writes, use none");
    if (flags & CL_MEM_USE_HOST_PTR && gwi_has_several_bits(flags & HOST_POINTER))
        return exclusive(flags & HOST_POINTER,
                         "use CL_MEM_USE_HOST_PTR alone to work in your own memory, or leave it "
                         "out to have the driver allocate");
    if (flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return gwi_fix(gwi_broke(GWI_RULE_MEMORY_FLAGS, "flags has CL_MEM_SVM_ATOMICS without "
                                                        "CL_MEM_SVM_FINE_GRAIN_BUFFER"),
                       "add CL_MEM_SVM_FINE_GRAIN_BUFFER, or leave CL_MEM_SVM_ATOMICS out");
    return gw_ok();
}

gw_status gwi_cl_check_known_flags(cl_mem_flags flags, cl_mem_flags known) {
    if ((flags & ~known) == 0)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_MEMORY_FLAGS_UNKNOWN,
                             "flags has %s, which this call does not take in core OpenCL",
                             gwi_cl_memory_flags(flags & ~known).text),
                   "leave that out, and see that the arguments are in order; this call takes %s",
                   gwi_cl_memory_flags(known).text);
}

gw_status gwi_cl_check_flags_and_size(cl_mem_flags flags, uint64_t size) {
    const cl_mem_flags known = KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER;
    cl_mem_flags access = size & KERNEL_ACCESS;
    if (flags <= known || (size & ~known) != 0 || access == 0 || gwi_has_several_bits(access))
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_MEMORY_FLAGS_UNKNOWN,
                             "flags is %" PRIu64 ", which has bits that core OpenCL does not "
                             "take, and size is %" PRIu64 ", which as flags would be %s",
                             (uint64_t)flags, size, gwi_cl_memory_flags(size).text),
                   "if the two are swapped, put the flags first and then the size; or else pass "
                   "only CL_MEM_ flags that this call takes");
}

gw_status gwi_cl_check_transfer_size(uint64_t offset, uint64_t size) {
    gw_status status = gwi_cl_check_nonzero("size", size);
    if (!gw_failed(status) || offset == 0)
        return status;
    return gwi_fix(gwi_add_why(status, "offset is %" PRIu64, offset),
                   "if the two are swapped, put the offset first; or else skip this call when "
                   "there is nothing to do");
}

gw_status gwi_cl_check_host_pointer(cl_mem_flags flags, bool given) {
    cl_mem_flags needing = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (given == (needing != 0))
        return gw_ok();
    if (given)
        return gwi_fix(gwi_broke(GWI_RULE_HOST_POINTER,
                                 "host_ptr is not NULL, but flags (%s) has neither "
                                 "CL_MEM_COPY_HOST_PTR nor CL_MEM_USE_HOST_PTR",
                                 gwi_cl_memory_flags(flags).text),
                       "add CL_MEM_COPY_HOST_PTR to start with a copy of that data, or pass NULL");
    return gwi_fix(gwi_broke(GWI_RULE_HOST_POINTER, "flags has %s, but host_ptr is NULL",
                             gwi_cl_memory_flags(needing).text),
                   "pass the data as host_ptr, or leave %s out", gwi_cl_memory_flags(needing).text);
}

gw_status gwi_cl_check_buffer_size(uint64_t size, uint64_t limit) {
    if (size == 0)
        return gwi_broke(GWI_RULE_BUFFER_EMPTY, "size is 0, and OpenCL has no empty buffers");
    return gwi_check_buffer_size(size, limit);
}

gw_status gwi_cl_check_inherited_flags(cl_mem_flags flags, const gwi_cl_memory *parent) {
    if (flags & HOST_POINTER)
        return gwi_fix(gwi_broke(GWI_RULE_INHERITED_FLAGS,
                                 "flags has %s, but the memory comes from %s",
                                 gwi_cl_memory_flags(flags & HOST_POINTER).text, parent->role),
                       "leave that out: it is inherited; flags may be 0");
    cl_mem_flags kernel = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_flags host = parent->flags & HOST_ACCESS;
    cl_mem_flags wider = (kernel ? flags & KERNEL_ACCESS & ~kernel : 0) |
                         (host ? flags & HOST_ACCESS & ~(host | CL_MEM_HOST_NO_ACCESS) : 0);
    if (wider == 0)
        return gw_ok();
    return gwi_broke(GWI_RULE_INHERITED_FLAGS, "flags has %s, but %s was created with %s",
                     gwi_cl_memory_flags(wider).text, parent->role,
                     gwi_cl_memory_flags(kernel | host).text);
}

gw_status gwi_cl_check_parent(const gwi_cl_memory *parent) {
    if (!parent->is_part)
        return gw_ok();
    uint64_t start = parent->extent.start;
    gw_status status = gwi_broke(GWI_RULE_SUB_BUFFER_PARENT,
                                 "%s is itself a sub-buffer, at offset %" PRIu64 " of its parent",
                                 parent->role, start);
    if (start == 0)
        return gwi_fix(status, "make the sub-buffer from that parent");
    return gwi_fix(
        status, "make the sub-buffer from that parent, and add %" PRIu64 " to the origin", start);
}

gw_status gwi_cl_check_origin(const char *role, uint64_t origin, cl_uint alignment_bits) {
    uint64_t unit = alignment_bits / 8;
    if (unit == 0 || origin % unit == 0)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_SUB_BUFFER_ALIGNMENT,
                  "%s starts at byte %" PRIu64 ", which is not a multiple of %" PRIu64
                  " (CL_DEVICE_MEM_BASE_ADDR_ALIGN, %u bits)",
                  role, origin, unit, alignment_bits);
    return gwi_fix(gwi_over_limit(status, origin, unit),
                   "start it at %" PRIu64 " or %" PRIu64
                   ", or pass the whole buffer and the offset "
                   "to the kernel",
                   origin - origin % unit, origin - origin % unit + unit);
}

static gw_status wrong_type(const gwi_cl_memory *memory, const char *wanted) {
    gw_status status = gwi_broke(GWI_RULE_MEMORY_TYPE, "%s is a %s, and must be %s", memory->role,
                                 gwi_cl_name(memory->type).text, wanted);
    return gwi_fix(status, "pass %s there, or use the form of this call for %s", wanted,
                   memory->type == CL_MEM_OBJECT_BUFFER ? "buffers"
                   : memory->type == CL_MEM_OBJECT_PIPE ? "pipes"
                                                        : "images");
}

gw_status gwi_cl_check_memory_type(const gwi_cl_memory *memory, cl_mem_object_type wanted) {
    return memory->type == wanted
               ? gw_ok()
               : wrong_type(memory, wanted == CL_MEM_OBJECT_PIPE ? "a pipe" : "a buffer");
}

gw_status gwi_cl_check_is_image(const gwi_cl_memory *memory) {
    bool other = memory->type == CL_MEM_OBJECT_BUFFER || memory->type == CL_MEM_OBJECT_PIPE;
    return other ? wrong_type(memory, "an image") : gw_ok();
}

gw_status gwi_cl_short_heap_block(const char *role, bool is_written, uint64_t size, uint64_t room) {
    gw_status status =
        gwi_broke(GWI_RULE_HOST_BLOCK_TOO_SHORT,
                  "the call %s %" PRIu64 " bytes at %s, but the heap block there has "
                  "at most %" PRIu64 " bytes from that address on",
                  is_written ? "writes" : "takes", size, role, room);
    return gwi_fix(gwi_over_limit(status, size, room),
                   "allocate %" PRIu64 " bytes for %s, or pass a smaller size; malloc and OpenCL "
                   "both count bytes, so multiply a number of elements by their size",
                   size, role);
}

gw_status gwi_cl_check_range(const char *role, uint64_t offset, uint64_t size,
                             uint64_t buffer_size) {
    gw_status status = gwi_check_range(role, offset, size, buffer_size);
    if (!gw_failed(status))
        return status;
    if (offset == 0 && buffer_size > 0 && size % buffer_size == 0 && size / buffer_size <= 16) {
        gwi_add_why(status,
                    "that is %" PRIu64 " times as much, so the buffer's size was likely "
                    "given in elements",
                    size / buffer_size);
        gwi_fix(status, "allocate %" PRIu64 " bytes, or use at most %" PRIu64, size, buffer_size);
    } else if (offset > 0 && gwi_sum(offset, size) <= INT64_MAX) {
        gwi_add_why(status, "the range ends at %" PRIu64, offset + size);
    }
    return gwi_recode(status, GW_API_OPENCL, CL_INVALID_VALUE);
}

gw_status gwi_cl_check_range_in(const char *role, uint64_t offset, uint64_t size,
                                const gwi_cl_memory *buffer) {
    uint64_t start = buffer->extent.start, room = buffer->extent.size;
    if (!buffer->is_part)
        return gwi_cl_check_range(role, offset, size, room);
    gw_status status = gwi_check_range(role, offset, size, room);
    if (!gw_failed(status))
        return status;
    gwi_add_why(status, "%s is a sub-buffer, at offset %" PRIu64 " of its parent", buffer->role,
                start);
    if (offset >= start && gwi_sum(offset - start, size) <= room)
        gwi_fix(status,
                "count from the sub-buffer's own start, which makes the offset %" PRIu64
                "; or pass the parent",
                offset - start);
    else if (gwi_sum(offset, size) <= INT64_MAX)
        gwi_fix(status,
                "keep offset + size at most %" PRIu64 ", or make a sub-buffer of %" PRIu64 " bytes",
                room, offset + size);
    return gwi_recode(status, GW_API_OPENCL, CL_INVALID_VALUE);
}

gw_status gwi_cl_check_host_access(const gwi_cl_memory *memory, bool reads, bool writes) {
    cl_mem_flags forbidding =
        (reads ? CL_MEM_HOST_WRITE_ONLY : 0) | (writes ? CL_MEM_HOST_READ_ONLY : 0);
    forbidding = memory->flags & (forbidding ? forbidding | CL_MEM_HOST_NO_ACCESS : 0);
    if (forbidding == 0)
        return gw_ok();
    gwi_cl_words flag = gwi_cl_memory_flags(forbidding);
    return gwi_fix(
        gwi_broke(GWI_RULE_HOST_ACCESS, "%s was created with %s, so the host may not %s it",
                  memory->role, flag.text,
                  reads && forbidding != CL_MEM_HOST_READ_ONLY ? "read" : "write"),
        "create it without %s, or copy through a buffer that the host may use", flag.text);
}

gw_status gwi_cl_check_copy_overlap(const gwi_cl_memory *from, uint64_t from_start,
                                    const gwi_cl_memory *to, uint64_t to_start, uint64_t size) {
    uint64_t source = from->extent.start + from_start, target = to->extent.start + to_start;
    uint64_t distance = source > target ? source - target : target - source;
    if (from->extent.allocation != to->extent.allocation || distance >= size)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_OVERLAP,
                  "the %" PRIu64 " byte%s from offset %" PRIu64 " and those from offset %" PRIu64
                  " overlap by %" PRIu64 " in the same %s",
                  size, gwi_plural(size), source, target, size - distance,
                  from->is_part || to->is_part ? "parent buffer" : "memory");
    gw_set_fact_uint(status, "overlap", size - distance);
    if (distance == 0)
        return gwi_fix(status, "skip this copy, or pass the other buffer as its destination");
    return gwi_fix(status,
                   "copy through a second buffer, or in pieces of at most %" PRIu64
                   " byte%s, starting from the %s",
                   distance, gwi_plural(distance), target > source ? "end" : "front");
}

gw_status gwi_cl_check_pattern(uint64_t pattern_size, const char *start_role, uint64_t start,
                               uint64_t size) {
    if (pattern_size == 0 || pattern_size > LARGEST_PATTERN || gwi_has_several_bits(pattern_size))
        return gwi_broke(GWI_RULE_FILL_PATTERN,
                         "pattern_size is %" PRIu64 ", and must be a power of two from 1 to 128",
                         pattern_size);
    bool start_fits = start % pattern_size == 0;
    uint64_t value = start_fits ? size : start;
    if (value % pattern_size == 0)
        return gw_ok();
    const char *role = start_fits ? "size" : start_role;
    gw_status status = gwi_broke(GWI_RULE_FILL_ALIGNMENT,
                                 "%s = %" PRIu64 " is not a multiple of pattern_size = %" PRIu64,
                                 role, value, pattern_size);
    uint64_t multiple = value < pattern_size ? pattern_size : value - value % pattern_size;
    if (start_fits)
        return gwi_fix(status,
                       "give size in bytes, as a multiple such as %" PRIu64 "; for %" PRIu64
                       " value%s it would be %" PRIu64,
                       multiple, size, gwi_plural(size), gwi_product(size, pattern_size));
    return gwi_fix(status, "give %s in bytes, as a multiple such as %" PRIu64, role, multiple);
}

gw_status gwi_cl_check_map_flags(cl_map_flags flags) {
    bool invalidates = flags & CL_MAP_WRITE_INVALIDATE_REGION;
    if (flags < 2 * CL_MAP_WRITE_INVALIDATE_REGION && !(invalidates && gwi_has_several_bits(flags)))
        return gw_ok();
    return gwi_broke(
        GWI_RULE_MAP_FLAGS, "map_flags is %#" PRIx64 ", %s", (uint64_t)flags,
        flags < 2 * CL_MAP_WRITE_INVALIDATE_REGION
            ? "which joins CL_MAP_WRITE_INVALIDATE_REGION with CL_MAP_READ or CL_MAP_WRITE"
            : "which has bits that are no CL_MAP_ flags");
}

gw_status gwi_cl_check_migration_flags(cl_mem_migration_flags flags) {
    return gwi_cl_check_choice(
        "flags", flags, flags < 2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
        "0, CL_MIGRATE_MEM_OBJECT_HOST or CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED");
}

gw_status gwi_cl_still_mapped(const char *role, cl_uint map_count) {
    return gwi_broke(GWI_RULE_MAP_OVERLAP,
                     "%s still has %u mapping%s, and a region that is mapped for "
                     "writing may overlap no other",
                     role, map_count, gwi_plural(map_count));
}

gw_status gwi_cl_not_mapped(const void *pointer, cl_uint map_count, const void *latest) {
    /* rusticl counts no mappings, so a count of 0 says little once the object has been mapped. */
    gw_status status =
        map_count == 0 && !latest
            ? gwi_broke(GWI_RULE_UNMAP_POINTER,
                        "memobj is not mapped: its CL_MEM_MAP_COUNT is 0, and mapped_ptr is %p",
                        pointer)
            : gwi_broke(GWI_RULE_UNMAP_POINTER,
                        "mapped_ptr is %p, and the driver has no mapping of memobj that starts "
                        "there",
                        pointer);
    uintptr_t past = (uintptr_t)pointer - (uintptr_t)latest;
    if (latest && past == 0)
        gwi_add_why(status, "that pointer has already been unmapped");
    else if (latest && map_count > 0 && past <= UINT32_MAX)
        gwi_add_why(status, "it lies %" PRIuPTR " byte%s past the start of the latest, %p", past,
                    gwi_plural(past), latest);
    return status;
}

gw_status gwi_cl_mapped_elsewhere(const void *pointer, const void *memobj, const void *owner) {
    return gwi_fix(
        gwi_broke(
            GWI_RULE_UNMAP_POINTER,
            "mapped_ptr is %p, which came from mapping another memory object, %p, and memobj is %p",
            pointer, owner, memobj),
        "pass that other object as memobj, or the pointer that mapping this one returned");
}

gw_status gwi_cl_check_packet_size(uint64_t size, uint64_t limit) {
    if (size <= limit)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_PIPE_PACKET_SIZE,
                                 "pipe_packet_size = %" PRIu64 " exceeds the limit of %" PRIu64
                                 " (CL_DEVICE_PIPE_MAX_PACKET_SIZE)",
                                 size, limit);
    return gwi_fix(gwi_over_limit(status, size, limit), "send packets of at most %" PRIu64 " bytes",
                   limit);
}

gw_status gwi_cl_check_svm_alignment(cl_uint alignment) {
    if (alignment <= LARGEST_PATTERN && !gwi_has_several_bits(alignment))
        return gw_ok();
    return gwi_broke(GWI_RULE_SVM_ALIGNMENT,
                     "alignment is %u, and must be a power of two up to 128, the size of "
                     "the largest type",
                     alignment);
}

gw_status gwi_cl_check_svm_pointer(const char *role, const void *pointer, bool known,
                                   uint64_t offset) {
    if (known && offset == 0)
        return gw_ok();
    if (!known)
        return gwi_broke(GWI_RULE_SVM_POINTER,
                         "%s is %p, which is in no live allocation from clSVMAlloc", role, pointer);
    return gwi_broke(GWI_RULE_SVM_POINTER,
                     "%s is %p, which is %" PRIu64 " byte%s into its allocation", role, pointer,
                     offset, gwi_plural(offset));
}
