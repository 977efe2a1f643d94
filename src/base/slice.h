#ifndef GWI_BASE_SLICE_H
#define GWI_BASE_SLICE_H

#include <stdbool.h>
#include <string.h>

/* A part of a text that someone else owns. No NUL ends it. */
typedef struct gwi_slice {
    const char *start; /* NULL if there is none */
    size_t length;
} gwi_slice;

static inline bool gwi_slice_is(gwi_slice slice, const char *text) {
    return slice.start && strlen(text) == slice.length &&
           memcmp(slice.start, text, slice.length) == 0;
}

/* What does not fit is cut. */
static inline void gwi_copy_slice(gwi_slice slice, char *out, size_t capacity) {
    size_t length = 0;
    if (slice.start) {
        length = slice.length < capacity ? slice.length : capacity - 1;
        memcpy(out, slice.start, length);
    }
    out[length] = '\0';
}

#endif
