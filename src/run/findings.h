/* The findings of one run: each is shown and written once, and counted after that. */
#ifndef GWI_RUN_FINDINGS_H
#define GWI_RUN_FINDINGS_H

#include "run/report_file.h"
#include "watch/protocol.h"

#include <stdio.h>

enum {
    GWI_MOST_FINDINGS = 1 << 14
};

typedef struct gwi_finding {
    char *key;
    void *record; /* the bytes of a gw_record that are in use */
    size_t record_size;
    gwi_severity severity;
    uint64_t count;
    bool suppressed, shown;
    bool is_printed;  /* by a run within this one, or by the program's own check */
    bool is_fallback; /* to the CPU: a warning that is no problem of the run, and no cause */
    gwi_report_line line;
    gwi_ref outer_note;
} gwi_finding;

typedef struct gwi_findings {
    bool show_probes;
    void (*print)(gw_status finding); /* or NULL to show nothing */
    gwi_report_file *report;          /* or NULL */
    FILE *new_suppressions;           /* or NULL */
    int suppressions_error;

    gwi_finding *list; /* in the order of their first sight; none ever moves */
    size_t count;
    void *by_key;
    uint64_t unkept;         /* errors and warnings that found no room */
    gwi_finding *last_probe; /* of a process that failed soon after */
    bool withheld_any;       /* a process failed, and a library's failure in it is not shown */
} gwi_findings;

/* Takes a record that has its place, and adds `times` to its count. NULL if there is no room. */
gwi_finding *gwi_add_finding(gwi_findings *all, gw_status status, gwi_severity severity,
                             uint64_t times);

/* The same for one that a run within this one, or the program, has printed. */
gwi_finding *gwi_add_printed_finding(gwi_findings *all, gw_status status, gwi_severity severity);

gw_status gwi_status_of_finding(const gwi_finding *finding);

/* For a probe that is worth showing without --all. */
void gwi_show_finding(gwi_findings *all, gwi_finding *finding);

/* A run that is itself watched passes on what it shows, so that the run around it loses nothing. */
void gwi_join_outer_run(void);

/* Writes the final counts to the report. A run around this one gets them, and the APIs too. */
void gwi_finish_findings(gwi_findings *all, unsigned watched_apis);

#endif
