/* Memory on a device. Offsets and sizes are in bytes, and every range is checked. */
#ifndef GPUWHY_BUFFER_H
#define GPUWHY_BUFFER_H

#include "device.h"

/* A block of memory that belongs to one device. */
typedef struct gw_buffer gw_buffer;

/* Allocates a buffer, whose bytes start undefined. The size may be 0. When memory is short, the
 * steps of GW_RETRY run first. On failure *buffer is NULL. Some OpenCL drivers allocate at first
 * use: gpuwhy asks them to do so at once, but they may still report a shortage at a later call. */
GW_EXPORT_ gw_status gw_buffer_alloc(gw_device *device, size_t size, gw_buffer **buffer);

/* Frees a buffer. Work that is already queued may still use it. NULL is harmless. */
GW_EXPORT_ void gw_buffer_free(gw_buffer *buffer);

/* The size that it was allocated or wrapped with. */
GW_EXPORT_ size_t gw_buffer_size(const gw_buffer *buffer);

/* Each copies after the work that is queued, then waits, and returns as gw_device_sync does. After
 * GW_INDEX_OUT_OF_BOUNDS the bytes have been copied all the same. */
GW_EXPORT_ gw_status gw_buffer_write(gw_buffer *buffer, size_t offset, const void *bytes,
                                     size_t size);
GW_EXPORT_ gw_status gw_buffer_read(gw_buffer *buffer, size_t offset, void *bytes, size_t size);

/* Queues a copy within one device. The two ranges must not overlap. */
GW_EXPORT_ gw_status gw_buffer_copy(gw_buffer *to, size_t to_offset, gw_buffer *from,
                                    size_t from_offset, size_t size);

#endif
