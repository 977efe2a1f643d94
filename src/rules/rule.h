/* A check takes facts, and gives success or a failure that names a rule of catalog/rules. None
 * calls a driver. */
#ifndef GWI_RULE_H
#define GWI_RULE_H

#include "catalog/rules.h"
#include "error/status.h"

#include <inttypes.h>

/* A failure with this reason, and with the rule's usual status and its fix. */
GW_COLD_ gw_status gwi_broke(gwi_rule_id rule, const char *why, ...) GW_PRINTF_(2, 3);

/* The same, where the status depends on the call or on the API. */
GW_COLD_ gw_status gwi_broke_as(gw_api api, int32_t code, gwi_rule_id rule, const char *why, ...)
    GW_PRINTF_(4, 5);

/* The same with the rule's status in that API. The kernel's name, unless it is NULL, is added as a
 * fact and before the reason. */
GW_COLD_ gw_status gwi_kernel_broke(gwi_rule_id rule, gw_api api, const char *kernel,
                                    const char *why, ...) GW_PRINTF_(4, 5);

/* For a failure that is there already. The first keeps its fix, and the second gives the rule's. */
gw_status gwi_set_rule(gw_status failure, gwi_rule_id rule);
gw_status gwi_apply_rule(gw_status failure, gwi_rule_id rule);

bool gwi_has_rule(gw_status status, gwi_rule_id rule);

/* Replaces the fix with one that has this failure's own names and numbers. */
#define gwi_fix(status, ...) gw_set(status, GW_FIELD_FIX, __VA_ARGS__)

/* Puts an action before those that the fix has. */
gw_status gwi_fix_first(gw_status failure, const char *action, ...) GW_PRINTF_(2, 3);

/* Adds the facts "value" and "limit". */
gw_status gwi_over_limit(gw_status status, uint64_t value, uint64_t limit);

#endif
