#ifndef GWI_DEVICE_BUFFER_H
#define GWI_DEVICE_BUFFER_H

#include "device/objects.h"
#include "rules/memory.h"

/* A buffer for the user around memory that exists, which the back end's `wrap` completes. */
gw_status gwi_wrap(gw_buffer wrapped, gw_buffer **buffer);

/* A few bytes outside the memory limit. The first needs gwi_begin; the second takes NULL. */
gw_status gwi_allocate_uncounted(gw_device *device, size_t size, gw_buffer **buffer);
void gwi_free_uncounted(gw_buffer *buffer);

static inline gwi_extent gwi_extent_of(const gw_buffer *buffer, size_t offset, size_t size) {
    return (gwi_extent){buffer->allocation, buffer->start + offset, size};
}

#endif
