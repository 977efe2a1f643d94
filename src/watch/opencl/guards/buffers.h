/* Makes buffers with guards, and follows the sub-buffers and images that are made of them. */
#ifndef GWI_WATCH_OPENCL_GUARDS_BUFFERS_H
#define GWI_WATCH_OPENCL_GUARDS_BUFFERS_H

#include "watch/opencl/guards/guarded.h"

void gwi_cl_install_buffers(cl_icd_dispatch *table);

/* What a context's devices allow. */
typedef struct gwi_cl_limits {
    gwi_cl_guard_kind guards;
    size_t alignment;
    uint64_t largest;
    cl_device_id device; /* the first */
} gwi_cl_limits;

gwi_cl_limits gwi_cl_limits_of(cl_context context);

/* It lasts until its handle is released. NULL if it cannot have guards. */
gwi_cl_guarded *gwi_cl_make_guarded(cl_context context, cl_mem_flags flags, size_t size,
                                    const void *contents);

#endif
