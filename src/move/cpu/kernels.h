/* The inner loops that differ between instruction sets. Marks are bits, the first element in the
 * lowest bit of the first byte, at any alignment. They are counted in words of 64. */
#ifndef GWI_MOVE_CPU_KERNELS_H
#define GWI_MOVE_CPU_KERNELS_H

#include "move/types.h"

enum {
    GWI_WINDOW = 128,      /* bytes that gather_nearby may read from the highest index on */
    GWI_LIST_OVERRUN = 32, /* positions past the last that list_marks may write */
    GWI_LISTED_WORDS = 256 /* the most that list_marks takes */
};

typedef struct gwi_index_range {
    uint32_t lowest, highest;
} gwi_index_range;

/* Where to write, and the end of what may be overwritten. */
typedef struct gwi_room {
    uint8_t *next;
    const uint8_t *end;
} gwi_room;

/* Where a compaction's data comes from and goes to. */
typedef enum gwi_route {
    GWI_IN_CACHE,
    GWI_MEMORY_TO_MEMORY,
    GWI_MEMORY_TO_BUFFER, /* which has room for a line of overrun */
} gwi_route;

/* The element sizes that a kernel has, as a set of bits. */
#define GWI_SIZE(size) (UINT32_C(1) << (size))
#define GWI_LANE_SIZES (GWI_SIZE(1) | GWI_SIZE(2) | GWI_SIZE(4) | GWI_SIZE(8))

static inline bool gwi_has_size(uint32_t sizes, size_t size) {
    return size < 32 && sizes >> size & 1;
}

typedef struct gwi_kernels {
    /* Of no indices, it is {UINT32_MAX, 0}. */
    gwi_index_range (*index_range)(const uint8_t *indices, size_t count);

    /* Both mark 64 bytes for each word. */
    void (*mark_nonzero)(uint8_t *bits, const uint8_t *bytes, size_t words);
    void (*mark_passing)(uint8_t *bits, const uint8_t *bytes, size_t words,
                         const gwi_byte_set *passing);

    size_t (*count_marks)(const uint8_t *bits, size_t words);

    /* Writes the positions of the `marks` set bits. */
    void (*list_marks)(uint16_t *positions, const uint8_t *bits, size_t words, size_t marks);

    /* The rest may be NULL. With `far`, the data is not in the cache, so they prefetch. */

    /* Both move a multiple of 64 valid indices, fast if neighbours are close and ascending. */
    uint32_t gather_sizes;
    void (*gather_nearby)(uint8_t *out, const uint8_t *data, size_t size, const uint8_t *indices,
                          size_t count, bool far);
    void (*scatter_nearby_bytes)(uint8_t *out, const uint8_t *data, const uint8_t *indices,
                                 size_t count);

    /* Copies the marked elements, at a cost that the marks do not change, and returns their end.
     * It may write to `shuffle_overrun` more elements. */
    uint32_t shuffle_sizes;
    size_t shuffle_overrun;
    uint8_t *(*keep_by_shuffles)(uint8_t *out, const uint8_t *data, size_t size,
                                 const uint8_t *bits, size_t words, gwi_route route);

    /* The same for GWI_LANE_SIZES, straight from 64 bytes of mask for each word, with no overrun.
     */
    uint8_t *(*keep_by_bytes)(uint8_t *out, const uint8_t *data, size_t size, const uint8_t *mask,
                              size_t words, gwi_route route);

    /* A partition that needs no marks, of any number of bytes. Both return how many pass. */
    size_t (*count_passing)(const uint8_t *bytes, size_t count, const gwi_byte_set *passing);
    size_t (*split)(gwi_room passed, gwi_room failed, const uint8_t *bytes, size_t count,
                    const gwi_byte_set *passing);

    /* Copies to whole cache lines without reading them first. Other threads may see the bytes only
     * after end_streaming. */
    void (*stream_lines)(uint8_t *out, const uint8_t *bytes, size_t lines);
    void (*end_streaming)(void);
} gwi_kernels;

extern const gwi_kernels gwi_portable_kernels;

/* Both are NULL if this processor lacks the instructions. */
const gwi_kernels *gwi_avx2_kernels(void);
const gwi_kernels *gwi_avx512_kernels(void);

/* The fastest that this processor runs. */
const gwi_kernels *gwi_best_kernels(void);

#endif
