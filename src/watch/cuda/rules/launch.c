#include "watch/cuda/rules/launch.h"

#include "base/numbers.h"
#include "rules/rule.h"

#include <stdio.h>

enum {
    WARP = 32
};

typedef struct sides_text {
    char text[40];
} sides_text;

static sides_text spelled(const uint32_t sides[3]) {
    sides_text out;
    snprintf(out.text, sizeof out.text, "(%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")", sides[0],
             sides[1], sides[2]);
    return out;
}

static gw_status with_sides(gw_status status, const char *key, const uint32_t sides[3]) {
    return gwi_set_sizes_fact(status, key, (size_t[]){sides[0], sides[1], sides[2]}, 3);
}

static uint64_t volume(const uint32_t sides[3]) {
    return gwi_product((uint64_t)sides[0] * sides[1], sides[2]);
}

/* The nearest block that fits, and a grid of at least as many threads in each dimension. */
static gw_status with_working_shape(gw_status status, const gwi_cuda_shape *shape,
                                    const gwi_cuda_limits *limits, uint64_t most) {
    uint32_t block[3], grid[3];
    for (int d = 0; d < 3; d++)
        block[d] = (uint32_t)gwi_min(shape->block[d], limits->block[d]);
    if (block[1] == 1 && block[2] == 1 && block[0] > most && most >= WARP)
        block[0] = (uint32_t)(most - most % WARP);
    while (volume(block) > most && volume(block) > 1) {
        int longest = block[1] >= block[0];
        longest = block[2] >= block[longest] ? 2 : longest;
        block[longest] = (block[longest] + 1) / 2;
    }
    bool fits = true;
    for (int d = 0; d < 3; d++) {
        block[d] += block[d] == 0;
        uint64_t blocks = ((uint64_t)shape->grid[d] * shape->block[d] + block[d] - 1) / block[d];
        fits = fits && blocks <= limits->grid[d];
        grid[d] = (uint32_t)blocks;
    }
    if (!fits)
        return gwi_fix(status, "use a block of %s, and let each thread loop over several elements",
                       spelled(block).text);
    bool maybe_swapped = volume(shape->grid) <= most && volume(shape->grid) % WARP == 0;
    return gwi_fix(status,
                   "use a block of %s in a grid of %s, and return early in threads past the end%s",
                   spelled(block).text, spelled(grid).text,
                   maybe_swapped ? "; or the two are swapped: the grid comes first" : "");
}

static gw_status check_not_empty(const char *kernel, const gwi_cuda_shape *shape) {
    for (int d = 0; d < 3; d++) {
        if (shape->grid[d] == 0)
            return gwi_fix(
                gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY, GW_API_CUDA, kernel,
                                 "gridDim.%c = 0, and must be at least 1", 'x' + d),
                "skip the launch when there is no work; if the grid comes from a division, round "
                "it up: (n + block - 1) / block");
        if (shape->block[d] == 0)
            return gwi_fix(gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY_GROUP, GW_API_CUDA, kernel,
                                            "blockDim.%c = 0, and must be at least 1", 'x' + d),
                           "give 1 for a dimension that the kernel does not use");
    }
    return gw_ok();
}

static gw_status check_block(const char *kernel, const gwi_cuda_shape *shape,
                             const gwi_cuda_limits *limits) {
    uint64_t threads = volume(shape->block);
    bool own = limits->knows_kernel && limits->kernel_threads < limits->threads;
    uint64_t most = own ? limits->kernel_threads : limits->threads;
    if (threads > most) {
        gw_status status = gwi_kernel_broke(
            GWI_RULE_LAUNCH_GROUP_LIMIT, GW_API_CUDA, kernel,
            "a block of %s = %" PRIu64 " threads exceeds %s limit of %" PRIu64
            " (maxThreadsPerBlock)",
            spelled(shape->block).text, threads, own ? "this kernel's" : "the device's", most);
        if (own)
            gwi_add_why(status,
                        "that comes from its __launch_bounds__, or from its %" PRIu64
                        " registers for each thread",
                        limits->registers);
        return with_working_shape(gwi_over_limit(status, threads, most), shape, limits, most);
    }
    for (int d = 0; d < 3; d++) {
        if (shape->block[d] <= limits->block[d])
            continue;
        gw_status status = gwi_kernel_broke(
            GWI_RULE_LAUNCH_GROUP_SIDE_LIMIT, GW_API_CUDA, kernel,
            "blockDim.%c = %" PRIu32 " exceeds the device's limit of %" PRIu64 " (maxThreadsDim)",
            'x' + d, shape->block[d], limits->block[d]);
        gwi_over_limit(status, shape->block[d], limits->block[d]);
        return with_working_shape(status, shape, limits, most);
    }
    return gw_ok();
}

