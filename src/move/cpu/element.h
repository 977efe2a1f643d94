/* Loads, copies and prefetches at any alignment, and loops made for the common element sizes. */
#ifndef GWI_MOVE_CPU_ELEMENT_H
#define GWI_MOVE_CPU_ELEMENT_H

#include "base/numbers.h"
#include "move/cpu/kernels.h"

#include <string.h>

#define GWI_INLINE static inline __attribute__((always_inline))

/* Calls the GWI_INLINE `loop(size, ...)` with a constant size if that is a common one. */
#define GWI_WITH_SIZE(loop, size, ...)                                                             \
    ((size) == 4    ? loop(4, __VA_ARGS__)                                                         \
     : (size) == 8  ? loop(8, __VA_ARGS__)                                                         \
     : (size) == 1  ? loop(1, __VA_ARGS__)                                                         \
     : (size) == 2  ? loop(2, __VA_ARGS__)                                                         \
     : (size) == 12 ? loop(12, __VA_ARGS__)                                                        \
     : (size) == 16 ? loop(16, __VA_ARGS__)                                                        \
                    : loop(size, __VA_ARGS__))

/* The same for a size that is one of GWI_LANE_SIZES. */
#define GWI_WITH_LANE_SIZE(loop, size, ...)                                                        \
    ((size) == 1   ? loop(1, __VA_ARGS__)                                                          \
     : (size) == 2 ? loop(2, __VA_ARGS__)                                                          \
     : (size) == 4 ? loop(4, __VA_ARGS__)                                                          \
                   : loop(8, __VA_ARGS__))

enum {
    GWI_LINE = 64,           /* bytes in a cache line */
    GWI_STREAM_AHEAD = 2048, /* how many bytes ahead a sequential stream is prefetched */
};

GWI_INLINE size_t gwi_max(size_t a, size_t b) {
    return a > b ? a : b;
}

/* Little-endian. */
GWI_INLINE uint64_t gwi_load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

GWI_INLINE void gwi_store64(void *bytes, uint64_t word) {
    word = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
    memcpy(bytes, &word, 8);
}

/* As gwi_index_at, but sure to be one load. */
GWI_INLINE uint32_t gwi_index(const uint8_t *indices, size_t position) {
    uint32_t word;
    memcpy(&word, indices + position * 4, 4);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap32(word);
}

GWI_INLINE void gwi_copy_ends(uint8_t *to, const uint8_t *from, size_t size, size_t end) {
    memcpy(to, from, end);
    memcpy(to + size - end, from + size - end, end);
}

/* memcpy, without a call for a small size that is known only at run time. */
GWI_INLINE void gwi_copy(uint8_t *to, const uint8_t *from, size_t size) {
    if (__builtin_constant_p(size) || size > 64 || size < 2)
        memcpy(to, from, size);
    else if (size > 32)
        gwi_copy_ends(to, from, size, 32);
    else if (size > 16)
        gwi_copy_ends(to, from, size, 16);
    else if (size > 8)
        gwi_copy_ends(to, from, size, 8);
    else if (size > 4)
        gwi_copy_ends(to, from, size, 4);
    else
        gwi_copy_ends(to, from, size, 2);
}

GWI_INLINE void gwi_gather_singly(size_t size, uint8_t *out, const uint8_t *data,
                                  const uint8_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, data + gwi_index(indices, i) * size, size);
}

/* Only a hint: it reads nothing and cannot fault, so `offset` may lie past the span. */
GWI_INLINE void gwi_prefetch(const void *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset)); // NOLINT(*-no-int-to-ptr)
}

GWI_INLINE void gwi_prefetch_run(const void *base, size_t offset, size_t bytes) {
    for (size_t done = 0; done < bytes; done += GWI_LINE)
        gwi_prefetch(base, offset + done);
}

GWI_INLINE void gwi_prefetch_route(gwi_route route, const void *data, const void *out) {
    if (route != GWI_IN_CACHE)
        gwi_prefetch(data, GWI_STREAM_AHEAD);
    if (route == GWI_MEMORY_TO_MEMORY)
        gwi_prefetch(out, GWI_STREAM_AHEAD);
}

/* Into the second cache, which can wait for more lines than the first. An element whose size is not
 * a power of two often lies in two lines. */
GWI_INLINE void gwi_prefetch_element(const void *base, size_t offset, size_t size) {
    uintptr_t address = (uintptr_t)base + offset;
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(*-no-int-to-ptr)
    if (size > 16 || (size & (size - 1)))
        __builtin_prefetch((const void *)(address + size - 1), 0, 2); // NOLINT(*-no-int-to-ptr)
}

#endif
