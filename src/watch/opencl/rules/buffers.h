/* The rules for making buffers and SVM, and for commands on them. */
#ifndef GWI_WATCH_OPENCL_RULES_BUFFERS_H
#define GWI_WATCH_OPENCL_RULES_BUFFERS_H

#include "rules/memory.h"
#include "watch/opencl/rules/opencl.h"

typedef struct gwi_cl_memory {
    const char *role;
    cl_mem_object_type type;
    cl_mem_flags flags;
    gwi_extent extent; /* within its parent, if it has one */
    bool is_part;
} gwi_cl_memory;

/* Flags that exclude each other. */
gw_status gwi_cl_check_flags(cl_mem_flags flags);

/* Bits that core OpenCL does not have here. */
gw_status gwi_cl_check_known_flags(cl_mem_flags flags, cl_mem_flags known);

/* Each fails for a pair that looks swapped, and the second also for any size of 0. */
gw_status gwi_cl_check_flags_and_size(cl_mem_flags flags, uint64_t size);
gw_status gwi_cl_check_transfer_size(uint64_t offset, uint64_t size);

gw_status gwi_cl_check_host_pointer(cl_mem_flags flags, bool given);
gw_status gwi_cl_check_buffer_size(uint64_t size, uint64_t limit);

/* For a sub-buffer, or an image that is made from a buffer. */
gw_status gwi_cl_check_inherited_flags(cl_mem_flags flags, const gwi_cl_memory *parent);
gw_status gwi_cl_check_parent(const gwi_cl_memory *parent);
gw_status gwi_cl_check_origin(const char *role, uint64_t origin, cl_uint alignment_bits);

gw_status gwi_cl_check_memory_type(const gwi_cl_memory *memory, cl_mem_object_type wanted);
gw_status gwi_cl_check_is_image(const gwi_cl_memory *memory);

/* `room` is the most that the heap block has from the pointer on. */
gw_status gwi_cl_short_heap_block(const char *role, bool is_written, uint64_t size, uint64_t room);

gw_status gwi_cl_check_range(const char *role, uint64_t offset, uint64_t size,
                             uint64_t buffer_size);
gw_status gwi_cl_check_range_in(const char *role, uint64_t offset, uint64_t size,
                                const gwi_cl_memory *buffer);
gw_status gwi_cl_check_host_access(const gwi_cl_memory *memory, bool reads, bool writes);

/* Each start is the offset in its buffer. */
gw_status gwi_cl_check_copy_overlap(const gwi_cl_memory *from, uint64_t from_start,
                                    const gwi_cl_memory *to, uint64_t to_start, uint64_t size);
gw_status gwi_cl_check_pattern(uint64_t pattern_size, const char *start_role, uint64_t start,
                               uint64_t size);
gw_status gwi_cl_check_map_flags(cl_map_flags flags);
gw_status gwi_cl_check_migration_flags(cl_mem_migration_flags flags);
gw_status gwi_cl_still_mapped(const char *role, cl_uint map_count);

/* `latest` is what the object's latest map returned, or NULL. */
gw_status gwi_cl_not_mapped(const void *pointer, cl_uint map_count, const void *latest);
gw_status gwi_cl_mapped_elsewhere(const void *pointer, const void *memobj, const void *owner);

gw_status gwi_cl_check_packet_size(uint64_t size, uint64_t limit);
gw_status gwi_cl_check_svm_alignment(cl_uint alignment);

/* `offset` is the pointer's place in the allocation that holds it, if one does. */
gw_status gwi_cl_check_svm_pointer(const char *role, const void *pointer, bool known,
                                   uint64_t offset);

#endif
