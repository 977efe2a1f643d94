#include "rules/launch.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"

#include <stdio.h>

enum {
    LOCAL_ALIGNMENT = 16 /* of what a driver puts after the kernel's own variables */
};

static const gwi_launch_terms opencl_terms = {.dimensions = "work_dim",
                                              .local = "local_work_size",
                                              .global = "global_work_size",
                                              .global_id = "get_global_id",
                                              .group = "work-group",
                                              .items = "work-items",
                                              .requirement = "reqd_work_group_size",
                                              .local_memory = "local memory",
                                              .given_memory = "local memory from arguments",
                                              .group_limit = "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                                              .kernel_limit = "CL_KERNEL_WORK_GROUP_SIZE",
                                              .side_limit = "CL_DEVICE_MAX_WORK_ITEM_SIZES",
                                              .memory_limit = "CL_DEVICE_LOCAL_MEM_SIZE"};

/* For gw_launch on a CUDA device. */
static const gwi_launch_terms cuda_terms = {
    .dimensions = "`dimensions`",
    .local = "local",
    .global = "global",
    .global_id = "gw_global_id",
    .group = "block",
    .items = "threads",
    .requirement = "__block_size__",
    .local_memory = "shared memory",
    .given_memory = "shared memory from arguments",
    .group_limit = "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
    .kernel_limit = "CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
    .side_limit = "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM",
    .memory_limit = "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"};

/* A grid has three dimensions and always divides, and its required size is not known. */
static const gwi_launch_terms grid_terms = {.local = "blockDim",
                                            .global = "gridDim",
                                            .group = "block",
                                            .items = "threads",
                                            .local_memory = "shared memory",
                                            .given_memory = "dynamic shared memory",
                                            .group_limit = "maxThreadsPerBlock",
                                            .kernel_limit = "maxThreadsPerBlock",
                                            .side_limit = "maxThreadsDim",
                                            .memory_limit = "sharedMemPerBlockOptin"};

const gwi_launch_terms *gwi_terms_of(const gwi_kernel_limits *kernel) {
    if (kernel->is_grid)
        return &grid_terms;
    return kernel->api == GW_API_OPENCL ? &opencl_terms : &cuda_terms;
}

static const char *axis(const gwi_kernel_limits *kernel, unsigned d) {
    static const char *const indices[] = {"[0]", "[1]", "[2]"}, *const members[] = {".x", ".y",
                                                                                    ".z"};
    /* NOLINTNEXTLINE(*UndefReturn): the dimensions have been checked */
    return kernel->is_grid ? members[d] : indices[d];
}

gwi_sizes_text gwi_spell_sizes(const gwi_kernel_limits *kernel, const size_t *sizes,
                               unsigned dimensions) {
    gwi_sizes_text out;
    gwi_text text = gwi_text_in(out.text, sizeof out.text);
    if (kernel->is_grid)
        gwi_putf(&text, "(%zu, %zu, %zu)", sizes[0], sizes[1], sizes[2]);
    for (unsigned d = 0; d < dimensions && !kernel->is_grid; d++)
        gwi_putf(&text, "%s%zu", d ? " x " : "", sizes[d]);
    gwi_finish(&text);
    return out;
}

uint64_t gwi_volume(const size_t *sizes, unsigned dimensions) {
    uint64_t product = 1;
    for (unsigned d = 0; d < dimensions; d++)
        product = gwi_product(product, sizes[d]);
    return product;
}

unsigned gwi_overfull_dimension(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    unsigned d = 0;
    while (d < shape->dimensions &&
           shape->global[d] <= gwi_product(kernel->device->max_groups[d], shape->local[d]))
        d++;
    return d;
}

gw_status gwi_check_dimensions(const gwi_kernel_limits *kernel, unsigned dimensions) {
    if (dimensions >= 1 && dimensions <= 3)
        return gw_ok();
    gw_status status = gwi_kernel_broke(GWI_RULE_LAUNCH_DIMENSIONS, kernel->api, kernel->name,
                                        "%s is %u, and a launch has 1, 2 or 3 dimensions",
                                        gwi_terms_of(kernel)->dimensions, dimensions);
    return gwi_over_limit(status, dimensions, 3);
}

