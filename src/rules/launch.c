#include "rules/launch.h"

#include "base/numbers.h"
#include "catalog/codes.h"
#include "error/text.h"
#include "rules/rule.h"

enum {
    CHOSEN_GROUP_SIZE = 256,
    SMALLEST_OFFERED_GROUP = 32,
    LOCAL_ALIGNMENT = 16
};

/* Each API's own words, which its users know and search for. */
typedef struct terms {
    const char *local, *global, *global_id, *group, *items, *local_memory, *requirement;
    const char *group_limit, *kernel_limit, *side_limit, *memory_limit;
} terms;

static const terms *terms_of(const gwi_kernel_limits *kernel) {
    static const terms opencl = {"local_work_size",
                                 "global_work_size",
                                 "get_global_id",
                                 "work-group",
                                 "work-items",
                                 "local memory",
                                 "reqd_work_group_size",
                                 "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                                 "CL_KERNEL_WORK_GROUP_SIZE",
                                 "CL_DEVICE_MAX_WORK_ITEM_SIZES",
                                 "CL_DEVICE_LOCAL_MEM_SIZE"};
    static const terms cuda = {"local",
                               "global",
                               "gw_global_id",
                               "block",
                               "threads",
                               "shared memory",
                               "__block_size__",
                               "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
                               "CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
                               "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM",
                               "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"};
    return kernel->api == GW_API_OPENCL ? &opencl : &cuda;
}

typedef struct sizes_text {
    char text[72];
} sizes_text;

static sizes_text spelled(const size_t *sizes, unsigned dimensions) {
    sizes_text out;
    gwi_text text = gwi_text_in(out.text, sizeof out.text);
    for (unsigned d = 0; d < dimensions; d++)
        gwi_putf(&text, "%s%zu", d ? " x " : "", sizes[d]);
    gwi_finish(&text);
    return out;
}

static uint64_t volume(const size_t *sizes, unsigned dimensions) {
    uint64_t product = 1;
    for (unsigned d = 0; d < dimensions; d++)
        product = gwi_product(product, sizes[d]);
    return product;
}

static size_t largest_divisor(size_t number, uint64_t at_most) {
    size_t divisor = (size_t)gwi_min(number, at_most);
    while (divisor > 1 && number % divisor != 0)
        divisor--;
    return divisor ? divisor : 1;
}

static bool has_local(const gw_shape *shape) {
    for (unsigned d = 0; d < shape->dimensions && d < 3; d++) {
        if (shape->local[d] != 0)
            return true;
    }
    return false;
}

/* Down to a size that divides the global one, if that costs less than half. */
static void shrink(gw_shape *shape, unsigned d, uint64_t at_most) {
    size_t divisor = largest_divisor(shape->global[d], at_most);
    shape->local[d] = divisor > at_most / 2 ? divisor : (size_t)at_most;
}

/* The nearest shape that keeps the rules for work-groups. */
static gw_shape mended(const gwi_kernel_limits *kernel, gw_shape shape) {
    for (unsigned d = 0; d < 3; d++) {
        if (d >= shape.dimensions)
            shape.global[d] = shape.local[d] = 1;
        if (kernel->required[0] != 0)
            shape.local[d] = (size_t)kernel->required[d];
        else if (shape.local[d] == 0)
            shape.local[d] = 1;
        else if (shape.local[d] > kernel->device->max_local[d])
            shrink(&shape, d, kernel->device->max_local[d]);
        if (shape.local[d] > 1 && d >= shape.dimensions)
            shape.dimensions = d + 1;
    }
    while (volume(shape.local, 3) > kernel->max_group_size && kernel->required[0] == 0) {
        unsigned longest = shape.local[1] >= shape.local[0];
        longest = shape.local[2] >= shape.local[longest] ? 2 : longest;
        uint64_t others =
            gwi_product(shape.local[(longest + 1) % 3], shape.local[(longest + 2) % 3]);
        uint64_t room = kernel->max_group_size / others;
        uint64_t half = shape.local[longest] / 2;
        shrink(&shape, longest, room > half ? room : half);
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
    shape = mended(&free_to_choose, shape);
    return gwi_fix(status,
                   "no launch can have the size that the kernel requires: lower its %s to %s",
                   terms_of(kernel)->requirement, spelled(shape.local, 3).text);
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
    const terms *say = terms_of(kernel);
    gwi_putf(fix, "; %s counts all %s, so for %s %ss it would be %s", say->global, say->items,
             spelled(shape->global, shape->dimensions).text, say->group,
             spelled(total, shape->dimensions).text);
    if (swaps && volume(shape->global, shape->dimensions) <= kernel->max_group_size)
        gwi_put(fix, "; or the two sizes are swapped: the global one comes first");
}

/* The first dimension that has too many work-groups, or else the number of dimensions. */
static unsigned overfull_dimension(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    unsigned d = 0;
    while (d < shape->dimensions &&
           shape->global[d] <= gwi_product(kernel->device->max_groups[d], shape->local[d]))
        d++;
    return d;
}

/* Where rounding up would add over an eighth to the work, offers a local size that divides, unless
 * only a tiny one does. */
static void put_dividing_size(gwi_text *fix, const gwi_kernel_limits *kernel, gw_shape shape,
                              const gw_shape *rounded) {
    uint64_t work = volume(shape.global, shape.dimensions);
    uint64_t given = volume(shape.local, shape.dimensions);
    if (kernel->required[0] != 0 ||
        volume(rounded->global, shape.dimensions) <= gwi_sum(work, work / 8))
        return;
    for (unsigned d = 0; d < shape.dimensions; d++)
        shape.local[d] = largest_divisor(shape.global[d], shape.local[d]);
    uint64_t least = gwi_min(gwi_min(work, given / 4), SMALLEST_OFFERED_GROUP);
    if (volume(shape.local, shape.dimensions) >= least &&
        overfull_dimension(kernel, &shape) == shape.dimensions)
        gwi_putf(fix, "use a local size of %s, or ", spelled(shape.local, shape.dimensions).text);
}

/* Adds the shape as facts, and as the fix one that works. */
static GW_COLD_ gw_status with_working_shape(gw_status status, const gwi_kernel_limits *kernel,
                                             const gw_shape *shape) {
    gw_shape better = mended(kernel, *shape);
    sizes_text local = spelled(better.local, better.dimensions);
    sizes_text global = spelled(better.global, better.dimensions);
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
                     terms_of(kernel)->global_id, d, wanted);
    }
    gwi_text text = gwi_text_in(fix, sizeof fix);
    if (same_local)
        put_dividing_size(&text, kernel, *shape, &better);
    else
        gwi_putf(&text, "use a local size of %s%s", local.text, condition.length ? ", " : "");
    if (gwi_finish(&condition) > 0)
        gwi_putf(&text, "round the global size up to %s and return early in the kernel when %s",
                 global.text, guard);
    if (same_local || volume(shape->local, shape->dimensions) > kernel->max_group_size)
        put_other_readings(&text, kernel, shape);
    gwi_finish(&text);
    return gwi_fix(status, "%s", fix);
}

