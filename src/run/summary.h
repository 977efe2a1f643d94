#ifndef GWI_RUN_SUMMARY_H
#define GWI_RUN_SUMMARY_H

#include "error/text.h"
#include "run/findings.h"

/* The errors and warnings that were shown, but for a fallback to the CPU. */
size_t gwi_count_problems(const gwi_findings *all);

/* The status, the call and the place, on one line. */
void gwi_put_finding(gwi_text *text, gw_status status);

/* What --check-memory has left out, if anything. */
void gwi_print_unguarded(const gwi_shared *shared, FILE *stream);

/* Prints nothing if nothing was shown. */
void gwi_print_summary(const gwi_findings *all, FILE *stream);

#endif
