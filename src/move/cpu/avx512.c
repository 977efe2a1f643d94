/* The kernels for AVX-512 with VBMI2: Ice Lake, Zen 4 and later. They compress in registers and
 * then store, because compressing into memory is very slow on Zen 4. */
#include "base/numbers.h"
#include "move/cpu/kernels.h"

#ifdef __x86_64__
#include "move/cpu/element.h"

#include <immintrin.h>
#include <pthread.h>

#define AVX512                                                                                     \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx512vbmi,avx512vbmi2,"             \
                          "avx512vpopcntdq,bmi,bmi2,popcnt")))

AVX512 GWI_INLINE __m512i load(const void *bytes) {
    return _mm512_loadu_si512(bytes);
}

AVX512 GWI_INLINE size_t ones(uint64_t word) {
    return (size_t)_mm_popcnt_u64(word);
}

/* A mask of the first `count` lanes, up to 64. */
AVX512 GWI_INLINE uint64_t first_lanes(size_t count) {
    return _bzhi_u64(UINT64_MAX, (unsigned)count);
}

AVX512 GWI_INLINE __m256i byte_numbers(void) {
    return _mm256_setr_epi64x(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110,
                              0x1f1e1d1c1b1a1918);
}

AVX512 static gwi_index_range index_range(const uint8_t *indices, size_t count) {
    if (count < 32)
        return gwi_portable_kernels.index_range(indices, count);
    const uint8_t *last = indices + count * 4 - 128;
    __m512i lowest = _mm512_min_epu32(load(indices), _mm512_min_epu32(load(last), load(last + 64)));
    __m512i highest =
        _mm512_max_epu32(load(indices), _mm512_max_epu32(load(last), load(last + 64)));
    for (indices += -(uintptr_t)indices % 64 / 4 * 4; indices < last; indices += 128) {
        gwi_prefetch_run(indices, GWI_STREAM_AHEAD, 128);
        __m512i a = load(indices), b = load(indices + 64);
        lowest = _mm512_min_epu32(lowest, _mm512_min_epu32(a, b));
        highest = _mm512_max_epu32(highest, _mm512_max_epu32(a, b));
    }
    return (gwi_index_range){_mm512_reduce_min_epu32(lowest), _mm512_reduce_max_epu32(highest)};
}

AVX512 static void mark_nonzero(uint8_t *bits, const uint8_t *bytes, size_t words) {
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++, bytes += 64) {
        gwi_prefetch(bytes, GWI_STREAM_AHEAD);
        gwi_store64(bits + i * 8, _mm512_test_epi8_mask(load(bytes), load(bytes)));
    }
}

AVX512 static size_t count_marks(const uint8_t *bits, size_t words) {
    __m512i sums = _mm512_popcnt_epi64(
        _mm512_maskz_loadu_epi64((__mmask8)first_lanes(words % 8), bits + words / 8 * 64));
#pragma GCC unroll 4
    for (size_t i = 0; i < words / 8; i++) {
        gwi_prefetch(bits, i * 64 + GWI_STREAM_AHEAD);
        sums = _mm512_add_epi64(sums, _mm512_popcnt_epi64(load(bits + i * 64)));
    }
    return (size_t)_mm512_reduce_add_epi64(sums);
}

AVX512 GWI_INLINE __m512i lowest_bit_number(__m512i lanes) {
    return _mm512_popcnt_epi32(
        _mm512_andnot_si512(lanes, _mm512_add_epi32(lanes, _mm512_set1_epi32(-1))));
}

AVX512 GWI_INLINE __m512i without_lowest_bit(__m512i lanes) {
    return lanes & _mm512_add_epi32(lanes, _mm512_set1_epi32(-1));
}

