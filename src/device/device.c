#include "device/device.h"

#include "catalog/codes.h"
#include "device/buffer.h"
#include "device/choose.h"
#include "device/fault.h"
#include "device/history.h"
#include "device/index_report.h"
#include "device/list.h"
#include "device/settings.h"
#include "error/status.h"

#include <stdlib.h>

gw_status gwi_open(const gwi_listing *listing, void *context, void *queue, gw_device **device) {
    uint64_t limit;
    bool sync;
    GWI_TRY(gwi_memory_limit_setting(listing->info.memory, &limit));
    GWI_TRY(gwi_sync_setting(&sync));
    gw_device *made = calloc(1, sizeof *made);
    if (!made)
        return gwi_no_host_memory("a device", sizeof *made);
    made->backend = gwi_backend_of(listing->info.backend);
    made->listing = *listing;
    gwi_name_device(&made->listing);
    made->memory_limit = limit;
    made->sync_each_launch = sync;
    atomic_init(&made->holders, 1);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->attachment.lock, NULL);
    made->adopted = context != NULL;
    gw_status status = made->backend->open(made, context, queue);
    if (gw_failed(status)) {
        gwi_let_go(made);
        return gw_set_fact(status, "device", listing->id);
    }
    *device = made;
    return status;
}

gw_status gw_device_open(const char *id, gw_device **device) {
    if (!device)
        return gwi_null(__func__, "device");
    *device = NULL;
    const gw_device_info *info;
    GWI_TRY(gwi_read_failure_settings());
    GWI_TRY(gwi_injected_function(__func__));
    GWI_TRY(gwi_choose_device(id, &info));
    return gwi_open(gwi_listing_of(info), NULL, NULL, device);
}

static bool driver_is_gone(const gw_device *device) {
    return device->backend->gone && device->backend->gone();
}

void gwi_hold(gw_device *device) {
    atomic_fetch_add(&device->holders, 1);
}

void gwi_let_go(gw_device *device) {
    if (atomic_fetch_sub(&device->holders, 1) > 1)
        return;
    if (device->attachment.state)
        device->attachment.release(device->attachment.state);
    gwi_free_uncounted(device->index_report);
    gw_status last = gw_last();
    if (!driver_is_gone(device))
        device->backend->close(device);
    gw_set_last(last);
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->attachment.lock);
    free(device);
}

static gw_status sync_for(const char *function, gw_device *device) {
    GWI_TRY(gwi_begin_function(function, device));
    return gwi_end(device, gwi_synchronise(device, gw_ok()));
}

gw_status gw_device_close(gw_device *device) {
    if (!device)
        return gw_ok();
    gw_status last = gw_last();
    pthread_mutex_lock(&device->lock);
    bool reported = gw_failed(device->fault);
    pthread_mutex_unlock(&device->lock);
    gw_status status = reported || driver_is_gone(device) ? gw_ok() : sync_for(__func__, device);
    gwi_let_go(device);
    if (!gw_is(status, GW_API_CUDA, GWI_CUDA_ERROR_DEINITIALIZED))
        return status;
    gw_set_last(last);
    return gw_ok();
}

const gw_device_info *gw_device_info_of(const gw_device *device) {
    return device ? &device->listing.info : NULL;
}

static gw_status enter_locked(gw_device *device) {
    if (gw_failed(device->fault))
        return gwi_echo_fault(device);
    gw_status status = device->backend->enter ? device->backend->enter(device) : gw_ok();
    return gw_failed(status) ? gwi_note_failure(device, status) : status;
}

gw_status gwi_enter_context(gw_device *device) {
    pthread_mutex_lock(&device->lock);
    gw_status status = enter_locked(device);
    pthread_mutex_unlock(&device->lock);
    return status;
}

void gwi_leave_context(gw_device *device) {
    if (device->backend->leave)
        device->backend->leave(device);
}

gw_status gwi_begin(gw_device *device) {
    pthread_mutex_lock(&device->lock);
    gw_status status = enter_locked(device);
    if (gw_failed(status))
        pthread_mutex_unlock(&device->lock);
    return status;
}

gw_status gwi_end(gw_device *device, gw_status status) {
    if (gw_failed(status))
        gwi_note_failure(device, status);
    gwi_leave_context(device);
    pthread_mutex_unlock(&device->lock);
    return status;
}

void gwi_clean_up(gw_device *device, void (*action)(void *object), void *object) {
    gw_status last = gw_last();
    pthread_mutex_lock(&device->lock);
    if (!driver_is_gone(device) &&
        (!device->backend->enter || !gw_failed(device->backend->enter(device)))) {
        action(object);
        gwi_leave_context(device);
    }
    pthread_mutex_unlock(&device->lock);
    gw_set_last(last);
}

gw_status gwi_wait(gw_device *device) {
    gw_status status = device->backend->wait(device);
    device->unfinished = gw_failed(status);
    return gw_failed(status) ? gwi_note_failed_wait(device, status) : status;
}

gw_status gwi_synchronise(gw_device *device, gw_status transfer) {
    if (gw_failed(transfer))
        return gwi_note_failed_wait(device, transfer);
    GWI_TRY(gwi_wait(device));
    gw_status status = device->history.checked ? gwi_take_index_report(device) : gw_ok();
    if (status.api == GW_API_GPUWHY)
        gwi_forget_launches(&device->history);
    return status;
}

gw_status gw_device_sync(gw_device *device) {
    if (!device)
        return gwi_null(__func__, "device");
    return sync_for(__func__, device);
}

void gw_device_set_memory_limit(gw_device *device, uint64_t bytes) {
    if (!device)
        return;
    pthread_mutex_lock(&device->lock);
    device->memory_limit = bytes;
    pthread_mutex_unlock(&device->lock);
}

static uint64_t read_locked(gw_device *device, const uint64_t *figure) {
    pthread_mutex_lock(&device->lock);
    uint64_t value = *figure;
    pthread_mutex_unlock(&device->lock);
    return value;
}

uint64_t gw_device_memory_limit(gw_device *device) {
    return device ? read_locked(device, &device->memory_limit) : 0;
}

uint64_t gw_device_memory_used(gw_device *device) {
    return device ? read_locked(device, &device->memory_used) : 0;
}
