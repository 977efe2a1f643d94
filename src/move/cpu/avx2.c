/* The kernels for AVX2. They leave out its gather instruction, which microcode updates have made
 * slower than plain loads on many processors, and pext, which is slow on AMD's before Zen 3. */
#include "move/cpu/kernels.h"

#ifdef __x86_64__
#include "move/cpu/element.h"

#include <immintrin.h>
#include <pthread.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* For each mask of 8 elements, the positions of its set bits, a byte each. */
static uint64_t marked[256];
/* The same for elements that are two lanes wide: lanes 2p and 2p + 1 for each position p. */
static _Alignas(16) uint16_t marked_pairs[256][8];

AVX2 GWI_INLINE __m128i load8(const void *bytes) {
    return _mm_loadl_epi64(bytes);
}

AVX2 GWI_INLINE __m128i load16(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

AVX2 GWI_INLINE __m256i load32(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

AVX2 GWI_INLINE void store16(void *bytes, __m128i value) {
    _mm_storeu_si128(bytes, value);
}

AVX2 GWI_INLINE void store32(void *bytes, __m256i value) {
    _mm256_storeu_si256(bytes, value);
}

AVX2 GWI_INLINE size_t ones(uint64_t word) {
    return (size_t)_mm_popcnt_u64(word);
}

AVX2 GWI_INLINE uint32_t highest_lane(__m256i lanes) {
    __m128i top = _mm_max_epu32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    top = _mm_max_epu32(top, _mm_shuffle_epi32(top, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_max_epu32(top, _mm_shuffle_epi32(top, 0xb1)));
}

AVX2 static gwi_index_range index_range(const uint8_t *indices, size_t count) {
    if (count < 16)
        return gwi_portable_kernels.index_range(indices, count);
    const uint8_t *last = indices + count * 4 - 64;
    __m256i lowest = _mm256_min_epu32(load32(last), load32(last + 32));
    __m256i highest = _mm256_max_epu32(load32(last), load32(last + 32));
    for (; indices < last; indices += 64) {
        gwi_prefetch(indices, GWI_STREAM_AHEAD);
        __m256i a = load32(indices), b = load32(indices + 32);
        lowest = _mm256_min_epu32(lowest, _mm256_min_epu32(a, b));
        highest = _mm256_max_epu32(highest, _mm256_max_epu32(a, b));
    }
    return (gwi_index_range){~highest_lane(_mm256_xor_si256(lowest, _mm256_set1_epi8(-1))),
                             highest_lane(highest)};
}

AVX2 GWI_INLINE uint64_t nonzero_bytes(__m256i first, __m256i second) {
    __m256i zero = _mm256_setzero_si256();
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(first, zero));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(second, zero));
    return ~(low | high << 32);
}

AVX2 static void mark_nonzero(uint8_t *bits, const uint8_t *bytes, size_t words) {
    for (size_t i = 0; i < words; i++, bytes += 64) {
        gwi_prefetch(bytes, GWI_STREAM_AHEAD);
        gwi_store64(bits + i * 8, nonzero_bytes(load32(bytes), load32(bytes + 32)));
    }
}

/* Each byte's bit of the set: bits 3 to 6 choose a byte of one half, and bit 7 the half. */
AVX2 GWI_INLINE __m256i bits_in_set(__m256i bytes, __m256i low_half, __m256i high_half) {
    const __m256i bit_values = _mm256_set1_epi64x((long long)0x8040201008040201);
    const __m256i nibble = _mm256_set1_epi8(15);
    __m256i which = _mm256_and_si256(_mm256_srli_epi16(bytes, 3), nibble);
    __m256i eights = _mm256_blendv_epi8(_mm256_shuffle_epi8(low_half, which),
                                        _mm256_shuffle_epi8(high_half, which), bytes);
    return _mm256_and_si256(eights,
                            _mm256_shuffle_epi8(bit_values, _mm256_and_si256(bytes, nibble)));
}

AVX2 static void mark_passing(uint8_t *bits, const uint8_t *bytes, size_t words,
                              const gwi_byte_set *passing) {
    __m256i low = _mm256_broadcastsi128_si256(load16(passing->bits));
    __m256i high = _mm256_broadcastsi128_si256(load16(passing->bits + 16));
    for (size_t i = 0; i < words; i++, bytes += 64) {
        gwi_prefetch(bytes, GWI_STREAM_AHEAD);
        gwi_store64(bits + i * 8, nonzero_bytes(bits_in_set(load32(bytes), low, high),
                                                bits_in_set(load32(bytes + 32), low, high)));
    }
}

AVX2 static size_t count_marks(const uint8_t *bits, size_t words) {
    size_t marks = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++)
        marks += ones(gwi_load64(bits + i * 8));
    return marks;
}

