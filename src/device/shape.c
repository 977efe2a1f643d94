#include "device/shape.h"

#include "base/numbers.h"
#include "rules/rule.h"
#include "rules/working_shape.h"

enum {
    CHOSEN_GROUP_SIZE = 256
};

/* The smallest local size that divides the global one and keeps the grid in its limit, or 1. */
static size_t least_for_the_grid(const gwi_kernel_limits *kernel, size_t global, unsigned d,
                                 uint64_t room) {
    uint64_t most = gwi_min(room, kernel->device->max_local[d]);
    for (size_t size = 1; size <= most; size++) {
        if (global % size == 0 && global / size <= kernel->device->max_groups[d])
            return size;
    }
    return 1;
}

/* The largest sides that divide the global ones, up to CHOSEN_GROUP_SIZE in all. A side that the
 * grid's limit needs comes first: 4096 x 1000000 gets 16 x 16, and not 256 x 1. */
static void choose_local(const gwi_kernel_limits *kernel, gw_shape *shape) {
    unsigned dimensions = shape->dimensions < 3 ? shape->dimensions : 3;
    uint64_t taken = 1;
    for (unsigned d = 0; d < dimensions; d++) {
        shape->local[d] =
            least_for_the_grid(kernel, shape->global[d], d, kernel->max_group_size / taken);
        taken *= shape->local[d];
    }
    uint64_t room = gwi_min(CHOSEN_GROUP_SIZE, kernel->max_group_size) / taken;
    for (unsigned d = 0; d < dimensions; d++) {
        size_t least = shape->local[d];
        size_t factor = gwi_largest_divisor(shape->global[d] / least,
                                            gwi_min(room, kernel->device->max_local[d] / least));
        shape->local[d] *= factor;
        room /= factor;
    }
}

static GW_COLD_ gw_status with_smaller_grid(gw_status status, const gwi_kernel_limits *kernel,
                                            const gw_shape *shape) {
    gw_shape better = *shape;
    choose_local(kernel, &better);
    if (kernel->required[0] == 0 && gwi_overfull_dimension(kernel, &better) == shape->dimensions) {
        gwi_set_sizes_fact(status, "working_local", better.local, better.dimensions);
        return gwi_fix(status, "use a local size of %s",
                       gwi_spell_sizes(kernel, better.local, better.dimensions).text);
    }
    unsigned d = gwi_overfull_dimension(kernel, shape);
    bool first_has_room = shape->global[d] / shape->local[d] <= kernel->device->max_groups[0];
    return gwi_fix(status,
                   "%ssplit the work into launches with a global size of at most %" PRIu64
                   " in this dimension",
                   first_has_room ? "put the long side in dimension 0, or " : "",
                   gwi_product(kernel->device->max_groups[d], shape->local[d]));
}

gw_status gwi_settle_shape(const gwi_kernel_limits *kernel, gw_shape *shape) {
    if (!gwi_has_local_size(shape)) {
        for (unsigned d = 0; d < 3; d++)
            shape->local[d] = (size_t)kernel->required[d];
        if (kernel->required[0] == 0 && kernel->api != GW_API_OPENCL)
            choose_local(kernel, shape);
    }
    GWI_TRY(gwi_check_shape(kernel, shape));
    /* OpenCL limits only the global size. */
    gw_status status = kernel->api == GW_API_OPENCL ? gw_ok() : gwi_check_grid(kernel, shape);
    return gw_failed(status) ? with_smaller_grid(status, kernel, shape) : status;
}
