#include "move/gpu/run.h"

#include "base/numbers.h"
#include "device/buffer.h"
#include "device/device.h"
#include "device/program.h"
#include "rules/rule.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gwi_gpu_tuning gwi_gpu_limits = {
    .batch = 1u << 31, .table_slots = 1 << 24, .most_groups = 1 << 20, .serial_bytes = 1 << 16};

static const char indexed_source[] = {
#include "move_indexed.inc"
};
static const char select_source[] = {
#include "move_select.inc"
};

enum {
    WIDEST_WORD = 16,
    WIDEST_GROUP = 256,
    MOST_PROGRAMS = 32, /* 13 sets of options, for two sizes of work-group */
    SHARES_OF_A_CORE = 4
};

typedef struct built {
    char options[64];
    gw_program *program;
} built;

typedef struct gwi_workspace {
    gw_buffer *scratch;
    bool outcome_is_clear;
    built programs[MOST_PROGRAMS];
} workspace;

static void release(void *state) {
    workspace *kept = state;
    for (size_t i = 0; i < MOST_PROGRAMS; i++)
        gw_program_free(kept->programs[i].program);
    gwi_free_uncounted(kept->scratch);
    free(kept);
}

static workspace *workspace_of(gw_device *device) {
    if (!device->attachment.state)
        device->attachment.state = calloc(1, sizeof(workspace));
    device->attachment.release = release;
    return device->attachment.state;
}

static gw_status ready_scratch(gw_device *device, workspace *kept) {
    if (!kept->scratch) {
        GWI_TRY(gwi_begin(device));
        GWI_TRY(gwi_end(device,
                        gwi_allocate_uncounted(device, sizeof(gwi_job_result) + GWI_SCRATCH_TABLE,
                                               &kept->scratch)));
    }
    gwi_job_result clear = {.bad = GWI_NONE_BAD};
    if (!kept->outcome_is_clear)
        GWI_TRY(gw_buffer_write(kept->scratch, 0, &clear, sizeof clear));
    kept->outcome_is_clear = false;
    return gw_ok();
}

static size_t group_size(const gw_device_info *info) {
    size_t size = info->type == GW_DEVICE_CPU ? 1 : WIDEST_GROUP;
    if (gwi_gpu_limits.group > 0)
        size = gwi_gpu_limits.group;
    while (size > gwi_min(info->max_group_size, info->max_local[0]))
        size /= 2;
    return size;
}

/* A number whose lowest set bit is the span's alignment. A cl_mem starts on a wide boundary, unless
 * a CPU's driver uses the program's own memory for it; there only vectors need alignment. */
static uint64_t alignment_of(gw_span span) {
    if (!span.buffer)
        return 0;
    bool unknown = span.buffer->wrapped && span.buffer->device->listing.info.type == GW_DEVICE_CPU;
    return (span.buffer->start + span.offset) | (unknown ? sizeof(uint64_t) : 0);
}

static gw_status ready_program(gwi_run *run, gwi_move_program family) {
    const gwi_operands *call = run->call;
    bool unaligned = family == GWI_INDEXED && alignment_of(call->control.span) % 4 != 0;
    uint64_t bits = alignment_of(call->out.span) | alignment_of(call->data.span) |
                    run->element_size | (unaligned ? 1 : WIDEST_WORD);
    uint64_t word_size = bits & -bits;
    run->job.words = run->element_size / word_size;

    built wanted = {"", NULL};
    snprintf(wanted.options, sizeof wanted.options, "-DGROUP=%zu -DWORD_SIZE=%" PRIu64 " %s%s",
             run->group, word_size,
             (const char *[]){"-DINDEXED", "-DCOMPACT", "-DPARTITION"}[family],
             unaligned                                         ? " -DUNALIGNED_INDICES"
             : family != GWI_INDEXED && run->element_size == 1 ? " -DSINGLE_BYTES"
                                                               : "");
    built *slot = run->workspace->programs;
    while (slot->program && strcmp(slot->options, wanted.options) != 0)
        slot++;
    if (!slot->program) {
        GWI_TRY(gwi_build_internal(call->device, "gpuwhy-move.cl",
                                   family == GWI_INDEXED ? indexed_source : select_source,
                                   wanted.options, &wanted.program));
        *slot = wanted;
    }
    run->program = slot->program;
    return gw_ok();
}

