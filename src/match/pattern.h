/* Regular expressions, by PCRE2. One thread at a time may use this. */
#ifndef GWI_PATTERN_H
#define GWI_PATTERN_H

#include "base/slice.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct gwi_pattern {
    const char *const *keys; /* if not NULL, a match needs one of these in the text, in any case */
    const char *regex;
    void *compiled;    /* at its first use */
    size_t bytes_read; /* counted until it has machine code */
} gwi_pattern;

/* Whether a pattern could not be compiled or ran out of memory, so that a match may have been
 * missed. */
bool gwi_patterns_failed(void);

bool gwi_has_key(const gwi_pattern *pattern, const char *lower_case_text);
bool gwi_match_in(gwi_pattern *pattern, const char *text, size_t length, size_t from);
bool gwi_match(gwi_pattern *pattern, const char *text);

/* These describe the latest match. */
gwi_slice gwi_matched(void);
gwi_slice gwi_group(const char *name);
long long gwi_group_number(const char *name, long long absent); /* decimal, or hex after 0x */
const char *gwi_group_name(size_t index);                       /* NULL past the last */

#endif
