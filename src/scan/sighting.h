/* The failure that a line of a log reports, whichever way it does. */
#ifndef GWI_SIGHTING_H
#define GWI_SIGHTING_H

#include "scan/job/endings.h"
#include "scan/job/suspects.h"

typedef struct gwi_log_sighting {
    gwi_failure_kind kind; /* its level has not `failed` if the line reports none */
    const gwi_rule_row *rule;
    gwi_pattern *pattern; /* whose groups are facts, or NULL */
    const char *signal;
    int64_t rank;
    bool ends_attempt;
    bool is_raised;                /* the line is that of an exception */
    char sequel[GWI_MAX_LINE + 1]; /* a later line that completed the message, or empty */
} gwi_log_sighting;

/* `lines` stands at one of the spot's lines, and `writer` is its rank. */
void gwi_read_sighting(gwi_stopped *stopped, const gwi_spot *spot, const gwi_lines *lines,
                       int64_t writer, gwi_log_sighting *found);

/* For one who has seen a process end, and has no log: by the line of its uncaught exception, or by
 * its signal, which is 0 for an exit. They set only the kind and the rule. */
void gwi_sight_exception(const char *line, gwi_log_sighting *found);
void gwi_sight_ending(int signal, gwi_log_sighting *found);

/* Tells the failures of one status apart. `exception` is its name and message, or NULL. */
uint64_t gwi_place_in_text(const char *rule, const char *exception, int64_t exit_code);

#endif
