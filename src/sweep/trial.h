/* One run of the program, in a process of its own that ends all that the run has started. */
#ifndef GWI_SWEEP_TRIAL_H
#define GWI_SWEEP_TRIAL_H

#include "run/findings.h"

#include <signal.h>

typedef struct gwi_subject {
    char **argv;
    const char *watcher;
    sigset_t signal_mask; /* that the program is to have */
} gwi_subject;

typedef struct gwi_result {
    int start_error, wait_status;
    bool timed_out;
    double seconds;
    uint64_t output_hash, hash_without_numbers; /* of standard output */
    long long live_objects;
    size_t count;
    gwi_finding *findings; /* without keys */
} gwi_result;

typedef struct gwi_trial {
    pid_t worker;
    FILE *answer;
} gwi_trial;

/* A time limit of 0 is none. Returns errno or 0. SIGTERM to the worker ends the trial. */
int gwi_start_trial(gwi_trial *trial, const gwi_subject *subject, const gwi_orders *orders,
                    double time_limit);

/* Once the worker has been waited for. */
gwi_result gwi_finish_trial(gwi_trial *trial);

void gwi_free_result(gwi_result *result);

#endif