static gw_status check_grid(const char *kernel, const gwi_cuda_shape *shape,
                            const gwi_cuda_limits *limits) {
    for (int d = 0; d < 3; d++) {
        if (shape->grid[d] <= limits->grid[d])
            continue;
        gw_status status = gwi_kernel_broke(
            GWI_RULE_LAUNCH_GRID_LIMIT, GW_API_CUDA, kernel,
            "gridDim.%c = %" PRIu32 " exceeds the device's limit of %" PRIu64 " (maxGridSize)",
            'x' + d, shape->grid[d], limits->grid[d]);
        gwi_over_limit(status, shape->grid[d], limits->grid[d]);
        if (shape->grid[d] > INT32_MAX)
            return gwi_fix(status,
                           "check how the grid is computed: as a signed number it is %" PRId32,
                           (int32_t)shape->grid[d]);
        return gwi_fix(status,
                       "put the long dimension in gridDim.x, which may be up to %" PRIu64
                       ", or launch at most %" PRIu64 " blocks and loop in the kernel",
                       limits->grid[0], limits->grid[d]);
    }
    return gw_ok();
}

static gw_status check_shared(const char *kernel, uint64_t dynamic, const gwi_cuda_limits *limits) {
    uint64_t own = limits->knows_kernel ? limits->static_shared : 0;
    if (gwi_sum(own, dynamic) > limits->shared) {
        gw_status status = gwi_kernel_broke(
            GWI_RULE_LAUNCH_LOCAL_MEMORY, GW_API_CUDA, kernel,
            "%" PRIu64 " bytes of dynamic shared memory exceed the device's limit of %" PRIu64
            " for a block (sharedMemPerBlockOptin)",
            dynamic, limits->shared);
        if (own > 0)
            gwi_add_why(status, "the kernel's own variables take %" PRIu64 " of that", own);
        return gwi_fix(gwi_over_limit(status, gwi_sum(own, dynamic), limits->shared),
                       "ask for at most %" PRIu64 " bytes, with a smaller tile",
                       limits->shared - gwi_min(own, limits->shared));
    }
    if (!limits->knows_kernel || dynamic <= limits->dynamic_shared)
        return gw_ok();
    gw_status status = gwi_kernel_broke(
        GWI_RULE_LAUNCH_SHARED_OPT_IN, GW_API_CUDA, kernel,
        "%" PRIu64 " bytes of dynamic shared memory exceed this kernel's limit of %" PRIu64
        " (maxDynamicSharedSizeBytes), which the device lets it raise",
        dynamic, limits->dynamic_shared);
    return gwi_fix(gwi_over_limit(status, dynamic, limits->dynamic_shared),
                   "before the launch, call `cudaFuncSetAttribute(%s, "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRIu64 ")`, or in the driver "
                   "API `cuFuncSetAttribute`",
                   kernel ? kernel : "kernel", dynamic);
}

gw_status gwi_check_cuda_launch(const char *kernel, const gwi_cuda_shape *shape,
                                const gwi_cuda_limits *limits) {
    gw_status status = check_not_empty(kernel, shape);
    if (!gw_failed(status))
        status = check_block(kernel, shape, limits);
    if (!gw_failed(status))
        status = check_grid(kernel, shape, limits);
    if (!gw_failed(status))
        status = check_shared(kernel, shape->shared, limits);
    return with_sides(with_sides(status, "grid", shape->grid), "block", shape->block);
}
