/* What to do about a compiler's first error. */
#ifndef GWI_RULES_BUILD_FIX_H
#define GWI_RULES_BUILD_FIX_H

#include "rules/program.h"

typedef struct gwi_build_error {
    const char *message, *file;
    const char *line; /* of the source; empty if it is not at hand */
    uint64_t number;
} gwi_build_error;

/* Replaces the fix: with a specific one for a common mistake, or with where to look. */
gw_status gwi_fix_build(gw_status failure, const gwi_source *source, gwi_build_error error);

/* For a line of a log that names no place. Drivers often leave the word "error" out of these. */
bool gwi_refuses_options(const char *line);
const char *gwi_fix_for_linking(gw_status failure, const char *line); /* or NULL */

#endif
