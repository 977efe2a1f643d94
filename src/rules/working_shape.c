#include "rules/working_shape.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"

enum {
    /* One part in this many: 1000 is rounded up to 1024 without more ado, but not 1024 to 2046. */
    TOLERATED_WASTE = 8,
    /* A local size under a warp is offered only if it is within this factor of the given one. */
    MOST_SHRINKING = 4
};

size_t gwi_largest_divisor(size_t number, uint64_t at_most) {
    size_t divisor = (size_t)gwi_min(number, at_most);
    while (divisor > 1 && number % divisor != 0)
        divisor--;
    return divisor ? divisor : 1;
}

/* A global size is the program's own, so a side that divides it is best, if that costs less than
 * half. A grid is only derived from the block, and there the rows are kept to whole warps. */
static void shrink(const gwi_kernel_limits *kernel, gw_shape *shape, unsigned d, uint64_t at_most) {
    size_t best = kernel->is_grid ? (size_t)(at_most - (d == 0 ? at_most % GWI_WARP : 0))
                                  : gwi_largest_divisor(shape->global[d], at_most);
    shape->local[d] = best > at_most / 2 ? best : (size_t)at_most;
}

gw_shape gwi_working_shape(const gwi_kernel_limits *kernel, gw_shape shape) {
    for (unsigned d = 0; d < 3; d++) {
        if (d >= shape.dimensions)
            shape.global[d] = shape.local[d] = 1;
        if (kernel->required[0] != 0)
            shape.local[d] = (size_t)kernel->required[d];
        else if (shape.local[d] == 0)
            shape.local[d] = 1;
        else if (shape.local[d] > kernel->device->max_local[d])
            shrink(kernel, &shape, d, kernel->device->max_local[d]);
        if (shape.local[d] > 1 && d >= shape.dimensions)
            shape.dimensions = d + 1;
    }
    /* The longest side goes down by at most half, to keep the proportions: 64 x 64 gives 32 x 32.
     */
    while (gwi_volume(shape.local, 3) > kernel->max_group_size && kernel->required[0] == 0) {
        unsigned longest = shape.local[1] >= shape.local[0];
        longest = shape.local[2] >= shape.local[longest] ? 2 : longest;
        uint64_t others =
            gwi_product(shape.local[(longest + 1) % 3], shape.local[(longest + 2) % 3]);
        uint64_t room = kernel->max_group_size / others;
        uint64_t half = shape.local[longest] / 2;
        shrink(kernel, &shape, longest, room > half ? room : half);
    }
    for (unsigned d = 0; d < 3; d++) {
        size_t over = shape.local[d] > 1 ? shape.global[d] % shape.local[d] : 0;
        if (over != 0 && shape.global[d] <= SIZE_MAX - shape.local[d])
            shape.global[d] += shape.local[d] - over;
        else
            shape.global[d] -= over;
    }
    return shape;
}

static bool can_have_required(const gwi_kernel_limits *kernel) {
    uint64_t size = 1;
    for (unsigned d = 0; d < 3; d++) {
        if (kernel->required[d] > kernel->device->max_local[d])
            return false;
        size = gwi_product(size, kernel->required[d]);
    }
    return size <= kernel->max_group_size;
}

static GW_COLD_ gw_status with_working_requirement(gw_status status,
                                                   const gwi_kernel_limits *kernel) {
    gwi_kernel_limits free_to_choose = *kernel;
    gw_shape shape = {.dimensions = 3};
    for (unsigned d = 0; d < 3; d++) {
        shape.global[d] = shape.local[d] = (size_t)kernel->required[d];
        free_to_choose.required[d] = 0;
    }
    shape = gwi_working_shape(&free_to_choose, shape);
    return gwi_fix(status,
                   "no launch can have the size that the kernel requires: lower its %s to %s",
                   gwi_terms_of(kernel)->requirement, gwi_spell_sizes(kernel, shape.local, 3).text);
}

