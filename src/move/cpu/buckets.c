#include "move/cpu/buckets.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "move/cpu/tuning.h"

enum {
    LARGEST_ELEMENT = 16, /* a larger one uses enough of the cache line that it waited for */
    USES_OF_A_LINE = 16,  /* in one batch; more would only take more scratch memory */
    SAMPLES = 4,
    SAMPLE = 16384, /* the first few thousand are slow, until the page tables are cached */
    FEWEST_MOVES = 32 * SAMPLE, /* so that the samples are at most an eighth of the work */
    MOST_LINES_A_MOVE = 4, /* a visit reads the whole array, which too few moves do not repay */
};

/* What a move by way of buckets takes: 5 ns to gather 4 bytes, and 5.8 ns to scatter them. */
#define MOVE_NS 4
#define GATHERED_BYTE_NS 0.25
#define SCATTERED_BYTE_NS 0.45

/* The time that one move takes in order, or 0 if the indices are close together or not all valid.
 * The moves are made again later, with all the others. */
static double sample_move(const gwi_moves *moves, bool scatter, size_t first) {
    gwi_index_range range = gwi_best_kernels()->index_range(moves->indices + first * 4, SAMPLE);
    if (range.highest >= moves->element_count ||
        gwi_pattern_of(moves, first, SAMPLE, range) != GWI_ANYWHERE)
        return 0;
    int64_t start = gwi_nanoseconds();
    if (scatter)
        gwi_scatter_in_order(moves, first, SAMPLE, GWI_ANYWHERE);
    else
        gwi_gather_in_order(moves, first, SAMPLE, GWI_ANYWHERE, range.highest,
                            moves->out + first * moves->size);
    return (double)(gwi_nanoseconds() - start) / SAMPLE;
}

bool gwi_buckets_could_pay(const gwi_moves *moves) {
    if (gwi_tuning.always_bucket)
        return moves->count > 0 && moves->element_count > 0;
    return moves->size <= LARGEST_ELEMENT && moves->count >= FEWEST_MOVES &&
           moves->element_count * moves->size > gwi_tuning.stream_bytes;
}

/* What a random access costs depends on the page size, on a hypervisor and on who else uses the
 * cache, none of which can be asked for. So it is timed. */
bool gwi_buckets_pay(const gwi_moves *moves, bool scatter, size_t batch) {
    if (gwi_tuning.always_bucket)
        return true;
    if (batch < moves->element_count * moves->size / GWI_LINE / MOST_LINES_A_MOVE)
        return false;
    double bucketed =
        MOVE_NS + (scatter ? SCATTERED_BYTE_NS : GATHERED_BYTE_NS) * (double)moves->size;
    for (size_t sample = 0; sample < SAMPLES; sample++)
        if (sample_move(moves, scatter, moves->count / SAMPLES * sample) < bucketed)
            return false;
    return true;
}

gwi_buckets gwi_plan_buckets(const gwi_moves *moves, size_t record_bytes) {
    uint64_t reach = gwi_min(moves->element_count - 1, UINT32_MAX) + (uint64_t)1;
    size_t wanted = gwi_divide_up((size_t)reach * moves->size, gwi_tuning.bucket_bytes);
    gwi_buckets buckets = {.count = gwi_min(gwi_min(wanted, GWI_MAX_BUCKETS), (size_t)reach)};
    buckets.scale = ((uint64_t)buckets.count << 32) / reach;
    buckets.elements = (size_t)(((uint64_t)1 << 32) / buckets.scale);
    buckets.block = gwi_max(gwi_tuning.block_bytes / record_bytes, 1);
    return buckets;
}

size_t gwi_blocks_in_batch(const gwi_moves *moves, const gwi_buckets *buckets, size_t most) {
    size_t lines = moves->element_count * moves->size / GWI_LINE;
    size_t all = gwi_divide_up(moves->count, buckets->block);
    most = gwi_min(most, lines * USES_OF_A_LINE / buckets->block + 1);
    return gwi_divide_up(all, gwi_divide_up(all, most));
}

void gwi_find_bucket_starts(const gwi_buckets *buckets, const uint8_t *indices, size_t count,
                            uint32_t *starts) {
    uint64_t scale = buckets->scale;
    memset(starts, 0, (buckets->count + 1) * sizeof *starts);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        starts[gwi_bucket_of(scale, gwi_index(indices, i)) + 1]++;
    for (size_t bucket = 0; bucket < buckets->count; bucket++)
        starts[bucket + 1] += starts[bucket];
}
