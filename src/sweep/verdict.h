/* What a program did about one injected failure. */
#ifndef GWI_SWEEP_VERDICT_H
#define GWI_SWEEP_VERDICT_H

#include "sweep/trial.h"

typedef enum gwi_outcome {
    GWI_HANDLED,
    GWI_IGNORED,
    GWI_CRASHED,
    GWI_HUNG,
    GWI_NOT_REACHED, /* the program made fewer such calls this time, or in another order */
    GWI_OUTCOMES
} gwi_outcome;

const char *gwi_outcome_name(gwi_outcome outcome);

typedef enum gwi_comparison {
    GWI_EXACT,
    GWI_WITHOUT_NUMBERS,
    GWI_UNSTEADY
} gwi_comparison;

typedef struct gwi_site_result {
    const gwi_finding *site;
    char spec[160];
    gwi_outcome outcome;
    char why[1024];
    long long leaked;
    double seconds;
} gwi_site_result;

enum {
    GWI_LONGEST_PLACE = 1100
};

/* The file and line, or else the module and address, or else nothing. */
void gwi_name_place(const gwi_finding *finding, char *name, size_t capacity);

/* How far two good runs agree in their output. */
gwi_comparison gwi_choose_comparison(const gwi_result *first, const gwi_result *second);

/* Fills in all but the site and the spec. */
void gwi_judge_trial(gwi_site_result *verdict, const gwi_result *trial, const gwi_result *good,
                     gwi_comparison comparison);

#endif
