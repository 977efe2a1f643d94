/* A compiler's message: the place that it names, and the line of source that this is. */
#ifndef GWI_RULES_DIAGNOSTIC_H
#define GWI_RULES_DIAGNOSTIC_H

#include "base/slice.h"
#include "rules/program.h"

typedef struct gwi_diagnostic {
    gwi_slice file, message;
    gwi_slice quote;       /* the source as the log shows it */
    uint64_t line, column; /* the column is 0 if the compiler gives none */
} gwi_diagnostic;

/* Reads a line of a log, and the quote below it. Fails if the line names no place. */
bool gwi_read_diagnostic(const char *line, gwi_diagnostic *found);

typedef struct gwi_source_place {
    gwi_slice text; /* none if the place is in another file, or may be more than one line */
    gwi_slice file; /* to show, in place of a name that the compiler made up */
    uint64_t line;  /* in that file */
} gwi_source_place;

gwi_source_place gwi_place_in_source(const gwi_source *source, const gwi_diagnostic *found);

#endif
