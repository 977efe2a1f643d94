#include "base/numbers.h"
#include "move/cpu.h"

#include "move/cpu/gather_buckets.h"
#include "move/cpu/output.h"
#include "move/cpu/threads.h"
#include "move/cpu/tuning.h"

/* Indices that are checked at once, and then used while they are in the cache. A short run lets
 * the reading of indices overlap the waiting for memory. */
enum {
    RUN = 2048,
    STREAMED_RUN = 512
};

typedef struct gathering {
    gwi_moves moves;
    size_t parts;
    size_t *bad; /* each part's lowest bad position */
} gathering;

static void gather_run(const gwi_moves *moves, size_t first, size_t count, gwi_index_range range,
                       gwi_output *output) {
    gwi_locality pattern = gwi_pattern_of(moves, first, count, range);
    if (!output->streams || pattern == GWI_ANYWHERE) { /* streaming would compete with the loads */
        gwi_gather_in_order(moves, first, count, pattern, range.highest,
                            gwi_claim_output(output, count * moves->size));
        return;
    }
    size_t step = GWI_PIECE / moves->size / 64 * 64;
    for (size_t end = first + count; first < end; first += step) {
        step = gwi_min(step, end - first);
        gwi_gather_in_order(moves, first, step, pattern, range.highest, gwi_output_place(output));
        gwi_advance_output(output, step * moves->size);
    }
}

static size_t gather_checked(const gwi_moves *moves, size_t first, size_t call_bytes) {
    gwi_output output;
    gwi_open_output(&output, moves->out + first * moves->size,
                    moves->size <= GWI_PIECE / 64 ? call_bytes : 0);
    for (size_t count; first < moves->count; first += count) {
        count = gwi_min(output.streams ? STREAMED_RUN : RUN, moves->count - first);
        size_t done = output.streams
                          ? 0
                          : gwi_gather_from_cache(moves, first, count, gwi_output_place(&output));
        if (done > 0) {
            count = done;
            gwi_advance_output(&output, done * moves->size);
            continue;
        }
        gwi_index_range range = output.kernels->index_range(moves->indices + first * 4, count);
        if (range.highest >= moves->element_count)
            break;
        gather_run(moves, first, count, range, &output);
    }
    gwi_close_output(&output);
    return first < moves->count ? gwi_find_bad_index(moves, first) : SIZE_MAX;
}

static void gather_part(void *context, size_t part) {
    gathering *job = context;
    gwi_share share = gwi_share_of(job->moves.count, job->parts, part);
    gwi_moves own = job->moves;
    own.out += share.first * own.size;
    own.indices += share.first * 4;
    own.count = share.count;
    size_t done = gwi_gather_by_buckets(&own, gwi_tuning.scratch_bytes / job->parts);
    size_t bad = gather_checked(&own, done, job->moves.count * own.size);
    job->bad[part] = bad == SIZE_MAX ? bad : share.first + bad;
}

size_t gwi_cpu_gather(void *out, const void *data, size_t element_count, size_t element_size,
                      const void *indices, size_t count) {
    size_t bad[GWI_MAX_THREADS], lowest = SIZE_MAX;
    gathering job = {{out, data, indices, element_size, count, element_count},
                     gwi_parts_for(count, 2 * element_size + 4),
                     bad};
    gwi_run_parts(job.parts, gather_part, &job);
    for (size_t part = 0; part < job.parts; part++)
        lowest = gwi_min(lowest, bad[part]);
    return lowest;
}
