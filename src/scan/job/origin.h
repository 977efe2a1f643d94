/* Who wrote a line, and when. */
#ifndef GWI_ORIGIN_H
#define GWI_ORIGIN_H

#include "scan/input/lines.h"

enum {
    GWI_NO_RANK = -1,
    GWI_MAX_HOST = 255
};

/* Logs leave out the year or the date, which are then 0. */
typedef struct gwi_time {
    bool known;
    int year;
    int day;             /* grows through the year */
    int64_t microsecond; /* of the day */
} gwi_time;

typedef struct gwi_origin {
    uint64_t order; /* of reading */
    uint64_t log_index;
    int64_t rank;
    gwi_time time;
} gwi_origin;

gwi_time gwi_time_from_epoch(int64_t microseconds);

/* From the line, or else from the file's name. */
int64_t gwi_rank_of(const gwi_spot *spot, const char *line);

/* From the line, or else from the nearest line before it that another rank did not write. */
gwi_time gwi_time_of(const gwi_spot *spot, int64_t rank);
void gwi_host_of(const gwi_spot *spot, const char *line, int64_t rank, char host[GWI_MAX_HOST + 1]);

/* Negative if the first was earlier by the clock, and 0 if the clocks do not tell. */
int gwi_compare_clocks(const gwi_origin *first, const gwi_origin *second);

/* By the clock, or else by the order of reading. */
bool gwi_is_earlier(const gwi_origin *first, const gwi_origin *second);

#endif
