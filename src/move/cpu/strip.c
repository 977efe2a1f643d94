#include "move/cpu/strip.h"

#include "base/numbers.h"
#include "move/cpu/element.h"

static void begin(gwi_strip *strip, size_t left) {
    strip->count = left < 64 ? left : gwi_min(left / 64 * 64, GWI_STRIP);
    strip->words = gwi_divide_up(strip->count, 64);
    strip->bits = strip->own_bits;
}

static void clear_past_the_end(gwi_strip *strip) {
    if (strip->count < 64)
        gwi_store64(strip->own_bits,
                    gwi_load64(strip->own_bits) & (((uint64_t)1 << strip->count) - 1));
}

static void finish(gwi_strip *strip) {
    clear_past_the_end(strip);
    strip->marks = strip->kernels->count_marks(strip->bits, strip->words);
}

/* Without `passing`, the bytes that are not zero pass. */
void gwi_strip_from_passing(gwi_strip *strip, const uint8_t *bytes, const gwi_byte_set *passing,
                            size_t first, size_t left) {
    uint8_t padded[64] = {0};
    begin(strip, left);
    bytes = left < 64 ? memcpy(padded, bytes + first, left) : bytes + first;
    if (passing)
        strip->kernels->mark_passing(strip->own_bits, bytes, strip->words, passing);
    else
        strip->kernels->mark_nonzero(strip->own_bits, bytes, strip->words);
    finish(strip);
}

/* Reads one byte past the words. */
static void shift_words(uint8_t *restrict bits, const uint8_t *bytes, size_t words, size_t shift) {
    for (size_t at = 0; at < words * 8; at += 8)
        gwi_store64(bits + at, gwi_load64(bytes + at) >> shift | gwi_load64(bytes + at + 1)
                                                                     << (8 - shift));
}

void gwi_strip_from_mask(gwi_strip *strip, gwi_mask mask, size_t first, size_t left) {
    if (!mask.packed) {
        gwi_strip_from_passing(strip, mask.bytes, NULL, first, left);
        return;
    }
    const uint8_t *bytes = mask.bytes + (mask.first_bit + first) / 8;
    size_t shift = (mask.first_bit + first) % 8;
    begin(strip, left);
    if (left < 64) {
        uint8_t padded[9] = {0};
        memcpy(padded, bytes, gwi_divide_up(shift + left, 8));
        shift_words(strip->own_bits, padded, 1, shift);
    } else if (shift > 0) {
        shift_words(strip->own_bits, bytes, strip->words, shift);
    } else {
        strip->bits = bytes;
    }
    finish(strip);
}

void gwi_strip_invert(gwi_strip *inverse, const gwi_strip *strip) {
    const uint8_t *bits = strip->bits;
    inverse->kernels = strip->kernels;
    inverse->marks = strip->count - strip->marks;
    begin(inverse, strip->count);
    for (size_t at = 0, end = inverse->words * 8; at < end; at += 8)
        gwi_store64(inverse->own_bits + at, ~gwi_load64(bits + at));
    clear_past_the_end(inverse);
}
