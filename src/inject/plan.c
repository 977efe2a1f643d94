#include "inject/plan.h"

#include "base/ascii.h"
#include "base/hash.h"
#include "base/near.h"
#include "base/numbers.h"
#include "base/setting.h"
#include "catalog/apis.h"
#include "rules/rule.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MILLION = 1000000
};

typedef struct reading {
    const char *origin, *spec;
    const gwi_known_call *calls;
} reading;

#define refuse(from, problem, ...)                                                                 \
    gwi_broke(GWI_RULE_FAIL_SPEC, "%s has `%s`, " problem, (from).origin, (from).spec, __VA_ARGS__)

static gw_status malformed(reading from, const char *problem) {
    return refuse(from, "%s", problem);
}

static gw_status unknown_call(reading from, const char *name) {
    const gwi_known_call *near = NULL;
    size_t least = gwi_near_limit(strlen(name)) + 1;
    for (const gwi_known_call *it = from.calls; it->name; it++) {
        size_t distance = gwi_edit_distance(name, it->name);
        near = distance < least ? it : near;
        least = gwi_min(distance, least);
    }
    gw_status status = refuse(from, "and `%s` is no call that gpuwhy can make fail", name);
    return near ? gwi_fix(status, "did you mean `%s`?", near->name)
                : gwi_fix(status,
                          "name a call such as clCreateBuffer, cuMemAlloc or gw_buffer_alloc; the "
                          "manual's page on injection says which others can fail");
}

/* In whole numbers, since strtod would follow the program's locale. */
static const char *read_rate(const char *at, uint32_t *per_million) {
    char *end = (char *)at;
    uint64_t rate = gwi_is_digit(*at) ? gwi_product(strtoull(at, &end, 10), MILLION / 100) : 0;
    at = end;
    if (*at == '.') {
        for (uint64_t unit = MILLION / 1000; gwi_is_digit(*++at); unit /= 10)
            rate = gwi_sum(rate, unit * (uint64_t)(*at - '0'));
    }
    *per_million = (uint32_t)rate;
    return *at == '%' && rate > 0 && rate <= MILLION ? at + 1 : NULL;
}

static gw_status read_when(reading from, const char **at, gwi_injection *made) {
    made->first = 1;
    made->last = UINT64_MAX;
    made->per_million = MILLION;
    if (**at == '@') {
        const char *end = read_rate(*at + 1, &made->per_million);
        *at = end ? end : *at;
        return end ? gw_ok() : malformed(from, "whose rate is not from 0.0001% to 100%");
    }
    if (**at != '#')
        return gw_ok();
    char *end = NULL;
    errno = 0;
    made->first = gwi_is_digit((*at)[1]) ? strtoull(*at + 1, &end, 10) : 0;
    if (!end || made->first == 0)
        return malformed(from, "whose number is not 1 or more");
    if (errno != 0)
        return malformed(from, "whose number is too large");
    made->last = *end == '+' ? UINT64_MAX : made->first;
    *at = end + (*end == '+');
    return gw_ok();
}

/* By its number, or by its name with or without the prefix. */
static const gw_entry *find_status(const gwi_known_call *call, const char *text) {
    char *end, name[256];
    long number = strtol(text, &end, 10);
    if (end != text && !*end && *text > ' ') /* strtol passes over a form feed */
        return number == (int32_t)number ? gw_entry_by_code(call->api, (int32_t)number) : NULL;
    /* The API's names start as that of its success does, and most go on with "ERROR_". */
    const gw_entry *success = gw_entry_by_code(call->api, 0);
    const char *start = success ? success->name : "", *last = strrchr(start, '_');
    int length = last ? (int)(last + 1 - start) : (int)strcspn(start, "S");
    static const char *const middles[] = {"", "ERROR_", "Error"};
    for (size_t i = 0; i < GWI_COUNT(middles); i++) {
        snprintf(name, sizeof name, "%.*s%s%s", length, start, middles[i], text);
        if (gw_entry_by_name(name))
            return gw_entry_by_name(name);
    }
    return gw_entry_by_name(text);
}

