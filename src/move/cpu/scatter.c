/* All indices are checked before anything is written. Unless they are unique, each thread then owns
 * a stretch of `out` and makes the moves into it in their order, so the last duplicate wins. */
#include "base/numbers.h"
#include "move/cpu.h"

#include "move/cpu/element.h"
#include "move/cpu/scatter_buckets.h"
#include "move/cpu/threads.h"
#include "move/cpu/tuning.h"

enum {
    MAX_CHUNKS = 256,
    SHORTEST_CHUNK = 4096,
    SIFTED = 4096,
    SIFTED_AHEAD = 128,
};

typedef struct scattering {
    gwi_moves moves;
    size_t parts, chunks;
    gwi_index_range all;
    gwi_index_range *ranges; /* of each chunk's indices */
} scattering;

static gwi_share chunk_at(const scattering *job, size_t chunk) {
    return gwi_share_of(job->moves.count, job->chunks, chunk);
}

static void scatter_chunk(const scattering *job, size_t chunk) {
    gwi_share run = chunk_at(job, chunk);
    gwi_scatter_in_order(&job->moves, run.first, run.count,
                         gwi_pattern_of(&job->moves, run.first, run.count, job->ranges[chunk]));
}

static void measure_part(void *context, size_t part) {
    scattering *job = context;
    const gwi_kernels *kernels = gwi_best_kernels();
    gwi_share own = gwi_share_of(job->chunks, job->parts, part);
    /* Backwards, so that what is needed first is still in the cache. */
    for (size_t chunk = own.first + own.count; chunk-- > own.first;) {
        gwi_share run = chunk_at(job, chunk);
        job->ranges[chunk] = kernels->index_range(job->moves.indices + run.first * 4, run.count);
    }
}

static void scatter_chunks(void *context, size_t part) {
    const scattering *job = context;
    gwi_share own = gwi_share_of(job->chunks, job->parts, part);
    for (size_t chunk = own.first; chunk < own.first + own.count; chunk++)
        scatter_chunk(job, chunk);
}

/* Lists which of at most SIFTED indices are in `owned`, and returns how many. */
static size_t sift(uint16_t *positions, const uint8_t *indices, size_t count, gwi_share owned) {
    const gwi_kernels *kernels = gwi_best_kernels();
    uint8_t is_owned[SIFTED], bits[SIFTED / 8];
    uint32_t lowest = (uint32_t)owned.first, spread = (uint32_t)(owned.count - 1);
    size_t words = gwi_divide_up(count, 64);
    for (size_t i = 0; i < count; i++)
        is_owned[i] = gwi_index(indices, i) - lowest <= spread;
    memset(is_owned + count, 0, words * 64 - count);
    kernels->mark_nonzero(bits, is_owned, words);
    size_t found = kernels->count_marks(bits, words);
    kernels->list_marks(positions, bits, words, found);
    return found;
}

GWI_INLINE void scatter_listed(size_t size, uint8_t *out, const uint8_t *data,
                               const uint8_t *indices, const uint16_t *positions, size_t count) {
    size_t ahead = gwi_min(SIFTED_AHEAD, count);
    for (size_t i = 0; i < ahead; i++)
        gwi_prefetch_element(out, gwi_index(indices, positions[i]) * size, size);
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        size_t position = positions[i];
        if (i + ahead < count)
            gwi_prefetch_element(out, gwi_index(indices, positions[i + ahead]) * size, size);
        gwi_prefetch(indices, (position + SIFTED) * 4);
        if (size >= 4)
            gwi_prefetch(data, position * size + GWI_STREAM_AHEAD);
        gwi_copy(out + gwi_index(indices, position) * size, data + position * size, size);
    }
}

/* Makes those moves of `run` whose indices are in `owned`. */
static void scatter_sifted(const gwi_moves *moves, gwi_share run, gwi_share owned) {
    uint16_t positions[SIFTED + GWI_LIST_OVERRUN];
    for (size_t first = run.first, end = first + run.count; first < end; first += SIFTED) {
        const uint8_t *indices = moves->indices + first * 4;
        size_t found = sift(positions, indices, gwi_min(SIFTED, end - first), owned);
        GWI_WITH_SIZE(scatter_listed, moves->size, moves->out, moves->data + first * moves->size,
                      indices, positions, found);
    }
}

static void scatter_owned(void *context, size_t part) {
    const scattering *job = context;
    gwi_share owned =
        gwi_share_of((size_t)job->all.highest - job->all.lowest + 1, job->parts, part);
    owned.first += job->all.lowest;
    size_t end = owned.first + owned.count;
    for (size_t chunk = 0; chunk < job->chunks && owned.count > 0; chunk++) {
        gwi_index_range range = job->ranges[chunk];
        gwi_share run = chunk_at(job, chunk);
        if (range.lowest >= owned.first && range.highest < end)
            scatter_chunk(job, chunk);
        else if (range.lowest < end && range.highest >= owned.first)
            scatter_sifted(&job->moves, run, owned);
    }
}

size_t gwi_cpu_scatter(void *out, size_t element_count, const void *data, size_t element_size,
                       const void *indices, size_t count, bool unique) {
    gwi_index_range ranges[MAX_CHUNKS];
    scattering job = {.moves = {out, data, indices, element_size, count, element_count},
                      .parts = gwi_parts_for(count, 2 * element_size + 4),
                      .all = {UINT32_MAX, 0},
                      .ranges = ranges};
    job.chunks = gwi_min(gwi_max(count / SHORTEST_CHUNK, gwi_min(job.parts, count)), MAX_CHUNKS);
    gwi_run_parts(job.parts, measure_part, &job);
    for (size_t chunk = 0; chunk < job.chunks; chunk++) {
        if (ranges[chunk].highest >= element_count)
            return gwi_find_bad_index(&job.moves, chunk_at(&job, chunk).first);
        job.all.lowest = (uint32_t)gwi_min(job.all.lowest, ranges[chunk].lowest);
        job.all.highest = (uint32_t)gwi_max(job.all.highest, ranges[chunk].highest);
    }
    if (gwi_scatter_by_buckets(&job.moves, job.parts))
        return SIZE_MAX;
    /* Within the cache, sifting costs as much as moving, and threads fight over the lines. */
    if ((job.all.highest - job.all.lowest) * element_size <= gwi_tuning.cache_bytes)
        job.parts = 1;
    gwi_run_parts(job.parts, unique || job.parts == 1 ? scatter_chunks : scatter_owned, &job);
    return SIZE_MAX;
}
