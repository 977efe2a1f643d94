/* The arguments that every implementation of data movement shares. */
#ifndef GWI_MOVE_TYPES_H
#define GWI_MOVE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One byte for each element, which keeps it unless zero. If `packed`, one bit for each element, as
 * in Arrow: the lowest bit of a byte first, starting at bit `first_bit` of `bytes`. */
typedef struct gwi_mask {
    const uint8_t *bytes;
    bool packed;
    size_t first_bit; /* any value; ignored unless packed */
} gwi_mask;

typedef struct gwi_byte_set {
    uint8_t bits[32];
} gwi_byte_set;

static inline bool gwi_byte_passes(const gwi_byte_set *set, uint8_t byte) {
    return set->bits[byte >> 3] >> (byte & 7) & 1;
}

/* Indices are little-endian 32-bit words at any alignment. */
static inline uint32_t gwi_index_at(const void *indices, size_t position) {
    const uint8_t *word = (const uint8_t *)indices + position * 4;
    return (uint32_t)word[0] | (uint32_t)word[1] << 8 | (uint32_t)word[2] << 16 |
           (uint32_t)word[3] << 24;
}

#endif
