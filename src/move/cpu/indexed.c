#include "move/cpu/indexed.h"

#include "base/numbers.h"
#include "move/cpu/element.h"
#include "move/cpu/tuning.h"

enum {
    GROUP = 8,
    INDICES_AHEAD = 128, /* a core can wait for about this many lines at once */
};

typedef enum prefetching {
    NOTHING,
    STREAMS,
    EACH_ELEMENT,
} prefetching;

/* Some moves. The side that is not addressed begins with the first of them. */
typedef struct run {
    uint8_t *out;
    const uint8_t *data, *indices;
    size_t count;
} run;

size_t gwi_find_bad_index(const gwi_moves *moves, size_t first) {
    while (gwi_index(moves->indices, first) < moves->element_count)
        first++;
    return first;
}

gwi_locality gwi_pattern_of(const gwi_moves *moves, size_t first, size_t count,
                            gwi_index_range range) {
    size_t spread = range.highest - range.lowest;
    if (spread < count * 4 && gwi_index(moves->indices, first) - range.lowest < 64 &&
        range.highest - gwi_index(moves->indices, first + count - 1) < 64)
        return GWI_NEARBY;
    return spread * moves->size > gwi_tuning.cache_bytes ? GWI_ANYWHERE : GWI_CACHED;
}

static bool is_far(const gwi_moves *moves) {
    return moves->count * moves->size > gwi_tuning.cache_bytes;
}

/* Copies `width` bytes, which a gather may make more than an element. */
GWI_INLINE void move_one(size_t size, size_t width, bool scatter, run moves, size_t position,
                         size_t index) {
    gwi_copy(moves.out + (scatter ? index : position) * size,
             moves.data + (scatter ? position : index) * size, width);
}

GWI_INLINE run after(size_t size, bool scatter, run moves, size_t done) {
    return (run){moves.out + (scatter ? 0 : done * size), moves.data + (scatter ? done * size : 0),
                 moves.indices + done * 4, moves.count - done};
}

/* Makes whole groups of the first `count` moves, and returns the moves that are left. */
GWI_INLINE run move_groups(size_t size, size_t width, bool scatter, prefetching ahead, run moves,
                           size_t count) {
    for (; count >= GROUP; count -= GROUP, moves = after(size, scatter, moves, GROUP)) {
        const uint8_t *addressed = scatter ? moves.out : moves.data;
        if (ahead == STREAMS)
            gwi_prefetch_run(addressed, gwi_index(moves.indices, 0) * size + GWI_STREAM_AHEAD,
                             GROUP * size);
        if (ahead != NOTHING && size <= 16) {
            gwi_prefetch_run(scatter ? moves.data : moves.out, GWI_STREAM_AHEAD, GROUP * size);
            if (scatter)
                gwi_prefetch(moves.indices, GWI_STREAM_AHEAD);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < GROUP; i += 2) {
            if (ahead == EACH_ELEMENT) {
                uint64_t later = gwi_load64(moves.indices + (i + INDICES_AHEAD) * 4);
                gwi_prefetch_element(addressed, (uint32_t)later * size, size);
                gwi_prefetch_element(addressed, (later >> 32) * size, size);
            }
            uint64_t pair = gwi_load64(moves.indices + i * 4);
            move_one(size, width, scatter, moves, i, (uint32_t)pair);
            move_one(size, width, scatter, moves, i + 1, pair >> 32);
        }
    }
    return moves;
}

/* `known` indices may be read from the first on. */
GWI_INLINE void move_all(size_t size, bool scatter, run moves, prefetching ahead, size_t known) {
    if (ahead == STREAMS && size <= 16)
        moves = move_groups(size, size, scatter, STREAMS, moves, moves.count);
    else if (ahead == EACH_ELEMENT && known > INDICES_AHEAD)
        moves = move_groups(size, size, scatter, EACH_ELEMENT, moves,
                            gwi_min(moves.count, known - INDICES_AHEAD));
    moves = move_groups(size, size, scatter, NOTHING, moves, moves.count);
    for (size_t i = 0; i < moves.count; i++)
        move_one(size, size, scatter, moves, i, gwi_index(moves.indices, i));
}