/* Lists three bits of each word whether they are there or not, which spares most branches. */
AVX2 static void list_few_marks(uint16_t *positions, const uint8_t *bits, size_t words) {
    for (size_t i = 0; i < words; i++) {
        uint64_t word = gwi_load64(bits + i * 8);
        uint16_t *next = positions;
        positions += ones(word);
        do {
#pragma GCC unroll 3
            for (int step = 0; step < 3; step++, word = _blsr_u64(word))
                *next++ = (uint16_t)(i * 64 + _tzcnt_u64(word));
        } while (word);
    }
}

AVX2 static void list_marks(uint16_t *positions, const uint8_t *bits, size_t words, size_t marks) {
    if (marks < words * 3) {
        list_few_marks(positions, bits, words);
        return;
    }
    __m128i first = _mm_setzero_si128();
#pragma GCC unroll 8
    for (size_t i = 0; i < words * 8; i++) {
        size_t mask = bits[i];
        store16(positions, _mm_add_epi16(first, _mm_cvtepu8_epi16(load8(&marked[mask]))));
        positions += ones(mask);
        first = _mm_add_epi16(first, _mm_set1_epi16(8));
    }
}

/* 16 bytes at a time, if they are among the 32 from the first on. */
AVX2 static void gather_nearby_bytes(uint8_t *out, const uint8_t *data, const uint8_t *indices,
                                     size_t count) {
    for (size_t i = 0; i < count; i += 16, out += 16, indices += 64) {
        uint32_t first = gwi_index(indices, 0);
        __m256i base = _mm256_set1_epi32((int)first);
        /* Packing saturates, so an offset that is out of the window stays out. */
        __m256i halves = _mm256_packs_epi32(_mm256_sub_epi32(load32(indices), base),
                                            _mm256_sub_epi32(load32(indices + 32), base));
        __m128i offsets = _mm_shuffle_epi32(
            _mm_packs_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
            0xd8);
        if (_mm_testz_si128(offsets, _mm_set1_epi8(~31)))
            store16(out, _mm_blendv_epi8(_mm_shuffle_epi8(load16(data + first), offsets),
                                         _mm_shuffle_epi8(load16(data + first + 16), offsets),
                                         _mm_slli_epi16(offsets, 3)));
        else
            gwi_gather_singly(1, out, data, indices, 16);
    }
}

/* 8 words at a time, if they are among the 16 from the first on. */
AVX2 static void gather_nearby_words(uint8_t *out, const uint8_t *data, const uint8_t *indices,
                                     size_t count, bool far) {
    for (size_t i = 0; i < count; i += 8, out += 32, indices += 32) {
        uint32_t first = gwi_index(indices, 0);
        const uint8_t *window = data + (size_t)first * 4;
        if (far) {
            gwi_prefetch(window, GWI_STREAM_AHEAD);
            gwi_prefetch(out, GWI_STREAM_AHEAD);
        }
        __m256i offsets = _mm256_sub_epi32(load32(indices), _mm256_set1_epi32((int)first));
        __m256 low = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(load32(window), offsets));
        __m256 high =
            _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(load32(window + 32), offsets));
        __m256 is_high = _mm256_castsi256_ps(_mm256_slli_epi32(offsets, 28));
        if (_mm256_testz_si256(offsets, _mm256_set1_epi32(~15)))
            store32(out, _mm256_castps_si256(_mm256_blendv_ps(low, high, is_high)));
        else
            gwi_gather_singly(4, out, data, indices, 8);
    }
}

