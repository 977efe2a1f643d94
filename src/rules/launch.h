/* The rules for a launch's sizes and its local memory, for every API. */
#ifndef GWI_RULES_LAUNCH_H
#define GWI_RULES_LAUNCH_H

#include <gpuwhy/launch.h>

typedef struct gwi_kernel_limits {
    gw_api api;   /* OpenCL or the CUDA driver */
    bool is_grid; /* the program wrote a grid of blocks, and not a global and a local size */
    const char *name;
    const gw_device_info *device;
    uint64_t max_group_size; /* this kernel's, which may be below the device's */
    uint64_t required[3];    /* its required work-group, or all 0 */
    uint64_t local_memory;   /* what its own variables take */
} gwi_kernel_limits;

/* It reads no limits. gwi_check_global starts with it. */
gw_status gwi_check_dimensions(const gwi_kernel_limits *kernel, unsigned dimensions);

/* Each needs those before it to have passed. The last two leave the fix of the rule's row, for the
 * caller to replace with sizes that work. Sizes past the shape's dimensions are not read. */
gw_status gwi_check_global(const gwi_kernel_limits *kernel, const gw_shape *shape);
gw_status gwi_check_group(const gwi_kernel_limits *kernel, const gw_shape *shape);
gw_status gwi_check_grid(const gwi_kernel_limits *kernel, const gw_shape *shape);

gw_status gwi_check_local_memory(const gwi_kernel_limits *kernel, uint64_t from_arguments);

/* The first dimension that has too many work-groups, or else the number of dimensions. */
unsigned gwi_overfull_dimension(const gwi_kernel_limits *kernel, const gw_shape *shape);

uint64_t gwi_volume(const size_t *sizes, unsigned dimensions);

/* Each API's own words, which its users know and search for. */
typedef struct gwi_launch_terms {
    const char *dimensions, *local, *global, *global_id, *group, *items, *requirement;
    const char *local_memory, *given_memory;
    const char *group_limit, *kernel_limit, *side_limit, *memory_limit;
} gwi_launch_terms;
const gwi_launch_terms *gwi_terms_of(const gwi_kernel_limits *kernel);

/* "16 x 16", or for a grid "(16, 16, 1)". */
typedef struct gwi_sizes_text {
    char text[72];
} gwi_sizes_text;
gwi_sizes_text gwi_spell_sizes(const gwi_kernel_limits *kernel, const size_t *sizes,
                               unsigned dimensions);

#endif
