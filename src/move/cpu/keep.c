#include "move/cpu/keep.h"

#include "base/numbers.h"

enum {
    SPARSE = 16, /* with under one in this many kept, listing the marks beats shuffling */
    DENSE = 32,  /* with under one in this many dropped, whole runs may be copied */
    MOST_LISTED = GWI_STRIP / SPARSE,
    SAMPLED_WORDS = 4,
    SHORTEST_RUN = 256, /* bytes, on average, that make a call of memcpy worth while */
};

/* Some whole words of a strip. */
typedef struct stretch {
    const gwi_kernels *kernels;
    const uint8_t *bits, *data;
    size_t words, size;
    bool far;
} stretch;

static stretch part_of(stretch whole, size_t first, size_t most_words) {
    whole.bits += first * 8;
    whole.data += first * 64 * whole.size;
    whole.words = gwi_min(most_words, whole.words - first);
    return whole;
}

GWI_INLINE void copy_listed(size_t size, uint8_t *out, const uint8_t *data,
                            const uint16_t *positions, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        gwi_copy(out + i * size, data + positions[i] * size, size);
}

static void keep_few(stretch from, uint8_t *out, size_t marks) {
    uint16_t positions[MOST_LISTED + GWI_LIST_OVERRUN];
    from.kernels->list_marks(positions, from.bits, from.words, marks);
    for (size_t i = 0; from.far && i < marks; i++)
        gwi_prefetch_element(from.data, positions[i] * from.size, from.size);
    GWI_WITH_SIZE(copy_listed, from.size, out, from.data, positions, marks);
}

static uint8_t *keep_listed(stretch from, uint8_t *out) {
    uint16_t positions[MOST_LISTED + GWI_LIST_OVERRUN];
    size_t step = from.far ? gwi_divide_up(GWI_PIECE / 64, from.size) : MOST_LISTED / 64;
    for (size_t first = 0; first < from.words; first += step) {
        stretch part = part_of(from, first, step);
        if (from.far && from.size <= 16)
            gwi_prefetch_run(part.data, GWI_STREAM_AHEAD, part.words * 64 * from.size);
        size_t marks = from.kernels->count_marks(part.bits, part.words);
        from.kernels->list_marks(positions, part.bits, part.words, marks);
        GWI_WITH_SIZE(copy_listed, from.size, out, part.data, positions, marks);
        out += marks * from.size;
    }
    return out;
}

/* Copies the runs between the few elements that are dropped. */
static void keep_runs(const gwi_strip *strip, uint8_t *out, const uint8_t *data, size_t size) {
    gwi_strip dropped;
    gwi_strip_invert(&dropped, strip);
    uint16_t ends[MOST_LISTED + GWI_LIST_OVERRUN];
    strip->kernels->list_marks(ends, dropped.bits, dropped.words, dropped.marks);
    ends[dropped.marks] = (uint16_t)strip->count;
    for (size_t i = 0, start = 0; i <= dropped.marks; start = ends[i++] + 1u) {
        size_t bytes = (ends[i] - start) * size;
        memcpy(out, data + start * size, bytes);
        out += bytes;
    }
}

static gwi_route route_of(bool streams, bool far) {
    return streams ? GWI_MEMORY_TO_BUFFER : far ? GWI_MEMORY_TO_MEMORY : GWI_IN_CACHE;
}

static uint8_t *shuffle(stretch from, uint8_t *out, bool streams) {
    return from.kernels->keep_by_shuffles(out, from.data, from.size, from.bits, from.words,
                                          route_of(streams, from.far));
}

/* The last words are listed, and hold enough marks to cover what the shuffles overran. */
static void keep_shuffled(stretch from, uint8_t *out) {
    size_t shuffled = from.words, last_marks = 0;
    while (shuffled > 0 && last_marks < from.kernels->shuffle_overrun)
        last_marks += from.kernels->count_marks(from.bits + --shuffled * 8, 1);
    out = shuffle(part_of(from, 0, shuffled), out, false);
    keep_listed(part_of(from, shuffled, from.words), out);
}

static void keep_streamed(stretch from, gwi_output *output, bool shuffles) {
    size_t step = GWI_PIECE / 64 / from.size;
    for (size_t first = 0; first < from.words; first += step) {
        stretch part = part_of(from, first, step);
        uint8_t *place = gwi_output_place(output);
        uint8_t *end = shuffles ? shuffle(part, place, true) : keep_listed(part, place);
        gwi_advance_output(output, (size_t)(end - place));
    }
}

/* Listing costs by the mark, and shuffling by the vector. Only AVX-512's are a whole line wide. */
static bool are_few(const gwi_kernels *kernels, size_t marks, size_t count, size_t size) {
    return marks < count / SPARSE && (!kernels->keep_by_bytes || marks * 64 < count * size);
}

size_t gwi_keep_by_bytes(gwi_output *output, const uint8_t *mask, size_t left, const uint8_t *data,
                         size_t size, bool far) {
    const gwi_kernels *kernels = output->kernels;
    size_t words = gwi_min(left, GWI_STRIP) / 64;
    if (!kernels->keep_by_bytes || !gwi_has_size(GWI_LANE_SIZES, size) || words < SAMPLED_WORDS)
        return 0;
    if (size > 1 || !far) { /* even a few single bytes are in most lines */
        uint8_t bits[SAMPLED_WORDS * 8];
        kernels->mark_nonzero(bits, mask, SAMPLED_WORDS);
        if (are_few(kernels, kernels->count_marks(bits, SAMPLED_WORDS), SAMPLED_WORDS * 64, size))
            return 0;
    }
    size_t step = output->streams ? GWI_PIECE / 64 / size : words;
    for (size_t first = 0; first < words; first += step) {
        uint8_t *place = gwi_output_place(output);
        uint8_t *end =
            kernels->keep_by_bytes(place, data + first * 64 * size, size, mask + first * 64,
                                   gwi_min(step, words - first), route_of(output->streams, far));
        gwi_advance_output(output, (size_t)(end - place));
    }
    return words * 64;
}

void gwi_keep_marked(gwi_output *output, const gwi_strip *strip, const uint8_t *data, size_t size,
                     bool far) {
    stretch from = {strip->kernels, strip->bits, data, strip->words, size, far};
    size_t count = strip->count, marks = strip->marks, dropped = count - marks;
    if (marks == 0)
        return;
    bool shuffles = gwi_has_size(strip->kernels->shuffle_sizes, size);
    if (count < 64 || are_few(strip->kernels, marks, count, size)) {
        keep_few(from, gwi_claim_output(output, marks * size), marks);
        return;
    }
    if (output->streams && size <= GWI_PIECE / 64) {
        keep_streamed(from, output, shuffles);
        return;
    }
    uint8_t *out = gwi_claim_output(output, marks * size);
    if (dropped == 0)
        memcpy(out, data, count * size);
    else if (shuffles)
        keep_shuffled(from, out);
    else if (dropped < count / DENSE && dropped * SHORTEST_RUN < count * size)
        keep_runs(strip, out, data, size);
    else
        keep_listed(from, out);
}
