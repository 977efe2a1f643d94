/* Holds single arguments against the demands of catalog/functions/failures.toml. */
#include "base/numbers.h"
#include "catalog/codes.h"
#include "watch/cuda/call.h"
#include "watch/libraries/arguments.h"
#include "watch/libraries/rules/rules.h"
#include "watch/peek.h"

#include <stdio.h>
#include <stdlib.h>

#define LIST GWI_PATTERNS

enum {
    LONGEST_NAME = 64,
    MOST_DIMENSIONS = 8 /* a library refuses a longer array without looking into it */
};

typedef struct demand {
    const char *const *functions, *const *parameters;
    const char *least, *most, *below, *each;
    gwi_rule_id rule;
    char null;
    bool zero, wide;
} demand;

static const demand demands[] = {
#include "watch/libraries/rules/demands.inc"
};

/* Of a number, or of a product such as "rows * cols". False if it has none. */
static bool value_of(const gwi_library_call *call, const char *text, int64_t *value) {
    if (!text)
        return false;
    char *rest, name[LONGEST_NAME];
    *value = strtoll(text, &rest, 10);
    if (rest > text)
        return true;
    for (*value = 1; *text; text += strspn(text, " *")) {
        gwi_slice factor = {text, strcspn(text, " ")};
        gwi_copy_slice(factor, name, sizeof name);
        gwi_argument it;
        if (!gwi_find_argument(call, name, &it) || __builtin_mul_overflow(*value, it.number, value))
            return false;
        text += factor.length;
    }
    return true;
}

static bool breaks_bound(gw_status failure, const gwi_library_call *call, const demand *it,
                         const char *name, int64_t value) {
    int64_t limit;
    const char *relation, *bound;
    if (value_of(call, bound = it->least, &limit) && value < limit)
        relation = "at least";
    else if (value_of(call, bound = it->most, &limit) && value > limit)
        relation = "at most";
    else if (value_of(call, bound = it->below, &limit) && value >= limit)
        relation = "below";
    else
        return false;
    bool is_number = strspn(bound, "0123456789") > 0;
    gwi_add_why(failure, "`%s` is %" PRId64 ", and must be %s %" PRId64 "%s%s%s", name, value,
                relation, limit, is_number ? "" : " (`", is_number ? "" : bound,
                is_number ? "" : "`)");
    gw_set_fact_int(gw_set_fact_int(failure, "value", value), "limit", limit);
    return true;
}

static bool element_breaks(gw_status failure, const gwi_library_call *call, const demand *it,
                           const char *name, uintptr_t array) {
    int64_t count, wide = 0;
    int32_t narrow = 0;
    if (!value_of(call, it->each, &count) || count > MOST_DIMENSIONS)
        return false;
    size_t size = it->wide ? sizeof wide : sizeof narrow;
    for (int i = 0; i < count; i++, array += size) {
        char element[2 * LONGEST_NAME];
        snprintf(element, sizeof element, "%s[%d]", name, i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        if (!gwi_peek(it->wide ? (void *)&wide : &narrow, (const void *)array, size))
            return false;
        if (breaks_bound(failure, call, it, element, it->wide ? wide : narrow))
            return true;
    }
    return false;
}

static bool breaks(gw_status failure, const gwi_library_call *call, const demand *it,
                   const gwi_argument *argument, const char *name) {
    if (it->each)
        return element_breaks(failure, call, it, name, (uintptr_t)argument->number);
    if (it->null ? argument->kind != it->null : !strchr("iul", argument->kind))
        return false;
    if (argument->number != 0 || (!it->null && it->zero))
        return breaks_bound(failure, call, it, name, argument->number);
    const char *what = it->null ? "NULL" : "0";
    if (*name)
        gwi_add_why(failure, "`%s` is %s", name, what);
    else
        gwi_add_why(failure, "the first argument is %s", what);
    return true;
}

bool gwi_explain_by_demands(gw_status failure, const gwi_library_call *call) {
    for (const demand *it = demands; it < demands + GWI_COUNT(demands); it++) {
        if (!gwi_rule_fits(it->rule, failure) || !gwi_calls(call, it->functions))
            continue;
        bool is_first = true;
        for (gwi_argument at = gwi_arguments_of(call); gwi_next_argument(&at); is_first = false) {
            char name[LONGEST_NAME];
            gwi_copy_slice(at.name, name, sizeof name);
            bool applies = gwi_matches_any(name, it->parameters) ||
                           (is_first && gwi_matches_any("1", it->parameters));
            if (applies && breaks(failure, call, it, &at, name)) {
                gw_set_fact(gwi_apply_rule(failure, it->rule), "argument", *name ? name : NULL);
                return true;
            }
        }
    }
    return false;
}

gw_status gwi_suspect_null_handle(const gwi_library_call *call) {
    gwi_argument first = gwi_arguments_of(call);
    if (gwi_is_driver_or_runtime(gwi_stub_of(call)->function->api) || !gwi_next_argument(&first))
        return gw_ok();
    return gwi_broke_as(GW_API_JOB, GWI_JOB_PROCESS_CRASHED, GWI_RULE_NULL_HANDLE, "`%.*s` is NULL",
                        (int)first.name.length, first.name.start);
}
