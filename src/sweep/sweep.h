/* Learns a program's call sites, and fails each in a run of its own. */
#ifndef GWI_SWEEP_H
#define GWI_SWEEP_H

#include "sweep/verdict.h"

enum {
    GWI_MOST_JOBS = 256
};

typedef struct gwi_sweep {
    gwi_subject subject;
    double time_limit; /* 0 to choose one */
    size_t jobs;
    void (*progress)(size_t done, size_t total);

    gwi_result good;
    gwi_comparison comparison;
    gwi_site_result *verdicts; /* in the order in which the sites are first reached */
    size_t count;
} gwi_sweep;

/* A signal that ends the sweep first ends every process that it has started. */
gw_status gwi_run_sweep(gwi_sweep *sweep);

#endif
