/* Makes a record of what a failure's line, and those around it, say. */
#ifndef GWI_DETAILS_H
#define GWI_DETAILS_H

#include "error/record.h"
#include "scan/input/lines.h"

/* Adds the place, the facts, the reason and the fix to a record that has its code. `rule` may be
 * NULL. */
void gwi_add_details(gwi_record *record, const gwi_rule_row *rule, const gwi_spot *spot,
                     const char *line);

/* Digits become a number, and all else is text. */
void gwi_set_found_fact(gwi_record *record, const char *key, const char *value);
void gwi_set_number_fact(gwi_record *record, const char *key, uint64_t value);

#endif
