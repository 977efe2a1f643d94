/* What launchers, shells and runtimes say of a process that has ended: a signal or an exit code. */
#ifndef GWI_ENDINGS_H
#define GWI_ENDINGS_H

#include "scan/input/lines.h"

enum {
    GWI_STOPPED_PIDS = 256
};

/* The latest processes that their launcher has told to stop. */
typedef struct gwi_stopped {
    size_t count;
    int64_t pids[GWI_STOPPED_PIDS];
} gwi_stopped;

typedef struct gwi_death {
    const gwi_rule_row *rule; /* NULL if the line reports none */
    gwi_pattern *pattern;     /* whose groups are facts */
    const char *signal;       /* NULL if it exited */
    int64_t exit_code;        /* 0 if it is not known */
    int64_t rank;
    bool ends_attempt; /* torchrun has stopped all its ranks, and may start them again */
} gwi_death;

/* `writer` is the rank that wrote the line, which is seldom the one that it speaks of. */
gwi_death gwi_read_ending(gwi_stopped *stopped, const gwi_spot *spot, const gwi_lines *lines,
                          int64_t writer);

/* The rule for a process that has ended by it, or by an exit if it is 0. */
const gwi_rule_row *gwi_rule_of_signal(int number);

#endif