static gw_status ready(gwi_run *run, gwi_move_program family) {
    run->workspace = workspace_of(run->call->device);
    if (!run->workspace)
        return gwi_no_host_memory("data movement", sizeof(workspace));
    GWI_TRY(ready_scratch(run->call->device, run->workspace));
    return ready_program(run, family);
}

gw_status gwi_begin_run(const gwi_operands *call, gwi_move_program family, size_t element_size,
                        gwi_run *run) {
    *run = (gwi_run){.call = call,
                     .group = group_size(&call->device->listing.info),
                     .element_size = element_size,
                     .job = {.out_at = call->out.span.offset,
                             .data_at = call->data.span.offset,
                             .control_at = call->control.span.offset}};
    pthread_mutex_lock(&call->device->attachment.lock);
    gw_status status = ready(run, family);
    return gw_failed(status) ? gwi_end_run(run, status) : status;
}

gw_status gwi_end_run(gwi_run *run, gw_status status) {
    gwi_free_uncounted(run->table);
    pthread_mutex_unlock(&run->call->device->attachment.lock);
    return status;
}

size_t gwi_groups_for(const gwi_run *run, size_t count, size_t size, size_t per_group) {
    if (run->group > 1)
        return gwi_min(gwi_divide_up(count, per_group), gwi_gpu_limits.most_groups);
    size_t cores = run->call->device->listing.info.compute_units;
    return gwi_min(gwi_divide_up(count * size, gwi_gpu_limits.serial_bytes),
                   cores * SHARES_OF_A_CORE);
}

gw_status gwi_queue(gwi_run *run, const char *name, size_t groups, size_t slices) {
    gw_kernel *kernel;
    GWI_TRY(gw_program_kernel(run->program, name, &kernel));
    gw_buffer *scratch = run->workspace->scratch;
    const gw_span spans[] = {run->call->out.span, run->call->data.span, run->call->control.span};
    run->job.table_at = run->table ? 0 : sizeof(gwi_job_result);
    gw_arg args[] = {[3] = gw_arg_buffer(run->table ? run->table : scratch),
                     gw_arg_buffer(scratch),
                     GW_ARG_VALUE(run->job)};
    /* An empty span has no buffer, and is never touched. */
    for (size_t i = 0; i < GWI_COUNT(spans); i++)
        args[i] = gw_arg_buffer(spans[i].buffer ? spans[i].buffer : scratch);
    run->workspace->outcome_is_clear = false;
    return gw_launch(kernel, gw_shape_2d(groups * run->group, slices, run->group, 1), args,
                     GWI_COUNT(args));
}

gw_status gwi_clear_table(gwi_run *run) {
    size_t groups = gwi_groups_for(run, run->job.slots, sizeof(uint32_t), run->group * GWI_DEPTH);
    return gwi_queue(run, "gw_clear_table", groups, 1);
}

gw_status gwi_read_outcome(gwi_run *run, gwi_job_result *outcome) {
    GWI_TRY(gw_buffer_read(run->workspace->scratch, 0, outcome, sizeof *outcome));
    run->workspace->outcome_is_clear = outcome->bad == GWI_NONE_BAD;
    return gw_ok();
}

gw_status gwi_read_index(gwi_run *run, size_t position, uint32_t *index) {
    gw_span indices = run->call->control.span;
    gw_buffer *scratch = run->workspace->scratch;
    uint8_t word[sizeof *index];
    GWI_TRY(gw_buffer_copy(scratch, offsetof(gwi_job_result, index), indices.buffer,
                           indices.offset + position * sizeof word, sizeof word));
    GWI_TRY(gw_buffer_read(scratch, offsetof(gwi_job_result, index), word, sizeof word));
    *index = gwi_index_at(word, 0);
    return gw_ok();
}
