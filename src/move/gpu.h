/* Data movement on OpenCL and CUDA devices. The call has been checked and has work to do, and each
 * function's result is that of its namesake in cpu.h. Only a driver can make one fail. */
#ifndef GWI_MOVE_GPU_H
#define GWI_MOVE_GPU_H

#include "move/span.h"
#include "move/types.h"

typedef struct gwi_bad {
    size_t position; /* the lowest with a bad index, or SIZE_MAX */
    uint32_t index;
} gwi_bad;

/* They set *bad only if there is a bad index. */
gw_status gwi_gpu_gather(const gwi_operands *call, size_t element_size, gwi_bad *bad);
gw_status gwi_gpu_scatter(const gwi_operands *call, size_t element_size, bool unique, gwi_bad *bad);

/* The mask's bytes are the call's `control`. */
gw_status gwi_gpu_compact(const gwi_operands *call, size_t element_size, gwi_mask mask,
                          size_t *kept);
gw_status gwi_gpu_partition(const gwi_operands *call, const gwi_byte_set *passing, size_t *passed);
gw_status gwi_gpu_broadcast(const gwi_operands *call, size_t count);

/* Sizes that tests make small, to reach every path with little data. */
typedef struct gwi_gpu_tuning {
    size_t batch;        /* indices in one launch, whose positions must fit 32 bits */
    size_t table_slots;  /* of a scatter's table, at most; a power of two */
    size_t most_groups;  /* of a launch that loops over its work */
    size_t serial_bytes; /* the least work that gets a work-item of its own on a CPU */
    size_t group;        /* if not 0, the most work-items in a work-group, on any type of device */
} gwi_gpu_tuning;

extern gwi_gpu_tuning gwi_gpu_limits;

#endif
