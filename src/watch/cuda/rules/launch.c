#include "watch/cuda/rules/launch.h"

#include "base/numbers.h"
#include "rules/rule.h"
#include "rules/working_shape.h"

static gw_status with_working_block(gw_status status, const gwi_kernel_limits *kernel,
                                    const gw_shape *shape, uint64_t blocks) {
    gw_shape better = gwi_working_shape(kernel, *shape);
    gwi_sizes_text block = gwi_spell_sizes(kernel, better.local, 3);
    if (gwi_overfull_dimension(kernel, &better) < 3)
        return gwi_fix(status, "use a block of %s, and let each thread loop over several elements",
                       block.text);
    size_t grid[3];
    for (int d = 0; d < 3; d++)
        grid[d] = better.global[d] / better.local[d];
    bool maybe_swapped = blocks <= kernel->max_group_size && blocks % GWI_WARP == 0;
    return gwi_fix(status,
                   "use a block of %s in a grid of %s, and return early in threads past the end%s",
                   block.text, gwi_spell_sizes(kernel, grid, 3).text,
                   maybe_swapped ? "; or the two are swapped: the grid comes first" : "");
}

static gw_status check_block(const gwi_kernel_limits *kernel, const gw_shape *shape,
                             uint64_t blocks, uint64_t registers) {
    gw_status status = gwi_check_group(kernel, shape);
    if (!gw_failed(status) || gwi_has_rule(status, GWI_RULE_LAUNCH_EMPTY_GROUP))
        return status;
    if (gwi_has_rule(status, GWI_RULE_LAUNCH_GROUP_LIMIT) &&
        kernel->max_group_size < kernel->device->max_group_size)
        gwi_add_why(status,
                    "that comes from its __launch_bounds__, or from its %" PRIu64
                    " registers for each thread",
                    registers);
    return with_working_block(status, kernel, shape, blocks);
}

static gw_status check_grid(const gwi_kernel_limits *kernel, const gw_shape *shape,
                            const size_t grid[3]) {
    gw_status status = gwi_check_grid(kernel, shape);
    if (!gw_failed(status))
        return status;
    unsigned d = gwi_overfull_dimension(kernel, shape);
    if (grid[d] > INT32_MAX)
        return gwi_fix(status, "check how the grid is computed: as a signed number it is %" PRId32,
                       (int32_t)grid[d]);
    return gwi_fix(status,
                   "put the long dimension in gridDim.x, which may be up to %" PRIu64
                   ", or launch at most %" PRIu64 " blocks and loop in the kernel",
                   kernel->device->max_groups[0], kernel->device->max_groups[d]);
}

static gw_status check_opt_in(const char *kernel, uint64_t dynamic, const gwi_cuda_limits *limits) {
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

gw_status gwi_check_cuda_launch(const char *name, const gwi_cuda_shape *given,
                                const gwi_cuda_limits *limits) {
    gwi_kernel_limits kernel = {.api = GW_API_CUDA,
                                .is_grid = true,
                                .name = name,
                                .device = &limits->device,
                                .max_group_size = limits->device.max_group_size};
    if (limits->knows_kernel) {
        kernel.max_group_size = gwi_min(kernel.max_group_size, limits->kernel_threads);
        kernel.local_memory = limits->static_shared;
    }
    gw_shape shape = {.dimensions = 3};
    size_t grid[3];
    for (int d = 0; d < 3; d++) {
        grid[d] = given->grid[d];
        shape.local[d] = given->block[d];
        /* An empty block must not pass for an empty grid. */
        shape.global[d] = grid[d] * (given->block[d] ? given->block[d] : 1);
    }
    gw_status status = gwi_check_global(&kernel, &shape);
    if (!gw_failed(status))
        status = check_block(&kernel, &shape, gwi_volume(grid, 3), limits->registers);
    if (!gw_failed(status))
        status = check_grid(&kernel, &shape, grid);
    if (!gw_failed(status))
        status = gwi_check_local_memory(&kernel, given->shared);
    if (!gw_failed(status))
        status = check_opt_in(name, given->shared, limits);
    return status;
}

gw_status gwi_add_cuda_shape(gw_status failure, const gwi_cuda_shape *shape) {
    const size_t grid[] = {shape->grid[0], shape->grid[1], shape->grid[2]};
    const size_t block[] = {shape->block[0], shape->block[1], shape->block[2]};
    if (shape->shared > 0)
        gw_set_fact_uint(failure, "shared_memory", shape->shared);
    return gwi_set_sizes_fact(gwi_set_sizes_fact(failure, "grid", grid, 3), "block", block, 3);
}
