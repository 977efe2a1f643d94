/* Runs the watched program as a shell would, with the watcher in its environment. */
#ifndef GWI_RUN_PROGRAM_H
#define GWI_RUN_PROGRAM_H

#include "run/collector.h"

#include <limits.h>

/* The library that the drivers load, which lies beside the command. */
gw_status gwi_find_watcher(char path[PATH_MAX]);

/* Why the program will not get the hook on calls between shared libraries, or NULL if it will. */
const char *gwi_why_libraries_are_unseen(const char *watcher);

/* What to do about a program that was not found. */
const char *gwi_advice_on_missing(const char *program);

/* For a run that nobody attends. The program is killed at the time limit, unless that is 0, or on
 * SIGTERM. */
typedef struct gwi_supervision {
    double time_limit;
    bool timed_out;
} gwi_supervision;

/* Waits for the program, and sets its status as wait does. Without supervision, signals are passed
 * on. Returns errno if it could not be started, or else 0. */
int gwi_run_program(char **argv, const char *watcher, gwi_collector *collector,
                    gwi_supervision *supervision, int *wait_status);

/* Returns the program's exit status, or dies of the signal that it died of. */
int gwi_end_like(int wait_status);

#endif
