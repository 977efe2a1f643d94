/* Finds statuses and rules from what a person types. */
#ifndef GWI_LOOKUP_H
#define GWI_LOOKUP_H

#include "match/reading.h"

enum {
    GWI_MAX_QUERY = GWI_MAX_LINE,
    GWI_MAX_MATCHES = 40
};

typedef struct gwi_matches {
    size_t count; /* likeliest first */
    const gw_entry *entry[GWI_MAX_MATCHES];
} gwi_matches;

typedef struct gwi_answer {
    gwi_matches found;
    gwi_matches renumbered;   /* had the number in an older release */
    gwi_matches near;         /* when nothing was found: misspelt, mentioned, or in another API */
    const gwi_rule_row *rule; /* that the line broke, or NULL */
    const gwi_rule_row *near_rule;
    gwi_clues clues;
    bool is_line;         /* the query is more than a number, a name or a message */
    bool by_number;       /* the answer rests on clues.number alone */
    bool by_common_words; /* or on a short message, which any program may print, and no API */
    bool is_guess;        /* or on how the failed call usually fails */
} gwi_answer;

/* The query past words such as "how to fix" or "what is". */
const char *gwi_subject_of(const char *query);

/* The query has at most GWI_MAX_QUERY bytes. Unless `only` is NULL, what other APIs have is merely
 * near. */
void gwi_look_up(const char *query, const gw_api *only, gwi_answer *answer);

#endif
