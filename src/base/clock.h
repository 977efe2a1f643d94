#ifndef GWI_BASE_CLOCK_H
#define GWI_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t gwi_nanoseconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Since the machine started. */
static inline int64_t gwi_nanoseconds(void) {
    return gwi_nanoseconds_on(CLOCK_MONOTONIC);
}

#endif
