/* The rules for the commands that move a rectangle of a buffer. */
#ifndef GWI_WATCH_OPENCL_RULES_RECTANGLES_H
#define GWI_WATCH_OPENCL_RULES_RECTANGLES_H

#include "watch/opencl/rules/buffers.h"

typedef struct gwi_cl_rectangle {
    const char *side; /* how its arguments' names start: "buffer", "host", "src" or "dst" */
    size_t origin[3];
    size_t row_pitch, slice_pitch; /* 0 for rows or slices without gaps */
} gwi_cl_rectangle;

gw_status gwi_cl_check_region(const size_t region[3]);

/* The others need a region that passes. This fills in pitches that are 0. Drivers read the rule for
 * slices in different ways, so unless `strict` it fails only those that overlap. */
gw_status gwi_cl_check_pitches(gwi_cl_rectangle *rectangle, const size_t region[3], bool strict);

/* The offset of its first byte, and that after its last. */
uint64_t gwi_cl_rectangle_start(const gwi_cl_rectangle *rectangle);
uint64_t gwi_cl_rectangle_end(const gwi_cl_rectangle *rectangle, const size_t region[3]);

gw_status gwi_cl_check_rectangle_range(const gwi_cl_rectangle *rectangle, const size_t region[3],
                                       const gwi_cl_memory *buffer);

/* Both rectangles are in range. */
gw_status gwi_cl_check_rectangle_overlap(const gwi_cl_rectangle sides[2],
                                         const gwi_cl_memory buffers[2], const size_t region[3]);

#endif