static gw_status check_global(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    if (shape->dimensions < 1 || shape->dimensions > 3) {
        gw_status status = gwi_kernel_broke(GWI_RULE_LAUNCH_DIMENSIONS, kernel->api, kernel->name,
                                            "the launch has %u dimensions, and must have 1, 2 or 3",
                                            shape->dimensions);
        return gwi_fix(gwi_over_limit(status, shape->dimensions, 3),
                       "give the number of global sizes, such as 1 for an array and 2 for an "
                       "image, not the number of work-items");
    }
    for (unsigned d = 0; d < shape->dimensions; d++) {
        uint64_t limit = kernel->device->max_global[d];
        if (shape->global[d] == 0)
            return gwi_fix(gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY, kernel->api, kernel->name,
                                            "%s[%u] = 0, and must be at least 1",
                                            terms_of(kernel)->global, d),
                           "skip the launch when there is no work; if the size comes from a "
                           "division, round it up");
        if (shape->global[d] <= limit)
            continue;
        gw_status status = gwi_kernel_broke(GWI_RULE_LAUNCH_GLOBAL_LIMIT, kernel->api, kernel->name,
                                            "%s[%u] = %zu exceeds the device's limit of %" PRIu64,
                                            terms_of(kernel)->global, d, shape->global[d], limit);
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
    const terms *say = terms_of(kernel);
    return gwi_kernel_broke(GWI_RULE_LAUNCH_REQUIRED_SIZE, kernel->api, kernel->name,
                            "the %s is %s, but its %s requires %s", say->group,
                            spelled(shape->local, shape->dimensions).text, say->requirement,
                            spelled(required, 3).text);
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
    const terms *say = terms_of(kernel);
    uint64_t size = volume(shape->local, shape->dimensions);
    bool own = kernel->max_group_size < kernel->device->max_group_size;
    char sides[sizeof(sizes_text) + 4] = "";
    gwi_text text = gwi_text_in(sides, sizeof sides);
    if (shape->dimensions > 1)
        gwi_putf(&text, "%s = ", spelled(shape->local, shape->dimensions).text);
    gwi_finish(&text);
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

static gw_status check_group(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    const terms *say = terms_of(kernel);
    gw_status status = kernel->required[0] != 0 ? check_required(kernel, shape) : gw_ok();
    if (gw_failed(status))
        return status;
    if (volume(shape->local, shape->dimensions) > kernel->max_group_size)
        return group_too_large(kernel, shape);
    for (unsigned d = 0; d < shape->dimensions; d++) {
        uint64_t limit = kernel->device->max_local[d];
        if (shape->local[d] == 0)
            return gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY_GROUP, kernel->api, kernel->name,
                                    "%s[%u] = 0, and must be at least 1", say->local, d);
        if (shape->local[d] > limit)
            return gwi_over_limit(
                gwi_kernel_broke(GWI_RULE_LAUNCH_GROUP_SIDE_LIMIT, kernel->api, kernel->name,
                                 "%s[%u] = %zu exceeds the device's limit of %" PRIu64 " (%s)",
                                 say->local, d, shape->local[d], limit, say->side_limit),
                shape->local[d], limit);
    }
    unsigned d = uneven_dimension(shape);
    if (d == shape->dimensions)
        return gw_ok();
    return gwi_kernel_broke(GWI_RULE_LAUNCH_DIVISIBILITY, kernel->api, kernel->name,
                            "%s[%u] = %zu does not divide %s[%u] = %zu", say->local, d,
                            shape->local[d], say->global, d, shape->global[d]);
}