static void gather_nearby(uint8_t *out, const uint8_t *data, size_t size, const uint8_t *indices,
                          size_t count, bool far) {
    if (size == 1)
        gather_nearby_bytes(out, data, indices, count);
    else
        gather_nearby_words(out, data, indices, count, far);
}

AVX2 GWI_INLINE void keep_lanes(uint8_t *out, const uint8_t *data, const void *lanes) {
    store32(out, _mm256_permutevar8x32_epi32(load32(data), _mm256_cvtepu8_epi32(load8(lanes))));
}

AVX2 GWI_INLINE void keep_of_eight(size_t size, uint8_t *out, const uint8_t *data, size_t mask) {
    if (size == 1) {
        _mm_storel_epi64((void *)out, _mm_shuffle_epi8(load8(data), load8(&marked[mask])));
    } else if (size == 2) {
        store16(out, _mm_shuffle_epi8(load16(data), load16(marked_pairs[mask])));
    } else if (size == 4) {
        keep_lanes(out, data, &marked[mask]);
    } else {
        keep_lanes(out, data, marked_pairs[mask & 15]);
        keep_lanes(out + ones(mask & 15) * 8, data + 32, marked_pairs[mask >> 4]);
    }
}

AVX2 GWI_INLINE uint8_t *shuffle_words(size_t size, uint8_t *out, const uint8_t *data,
                                       const uint8_t *bits, size_t words, gwi_route route) {
    for (; words > 0; words--, bits += 8) {
#pragma GCC unroll 8
        for (size_t eight = 0; eight < 8; eight++, data += 8 * size) {
            if (eight * 8 * size % GWI_LINE == 0)
                gwi_prefetch_route(route, data, out);
            size_t mask = bits[eight];
            keep_of_eight(size, out, data, mask);
            out += ones(mask) * size;
        }
    }
    return out;
}

AVX2 static uint8_t *keep_by_shuffles(uint8_t *out, const uint8_t *data, size_t size,
                                      const uint8_t *bits, size_t words, gwi_route route) {
    return GWI_WITH_LANE_SIZE(shuffle_words, size, out, data, bits, words, route);
}

AVX2 static void stream_lines(uint8_t *out, const uint8_t *bytes, size_t lines) {
#pragma GCC unroll 2
    for (size_t at = 0; at < lines * 64; at += 32)
        _mm256_stream_si256((void *)(out + at), load32(bytes + at));
}

static void end_streaming(void) {
    _mm_sfence();
}

static const gwi_kernels *usable;

static void prepare(void) {
    static const gwi_kernels kernels = {
        .index_range = index_range,
        .mark_nonzero = mark_nonzero,
        .mark_passing = mark_passing,
        .count_marks = count_marks,
        .list_marks = list_marks,
        .gather_sizes = GWI_SIZE(1) | GWI_SIZE(4),
        .gather_nearby = gather_nearby,
        .shuffle_sizes = GWI_LANE_SIZES,
        .shuffle_overrun = 8,
        .keep_by_shuffles = keep_by_shuffles,
        .stream_lines = stream_lines,
        .end_streaming = end_streaming,
    };
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("popcnt"))
        return;
    for (unsigned mask = 0; mask < 256; mask++)
        for (unsigned position = 0, found = 0; position < 8; position++)
            if (mask >> position & 1) {
                marked[mask] |= (uint64_t)position << 8 * found;
                marked_pairs[mask][found++] = (uint16_t)(2 * position | (2 * position + 1) << 8);
            }
    usable = &kernels;
}

const gwi_kernels *gwi_avx2_kernels(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return usable;
}

#else
const gwi_kernels *gwi_avx2_kernels(void) {
    return NULL;
}
#endif
