/* A device's life, and the frame around every call that uses its driver. */
#ifndef GWI_DEVICE_H
#define GWI_DEVICE_H

#include "device/backend.h"

/* Makes a device, with the environment's settings. With a context, it is adopted. */
gw_status gwi_open(const gwi_listing *listing, void *context, void *queue, gw_device **device);

void gwi_hold(gw_device *device);

/* The last holder's call frees the device. */
void gwi_let_go(gw_device *device);

/* Makes the device's context current, without its lock. It fails at once if the context is
 * poisoned. gwi_leave_context follows only after success. */
gw_status gwi_enter_context(gw_device *device);
void gwi_leave_context(gw_device *device);

/* The same with the lock. A fault that is passed to gwi_end is explained and remembered. */
gw_status gwi_begin(gw_device *device);
gw_status gwi_end(gw_device *device, gw_status status);

/* gwi_begin for one of the public functions, which GPUWHY_FAIL can make fail here. */
static inline gw_status gwi_begin_function(const char *function, gw_device *device) {
    GWI_TRY(gwi_begin(device));
    gw_status status = gwi_injected_function(function);
    return gw_failed(status) ? gwi_end(device, status) : status;
}

/* Runs clean-up with the lock and the context, even if that is poisoned, and unless the driver is
 * gone. It leaves the thread's last status alone. */
void gwi_clean_up(gw_device *device, void (*action)(void *object), void *object);

/* These need gwi_begin. The first only waits. The second is a synchronisation: it follows
 * `transfer`, the status of a read or a write, and also reports a kernel's bad index. */
gw_status gwi_wait(gw_device *device);
gw_status gwi_synchronise(gw_device *device, gw_status transfer);

#endif