/* Lists up to 16 groups of 16 bits: all at once if none has more than two marks. */
AVX512 GWI_INLINE uint16_t *list_groups(uint16_t *positions, const uint16_t *groups,
                                        const uint16_t *starts, size_t count) {
    __mmask16 present = (__mmask16)first_lanes(count);
    __m512i first = _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(present, groups));
    __m512i second = without_lowest_bit(first), third = without_lowest_bit(second);
    if (_mm512_test_epi32_mask(third, third) == 0) {
        __m512i start = _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(present, starts));
        __m512i pairs = _mm512_add_epi32(start, lowest_bit_number(first)) |
                        _mm512_slli_epi32(_mm512_add_epi32(start, lowest_bit_number(second)), 16);
        __m512i both = first | _mm512_slli_epi32(second, 16);
        __mmask32 found = _mm512_test_epi16_mask(both, both);
        _mm512_storeu_si512(positions, _mm512_mask_compress_epi16(pairs, found, pairs));
        return positions + ones(found);
    }
    const __m256i numbers = _mm256_cvtepu8_epi16(_mm256_castsi256_si128(byte_numbers()));
    for (size_t i = 0; i < count; i++) {
        __m256i all = _mm256_add_epi16(numbers, _mm256_set1_epi16((short)starts[i]));
        _mm256_storeu_si256((void *)positions, _mm256_mask_compress_epi16(all, groups[i], all));
        positions += ones(groups[i]);
    }
    return positions;
}

/* First finds the groups of 16 bits that have a mark. */
AVX512 static void list_marks(uint16_t *positions, const uint8_t *bits, size_t words,
                              size_t marks) {
    (void)marks;
    uint16_t groups[GWI_LISTED_WORDS * 4 + 32], starts[GWI_LISTED_WORDS * 4 + 32];
    __m512i next_starts = _mm512_slli_epi16(_mm512_cvtepu8_epi16(byte_numbers()), 4);
    size_t found = 0;
    for (size_t i = 0; i < words; i += 8) {
        __m512i some = words - i >= 8 ? load(bits + i * 8)
                                      : _mm512_maskz_loadu_epi64((__mmask8)first_lanes(words - i),
                                                                 bits + i * 8);
        __mmask32 marked = _mm512_test_epi16_mask(some, some);
        _mm512_storeu_si512(groups + found, _mm512_mask_compress_epi16(some, marked, some));
        _mm512_storeu_si512(starts + found,
                            _mm512_mask_compress_epi16(next_starts, marked, next_starts));
        found += ones(marked);
        next_starts = _mm512_add_epi16(next_starts, _mm512_set1_epi16(512));
    }
    for (size_t i = 0; i < found; i += 16)
        positions = list_groups(positions, groups + i, starts + i, gwi_min(found - i, 16));
}

AVX512 GWI_INLINE __m512i offsets_from(const uint8_t *indices, uint32_t first) {
    return _mm512_sub_epi32(load(indices), _mm512_set1_epi32((int)first));
}

AVX512 GWI_INLINE bool all_below(__m512i offsets, int power_of_two) {
    return _mm512_test_epi32_mask(offsets, _mm512_set1_epi32(-power_of_two)) == 0;
}

/* The low halves of the lanes of both, in order. */
AVX512 GWI_INLINE __m512i narrow_words(__m512i a, __m512i b) {
    return _mm512_permutex2var_epi16(a, _mm512_slli_epi16(_mm512_cvtepu8_epi16(byte_numbers()), 1),
                                     b);
}

AVX512 GWI_INLINE __m512i narrow_to_bytes(__m512i a, __m512i b, __m512i c, __m512i d) {
    __m512i fourths = _mm512_broadcast_i64x4(_mm256_slli_epi16(byte_numbers(), 2));
    return _mm512_mask_blend_epi64(0xf0, _mm512_permutex2var_epi8(a, fourths, b),
                                   _mm512_permutex2var_epi8(c, fourths, d));
}

