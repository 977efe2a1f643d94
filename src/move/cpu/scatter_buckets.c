/* Each block is sorted into scratch memory as records of an index and its element. Then each bucket
 * belongs to one thread, which writes its records in their first order. */
#include "move/cpu/scatter_buckets.h"

#include "base/numbers.h"
#include "move/cpu/buckets.h"
#include "move/cpu/threads.h"
#include "move/cpu/tuning.h"

#include <stdlib.h>

typedef struct batch {
    gwi_moves moves;
    gwi_buckets buckets;
    size_t blocks, parts;
    uint32_t *starts; /* a row for each block, and then one of cursors for each part */
    uint8_t *records; /* a region for each block, and then one for each part to sort in */
} batch;

GWI_INLINE uint32_t *row_at(const batch *work, size_t number) {
    return work->starts + number * (work->buckets.count + 1);
}

GWI_INLINE uint8_t *region_at(const batch *work, size_t number) {
    return work->records + number * work->buckets.block * (4 + work->moves.size);
}

GWI_INLINE void sort_block(size_t size, const batch *work, size_t number, size_t part) {
    size_t first = number * work->buckets.block;
    size_t count = gwi_min(work->buckets.block, work->moves.count - first);
    const uint8_t *indices = work->moves.indices + first * 4;
    const uint8_t *data = work->moves.data + first * size;
    gwi_find_bucket_starts(&work->buckets, indices, count, row_at(work, number));
    uint32_t *cursors = row_at(work, work->blocks + part);
    memcpy(cursors, row_at(work, number), work->buckets.count * sizeof *cursors);
    uint8_t *staging = region_at(work, work->blocks + part);
    uint64_t scale = work->buckets.scale;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        size_t place = cursors[gwi_bucket_of(scale, gwi_index(indices, i))]++;
        uint8_t *record = staging + place * (4 + size);
        gwi_prefetch(record, GWI_LINE);
        memcpy(record, indices + i * 4, 4);
        gwi_copy(record + 4, data + i * size, size);
    }
    memcpy(region_at(work, number), staging, count * (4 + size));
}

static void sort_part(void *context, size_t part) {
    const batch *work = context;
    gwi_share share = gwi_share_of(work->blocks, work->parts, part);
    for (size_t i = 0; i < share.count; i++)
        GWI_WITH_SIZE(sort_block, work->moves.size, work, share.first + i, part);
}

GWI_INLINE void write_bucket(size_t size, const batch *work, size_t bucket) {
    uint8_t *out = work->moves.out;
    size_t slice = gwi_divide_up(work->buckets.elements * size, work->blocks);
    for (size_t number = 0; number < work->blocks; number++) {
        gwi_prefetch_next_bucket(&work->buckets, out, size, bucket, row_at(work, number), number,
                                 slice);
        if (number + GWI_BLOCKS_AHEAD < work->blocks) {
            const uint32_t *later = row_at(work, number + GWI_BLOCKS_AHEAD) + bucket;
            gwi_prefetch_run(region_at(work, number + GWI_BLOCKS_AHEAD), later[0] * (4 + size),
                             gwi_min(later[1] - later[0], 256) * (4 + size) + GWI_LINE);
        }
        const uint32_t *starts = row_at(work, number) + bucket;
        const uint8_t *record = region_at(work, number) + starts[0] * (4 + size);
        size_t left = starts[1] - starts[0];
#pragma GCC unroll 4
        for (; left > 8; left--, record += 4 + size) {
            gwi_prefetch(out, gwi_index(record + 8 * (4 + size), 0) * size);
            gwi_copy(out + gwi_index(record, 0) * size, record + 4, size);
        }
        for (; left > 0; left--, record += 4 + size)
            gwi_copy(out + gwi_index(record, 0) * size, record + 4, size);
    }
}

static void write_part(void *context, size_t part) {
    const batch *work = context;
    gwi_share share = gwi_share_of(work->buckets.count, work->parts, part);
    for (size_t i = 0; i < share.count; i++)
        GWI_WITH_SIZE(write_bucket, work->moves.size, work, share.first + i);
}

bool gwi_scatter_by_buckets(const gwi_moves *moves, size_t parts) {
    if (!gwi_buckets_could_pay(moves))
        return false;
    batch work = {*moves, gwi_plan_buckets(moves, 4 + moves->size), .parts = parts};
    size_t row = work.buckets.count + 1;
    size_t block_bytes = row * 4 + work.buckets.block * (4 + moves->size);
    size_t room = gwi_tuning.scratch_bytes / block_bytes;
    if (room <= parts)
        return false;
    size_t blocks = gwi_blocks_in_batch(moves, &work.buckets, room - parts);
    size_t longest = gwi_min(blocks * work.buckets.block, moves->count);
    if (!gwi_buckets_pay(moves, true, longest))
        return false;
    work.starts = malloc((blocks + parts) * block_bytes);
    if (!work.starts)
        return false;
    work.records = (uint8_t *)row_at(&work, blocks + parts);
    for (size_t done = 0; done < moves->count; done += work.moves.count) {
        work.moves.data = moves->data + done * moves->size;
        work.moves.indices = moves->indices + done * 4;
        work.moves.count = gwi_min(longest, moves->count - done);
        work.blocks = gwi_divide_up(work.moves.count, work.buckets.block);
        gwi_run_parts(parts, sort_part, &work);
        gwi_run_parts(parts, write_part, &work);
    }
    free(work.starts);
    return true;
}
