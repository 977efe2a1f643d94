/* What gather and scatter share: moving elements by their indices, in the order given. */
#ifndef GWI_MOVE_CPU_INDEXED_H
#define GWI_MOVE_CPU_INDEXED_H

#include "move/cpu/kernels.h"

/* `count` moves. The addressed side is `data` for a gather, and `out` for a scatter. */
typedef struct gwi_moves {
    uint8_t *out;
    const uint8_t *data, *indices;
    size_t size, count;
    size_t element_count; /* of the addressed side */
} gwi_moves;

/* What a run of valid indices looks like. */
typedef enum gwi_locality {
    GWI_NEARBY,   /* close together, and probably ascending */
    GWI_CACHED,   /* within a stretch that fits the cache */
    GWI_ANYWHERE, /* each will wait for memory */
} gwi_locality;

/* The lowest position from `first` on whose index is out of bounds. There must be one. */
size_t gwi_find_bad_index(const gwi_moves *moves, size_t first);

/* Of the `count` indices from `first` on, which span `range`. */
gwi_locality gwi_pattern_of(const gwi_moves *moves, size_t first, size_t count,
                            gwi_index_range range);

/* Both make `count` moves from `first` on, whose indices are valid. The gather writes them from
 * `place` on, and needs to know the highest index. */
void gwi_gather_in_order(const gwi_moves *moves, size_t first, size_t count, gwi_locality pattern,
                         uint32_t highest, uint8_t *place);
void gwi_scatter_in_order(const gwi_moves *moves, size_t first, size_t count, gwi_locality pattern);

/* Gathers to `place`, and checks each index on the way, which is free while loads wait for the
 * cache. Returns how many moves it made: none if another way is faster, and none from a bad index
 * on. */
size_t gwi_gather_from_cache(const gwi_moves *moves, size_t first, size_t count, uint8_t *place);

#endif