gw_status gwi_check_global(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    GWI_TRY(gwi_check_dimensions(kernel, shape->dimensions));
    for (unsigned d = 0; d < shape->dimensions; d++) {
        uint64_t limit = kernel->device->max_global[d];
        if (shape->global[d] == 0)
            return gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY, kernel->api, kernel->name,
                                    "%s%s = 0, and must be at least 1",
                                    gwi_terms_of(kernel)->global, axis(kernel, d));
        if (shape->global[d] <= limit || kernel->is_grid) /* a grid is limited in blocks */
            continue;
        gw_status status =
            gwi_kernel_broke(GWI_RULE_LAUNCH_GLOBAL_LIMIT, kernel->api, kernel->name,
                             "%s[%u] = %zu exceeds the device's limit of %" PRIu64,
                             gwi_terms_of(kernel)->global, d, shape->global[d], limit);
        return gwi_fix(gwi_over_limit(status, shape->global[d], limit),
                       "split the work into launches of at most %" PRIu64 " in this dimension; a "
                       "huge size may be a negative number that became unsigned",
                       limit);
    }
    return gw_ok();
}

static gw_status check_required(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    size_t required[3];
    bool matches = true;
    for (unsigned d = 0; d < 3; d++) {
        required[d] = (size_t)kernel->required[d];
        matches = matches && required[d] == (d < shape->dimensions ? shape->local[d] : 1);
    }
    if (matches)
        return gw_ok();
    const gwi_launch_terms *say = gwi_terms_of(kernel);
    return gwi_kernel_broke(GWI_RULE_LAUNCH_REQUIRED_SIZE, kernel->api, kernel->name,
                            "the %s is %s, but its %s requires %s", say->group,
                            gwi_spell_sizes(kernel, shape->local, shape->dimensions).text,
                            say->requirement, gwi_spell_sizes(kernel, required, 3).text);
}

/* The first dimension whose local size does not divide, or else the number of dimensions. */
static unsigned uneven_dimension(const gw_shape *shape) {
    unsigned d = 0;
    while (d < shape->dimensions &&
           (shape->local[d] == 0 || shape->global[d] % shape->local[d] == 0))
        d++;
    return d;
}

static GW_COLD_ gw_status group_too_large(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    const gwi_launch_terms *say = gwi_terms_of(kernel);
    uint64_t size = gwi_volume(shape->local, shape->dimensions);
    bool own = kernel->max_group_size < kernel->device->max_group_size;
    char sides[sizeof(gwi_sizes_text) + 4] = "";
    if (shape->dimensions > 1)
        snprintf(sides, sizeof sides,
                 "%s = ", gwi_spell_sizes(kernel, shape->local, shape->dimensions).text);
    gw_status status =
        gwi_kernel_broke(GWI_RULE_LAUNCH_GROUP_LIMIT, kernel->api, kernel->name,
                         "a %s of %s%s%" PRIu64 " %s exceeds %s limit of %" PRIu64 " (%s)",
                         say->group, sides, size == UINT64_MAX ? "at least " : "", size, say->items,
                         own ? "this kernel's" : "the device's", kernel->max_group_size,
                         own ? say->kernel_limit : say->group_limit);
    /* rusticl takes more than a kernel's own limit, so this may be all that it refused. */
    unsigned d = uneven_dimension(shape);
    if (size <= kernel->device->max_group_size && d < shape->dimensions)
        gwi_add_why(status, "also, %s[%u] = %zu does not divide %s[%u] = %zu", say->local, d,
                    shape->local[d], say->global, d, shape->global[d]);
    return gwi_over_limit(status, size, kernel->max_group_size);
}

