#include "device/buffer.h"

#include "base/numbers.h"
#include "device/device.h"
#include "error/platform.h"
#include "error/retry.h"
#include "inject/memory_limit.h"
#include "rules/rule.h"
#include "vendor/cuda.h"

#include <stdlib.h>

static gw_status new_buffer(gw_buffer contents, gw_buffer **buffer) {
    *buffer = malloc(sizeof **buffer);
    if (!*buffer)
        return gwi_no_host_memory("a buffer's handle", sizeof **buffer);
    **buffer = contents;
    return gw_ok();
}

gw_status gwi_wrap(gw_buffer wrapped, gw_buffer **buffer) {
    gw_device *device = wrapped.device;
    gw_buffer *made;
    wrapped.wrapped = true;
    GWI_TRY(new_buffer(wrapped, &made));
    gw_status status = gwi_begin(device);
    if (!gw_failed(status))
        status = gwi_end(device, device->backend->wrap(made));
    if (gw_failed(status)) {
        free(made);
        return status;
    }
    gwi_hold(device);
    *buffer = made;
    return status;
}

gw_status gwi_allocate_uncounted(gw_device *device, size_t size, gw_buffer **buffer) {
    gw_buffer *made;
    GWI_TRY(new_buffer((gw_buffer){.device = device, .size = size}, &made));
    gw_status status = size > 0 ? device->backend->allocate(made) : gw_ok();
    if (gw_failed(status)) {
        free(made);
        return gw_set_requested(status, size);
    }
    *buffer = made;
    return status;
}

static gw_status check_size(const gw_device *device, uint64_t size) {
    const gw_device_info *info = &device->listing.info;
    gwi_budget budget = {GW_API_GPUWHY, info->id, device->memory_used, device->memory_limit};
    if (size > budget.limit) {
        gw_status status =
            gwi_broke(GWI_RULE_MEMORY_LIMIT_REQUEST,
                      "one buffer of %" PRIu64 " byte%s is larger than the limit of %" PRIu64
                      " that is set for %s",
                      size, gwi_plural(size), budget.limit, info->id);
        gw_set_fact_uint(gw_set_fact_uint(status, "requested", size), "max", budget.limit);
        return gwi_fix(status,
                       "work in parts of at most %" PRIu64 " byte%s, or raise the limit to %" PRIu64
                       " with GPUWHY_MEMORY_LIMIT or gw_device_set_memory_limit",
                       budget.limit, gwi_plural(budget.limit), size);
    }
    /* The others have no limit but the memory that is free, which their allocators know best. */
    if (info->backend == GW_BACKEND_OPENCL && size > info->max_allocation)
        return gwi_add_why(gwi_check_buffer_size(size, info->max_allocation), "the device is %s",
                           info->id);
    bool fits = budget.limit == GW_NO_LIMIT || size <= gwi_bytes_left(budget);
    return fits ? gw_ok() : gwi_over_budget(budget, size);
}

static gw_status allocate_once(gw_device *device, size_t size, gw_buffer **buffer) {
    GWI_TRY(gwi_begin(device));
    gw_status status = check_size(device, size);
    if (!gw_failed(status))
        status = gwi_allocate_uncounted(device, size, buffer);
    if (!gw_failed(status))
        device->memory_used += size;
    return gwi_end(device, status);
}

/* Not a synchronisation, which would use up the report of a bad index. */
static gw_status wait_for(void *owner) {
    gw_device *device = owner;
    GWI_TRY(gwi_begin(device));
    bool is_captured = device->backend->api == GW_API_CUDA &&
                       gwi_is_captured(gwi_cuda_library.table, device->queue);
    return gwi_end(device, is_captured ? gw_ok() : gwi_wait(device));
}

static void leave_context(gw_device **device) {
    if (*device)
        gwi_leave_context(*device);
    *device = NULL;
}

