/* What the host and the kernels agree on. This file is also the start of the kernels' source. */
#ifndef GWI_MOVE_JOB_H
#define GWI_MOVE_JOB_H

#ifdef GROUP
#include <gpuwhy/kernel.h>
#define uint32_t gw_u32
#define uint64_t gw_u64
#else
#include <stdint.h>
#endif

typedef struct gwi_job {
    uint64_t out_at, data_at, control_at, table_at; /* bytes into the buffers */
    uint64_t count;
    uint64_t words;  /* in an element */
    uint64_t room;   /* the elements that the indices address, or that a compaction's `out` holds */
    uint32_t slots;  /* of the table: how many to clear or to use */
    uint32_t packed; /* whether the mask is bits */
    uint32_t shift;  /* its first bit, below 8 */
    uint32_t unused; /* no compiler may pad otherwise */
    uint32_t passing[8];
} gwi_job;

/* The start of the scratch buffer. The table follows it, unless it has a buffer of its own. */
typedef struct gwi_job_result {
    uint64_t total; /* of the elements that were chosen */
    uint32_t bad;   /* the lowest position with a bad index */
    uint32_t index; /* which the host copies here */
} gwi_job_result;

#define GWI_NONE_BAD 0xFFFFFFFFu

/* How many words a work-item loads before it stores one, to hide the latency of memory. */
#define GWI_DEPTH 4

/* A work-item selects among a piece of 16 elements in each of a tile's rows. */
#define GWI_PIECE 16
#define GWI_ROWS 4

#endif
