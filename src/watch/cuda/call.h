/* A call of the CUDA driver, of its runtime or HIP's, or of a library, as far as it is known. */
#ifndef GWI_WATCH_CUDA_CALL_H
#define GWI_WATCH_CUDA_CALL_H

#include "vendor/cuda.h"
#include "watch/cuda/rules/launch.h"
#include "watch/protocol.h"

#include <pthread.h>

typedef enum gwi_cuda_action {
    GWI_CUDA_OTHER,
    GWI_CUDA_LAUNCH,           /* name, stream, shape, and function if it is the driver's */
    GWI_CUDA_OPAQUE_LAUNCH,    /* name, and stream if it is known */
    GWI_CUDA_ALLOCATE,         /* size */
    GWI_CUDA_ALLOCATE_ON_HOST, /* size, of pinned or managed memory */
    GWI_CUDA_RELEASE,          /* to */
    GWI_CUDA_COPY,             /* to, from unless it fills, and size */
    GWI_CUDA_DOWNLOAD,         /* the same, and it waits for the stream */
    GWI_CUDA_CHOOSE_DEVICE,    /* ordinal */
    GWI_CUDA_FIND_KERNEL,      /* name, which may be a bad pointer */
    GWI_CUDA_WAIT_FOR_STREAM,
    GWI_CUDA_WAIT_FOR_CONTEXT,
    GWI_CUDA_END_CONTEXT,
    GWI_CUDA_READ_LAST_ERROR
} gwi_cuda_action;

typedef struct gwi_cuda_arguments {
    gwi_cuda_action action;
    const char *name;
    gwi_ref kept_name; /* or 0 */
    uintptr_t stream;  /* the same number for the same stream */
    void *function;
    gwi_cuda_shape shape;
    uint64_t to, from, size;
    int ordinal;
} gwi_cuda_arguments;

typedef struct gwi_cuda_call {
    gw_api api;
    const char *function;
    int32_t code;
    CUcontext context;  /* NULL if it is not known, as from the log */
    const void *caller; /* only for a call that came through a stub */
    gwi_cuda_arguments arguments;
    bool is_from_runtime; /* a call of the driver that has failed */
} gwi_cuda_call;

/* Stands for the stream of a library's work, which is not known. Any wait is taken to cover it. */
#define GWI_UNKNOWN_STREAM (UINTPTR_MAX - 1)

/* What the NULL stream means depends on how the caller was compiled, which its symbol shows. */
static inline uintptr_t gwi_cuda_stream(const char *symbol, const void *handle) {
    enum {
        LEGACY = 1,
        PER_THREAD = 2
    };
    uintptr_t stream = (uintptr_t)handle;
    if (stream == 0)
        stream = strstr(symbol, "_pt") || strstr(symbol, "_spt") ? PER_THREAD : LEGACY;
    return stream == PER_THREAD ? (uintptr_t)pthread_self() : stream;
}

static inline bool gwi_is_driver_or_runtime(gw_api api) {
    return api == GW_API_CUDA || api == GW_API_CUDART || api == GW_API_HIP;
}

static inline bool gwi_is_launch(const gwi_cuda_arguments *arguments) {
    return arguments->action == GWI_CUDA_LAUNCH || arguments->action == GWI_CUDA_OPAQUE_LAUNCH;
}

#endif
