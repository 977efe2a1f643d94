/* Compaction and partition on a device. */
#include "base/numbers.h"
#include "move/gpu/run.h"

#include <string.h>

enum {
    GROUPS_OF_A_UNIT = 8, /* that a GPU's compute unit runs at once */
    MOST_SHARES = 4096,   /* every work-group reads the count of each */
    SLICE_BYTES = 1 << 16,
    MOST_TILE_STATES = GWI_SCRATCH_TABLE / sizeof(uint64_t) - 1
};

static gw_status queue_selection(gwi_run *run) {
    const gw_device_info *info = &run->call->device->listing.info;
    size_t count = run->job.count, tile = run->group * GWI_PIECE * GWI_ROWS;
    size_t wanted = gwi_min((size_t)info->compute_units * GROUPS_OF_A_UNIT, MOST_SHARES);
    size_t groups = gwi_min(gwi_groups_for(run, count, run->element_size, tile), wanted);
    size_t slices = 1;
    if (run->group > 1 && run->element_size > 1)
        slices = gwi_min(wanted / groups,
                         gwi_divide_up(count * run->element_size / groups, SLICE_BYTES));

    /* One pass writes before it knows the total, so `out` must have room for any. */
    size_t tiles = gwi_divide_up(count, tile);
    if (info->backend == GW_BACKEND_CUDA && run->call->control.role && slices == 1 &&
        run->job.room >= count && tiles <= MOST_TILE_STATES) {
        run->job.slots = (uint32_t)((1 + tiles) * sizeof(uint64_t) / sizeof(uint32_t));
        GWI_TRY(gwi_clear_table(run));
        return gwi_queue(run, "gw_compact_in_one_pass", tiles, 1);
    }
    GWI_TRY(gwi_queue(run, "gw_select_count", groups, 1));
    return gwi_queue(run, "gw_select", groups, slices);
}

static gw_status select_elements(gwi_run *run, size_t *chosen) {
    run->job.count = run->call->data.span.size / run->element_size;
    run->job.room = run->call->out.span.size / run->element_size;
    gwi_job_result outcome;
    GWI_TRY(queue_selection(run));
    GWI_TRY(gwi_read_outcome(run, &outcome));
    *chosen = outcome.total;
    return gw_ok();
}

gw_status gwi_gpu_compact(const gwi_operands *call, size_t element_size, gwi_mask mask,
                          size_t *kept) {
    gwi_run run;
    GWI_TRY(gwi_begin_run(call, GWI_COMPACT, element_size, &run));
    run.job.packed = mask.packed;
    run.job.shift = mask.first_bit % 8;
    run.job.control_at += mask.first_bit / 8;
    return gwi_end_run(&run, select_elements(&run, kept));
}

gw_status gwi_gpu_partition(const gwi_operands *call, const gwi_byte_set *passing, size_t *passed) {
    gwi_run run;
    GWI_TRY(gwi_begin_run(call, GWI_PARTITION, 1, &run));
    memcpy(run.job.passing, passing, sizeof run.job.passing);
    return gwi_end_run(&run, select_elements(&run, passed));
}
