/* What each back end does. The caller has checked the arguments, and no size is 0. */
#ifndef GWI_BACKEND_H
#define GWI_BACKEND_H

#include "device/inject.h"
#include "device/objects.h"
#include "error/check.h"
#include "error/status.h"
#include "vendor/library.h"

typedef struct gwi_listings {
    gwi_listing *devices;
    size_t count;
} gwi_listings;

/* An argument as a driver takes it. `bytes` is NULL for local memory. */
typedef struct gwi_native_arg {
    const void *bytes;
    size_t size;
} gwi_native_arg;

struct gwi_backend {
    gw_api api;

    /* Adds at least one device, or says why there is none. */
    gw_status (*discover)(gwi_listings *found);

    /* Sets the context and the queue, from those given if the device is adopted. `close` is also
     * called if it fails. */
    gw_status (*open)(gw_device *device, void *context, void *queue);
    void (*close)(gw_device *device);

    /* `identify` finds the device of the user's own context and queue, and leaves its id empty.
     * `wrap` completes a buffer that has its memory, or its start and size. Both check what they
     * are given, and are NULL for the cpu. */
    gw_status (*identify)(void **context, void *queue, gwi_listing *listing);
    gw_status (*wrap)(gw_buffer *buffer);

    /* Whether the driver may have shut down, so that no clean-up can be asked of it. It is NULL for
     * a driver that says so itself. */
    bool (*gone)(void);

    /* Where they are not NULL, the calls below stand between these two, which may nest. */
    gw_status (*enter)(gw_device *device);
    void (*leave)(gw_device *device);

    gw_status (*wait)(gw_device *device);
    gw_status (*allocate)(gw_buffer *buffer);
    void (*release)(gw_buffer *buffer);

    /* `wait` follows these two. */
    gw_status (*write)(gw_buffer *buffer, size_t offset, const void *bytes, size_t size);
    gw_status (*read)(gw_buffer *buffer, size_t offset, void *bytes, size_t size);
    gw_status (*copy)(gw_buffer *to, size_t to_offset, gw_buffer *from, size_t from_offset,
                      size_t size);

    /* Sets the handle and adds the kernels, without the device's lock. `unload` is also called if
     * it fails. All from here on are NULL for a back end without a compiler. */
    gw_status (*build)(gw_program *program);
    void (*unload)(gw_program *program);

    /* Sets the handle, the limits and the signature, or else leaves the handle NULL. */
    gw_status (*prepare)(gw_kernel *kernel);

    /* What to pass for a buffer. */
    gwi_native_arg (*buffer_arg)(const gw_buffer *buffer);
    gw_status (*set_arg)(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg);

    /* The shape is valid. Its local sizes are all 0 only on OpenCL. */
    gw_status (*launch)(gw_kernel *kernel, const gw_shape *shape, size_t local_bytes);
};

extern const gwi_backend gwi_cpu_backend, gwi_opencl_backend, gwi_cuda_backend;

/* The status of a call to a vendor's function. */
static inline gw_status gwi_called(gw_api api, int32_t code, const char *function) {
    return code == 0 ? gw_ok() : gwi_vendor_failed(api, code, function);
}

/* Calls a function of a vendor's table, unless GPUWHY_FAIL makes it fail. The first gives a status,
 * and the second the vendor's number. */
#define GWI_CALL(api, table, function, ...)                                                        \
    GWI_UNLESS_INJECTED(#function, gwi_called(api, (table)->function(__VA_ARGS__), #function))
#define GWI_CODE(table, function, ...)                                                             \
    GWI_CODE_UNLESS_INJECTED(#function, (table)->function(__VA_ARGS__))

/* GW_OUT_OF_MEMORY for the host's heap. */
GW_COLD_ gw_status gwi_no_host_memory(const char *purpose, size_t size);

/* A native handle of another context than the device's. `maker` is the call that makes one. */
GW_COLD_ gw_status gwi_foreign_handle(const char *role, const char *maker);

/* Fails if a library that has loaded lacks one of the first `count` functions of its table. */
gw_status gwi_require_symbols(const gwi_library *library, size_t count);

/* Points `info` at the listing's own texts. */
void gwi_name_device(gwi_listing *listing);

gw_status gwi_add_listing(gwi_listings *found, const gwi_listing *listing);

/* Adds a kernel to a program that is being built. Both names are copied. */
gw_status gwi_add_kernel(gw_program *program, const char *name, size_t name_length,
                         const char *symbol, size_t symbol_length);

/* Makes room for the kernel's parameters, of which nothing is known yet. */
gw_status gwi_set_parameter_count(gw_kernel *kernel, size_t count);

#endif
