/* For a launch that breaks a rule of launch.h, the nearest one that works. */
#ifndef GWI_RULES_WORKING_SHAPE_H
#define GWI_RULES_WORKING_SHAPE_H

#include "rules/launch.h"

enum {
    GWI_WARP = 32
};

/* Checks the global size and the work-group, with sizes that work as the fix. Local sizes that are
 * all 0 pass, if the kernel requires none. */
gw_status gwi_check_shape(const gwi_kernel_limits *kernel, const gw_shape *shape);

/* It keeps the rules for work-groups, and has at least as many work-items in each dimension. */
gw_shape gwi_working_shape(const gwi_kernel_limits *kernel, gw_shape shape);

size_t gwi_largest_divisor(size_t number, uint64_t at_most);

static inline bool gwi_has_local_size(const gw_shape *shape) {
    for (unsigned d = 0; d < shape->dimensions && d < 3; d++) {
        if (shape->local[d] != 0)
            return true;
    }
    return false;
}

#endif
