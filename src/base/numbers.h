/* Counting, and arithmetic that does not wrap. */
#ifndef GWI_BASE_NUMBERS_H
#define GWI_BASE_NUMBERS_H

#include <stdint.h>

#define GWI_COUNT(array) (sizeof(array) / sizeof(array)[0])

static inline const char *gwi_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline uint64_t gwi_min(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t gwi_divide_up(uint64_t number, uint64_t divisor) {
    return number / divisor + (number % divisor != 0); // NOLINT(*DivideZero): no caller passes 0
}

/* Each gives UINT64_MAX in place of a result that does not fit. */
static inline uint64_t gwi_sum(uint64_t left, uint64_t right) {
    return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

static inline uint64_t gwi_product(uint64_t left, uint64_t right) {
    uint64_t product;
    return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

#endif