gw_status gw_buffer_alloc(gw_device *device, size_t size, gw_buffer **buffer) {
    if (!buffer)
        return gwi_null(__func__, "buffer");
    *buffer = NULL;
    if (!device)
        return gwi_null(__func__, "device");
    gw_retry_ retry;
    retry.steps = 0;
    retry.last = gw_last();
    gw_status status;
    /* The step that trims the driver's pool works on the current context. */
    GWI_TRY(gwi_enter_context(device));
    GWI_ON_LEAVING(leave_context) gw_device *entered = device; /* a reclaimer may throw */
    /* This call is counted once, so its failure outlasts the reclaim steps. */
    gw_status injected = gwi_injected_function(__func__);
    do {
        status = gw_failed(injected) ? gw_set_requested(injected, size)
                                     : allocate_once(device, size, buffer);
    } while (gwi_retry_again(&retry, status, NULL, (gwi_waiter){wait_for, device}));
    leave_context(&entered);
    if (*buffer)
        gwi_hold(device);
    return status;
}

static void release(void *object) {
    gw_buffer *buffer = object;
    buffer->device->backend->release(buffer);
}

void gwi_free_uncounted(gw_buffer *buffer) {
    if (buffer && buffer->size > 0)
        gwi_clean_up(buffer->device, release, buffer);
    free(buffer);
}

void gw_buffer_free(gw_buffer *buffer) {
    if (!buffer)
        return;
    gw_buffer was = *buffer;
    gwi_free_uncounted(buffer);
    pthread_mutex_lock(&was.device->lock);
    was.device->memory_used -= was.wrapped ? 0 : was.size;
    pthread_mutex_unlock(&was.device->lock);
    gwi_let_go(was.device);
}

size_t gw_buffer_size(const gw_buffer *buffer) {
    return buffer ? buffer->size : 0;
}

static gw_status begin_transfer(const char *function, const char *role, gw_buffer *buffer,
                                size_t offset, const void *bytes, size_t size) {
    if (!buffer || (!bytes && size > 0))
        return gwi_null(function, buffer ? "bytes" : "buffer");
    GWI_TRY(gwi_check_range(role, offset, size, buffer->size));
    return gwi_begin_function(function, buffer->device);
}

gw_status gw_buffer_write(gw_buffer *buffer, size_t offset, const void *bytes, size_t size) {
    GWI_TRY(begin_transfer(__func__, "the write", buffer, offset, bytes, size));
    gw_device *device = buffer->device;
    gw_status status = size ? device->backend->write(buffer, offset, bytes, size) : gw_ok();
    return gwi_end(device, gwi_synchronise(device, status));
}

gw_status gw_buffer_read(gw_buffer *buffer, size_t offset, void *bytes, size_t size) {
    GWI_TRY(begin_transfer(__func__, "the read", buffer, offset, bytes, size));
    gw_device *device = buffer->device;
    gw_status status = size ? device->backend->read(buffer, offset, bytes, size) : gw_ok();
    return gwi_end(device, gwi_synchronise(device, status));
}

gw_status gw_buffer_copy(gw_buffer *to, size_t to_offset, gw_buffer *from, size_t from_offset,
                         size_t size) {
    if (!to || !from)
        return gwi_null(__func__, to ? "from" : "to");
    gw_device *device = to->device;
    if (from->device != device)
        return gwi_different_devices("the source", &from->device->listing.info, "the destination",
                                     &device->listing.info);
    GWI_TRY(gwi_check_range("the destination", to_offset, size, to->size));
    GWI_TRY(gwi_check_range("the source", from_offset, size, from->size));
    GWI_TRY(gwi_check_overlap("the destination", gwi_extent_of(to, to_offset, size), "the source",
                              gwi_extent_of(from, from_offset, size)));
    GWI_TRY(gwi_begin_function(__func__, device));
    device->unfinished = true;
    return gwi_end(device,
                   size ? device->backend->copy(to, to_offset, from, from_offset, size) : gw_ok());
}