static gw_status read_spec(reading from, gwi_injection *made) {
    size_t length = strcspn(from.spec, "#@= \t");
    char name[sizeof made->call];
    snprintf(name, sizeof name, "%.*s", (int)length, from.spec);
    const char *at = from.spec + length + strspn(from.spec + length, " \t");
    GWI_TRY(read_when(from, &at, made));
    at += strspn(at, " \t");
    if (length == 0 || *at != '=' || !*(at += 1 + strspn(at + 1, " \t")))
        return malformed(from, "which is not a call, `=` and a status");
    const gwi_known_call *call = gwi_find_call_in(from.calls, name);
    if (!call)
        return unknown_call(from, name);
    const gw_entry *entry = find_status(call, at);
    if (!entry || !gwi_can_return(call, entry->name))
        return gwi_fix(
            refuse(from, "and %s cannot return %s", call->name, entry ? entry->name : at),
            call->statuses ? "%suse one of these: %s"
                           : "%suse a failure that `gpuwhy list %s` shows",
            strchr(at, '=') ? "put commas between specs, and " : "",
            call->statuses ? call->statuses : gwi_api(call->api)->name);
    snprintf(made->call, sizeof made->call, "%s", call->name);
    made->api = (uint16_t)entry->api;
    made->code = entry->code;
    return gw_ok();
}

gw_status gwi_add_injections(gwi_plan *plan, const gwi_known_call *calls, const char *origin,
                             const char *specs) {
    while (*(specs += strspn(specs, GWI_AROUND_A_SETTING ","))) {
        if (plan->count == GWI_MOST_INJECTIONS)
            return gwi_fix(gwi_broke(GWI_RULE_FAIL_SPEC, "%s has more than %d specs", origin,
                                     GWI_MOST_INJECTIONS),
                           "join them with `#N+` or a rate, or use `gpuwhy sweep`");
        gwi_injection *made = &plan->list[plan->count];
        size_t whole = strcspn(specs, ",\r\n"), length = whole;
        while (strchr(GWI_AROUND_A_SETTING, specs[length - 1]))
            length--;
        snprintf(made->spec, sizeof made->spec, "%.*s", (int)gwi_min(length, sizeof made->spec),
                 specs);
        if (length >= sizeof made->spec)
            return malformed((reading){origin, made->spec, calls}, "which goes on for too long");
        GWI_TRY(read_spec((reading){origin, made->spec, calls}, made));
        plan->count++;
        specs += whole;
    }
    return gw_ok();
}

gw_status gwi_set_seed(gwi_plan *plan, const char *origin, const char *seed) {
    const char *digits = seed + strspn(seed, GWI_AROUND_A_SETTING);
    char *end;
    errno = 0;
    plan->seed = strtoull(digits, &end, 10);
    if (gwi_is_digit(*digits) && errno == 0 && !end[strspn(end, GWI_AROUND_A_SETTING)])
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_SETTING, "%s is \"%.80s\"", origin, seed),
                   "give a whole number from 0 to 2^64 - 1");
}

/* SplitMix64's mixer. The draw depends on nothing but these, so threads cannot change it. */
static uint64_t draw(uint64_t seed, const char *call, uint64_t number) {
    uint64_t mixed = gwi_hash_text(seed, call) + number * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

gw_status gwi_inject(gwi_plan *plan, const char *call) {
    gw_status status = gw_ok();
    for (gwi_injection *it = plan->list; it < plan->list + plan->count; it++) {
        if (strcmp(it->call, call) != 0)
            continue;
        uint64_t number = atomic_fetch_add(&it->seen, 1) + 1;
        if (gw_failed(status) || number < it->first || number > it->last ||
            draw(plan->seed, call, number) % MILLION >= it->per_million)
            continue;
        status = gwi_broke_as((gw_api)it->api, it->code, GWI_RULE_INJECTED,
                              "this failure was injected into call %" PRIu64 " of %s, by `%s`",
                              number, call, it->spec);
        gw_set_fact_uint(gw_set_fact(status, "injected", it->spec), "call_number", number);
        gw_set(status, GW_FIELD_CALL, "%s", call);
    }
    return status;
}
