/* The rules for ranges of buffers and for allocations. */
#ifndef GWI_RULES_MEMORY_H
#define GWI_RULES_MEMORY_H

#include <gpuwhy/device.h>

/* `role` names the range for people, such as "the destination". */
gw_status gwi_check_range(const char *role, uint64_t offset, uint64_t size, uint64_t buffer_size);

/* Bytes within one allocation, or anywhere in one address space if `allocation` is NULL. */
typedef struct gwi_extent {
    const void *allocation;
    uint64_t start;
    uint64_t size;
} gwi_extent;

gw_status gwi_check_overlap(const char *written_role, gwi_extent written, const char *read_role,
                            gwi_extent read);

/* Two objects' owners, which are not the same. NULL stands for host memory. */
GW_COLD_ gw_status gwi_different_devices(const char *role, const gw_device_info *device,
                                         const char *other_role, const gw_device_info *other);

/* Against OpenCL's limit for one buffer. */
gw_status gwi_check_buffer_size(uint64_t size, uint64_t limit);

#endif
