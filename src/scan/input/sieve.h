/* Passes over the bytes that cannot report a GPU failure, at nearly the speed of memory. */
#ifndef GWI_SIEVE_H
#define GWI_SIEVE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    GWI_SIEVE_MARGIN = 128 /* bytes that must be readable on each side of a range */
};

typedef enum gwi_cues {
    GWI_TROUBLE_CUES,
    GWI_GPU_CUES
} gwi_cues;

typedef enum gwi_vectors {
    GWI_NO_VECTORS,
    GWI_AVX2,
    GWI_AVX512
} gwi_vectors;

/* Uses the widest vectors up to these that the processor has. */
void gwi_start_sieve(gwi_vectors most);

/* The first place in the range where a cue starts or an anchor stands, or NULL. */
const char *gwi_sift(gwi_cues which, const char *from, const char *to);

size_t gwi_count_line_feeds(const char *from, const char *to);

#endif