/* The smallest local size that divides the global one and keeps the grid in its limit, or else 1.
 */
static size_t least_for_the_grid(const gwi_kernel_limits *kernel, size_t global, unsigned d,
                                 uint64_t room) {
    uint64_t most = gwi_min(room, kernel->device->max_local[d]);
    for (size_t size = 1; size <= most; size++) {
        if (global % size == 0 && global / size <= kernel->device->max_groups[d])
            return size;
    }
    return 1;
}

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
        size_t factor = largest_divisor(shape->global[d] / least,
                                        gwi_min(room, kernel->device->max_local[d] / least));
        shape->local[d] *= factor;
        room /= factor;
    }
}

static gw_status check_grid(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    unsigned d = overfull_dimension(kernel, shape);
    if (d == shape->dimensions)
        return gw_ok();
    uint64_t limit = kernel->device->max_groups[d];
    size_t groups = shape->global[d] / shape->local[d];
    gw_status status = gwi_kernel_broke(
        GWI_RULE_LAUNCH_GRID_LIMIT, kernel->api, kernel->name,
        "dimension %u has %zu / %zu = %zu %ss, which exceeds the device's limit of %" PRIu64, d,
        shape->global[d], shape->local[d], groups, terms_of(kernel)->group, limit);
    gwi_over_limit(status, groups, limit);
    gw_shape better = *shape;
    choose_local(kernel, &better);
    if (kernel->required[0] == 0 && overfull_dimension(kernel, &better) == shape->dimensions) {
        gwi_set_sizes_fact(status, "working_local", better.local, better.dimensions);
        return gwi_fix(status, "use a local size of %s",
                       spelled(better.local, better.dimensions).text);
    }
    bool first_has_room = groups <= kernel->device->max_groups[0];
    return gwi_fix(status,
                   "%ssplit the work into launches with a global size of at most %" PRIu64
                   " in this dimension",
                   first_has_room ? "put the long side in dimension 0, or " : "",
                   gwi_product(limit, shape->local[d]));
}

gw_status gwi_check_shape(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    gw_status status = check_global(kernel, shape);
    if (gw_failed(status) || (!has_local(shape) && kernel->required[0] == 0))
        return status;
    status = check_group(kernel, shape);
    if (!gw_failed(status))
        return check_grid(kernel, shape);
    return can_have_required(kernel) ? with_working_shape(status, kernel, shape)
                                     : with_working_requirement(status, kernel);
}

void gwi_complete_shape(const gwi_kernel_limits *kernel, gw_shape *shape) {
    if (has_local(shape))
        return;
    for (unsigned d = 0; d < 3; d++)
        shape->local[d] = (size_t)kernel->required[d];
    if (kernel->required[0] == 0 && kernel->api != GW_API_OPENCL)
        choose_local(kernel, shape);
}

gw_status gwi_check_local_memory(const gwi_kernel_limits *kernel, uint64_t from_arguments) {
    uint64_t limit = kernel->device->local_memory;
    uint64_t own = kernel->local_memory;
    if (gwi_sum(own, from_arguments) <= limit)
        return gw_ok();
    const terms *say = terms_of(kernel);
    gw_status status =
        gwi_kernel_broke(GWI_RULE_LAUNCH_LOCAL_MEMORY, kernel->api, kernel->name,
                         "%" PRIu64 " byte%s of %s from arguments and %" PRIu64
                         " from its own variables exceed the device's limit of %" PRIu64 " (%s)",
                         from_arguments, gwi_plural(from_arguments), say->local_memory, own, limit,
                         say->memory_limit);
    gwi_over_limit(status, gwi_sum(own, from_arguments), limit);
    uint64_t excess = gwi_sum(own, from_arguments) - limit;
    if (own >= limit)
        return gwi_fix(status,
                       "shrink the kernel's own arrays in %s by at least %" PRIu64 " byte%s",
                       say->local_memory, excess, gwi_plural(excess));
    uint64_t room = limit - own;
    if (room > LOCAL_ALIGNMENT) /* a driver aligns what follows the kernel's own variables */
        room -= room % LOCAL_ALIGNMENT;
    return gwi_fix(status, "ask for at most %" PRIu64 " byte%s of %s in all, with a smaller tile",
                   room, gwi_plural(room), say->local_memory);
}
