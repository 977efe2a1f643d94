/* The kernels in plain C, for any processor. */
#include "move/cpu/element.h"
#include "move/cpu/kernels.h"

static gwi_index_range index_range(const uint8_t *indices, size_t count) {
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = gwi_index(indices, i);
        lowest = index < lowest ? index : lowest;
        highest = index > highest ? index : highest;
    }
    return (gwi_index_range){lowest, highest};
}

static void mark_nonzero(uint8_t *bits, const uint8_t *bytes, size_t words) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, top_bits_to_top_byte = 0x0002040810204081;
    for (size_t i = 0; i < words * 8; i++) {
        uint64_t eight = gwi_load64(bytes + i * 8);
        uint64_t top_bits = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
        bits[i] = (uint8_t)(top_bits * top_bits_to_top_byte >> 56);
    }
}

static void mark_passing(uint8_t *bits, const uint8_t *bytes, size_t words,
                         const gwi_byte_set *passing) {
    uint8_t passes[256];
    for (unsigned byte = 0; byte < 256; byte++)
        passes[byte] = gwi_byte_passes(passing, (uint8_t)byte);
    for (size_t i = 0; i < words; i++, bytes += 64) {
        uint64_t word = 0;
#pragma GCC unroll 64
        for (unsigned bit = 64; bit > 0; bit--)
            word = word * 2 + passes[bytes[bit - 1]];
        gwi_store64(bits + i * 8, word);
    }
}

static size_t count_marks(const uint8_t *bits, size_t words) {
    size_t marks = 0;
    for (size_t i = 0; i < words; i++)
        marks += (size_t)__builtin_popcountll(gwi_load64(bits + i * 8));
    return marks;
}

static void list_marks(uint16_t *positions, const uint8_t *bits, size_t words, size_t marks) {
    (void)marks;
    for (size_t i = 0; i < words; i++)
        for (uint64_t word = gwi_load64(bits + i * 8); word; word &= word - 1)
            *positions++ = (uint16_t)(i * 64 + (size_t)__builtin_ctzll(word));
}

const gwi_kernels gwi_portable_kernels = {
    .index_range = index_range,
    .mark_nonzero = mark_nonzero,
    .mark_passing = mark_passing,
    .count_marks = count_marks,
    .list_marks = list_marks,
};