/* Who comes from <<< >>> gives the number of work-groups as the global size. */
static void put_other_readings(gwi_text *fix, const gwi_kernel_limits *kernel,
                               const gw_shape *shape) {
    size_t total[3];
    bool smaller = false, swaps = kernel->required[0] == 0;
    for (unsigned d = 0; d < shape->dimensions; d++) {
        smaller = smaller || shape->global[d] < shape->local[d];
        swaps = swaps && shape->local[d] % shape->global[d] == 0;
        total[d] = (size_t)gwi_product(shape->global[d], shape->local[d]);
    }
    if (!smaller)
        return;
    const gwi_launch_terms *say = gwi_terms_of(kernel);
    gwi_putf(fix, "; %s counts all %s, so for %s %ss it would be %s", say->global, say->items,
             gwi_spell_sizes(kernel, shape->global, shape->dimensions).text, say->group,
             gwi_spell_sizes(kernel, total, shape->dimensions).text);
    if (swaps && gwi_volume(shape->global, shape->dimensions) <= kernel->max_group_size)
        gwi_put(fix, "; or the two sizes are swapped: the global one comes first");
}

/* Where rounding up wastes much, offers a local size that divides, unless only a tiny one does. */
static void put_dividing_size(gwi_text *fix, const gwi_kernel_limits *kernel, gw_shape shape,
                              const gw_shape *rounded) {
    uint64_t work = gwi_volume(shape.global, shape.dimensions);
    uint64_t given = gwi_volume(shape.local, shape.dimensions);
    if (kernel->required[0] != 0 ||
        gwi_volume(rounded->global, shape.dimensions) <= gwi_sum(work, work / TOLERATED_WASTE))
        return;
    for (unsigned d = 0; d < shape.dimensions; d++)
        shape.local[d] = gwi_largest_divisor(shape.global[d], shape.local[d]);
    uint64_t least = gwi_min(gwi_min(work, given / MOST_SHRINKING), GWI_WARP);
    if (gwi_volume(shape.local, shape.dimensions) >= least &&
        gwi_overfull_dimension(kernel, &shape) == shape.dimensions)
        gwi_putf(fix, "use a local size of %s, or ",
                 gwi_spell_sizes(kernel, shape.local, shape.dimensions).text);
}

/* Adds the shape as facts, and as the fix one that works. */
static GW_COLD_ gw_status with_working_shape(gw_status status, const gwi_kernel_limits *kernel,
                                             const gw_shape *shape) {
    gw_shape better = gwi_working_shape(kernel, *shape);
    gwi_sizes_text local = gwi_spell_sizes(kernel, better.local, better.dimensions);
    gwi_sizes_text global = gwi_spell_sizes(kernel, better.global, better.dimensions);
    gwi_set_sizes_fact(status, "global", shape->global, shape->dimensions);
    gwi_set_sizes_fact(status, "local", shape->local, shape->dimensions);
    gwi_set_sizes_fact(status, "working_global", better.global, better.dimensions);
    gwi_set_sizes_fact(status, "working_local", better.local, better.dimensions);

    char guard[200], fix[700];
    gwi_text condition = gwi_text_in(guard, sizeof guard);
    bool same_local = better.dimensions == shape->dimensions;
    for (unsigned d = 0; d < better.dimensions; d++) {
        size_t wanted = d < shape->dimensions ? shape->global[d] : 1;
        same_local = same_local && better.local[d] == shape->local[d];
        if (better.global[d] != wanted)
            gwi_putf(&condition, "%s%s(%u) >= %zu", condition.length ? " or " : "",
                     gwi_terms_of(kernel)->global_id, d, wanted);
    }
    gwi_text text = gwi_text_in(fix, sizeof fix);
    if (same_local)
        put_dividing_size(&text, kernel, *shape, &better);
    else
        gwi_putf(&text, "use a local size of %s%s", local.text, condition.length ? ", " : "");
    if (gwi_finish(&condition) > 0)
        gwi_putf(&text, "round the global size up to %s and return early in the kernel when %s",
                 global.text, guard);
    if (same_local || gwi_volume(shape->local, shape->dimensions) > kernel->max_group_size)
        put_other_readings(&text, kernel, shape);
    gwi_finish(&text);
    return gwi_fix(status, "%s", fix);
}

gw_status gwi_check_shape(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    GWI_TRY(gwi_check_global(kernel, shape));
    if (!gwi_has_local_size(shape) && kernel->required[0] == 0)
        return gw_ok();
    gw_status status = gwi_check_group(kernel, shape);
    if (!gw_failed(status))
        return status;
    return can_have_required(kernel) ? with_working_shape(status, kernel, shape)
                                     : with_working_requirement(status, kernel);
}
