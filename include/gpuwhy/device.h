/* Devices: listing, opening and waiting for them.
 *
 * A device has one queue, which runs its work in order. Threads may share a device, and their calls
 * take turns. A child process must not use its parent's GPU devices.
 *
 * A CUDA device uses the primary context, as the CUDA runtime does, and leaves the thread's current
 * context as it found it. Free everything and close the device before cudaDeviceReset, which
 * destroys their handles. */
#ifndef GPUWHY_DEVICE_H
#define GPUWHY_DEVICE_H

#include "status.h"

/* Each back end is one bit, so that several can be joined with | in a filter. */
typedef enum gw_backend {
    GW_BACKEND_CPU = 1, /* host memory: always there, and builds no kernels */
    GW_BACKEND_OPENCL = 2,
    GW_BACKEND_CUDA = 4
} gw_backend;

/* These can be joined in the same way. */
typedef enum gw_device_type {
    GW_DEVICE_GPU = 1,
    GW_DEVICE_CPU = 2,
    GW_DEVICE_ACCELERATOR = 4
} gw_device_type;

/* A device's names and limits. Sizes of memory are in bytes. Use it through the library's pointers:
 * later releases add to its end. The limits of launches are 0 on the cpu back end. */
typedef struct gw_device_info {
    const char *id; /* such as "opencl:0" */
    const char *name;
    const char *driver; /* the OpenCL platform, or the CUDA driver's version */
    gw_backend backend;
    gw_device_type type;
    uint64_t memory;
    uint64_t max_allocation;
    uint64_t local_memory;   /* of one work-group; CUDA's shared memory */
    uint64_t max_group_size; /* work-items in one work-group; CUDA's threads in a block */
    uint64_t max_local[3];   /* the same in each dimension */
    uint64_t max_global[3];  /* work-items of a launch in each dimension */
    uint64_t max_groups[3];  /* work-groups of a launch in each dimension; CUDA's grid */
    uint32_t compute_units;
    uint32_t compute_capability; /* 90 for CUDA's 9.0; 0 on other back ends */
} gw_device_info;

/* An open device. */
typedef struct gw_device gw_device;

/* The devices that pass both filters, in the order cuda, opencl, cpu, then NULL. A filter of 0
 * passes all. A back end's driver is loaded, and asked once, when its devices are first wanted. The
 * result lasts as long as the process. */
GW_EXPORT_ const gw_device_info *gw_device_at(size_t index, unsigned backends, unsigned types);

/* Success if the back end has a device, or else why it has none. */
GW_EXPORT_ gw_status gw_backend_status(gw_backend backend);

/* The names that ids and JSON use, such as "opencl" and "gpu", or NULL for a value without one. */
GW_EXPORT_ const char *gw_backend_name(gw_backend backend);
GW_EXPORT_ const char *gw_device_type_name(gw_device_type type);

/* Opens a device by id ("opencl:0"), or the best of a back end ("cuda") or of a type ("gpu"). With
 * NULL, GPUWHY_DEVICE chooses, or else the best device there is: a GPU, then an accelerator, then a
 * CPU, and among equals cuda, then opencl, then cpu. On failure *device is NULL. */
GW_EXPORT_ gw_status gw_device_open(const char *id, gw_device **device);

/* Waits as gw_device_sync does, and closes the device even if that fails. Buffers and
 * programs may be freed before or after. NULL, and a driver that has shut down, are harmless. */
GW_EXPORT_ gw_status gw_device_close(gw_device *device);

/* Describes an open device. The result lasts as long as the device. */
GW_EXPORT_ const gw_device_info *gw_device_info_of(const gw_device *device);

/* Waits for all queued work. It returns a kernel's fault, with the launches since the last good
 * synchronisation, or the bad index that a kernel recorded. */
GW_EXPORT_ gw_status gw_device_sync(gw_device *device);

/* The memory limit that stands for none. */
#define GW_NO_LIMIT UINT64_MAX

/* Limits the bytes that this handle's buffers may hold together, in place of GPUWHY_MEMORY_LIMIT.
 * Buffers that exist stay. Wrapped memory does not count. A single request above the limit is
 * GW_OUTPUT_TOO_LARGE, with the facts `requested` and `max`. Running out below it is out-of-memory,
 * with `requested`, `used`, `free` and `limit`. */
GW_EXPORT_ void gw_device_set_memory_limit(gw_device *device, uint64_t bytes);
GW_EXPORT_ uint64_t gw_device_memory_limit(gw_device *device);
GW_EXPORT_ uint64_t gw_device_memory_used(gw_device *device);

#endif
