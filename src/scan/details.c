#include "scan/details.h"

#include "base/ascii.h"
#include "error/text.h"
#include "match/knowledge.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEARBY_LINES = 2,
    FRAMEWORK_AHEAD = 1024,
    MOST_DIGITS = 18 /* that always fit 63 bits */
};

/* NULL unless the text starts with an integer as JSON spells it. */
static const char *after_number(const char *text) {
    const char *digits = text + (*text == '-');
    size_t count = strspn(digits, "0123456789");
    bool is_number = count > 0 && count <= MOST_DIGITS && (*digits != '0' || count == 1);
    return is_number ? digits + count : NULL;
}

static bool is_number_or_array(const char *value) {
    bool is_array = *value == '[';
    const char *end = after_number(value + is_array);
    while (is_array && end && *end == ',')
        end = after_number(end + 1);
    return end && strcmp(end, is_array ? "]" : "") == 0;
}

void gwi_set_found_fact(gwi_record *record, const char *key, const char *value) {
    gwi_record_set(record, 0, is_number_or_array(value) ? GWI_FACT_JSON : GWI_FACT_TEXT, key,
                   value);
}

void gwi_set_number_fact(gwi_record *record, const char *key, uint64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    gwi_set_found_fact(record, key, digits);
}

/* "3.50 GiB", "512.00M" or "48,000 bytes". Programs mean powers of two by MB too. */
static uint64_t bytes_of(const char *size) {
    static const char units[] = "kmgt";
    double value = 0, scale = 1;
    bool fraction = false;
    for (; *size && strchr("0123456789,. ", *size); size++) {
        fraction |= *size == '.';
        if (gwi_is_digit(*size)) {
            value = value * 10 + (*size - '0');
            scale *= fraction ? 10 : 1;
        }
    }
    const char *unit = *size ? strchr(units, gwi_lower(*size)) : NULL;
    value = value * (double)(unit ? UINT64_C(1024) << 10 * (unit - units) : 1) / scale;
    return value < (double)INT64_MAX ? (uint64_t)value : INT64_MAX;
}

static void set_once(gwi_record *record, const char *key, const char *value) {
    unsigned field = strcmp(key, "call") == 0 ? GW_FIELD_CALL : GW_FIELD_FILE;
    if (field == GW_FIELD_CALL || strcmp(key, "file") == 0) {
        if (!gwi_record_field(record, 0, field))
            gwi_record_set(record, 0, field, "", value);
    } else if (strcmp(key, "line") == 0) {
        if (!record->level[0].line)
            record->level[0].line = (uint32_t)strtoul(value, NULL, 10);
    } else if (!gwi_record_fact(record, 0, key)) {
        if (strcmp(key, "requested") == 0 || strcmp(key, "free") == 0 || strcmp(key, "total") == 0)
            gwi_set_number_fact(record, key, bytes_of(value));
        else
            gwi_set_found_fact(record, key, value);
    }
}

static void add_facts(gwi_record *record, const char *line, bool only_nearby) {
    for (gwi_fact_pattern *fact = gwi_fact_patterns; fact->pattern.regex; fact++) {
        if ((only_nearby && !fact->nearby) || !gwi_match(&fact->pattern, line))
            continue;
        const char *key;
        for (size_t i = 0; (key = gwi_group_name(i)); i++) {
            char value[GWI_MAX_LINE + 1];
            gwi_copy_slice(gwi_group(key), value, sizeof value);
            if (*value && !(strcmp(key, "call") == 0 && gw_entry_by_name(value)))
                set_once(record, key, value);
        }
    }
}

static void add_nearby_facts(gwi_record *record, const gwi_spot *spot) {
    gwi_lines lines;
    gwi_start_lines(&lines, gwi_lines_before(spot, NEARBY_LINES), spot->last);
    for (size_t after = 0; after < NEARBY_LINES && gwi_next_line(&lines, spot->last);) {
        after += lines.raw >= spot->end;
        add_facts(record, gwi_line_body(&lines), true);
    }
}

static void put_size(gwi_text *why, const char *before, const char *bytes, const char *after) {
    gwi_putf(why, "%s%s%s", before, gwi_size(strtoull(bytes, NULL, 10)).text, after);
}

static void add_reason(gwi_record *record) {
    const char *requested = gwi_record_fact(record, 0, "requested");
    const char *available = gwi_record_fact(record, 0, "free");
    const char *total = gwi_record_fact(record, 0, "total");
    const char *assertion = gwi_record_fact(record, 0, "assertion");
    const char *kernel = gwi_record_fact(record, 0, "kernel");
    char reason[GWI_MAX_TEXT];
    gwi_text why = gwi_text_in(reason, sizeof reason);
    if (assertion && kernel) {
        gwi_putf(&why, "kernel \"%s\" asserts `%s`, which was false", kernel, assertion);
    } else if (requested && record->level[0].error_class == GW_CLASS_OUT_OF_MEMORY) {
        put_size(&why, "", requested, " were requested");
        if (available)
            put_size(&why, " and ", available, total ? "" : " were free");
        if (available && total)
            put_size(&why, " of ", total, " were free");
    }
    if (gwi_finish(&why) > 0)
        gwi_record_set(record, 0, GW_FIELD_WHY, "", reason);
}

static const char *framework_in(const char *from, const char *to) {
    gwi_framework *it = gwi_frameworks;
    while (it->name && !gwi_match_in(&it->pattern, from, (size_t)(to - from), 0))
        it++;
    return it->name;
}

/* A rule's fix is more exact than one for its whole status or class, even a framework's. */
static bool serves(const gwi_framework_fix *fix, const gwi_record *record) {
    const char *rule = gwi_record_field(record, 0, GW_FIELD_RULE);
    if (rule)
        return strcmp(fix->serves, rule) == 0;
    return strcmp(fix->serves, gwi_record_field(record, 0, GWI_NAME)) == 0 ||
           strcmp(fix->serves, gw_class_name((gw_class)record->level[0].error_class)) == 0;
}

static void add_framework(gwi_record *record, const gwi_spot *spot) {
    const char *last =
        spot->last - spot->end > FRAMEWORK_AHEAD ? spot->end + FRAMEWORK_AHEAD : spot->last;
    const char *framework =
        record->level[0].api == GW_API_XID ? NULL : framework_in(spot->first, last);
    if (!framework || !gwi_record_field(record, 0, GWI_NAME))
        return;
    gwi_set_found_fact(record, "framework", framework);
    for (const gwi_framework_fix *it = gwi_framework_fixes; it->fix; it++) {
        if (strcmp(it->framework, framework) == 0 && serves(it, record))
            gwi_record_set(record, 0, GW_FIELD_FIX, "", it->fix);
    }
}

void gwi_add_details(gwi_record *record, const gwi_rule_row *rule, const gwi_spot *spot,
                     const char *line) {
    if (rule) {
        gwi_record_set(record, 0, GW_FIELD_RULE, "", rule->name);
        gwi_record_set(record, 0, GW_FIELD_WHY, "", rule->meaning);
        gwi_record_set(record, 0, GW_FIELD_FIX, "", rule->fix);
    }
    add_facts(record, line, false);
    add_nearby_facts(record, spot);
    add_reason(record);
    add_framework(record, spot);

    const gw_entry *entry = gw_entry_by_code((gw_api)record->level[0].api, record->level[0].code);
    record->level[0].asynchronous =
        entry && entry->asynchronous && !gwi_record_fact(record, 0, "assertion") &&
        (gwi_record_field(record, 0, GW_FIELD_CALL) || gwi_record_field(record, 0, GW_FIELD_FILE));
}
