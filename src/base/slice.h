#ifndef GWI_BASE_SLICE_H
#define GWI_BASE_SLICE_H

#include <stddef.h>

/* A part of a text that someone else owns. No NUL ends it. */
typedef struct gwi_slice {
    const char *start; /* NULL if there is none */
    size_t length;
} gwi_slice;

#endif
