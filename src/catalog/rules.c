#include "catalog/rules.h"

#include "base/ascii.h"

const gwi_rule_row gwi_rules[GWI_RULE_COUNT] = {
#include "catalog/rules.inc"
};

const gwi_rule_row *gwi_find_rule(const char *name) {
    for (const gwi_rule_row *row = gwi_rules; row < gwi_rules + GWI_RULE_COUNT; row++) {
        if (gwi_same_but_case(row->name, name))
            return row;
    }
    return NULL;
}
