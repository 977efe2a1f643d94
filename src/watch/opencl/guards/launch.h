/* A launch on its way through the guards. */
#ifndef GWI_WATCH_OPENCL_LAUNCH_H
#define GWI_WATCH_OPENCL_LAUNCH_H

#include "watch/opencl/guards/guarded.h"

/* Memory that the kernel gets. */
typedef struct gwi_cl_operand {
    gwi_cl_guarded *given; /* with a reference */
    gwi_cl_guarded *root;  /* whose guards it has: that of `given`, or a stand-in */
    gwi_cl_use use;
    gwi_cl_map map; /* one that meets it, if `pointer` is set */
    bool was_written;
    gwi_cl_trap trap;
    struct gwi_cl_readback *readback;
    void *contents_before; /* of a stand-in */
} gwi_cl_operand;

typedef struct gwi_cl_launch {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    bool is_task;

    gwi_cl_use model;    /* of its uses */
    uint64_t digest;     /* of its shape, its values and its buffers' sizes */
    bool may_await_host; /* since the two share memory while it runs */
    gwi_cl_operand *operands;
    size_t count;
} gwi_cl_launch;

/* NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared */
#define GWI_CL_EACH_OPERAND(it, launch)                                                            \
    for (gwi_cl_operand *it = (launch)->operands; it < (launch)->operands + (launch)->count; it++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether the guards of its root lie right at its own ends. */
static inline bool gwi_cl_has_own_guards(const gwi_cl_operand *it) {
    return it->root->guards != GWI_CL_NO_GUARDS &&
           (it->use.view.size == it->root->view.size || it->use.view.origin == GWI_CL_OF_SVM);
}

static inline cl_int gwi_cl_enqueue(const gwi_cl_launch *it) {
    if (it->is_task)
        return DRIVER->clEnqueueTask(it->queue, it->kernel, it->wait_count, it->wait_list,
                                     it->event);
    return DRIVER->clEnqueueNDRangeKernel(it->queue, it->kernel, it->dimensions, it->offset,
                                          it->global, it->local, it->wait_count, it->wait_list,
                                          it->event);
}

#endif
