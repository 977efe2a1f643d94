/* The rows of catalog/rules. A rule is the particular cause of a failure, with a stable name. */
#ifndef GWI_CATALOG_RULES_H
#define GWI_CATALOG_RULES_H

#include <gpuwhy/catalog.h>

/* "launch-empty" is GWI_RULE_LAUNCH_EMPTY. */
typedef enum gwi_rule_id {
#include "catalog/rule_ids.inc"
    GWI_RULE_COUNT
} gwi_rule_id;

typedef struct gwi_api_code {
    gw_api api;
    int32_t code;
} gwi_api_code;

typedef struct gwi_rule_row {
    const char *name, *meaning, *fix;
    size_t status_count;          /* 0 if it can explain any failure */
    const gwi_api_code *statuses; /* the usual one first */
} gwi_rule_row;

extern const gwi_rule_row gwi_rules[GWI_RULE_COUNT];

/* In any letter case. NULL if there is none. */
const gwi_rule_row *gwi_find_rule(const char *name);

#endif
