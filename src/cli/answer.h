/* What `gpuwhy explain` prints. */
#ifndef GWI_CLI_ANSWER_H
#define GWI_CLI_ANSWER_H

#include "match/lookup.h"
#include "scan/job/suspects.h"

void cli_print_rule(const gwi_rule_row *rule, bool as_json);

/* `root` is what a scan found for the first status, or NULL. */
void cli_print_answer(const gwi_answer *answer, const gwi_suspect *root, bool as_json);

/* To standard error, with the near misses. */
void cli_print_miss(const gwi_answer *answer, bool has_api, const char *query);

#endif
