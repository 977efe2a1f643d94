/* The specs of --fail and GPUWHY_FAIL, and their seed. */
#include "fuzz.h"

#include "inject/calls.h"
#include "inject/plan.h"

#include <inttypes.h>

static bool same(const gwi_injection *first, const gwi_injection *second) {
    return strcmp(first->call, second->call) == 0 && first->api == second->api &&
           first->code == second->code && first->first == second->first &&
           first->last == second->last && first->per_million == second->per_million;
}

/* It is printed as it is, and repeated in the command that reproduces a failure. */
static void check_injection(const gwi_injection *it) {
    const gwi_known_call *call = gwi_find_call(it->call);
    const gw_entry *entry = gw_entry_by_code((gw_api)it->api, it->code);
    HOLDS(call && entry && entry->failure && gwi_can_return(call, entry->name));
    HOLDS(it->first >= 1 && (it->last == it->first || it->last == UINT64_MAX));
    HOLDS(it->per_million >= 1 && it->per_million <= 1000000);
    check_harmless(it->spec);

    gwi_plan alone = {0};
    HOLDS(!gw_failed(gwi_add_injections(&alone, gwi_known_calls, "--fail", it->spec)));
    HOLDS(alone.count == 1 && same(it, &alone.list[0]));
    for (uint64_t number = 1; number <= 4 && it->per_million == 1000000; number++) {
        gw_status status = gwi_inject(&alone, it->call);
        HOLDS(number >= it->first && number <= it->last ? gw_is(status, entry->api, entry->code)
                                                        : !gw_failed(status));
    }
}

static void check_same(char *specs, const gwi_plan *plan, bool refused) {
    gwi_plan again = {0};
    HOLDS(gw_failed(gwi_add_injections(&again, gwi_known_calls, "--fail", specs)) == refused);
    HOLDS(again.count == plan->count);
    for (size_t i = 0; i < plan->count; i++)
        HOLDS(same(&plan->list[i], &again.list[i]));
    free(specs);
}

static void check_seed(const char *text) {
    gwi_plan plan = {0};
    gw_status status = gwi_set_seed(&plan, "--seed", text);
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, plan.seed);
    if (gw_failed(status))
        check_refusal(status);
    else
        HOLDS(strstr(text, digits) && !strchr(text, '-'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *specs = as_argument(data, size);
    gwi_plan plan = {0};
    gw_status status = gwi_add_injections(&plan, gwi_known_calls, "--fail", specs);
    if (gw_failed(status))
        check_refusal(status);
    HOLDS(plan.count <= GWI_MOST_INJECTIONS);
    for (size_t i = 0; i < plan.count; i++)
        check_injection(&plan.list[i]);
    check_same(in_upper_case(specs), &plan, gw_failed(status));
    check_same(between(" \"", specs, "\"\r\n"), &plan, gw_failed(status));
    check_seed(specs);
    free(specs);
    return 0;
}
