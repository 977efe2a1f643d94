/* Each block has a region, which holds first its sorted indices and then their elements. The region
 * is the block's own part of `out` unless an element is smaller than an index, so a batch can be
 * long with little scratch memory. */
#include "move/cpu/gather_buckets.h"

#include "base/numbers.h"
#include "move/cpu/buckets.h"

#include <stdlib.h>

typedef struct batch {
    gwi_moves moves;
    gwi_buckets buckets;
    size_t blocks;
    size_t slot; /* bytes of a region for each index */
    uint8_t *regions;
    uint32_t *starts; /* a row for each block */
    uint32_t *cursors;
    uint8_t *staging; /* one region, which stays in the cache */
} batch;

typedef struct block {
    size_t count;
    const uint8_t *indices;
    uint32_t *starts;
    uint8_t *elements;
    uint8_t *sorted; /* at the region's end, where no element overwrites an index not yet read */
} block;

GWI_INLINE block block_at(const batch *work, size_t number) {
    size_t first = number * work->buckets.block;
    size_t count = gwi_min(work->buckets.block, work->moves.count - first);
    uint8_t *region = work->regions + first * work->slot;
    return (block){count, work->moves.indices + first * 4,
                   work->starts + number * (work->buckets.count + 1), region,
                   region + count * (work->slot - 4)};
}

static bool sort_block(const batch *work, block own) {
    if (gwi_best_kernels()->index_range(own.indices, own.count).highest >=
        work->moves.element_count)
        return false;
    gwi_find_bucket_starts(&work->buckets, own.indices, own.count, own.starts);
    uint32_t *cursors = memcpy(work->cursors, own.starts, work->buckets.count * sizeof *cursors);
    uint8_t *staging = work->staging;
    uint64_t scale = work->buckets.scale;
#pragma GCC unroll 4
    for (size_t i = 0; i < own.count; i++) {
        uint32_t index = gwi_index(own.indices, i);
        size_t place = cursors[gwi_bucket_of(scale, index)]++;
        gwi_prefetch(staging, place * 4 + GWI_LINE);
        memcpy(staging + place * 4, own.indices + i * 4, 4);
    }
    memcpy(own.sorted, staging, own.count * 4);
    return true;
}

GWI_INLINE void fetch_bucket(size_t size, const batch *work, size_t bucket) {
    const uint8_t *data = work->moves.data;
    size_t slice = gwi_divide_up(work->buckets.elements * size, work->blocks);
    for (size_t number = 0; number < work->blocks; number++) {
        gwi_prefetch_next_bucket(&work->buckets, data, size, bucket, block_at(work, number).starts,
                                 number, slice);
        gwi_prefetch(work->starts,
                     ((number + 2 * GWI_BLOCKS_AHEAD) * (work->buckets.count + 1) + bucket) * 4);
        if (number + GWI_BLOCKS_AHEAD < work->blocks) {
            block later = block_at(work, number + GWI_BLOCKS_AHEAD);
            size_t first = later.starts[bucket];
            size_t count = gwi_min(later.starts[bucket + 1] - first, 256);
            gwi_prefetch_run(later.sorted, first * 4, count * 4 + GWI_LINE);
            if (size > 4)
                gwi_prefetch_run(later.elements, first * size, count * size + GWI_LINE);
        }
        block own = block_at(work, number);
#pragma GCC unroll 4
        for (size_t i = own.starts[bucket], end = own.starts[bucket + 1]; i < end; i++)
            gwi_copy(own.elements + i * size, data + gwi_index(own.sorted, i) * size, size);
    }
}

GWI_INLINE void unsort_block(size_t size, const batch *work, block own, uint8_t *out) {
    const uint8_t *staging = memcpy(work->staging, own.elements, own.count * size);
    uint64_t scale = work->buckets.scale;
#pragma GCC unroll 4
    for (size_t i = 0; i < own.count; i++) {
        size_t place = own.starts[gwi_bucket_of(scale, gwi_index(own.indices, i))]++;
        gwi_copy(out + i * size, staging + place * size, size);
    }
}

static bool gather_batch(const batch *work) {
    size_t size = work->moves.size;
    for (size_t number = 0; number < work->blocks; number++)
        if (!sort_block(work, block_at(work, number)))
            return false;
    for (size_t bucket = 0; bucket < work->buckets.count; bucket++)
        GWI_WITH_SIZE(fetch_bucket, size, work, bucket);
    for (size_t number = 0; number < work->blocks; number++)
        GWI_WITH_SIZE(unsort_block, size, work, block_at(work, number),
                      work->moves.out + number * work->buckets.block * size);
    return true;
}

size_t gwi_gather_by_buckets(const gwi_moves *moves, size_t scratch_bytes) {
    if (!gwi_buckets_could_pay(moves))
        return 0;
    batch work = {.moves = *moves, .slot = gwi_max(moves->size, 4)};
    work.buckets = gwi_plan_buckets(moves, work.slot);
    bool in_place = work.slot == moves->size;
    size_t row = work.buckets.count + 1, region_bytes = work.buckets.block * work.slot;
    size_t fixed_bytes = row * 4 + region_bytes;
    size_t block_bytes = row * 4 + (in_place ? 0 : region_bytes);
    if (scratch_bytes < fixed_bytes + block_bytes)
        return 0;
    size_t blocks =
        gwi_blocks_in_batch(moves, &work.buckets, (scratch_bytes - fixed_bytes) / block_bytes);
    size_t longest = gwi_min(blocks * work.buckets.block, moves->count), done = 0;
    if (!gwi_buckets_pay(moves, false, longest))
        return 0;
    work.cursors = malloc(fixed_bytes + blocks * block_bytes);
    if (!work.cursors)
        return 0;
    work.starts = work.cursors + row;
    work.staging = (uint8_t *)(work.starts + blocks * row);
    for (; done < moves->count; done += work.moves.count) {
        work.moves.out = moves->out + done * moves->size;
        work.moves.indices = moves->indices + done * 4;
        work.moves.count = gwi_min(longest, moves->count - done);
        work.blocks = gwi_divide_up(work.moves.count, work.buckets.block);
        work.regions = in_place ? work.moves.out : work.staging + region_bytes;
        if (!gather_batch(&work))
            break;
    }
    free(work.cursors);
    return done;
}
