/* How and when each rank of a job ended, and from that and the findings, which failed first. */
#ifndef GWI_RUN_RANKS_H
#define GWI_RUN_RANKS_H

#include "run/findings.h"

/* Times are microseconds on the clock of the fact "time_us". Equal ones are in no known order. */
typedef struct gwi_rank_end {
    int64_t rank, arrived_at, ending_at;
    int wait_status;     /* or GWI_UNKNOWN_ENDING */
    bool is_doubtful;    /* it failed, but a later process of its rank ended well */
    char exception[512]; /* the first line of an uncaught one, or empty */
} gwi_rank_end;

typedef struct gwi_rank_ends {
    gwi_rank_end *list; /* one for each rank */
    size_t count;
    bool is_incomplete;
} gwi_rank_ends;

void gwi_note_rank_end(gwi_rank_ends *all, const gwi_rank_end *end);

/* For a job that has failed. Prints nothing if it had one rank, or the order is not known. */
void gwi_print_first_rank(const gwi_rank_ends *ends, const gwi_findings *findings, FILE *stream);

#endif
