#include "base/numbers.h"
#include "move/cpu.h"

#include "move/cpu/keep.h"
#include "move/cpu/threads.h"
#include "move/cpu/tuning.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    LONGEST_BLOCK = 256 << 10, /* its mask stays in the cache between counting and copying */
    SPINS = 100000,            /* a few times as long as counting a block takes */
};

typedef struct compaction {
    uint8_t *out;
    const uint8_t *data;
    size_t size, count, block;
    gwi_mask mask;
    atomic_size_t kept;    /* by the blocks that are counted */
    atomic_size_t counted; /* while copying, they are the first so many */
} compaction;

static gwi_share block_at(const compaction *job, size_t block) {
    size_t first = block * job->block;
    return (gwi_share){first, gwi_min(job->block, job->count - first)};
}

static size_t count_kept(const compaction *job, gwi_share share) {
    gwi_strip strip;
    strip.kernels = gwi_best_kernels();
    size_t kept = 0;
    for (size_t at = share.first, end = at + share.count; at < end; at += strip.count) {
        gwi_strip_from_mask(&strip, job->mask, at, end - at);
        kept += strip.marks;
    }
    return kept;
}

static size_t copy_kept(const compaction *job, gwi_share share, uint8_t *out) {
    size_t bytes = job->count * job->size;
    bool far = bytes > gwi_tuning.cache_bytes;
    gwi_output output;
    gwi_open_output(&output, out, bytes);
    gwi_strip strip;
    strip.kernels = output.kernels;
    for (size_t at = share.first, end = at + share.count, done; at < end; at += done) {
        const uint8_t *data = job->data + at * job->size;
        done = job->mask.packed ? 0
                                : gwi_keep_by_bytes(&output, job->mask.bytes + at, end - at, data,
                                                    job->size, far);
        if (done == 0) {
            gwi_strip_from_mask(&strip, job->mask, at, end - at);
            gwi_keep_marked(&output, &strip, data, job->size, far);
            done = strip.count;
        }
    }
    gwi_close_output(&output);
    return (size_t)(output.next - out) / job->size;
}

static void count_block(void *context, size_t block) {
    compaction *job = context;
    job->kept += count_kept(job, block_at(job, block));
}

/* A block needs only the counts of those before it, which have all begun. So the mask is read from
 * memory once. */
static void copy_block(void *context, size_t block) {
    compaction *job = context;
    size_t own = count_kept(job, block_at(job, block));
    for (size_t spins = 0; job->counted != block; spins++)
        if (spins > SPINS)
            sched_yield();
    size_t before = atomic_fetch_add(&job->kept, own);
    job->counted = block + 1;
    if (own > 0)
        copy_kept(job, block_at(job, block), job->out + before * job->size);
}

size_t gwi_cpu_compact(void *out, size_t room, const void *data, size_t element_size, gwi_mask mask,
                       size_t count) {
    size_t parts = gwi_parts_for(count, element_size), blocks = 1;
    compaction job = {out, data, element_size, count, count, .mask = mask};
    if (parts > 1) {
        job.block = gwi_min(count / parts + 1, LONGEST_BLOCK);
        blocks = gwi_divide_up(count, job.block);
    }
    if (room < count) {
        gwi_run_parts(blocks, count_block, &job);
        size_t kept = atomic_exchange(&job.kept, 0);
        if (kept == 0 || kept > room)
            return kept;
    }
    if (blocks == 1)
        return copy_kept(&job, block_at(&job, 0), out);
    gwi_run_parts(blocks, copy_block, &job);
    return job.kept;
}
