#include "rules/rule.h"

#include "error/record.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gw_status gwi_set_rule(gw_status failure, gwi_rule_id rule) {
    return gw_set(failure, GW_FIELD_RULE, "%s", gwi_rules[rule].name);
}

gw_status gwi_apply_rule(gw_status failure, gwi_rule_id rule) {
    return gwi_fix(gwi_set_rule(failure, rule), "%s", gwi_rules[rule].fix);
}

bool gwi_has_rule(gw_status status, gwi_rule_id rule) {
    char name[GWI_MAX_KEY];
    gw_get(status, GW_FIELD_RULE, name, sizeof name);
    return strcmp(name, gwi_rules[rule].name) == 0;
}

static gw_status record(gwi_api_code code, gwi_rule_id rule, const char *kernel, const char *format,
                        va_list arguments) {
    char why[GWI_MAX_TEXT + 8];
    vsnprintf(why, sizeof why, format, arguments);
    gw_status status = gwi_apply_rule(gw_make(code.api, code.code), rule);
    if (!kernel)
        return gw_set(status, GW_FIELD_WHY, "%s", why);
    gw_set_fact(status, "kernel", kernel);
    return gw_set(status, GW_FIELD_WHY, "kernel \"%s\": %s", kernel, why);
}

gw_status gwi_broke(gwi_rule_id rule, const char *why, ...) {
    va_list arguments;
    va_start(arguments, why);
    gw_status status = record(gwi_rules[rule].statuses[0], rule, NULL, why, arguments);
    va_end(arguments);
    return status;
}

gw_status gwi_broke_as(gw_api api, int32_t code, gwi_rule_id rule, const char *why, ...) {
    va_list arguments;
    va_start(arguments, why);
    gw_status status = record((gwi_api_code){api, code}, rule, NULL, why, arguments);
    va_end(arguments);
    return status;
}

gw_status gwi_kernel_broke(gwi_rule_id rule, gw_api api, const char *kernel, const char *why, ...) {
    const gwi_api_code *code = gwi_rules[rule].statuses,
                       *last = code + gwi_rules[rule].status_count - 1;
    while (code < last && code->api != api)
        code++;
    va_list arguments;
    va_start(arguments, why);
    gw_status status = record(*code, rule, kernel, why, arguments);
    va_end(arguments);
    return status;
}

gw_status gwi_fix_first(gw_status failure, const char *action, ...) {
    char first[256], rest[512];
    va_list arguments;
    va_start(arguments, action);
    vsnprintf(first, sizeof first, action, arguments);
    va_end(arguments);
    gw_get(failure, GW_FIELD_FIX, rest, sizeof rest);
    return gwi_fix(failure, "%s; %s", first, rest);
}

gw_status gwi_over_limit(gw_status status, uint64_t value, uint64_t limit) {
    return gw_set_fact_uint(gw_set_fact_uint(status, "value", value), "limit", limit);
}
