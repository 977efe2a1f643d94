/* One call's use of a device: its kernels, which are built once, and its scratch memory. */
#ifndef GWI_MOVE_RUN_H
#define GWI_MOVE_RUN_H

#include "device/backend.h"
#include "move/gpu.h"
#include "move/gpu/job.h"

/* Each device keeps this much once it has moved data. It holds the outcome and a table. */
enum {
    GWI_SCRATCH_TABLE = 1 << 20
};

typedef enum gwi_move_program {
    GWI_INDEXED,
    GWI_COMPACT,
    GWI_PARTITION
} gwi_move_program;

typedef struct gwi_run {
    const gwi_operands *call;
    struct gwi_workspace *workspace;
    gw_program *program;
    gw_buffer *table; /* NULL for the scratch buffer's */
    size_t group;     /* work-items in a work-group; 1 on a CPU */
    size_t element_size;
    gwi_job job;
} gwi_run;

/* Readies the kernels for the call's alignment, and gives the job its offsets and its words. After
 * success, no other thread moves data on the device until gwi_end_run, which returns `status`. */
gw_status gwi_begin_run(const gwi_operands *call, gwi_move_program family, size_t element_size,
                        gwi_run *run);
gw_status gwi_end_run(gwi_run *run, gw_status status);

/* How many work-groups to share `count` things among, which have `size` bytes each, if a GPU's
 * work-group takes `per_group` of them at a time. */
size_t gwi_groups_for(const gwi_run *run, size_t count, size_t size, size_t per_group);

/* Queues a kernel with the job as it is now. `slices` work-groups lie along dimension 1. */
gw_status gwi_queue(gwi_run *run, const char *kernel, size_t groups, size_t slices);

/* Queues the clearing of the table's first job.slots words. */
gw_status gwi_clear_table(gwi_run *run);

/* Waits for the kernels. */
gw_status gwi_read_outcome(gwi_run *run, gwi_job_result *outcome);

/* Reads one of the call's indices, even from a buffer that the host may not read. */
gw_status gwi_read_index(gwi_run *run, size_t position, uint32_t *index);

#endif