gw_status gwi_check_group(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    if (kernel->required[0] != 0)
        GWI_TRY(check_required(kernel, shape));
    if (gwi_volume(shape->local, shape->dimensions) > kernel->max_group_size)
        return group_too_large(kernel, shape);
    for (unsigned d = 0; d < shape->dimensions; d++) {
        uint64_t limit = kernel->device->max_local[d];
        if (shape->local[d] == 0)
            return gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY_GROUP, kernel->api, kernel->name,
                                    "%s%s = 0, and must be at least 1", gwi_terms_of(kernel)->local,
                                    axis(kernel, d));
        if (shape->local[d] > limit)
            return gwi_over_limit(
                gwi_kernel_broke(GWI_RULE_LAUNCH_GROUP_SIDE_LIMIT, kernel->api, kernel->name,
                                 "%s%s = %zu exceeds the device's limit of %" PRIu64 " (%s)",
                                 gwi_terms_of(kernel)->local, axis(kernel, d), shape->local[d],
                                 limit, gwi_terms_of(kernel)->side_limit),
                shape->local[d], limit);
    }
    unsigned d = uneven_dimension(shape);
    if (d == shape->dimensions)
        return gw_ok();
    return gwi_kernel_broke(GWI_RULE_LAUNCH_DIVISIBILITY, kernel->api, kernel->name,
                            "%s[%u] = %zu does not divide %s[%u] = %zu",
                            gwi_terms_of(kernel)->local, d, shape->local[d],
                            gwi_terms_of(kernel)->global, d, shape->global[d]);
}

gw_status gwi_check_grid(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    unsigned d = gwi_overfull_dimension(kernel, shape);
    if (d == shape->dimensions)
        return gw_ok();
    uint64_t limit = kernel->device->max_groups[d];
    size_t groups = shape->global[d] / shape->local[d];
    gw_status status =
        kernel->is_grid ? gwi_kernel_broke(GWI_RULE_LAUNCH_GRID_LIMIT, kernel->api, kernel->name,
                                           "gridDim%s = %zu exceeds the device's limit of %" PRIu64
                                           " (maxGridSize)",
                                           axis(kernel, d), groups, limit)
                        : gwi_kernel_broke(GWI_RULE_LAUNCH_GRID_LIMIT, kernel->api, kernel->name,
                                           "dimension %u has %zu / %zu = %zu %ss, which exceeds "
                                           "the device's limit of %" PRIu64,
                                           d, shape->global[d], shape->local[d], groups,
                                           gwi_terms_of(kernel)->group, limit);
    return gwi_over_limit(status, groups, limit);
}

__attribute__((noinline)) static GW_COLD_ gw_status too_much_memory(const gwi_kernel_limits *kernel,
                                                                    uint64_t from_arguments) {
    uint64_t limit = kernel->device->local_memory;
    uint64_t own = kernel->local_memory, total = gwi_sum(own, from_arguments);
    const gwi_launch_terms *say = gwi_terms_of(kernel);
    char with_own[64] = ""; /* 0 may only mean that the driver did not tell */
    if (own > 0)
        snprintf(with_own, sizeof with_own, " and %" PRIu64 " from its own variables", own);
    gw_status status = gwi_kernel_broke(
        GWI_RULE_LAUNCH_LOCAL_MEMORY, kernel->api, kernel->name,
        "%" PRIu64 " byte%s of %s%s exceed the device's limit of %" PRIu64 " (%s)", from_arguments,
        gwi_plural(from_arguments), say->given_memory, with_own, limit, say->memory_limit);
    gwi_over_limit(status, total, limit);
    if (own >= limit)
        return gwi_fix(status,
                       "shrink the kernel's own arrays in %s by at least %" PRIu64 " byte%s",
                       say->local_memory, total - limit, gwi_plural(total - limit));
    uint64_t room = limit - own;
    if (room > LOCAL_ALIGNMENT)
        room -= room % LOCAL_ALIGNMENT;
    return gwi_fix(status, "ask for at most %" PRIu64 " byte%s of %s, with a smaller tile", room,
                   gwi_plural(room), say->given_memory);
}

gw_status gwi_check_local_memory(const gwi_kernel_limits *kernel, uint64_t from_arguments) {
    bool fits = gwi_sum(kernel->local_memory, from_arguments) <= kernel->device->local_memory;
    return fits ? gw_ok() : too_much_memory(kernel, from_arguments);
}