/* Gathers 64 bytes, if they are among the 128 from the first on. */
AVX512 GWI_INLINE bool gather_line(size_t size, uint8_t *out, const uint8_t *data,
                                   const uint8_t *indices) {
    uint32_t first = gwi_index(indices, 0);
    __m512i low = load(data + first * size), high = load(data + first * size + 64);
    if (size == 8) {
        __m512i offsets = _mm512_cvtepu32_epi64(_mm256_sub_epi32(
            _mm256_loadu_si256((const void *)indices), _mm256_set1_epi32((int)first)));
        _mm512_storeu_si512(out, _mm512_permutex2var_epi64(low, offsets, high));
        return all_below(offsets, 16);
    }
    __m512i a = offsets_from(indices, first);
    if (size == 4) {
        _mm512_storeu_si512(out, _mm512_permutex2var_epi32(low, a, high));
        return all_below(a, 32);
    }
    __m512i b = offsets_from(indices + 64, first);
    if (size == 2) {
        _mm512_storeu_si512(out, _mm512_permutex2var_epi16(low, narrow_words(a, b), high));
        return all_below(a | b, 64);
    }
    __m512i c = offsets_from(indices + 128, first), d = offsets_from(indices + 192, first);
    _mm512_storeu_si512(out, _mm512_permutex2var_epi8(low, narrow_to_bytes(a, b, c, d), high));
    return all_below(a | b | c | d, 128);
}

AVX512 GWI_INLINE void gather_lines(size_t size, uint8_t *out, const uint8_t *data,
                                    const uint8_t *indices, size_t count, bool far) {
    for (size_t step = 64 / size; count > 0; count -= step, out += 64, indices += step * 4) {
        if (far) {
            gwi_prefetch(data, gwi_index(indices, 0) * size + GWI_STREAM_AHEAD);
            gwi_prefetch(out, GWI_STREAM_AHEAD);
        }
        if (!gather_line(size, out, data, indices))
            gwi_gather_singly(size, out, data, indices, step);
    }
}

AVX512 static void gather_nearby(uint8_t *out, const uint8_t *data, size_t size,
                                 const uint8_t *indices, size_t count, bool far) {
    GWI_WITH_LANE_SIZE(gather_lines, size, out, data, indices, count, far);
}

/* Scatters 16 bytes, if their indices ascend and are among the 32 from the first on. */
AVX512 GWI_INLINE bool scatter_group(uint8_t *out, const uint8_t *data, const uint8_t *indices) {
    uint32_t first = gwi_index(indices, 0);
    __m512i own = load(indices), offsets = offsets_from(indices, first);
    __m512i following = _mm512_alignr_epi32(_mm512_set1_epi32(-1), own, 1);
    if (_mm512_cmpgt_epu32_mask(own, following) || gwi_index(indices, 15) - first > 31 ||
        first > UINT32_MAX - 32)
        return false;
    __m128i bytes = _mm_loadu_si128((const void *)data);
    __m256i winners = _mm256_castsi128_si256(
        _mm_mask_compress_epi8(bytes, _mm512_cmpneq_epi32_mask(own, following), bytes));
    uint32_t targets =
        (uint32_t)_mm512_reduce_or_epi32(_mm512_sllv_epi32(_mm512_set1_epi32(1), offsets));
    _mm256_mask_storeu_epi8(out + first, targets,
                            _mm256_mask_expand_epi8(winners, targets, winners));
    return true;
}

AVX512 static void scatter_nearby_bytes(uint8_t *out, const uint8_t *data, const uint8_t *indices,
                                        size_t count) {
    for (; count > 0; count -= 16, data += 16, indices += 64) {
        gwi_prefetch(indices, GWI_STREAM_AHEAD);
        if (!scatter_group(out, data, indices))
            for (size_t i = 0; i < 16; i++)
                out[gwi_index(indices, i)] = data[i];
    }
}

/* Writes the marked ones of the lanes of `width` bytes, and returns their end. Unless it is
 * `exact`, which is slower, it writes a whole line. */
AVX512 GWI_INLINE uint8_t *keep_lanes(size_t width, bool exact, uint8_t *out, __m512i lanes,
                                      uint64_t marks) {
    marks &= UINT64_MAX >> (64 - 64 / width);
    /* Merging into the source spares Zen 4 and 5 a false dependency on the result's register. */
    lanes = width == 1   ? _mm512_mask_compress_epi8(lanes, marks, lanes)
            : width == 2 ? _mm512_mask_compress_epi16(lanes, (__mmask32)marks, lanes)
            : width == 4 ? _mm512_mask_compress_epi32(lanes, (__mmask16)marks, lanes)
                         : _mm512_mask_compress_epi64(lanes, (__mmask8)marks, lanes);
    size_t bytes = ones(marks) * width;
    if (exact)
        _mm512_mask_storeu_epi8(out, first_lanes(bytes), lanes);
    else
        _mm512_storeu_si512(out, lanes);
    return out + bytes;
}

