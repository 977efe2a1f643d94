/* A launch as CUDA's own users write it: a grid of blocks. */
#ifndef GWI_WATCH_CUDA_RULES_LAUNCH_H
#define GWI_WATCH_CUDA_RULES_LAUNCH_H

#include <gpuwhy/device.h>

typedef struct gwi_cuda_shape {
    uint32_t grid[3], block[3];
    uint64_t shared; /* dynamic, in bytes */
} gwi_cuda_shape;

typedef struct gwi_cuda_limits {
    gw_device_info device; /* its limits for launches; `local_memory` is with the opt-in */
    bool knows_kernel;     /* and so all that follows */
    uint64_t kernel_threads, registers, static_shared, dynamic_shared;
} gwi_cuda_limits;

gw_status gwi_check_cuda_launch(const char *name, const gwi_cuda_shape *given,
                                const gwi_cuda_limits *limits);

gw_status gwi_add_cuda_shape(gw_status failure, const gwi_cuda_shape *shape);

#endif