static prefetching prefetching_for(const gwi_moves *moves, gwi_locality pattern) {
    if (pattern == GWI_ANYWHERE)
        return EACH_ELEMENT;
    return pattern == GWI_NEARBY && is_far(moves) ? STREAMS : NOTHING;
}

/* Whether the indices, if they ascend, are dense enough for the kernels' windows. */
static bool is_dense(run moves) {
    return moves.count >= 64 &&
           gwi_index(moves.indices, moves.count - 1) - gwi_index(moves.indices, 0) <
               moves.count + moves.count * 3 / 8;
}

void gwi_gather_in_order(const gwi_moves *moves, size_t first, size_t count, gwi_locality pattern,
                         uint32_t highest, uint8_t *place) {
    const gwi_kernels *kernels = gwi_best_kernels();
    size_t size = moves->size;
    run left = {place, moves->data, moves->indices + first * 4, count};
    prefetching ahead = prefetching_for(moves, pattern);
    bool may_read_on = (moves->element_count - highest) * size >= GWI_WINDOW;
    if (pattern == GWI_NEARBY && may_read_on && gwi_has_size(kernels->gather_sizes, size) &&
        is_dense(left)) {
        kernels->gather_nearby(left.out, left.data, size, left.indices, count / 64 * 64,
                               ahead == STREAMS);
        left = after(size, false, left, count / 64 * 64);
    } else if (size == 12 && may_read_on && ahead != EACH_ELEMENT) {
        /* One load and one store of 16 bytes, whose last 4 the next element overwrites. */
        left = ahead == STREAMS ? move_groups(12, 16, false, STREAMS, left, count - 1)
                                : move_groups(12, 16, false, NOTHING, left, count - 1);
    }
    if (left.count > 0)
        GWI_WITH_SIZE(move_all, size, false, left, ahead,
                      moves->count - first - (count - left.count));
}

GWI_INLINE size_t gather_while_valid(size_t size, run moves, size_t element_count) {
    size_t done = 0;
#pragma GCC unroll 4
    for (; done < moves.count / 2 * 2; done += 2) {
        uint64_t pair = gwi_load64(moves.indices + done * 4);
        if ((uint32_t)pair >= element_count || pair >> 32 >= element_count)
            break;
        move_one(size, size, false, moves, done, (uint32_t)pair);
        move_one(size, size, false, moves, done + 1, pair >> 32);
    }
    return done;
}

size_t gwi_gather_from_cache(const gwi_moves *moves, size_t first, size_t count, uint8_t *place) {
    run all = {place, moves->data, moves->indices + first * 4, count};
    if (!gwi_has_size(GWI_LANE_SIZES, moves->size) ||
        moves->element_count * moves->size > gwi_tuning.cache_bytes || is_dense(all))
        return 0;
    return GWI_WITH_LANE_SIZE(gather_while_valid, moves->size, all, moves->element_count);
}

void gwi_scatter_in_order(const gwi_moves *moves, size_t first, size_t count,
                          gwi_locality pattern) {
    const gwi_kernels *kernels = gwi_best_kernels();
    size_t size = moves->size;
    run left = {moves->out, moves->data + first * size, moves->indices + first * 4, count};
    prefetching ahead = prefetching_for(moves, pattern);
    if (pattern == GWI_NEARBY && size == 1 && kernels->scatter_nearby_bytes && is_dense(left)) {
        kernels->scatter_nearby_bytes(left.out, left.data, left.indices, count / 64 * 64);
        left = after(size, true, left, count / 64 * 64);
    }
    GWI_WITH_SIZE(move_all, size, true, left, ahead, moves->count - first - (count - left.count));
}