/* The marks of the lanes of a word's `line`th line. An element of 12 bytes is three lanes of 4, and
 * one of 16 is two lanes of 8. */
AVX512 GWI_INLINE uint64_t marks_of_line(size_t size, uint64_t word, size_t line) {
    if (size == 12)
        return _pdep_u64(word >> line / 3 * 16, 0x249249249249) * 7 >> line % 3 * 16;
    if (size == 16)
        return _pdep_u64(word >> line / 8 * 32, 0x5555555555555555) * 3 >> line % 8 * 8;
    return word >> line * (64 / size);
}

/* Elements with their mask, as bits if it is `packed` and otherwise as bytes. */
typedef struct masked {
    const uint8_t *data, *mask;
    bool packed;
} masked;

AVX512 GWI_INLINE uint64_t word_at(masked from, size_t word) {
    if (from.packed)
        return gwi_load64(from.mask + word * 8);
    return _mm512_test_epi8_mask(load(from.mask + word * 64), _mm512_set1_epi8(-1));
}

AVX512 GWI_INLINE uint8_t *shuffle_word(size_t size, gwi_route route, uint8_t *out, masked from,
                                        size_t word) {
    size_t width = size == 12 ? 4 : gwi_min(size, 8);
    uint64_t marks = word_at(from, word);
    const uint8_t *data = from.data + word * 64 * size;
    if (route != GWI_IN_CACHE && !from.packed)
        gwi_prefetch(from.mask, word * 64 + GWI_STREAM_AHEAD);
#pragma GCC unroll 16
    for (size_t line = 0; line < size; line++, data += 64) {
        gwi_prefetch_route(route, data, out);
        out = keep_lanes(width, route == GWI_MEMORY_TO_MEMORY, out, load(data),
                         marks_of_line(size, marks, line));
    }
    return out;
}

/* Only from memory to memory are the stores exact, as that costs no time there. In the cache, the
 * last words go that way, and cover what the others overran. */
AVX512 GWI_INLINE uint8_t *shuffle_words(size_t size, uint8_t *out, masked from, size_t words,
                                         gwi_route route) {
    size_t whole = route == GWI_IN_CACHE ? words : 0, word = 0;
    for (; route == GWI_MEMORY_TO_BUFFER && word < words; word++)
        out = shuffle_word(size, GWI_MEMORY_TO_BUFFER, out, from, word);
    for (size_t covered = 0; whole > 0 && covered < 64;)
        covered += ones(word_at(from, --whole)) * size;
    for (; word < whole; word++)
        out = shuffle_word(size, GWI_IN_CACHE, out, from, word);
    for (; word < words; word++)
        out = shuffle_word(size, GWI_MEMORY_TO_MEMORY, out, from, word);
    return out;
}

AVX512 static uint8_t *keep_by_shuffles(uint8_t *out, const uint8_t *data, size_t size,
                                        const uint8_t *bits, size_t words, gwi_route route) {
    masked from = {data, bits, true};
    return size == 12   ? shuffle_words(12, out, from, words, route)
           : size == 16 ? shuffle_words(16, out, from, words, route)
                        : GWI_WITH_LANE_SIZE(shuffle_words, size, out, from, words, route);
}

AVX512 static uint8_t *keep_by_bytes(uint8_t *out, const uint8_t *data, size_t size,
                                     const uint8_t *mask, size_t words, gwi_route route) {
    masked from = {data, mask, false};
    return GWI_WITH_LANE_SIZE(shuffle_words, size, out, from, words, route);
}

AVX512 GWI_INLINE __m512i load_set(const gwi_byte_set *set) {
    return _mm512_broadcast_i64x4(_mm256_loadu_si256((const void *)set->bits));
}

/* Bits 3 to 7 choose a byte of the set, which is there twice so that a
 * stray bit 8 does no harm. */
