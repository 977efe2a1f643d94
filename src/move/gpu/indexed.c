/* Gather and scatter on a device. */
#include "base/numbers.h"
#include "device/buffer.h"
#include "device/device.h"
#include "move/gpu/run.h"

typedef struct task {
    size_t count, element_count;
    bool unique;
    size_t first; /* of the batch that was checked last */
    gwi_bad *bad;
} task;

static bool has_bad(const task *whole) {
    return whole->bad->position != SIZE_MAX;
}

/* Sets the job to the indices from `first` on. The elements that go with them are in `moving`. */
static void aim(gwi_run *run, const task *whole, size_t first, size_t batch, uint64_t *moving,
                gw_span span) {
    run->job.count = gwi_min(batch, whole->count - first);
    run->job.room = whole->element_count;
    run->job.control_at = run->call->control.span.offset + first * sizeof(uint32_t);
    *moving = span.offset + first * run->element_size;
}

static gw_status queue_for(gwi_run *run, const char *kernel, size_t words_each) {
    size_t count = run->job.count;
    size_t groups = run->group == 1
                        ? gwi_groups_for(run, count, run->element_size, 1)
                        : gwi_groups_for(run, count * words_each, 1, run->group * GWI_DEPTH);
    return gwi_queue(run, kernel, groups, 1);
}

static gw_status find_bad(gwi_run *run, task *whole) {
    gwi_job_result outcome;
    GWI_TRY(gwi_read_outcome(run, &outcome));
    if (outcome.bad == GWI_NONE_BAD)
        return gw_ok();
    whole->bad->position = whole->first + outcome.bad;
    return gwi_read_index(run, whole->bad->position, &whole->bad->index);
}

static gw_status gather(gwi_run *run, task *whole) {
    for (size_t first = 0; first < whole->count && !has_bad(whole); first += run->job.count) {
        aim(run, whole, whole->first = first, gwi_gpu_limits.batch, &run->job.out_at,
            run->call->out.span);
        GWI_TRY(queue_for(run, "gw_gather", run->job.words));
        GWI_TRY(find_bad(run, whole));
    }
    return gw_ok();
}

gw_status gwi_gpu_gather(const gwi_operands *call, size_t element_size, gwi_bad *bad) {
    task whole = {.count = call->control.span.size / sizeof(uint32_t),
                  .element_count = call->data.span.size / element_size,
                  .bad = bad};
    gwi_run run;
    GWI_TRY(gwi_begin_run(call, GWI_INDEXED, element_size, &run));
    return gwi_end_run(&run, gather(&run, &whole));
}

/* The last batch is not waited for: after a bad index, the kernel that writes does nothing. */
static gw_status check_all(gwi_run *run, task *whole) {
    for (size_t first = 0; first < whole->count; first += run->job.count) {
        if (first > 0)
            GWI_TRY(find_bad(run, whole));
        if (has_bad(whole))
            break;
        aim(run, whole, whole->first = first, gwi_gpu_limits.batch, &run->job.data_at,
            run->call->data.span);
        GWI_TRY(queue_for(run, "gw_scatter_check", 1));
    }
    return gw_ok();
}

/* A larger table only saves batches, so it never passes the limit or makes the program reclaim. */
static void try_larger_table(gwi_run *run, size_t size) {
    gw_device *device = run->call->device;
    gw_status last = gw_last();
    if (!gw_failed(gwi_begin(device))) {
        bool fits = gwi_sum(device->memory_used, size) <= device->memory_limit;
        gwi_end(device, fits ? gwi_allocate_uncounted(device, size, &run->table) : gw_ok());
    }
    gw_set_last(last);
}

/* Sets the job's slots, and returns how many indices the table serves at a time. */
static size_t plan_table(gwi_run *run, const task *whole) {
    size_t slots = gwi_min(gwi_min(whole->element_count, gwi_product(whole->count, 2)),
                           gwi_gpu_limits.table_slots);
    if (slots * sizeof(uint32_t) > GWI_SCRATCH_TABLE)
        try_larger_table(run, slots * sizeof(uint32_t));
    if (!run->table)
        slots = gwi_min(slots, GWI_SCRATCH_TABLE / sizeof(uint32_t));
    run->job.slots = (uint32_t)slots;
    return slots == whole->element_count ? gwi_gpu_limits.batch : slots / 2;
}

/* Batches run in order, so a later one overwrites an earlier one's duplicates. */
static gw_status scatter_batches(gwi_run *run, task *whole, size_t batch) {
    bool claims = run->job.slots > 0;
    if (!claims || batch < whole->count) /* otherwise the claims check the indices */
        GWI_TRY(check_all(run, whole));
    if (claims && batch < whole->count && !has_bad(whole))
        GWI_TRY(find_bad(run, whole)); /* or a claim would report a position within its batch */
    if (has_bad(whole))
        return gw_ok();
    for (size_t first = 0; first < whole->count; first += run->job.count) {
        aim(run, whole, first, batch, &run->job.data_at, run->call->data.span);
        if (claims) {
            GWI_TRY(gwi_clear_table(run));
            GWI_TRY(queue_for(run, "gw_scatter_claim", 1));
        }
        GWI_TRY(claims || whole->unique ? queue_for(run, "gw_scatter", run->job.words)
                                        : gwi_queue(run, "gw_scatter", 1, 1));
    }
    return find_bad(run, whole);
}

gw_status gwi_gpu_scatter(const gwi_operands *call, size_t element_size, bool unique,
                          gwi_bad *bad) {
    task whole = {.count = call->control.span.size / sizeof(uint32_t),
                  .element_count = call->out.span.size / element_size,
                  .unique = unique,
                  .bad = bad};
    gwi_run run;
    GWI_TRY(gwi_begin_run(call, GWI_INDEXED, element_size, &run));
    bool needs_table = !unique && run.group > 1;
    size_t batch = needs_table ? plan_table(&run, &whole) : gwi_gpu_limits.batch;
    return gwi_end_run(&run, scatter_batches(&run, &whole, batch));
}