AVX512 GWI_INLINE uint64_t in_set(__m512i bytes, __m512i set) {
    const __m512i bit_values = _mm512_set1_epi64((long long)0x8040201008040201);
    return _mm512_test_epi8_mask(_mm512_permutexvar_epi8(_mm512_srli_epi16(bytes, 3), set),
                                 _mm512_permutexvar_epi8(bytes, bit_values));
}

AVX512 GWI_INLINE size_t count_few_passing(const uint8_t *bytes, size_t count, __m512i set) {
    return ones(in_set(_mm512_maskz_loadu_epi8(first_lanes(count), bytes), set) &
                first_lanes(count));
}

/* Goes backwards, so that what `split` needs first is still in the cache. */
AVX512 static size_t count_passing(const uint8_t *bytes, size_t count,
                                   const gwi_byte_set *passing) {
    __m512i set = load_set(passing);
    size_t tail = gwi_min((uintptr_t)(bytes + count) % 64, count);
    count -= tail;
    size_t passed = count_few_passing(bytes + count, tail, set);
#pragma GCC unroll 4
    for (; count >= 64; count -= 64) {
        gwi_prefetch(bytes, count - GWI_STREAM_AHEAD);
        passed += ones(in_set(load(bytes + count - 64), set));
    }
    return passed + count_few_passing(bytes, count, set);
}

AVX512 static size_t split(gwi_room passed, gwi_room failed, const uint8_t *bytes, size_t count,
                           const gwi_byte_set *passing) {
    __m512i set = load_set(passing);
    const uint8_t *start = passed.next;
    for (; count >= 64 && passed.end - passed.next >= 64 && failed.end - failed.next >= 64;
         count -= 64, bytes += 64) {
        gwi_prefetch(bytes, GWI_STREAM_AHEAD);
        gwi_prefetch(passed.next, 4 * GWI_LINE);
        gwi_prefetch(failed.next, 4 * GWI_LINE);
        __m512i lanes = load(bytes);
        uint64_t passes = in_set(lanes, set);
        passed.next = keep_lanes(1, false, passed.next, lanes, passes);
        failed.next = keep_lanes(1, false, failed.next, lanes, ~passes);
    }
    for (size_t at = 0; at < count; at += 64) {
        uint64_t present = first_lanes(gwi_min(count - at, 64));
        __m512i lanes = _mm512_maskz_loadu_epi8(present, bytes + at);
        uint64_t passes = in_set(lanes, set);
        passed.next = keep_lanes(1, true, passed.next, lanes, passes & present);
        if (~passes & present)
            failed.next = keep_lanes(1, true, failed.next, lanes, ~passes & present);
    }
    return (size_t)(passed.next - start);
}

AVX512 static void stream_lines(uint8_t *out, const uint8_t *bytes, size_t lines) {
    for (size_t at = 0; at < lines * 64; at += 64)
        _mm512_stream_si512((void *)(out + at), load(bytes + at));
}

static const gwi_kernels *usable;

static void prepare(void) {
    static gwi_kernels kernels;
    const gwi_kernels *avx2 = gwi_avx2_kernels();
    if (!avx2 || !__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vbmi") || !__builtin_cpu_supports("avx512vbmi2") ||
        !__builtin_cpu_supports("avx512vpopcntdq"))
        return;
    kernels = (gwi_kernels){
        .index_range = index_range,
        .mark_nonzero = mark_nonzero,
        .mark_passing = avx2->mark_passing,
        .count_marks = count_marks,
        .list_marks = list_marks,
        .gather_sizes = GWI_LANE_SIZES,
        .gather_nearby = gather_nearby,
        .scatter_nearby_bytes = scatter_nearby_bytes,
        .shuffle_sizes = GWI_LANE_SIZES | GWI_SIZE(12) | GWI_SIZE(16),
        .keep_by_shuffles = keep_by_shuffles,
        .keep_by_bytes = keep_by_bytes,
        .count_passing = count_passing,
        .split = split,
        .stream_lines = stream_lines,
        .end_streaming = avx2->end_streaming,
    };
    usable = &kernels;
}

const gwi_kernels *gwi_avx512_kernels(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return usable;
}

#else
const gwi_kernels *gwi_avx512_kernels(void) {
    return NULL;
}
#endif
