#include "inject/memory_limit.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "base/setting.h"
#include "error/text.h"
#include "rules/rule.h"

#include <string.h>

enum {
    MOST_DIGITS = 19 /* they fit 64 bits, so their product with a unit fits 128 */
};

/* A bare letter is binary, as it is for Slurm and Docker. 0 stands for no unit. */
static uint64_t bytes_in(const char *unit) {
    static const char prefixes[] = "kmgt";
    if (!*unit || strcmp(unit, "b") == 0 || strcmp(unit, "bytes") == 0)
        return 1;
    const char *prefix = strchr(prefixes, *unit++);
    bool binary = !*unit || strcmp(unit, "i") == 0 || strcmp(unit, "ib") == 0;
    if (!prefix || (!binary && strcmp(unit, "b") != 0))
        return 0;
    uint64_t bytes = 1;
    for (const char *it = prefixes; it <= prefix; it++)
        bytes *= binary ? 1024 : 1000;
    return bytes;
}

/* In whole numbers, since strtod would follow the program's locale. */
bool gwi_parse_size(const char *value, uint64_t memory, uint64_t *bytes) {
    __extension__ typedef unsigned __int128 wide;
    gwi_setting setting = gwi_trimmed(value);
    const char *at = setting.text;
    wide number = 0, scale = 1;
    unsigned digits = 0;
    for (bool fraction = false; gwi_is_digit(*at) || (*at == '.' && !fraction); at++) {
        fraction = fraction || *at == '.';
        if (*at != '.' && ++digits <= MOST_DIGITS) {
            number = number * 10 + (unsigned)(*at - '0');
            scale *= fraction ? 10 : 1;
        }
    }
    at += strspn(at, " ");
    bool share = strcmp(at, "%") == 0;
    uint64_t unit = share ? memory : bytes_in(at);
    scale *= share ? 100 : 1;
    /* "0.5" is more likely half of the memory than half of a byte, so it is refused. */
    bool is_sensible = share ? number <= scale : unit > 1 || (unit == 1 && scale == 1);
    if (digits == 0 || digits > MOST_DIGITS || !is_sensible)
        return false;
    wide result = number * unit / scale;
    *bytes = (uint64_t)result;
    return result <= UINT64_MAX;
}

uint64_t gwi_bytes_left(gwi_budget budget) {
    return budget.limit - gwi_min(budget.used, budget.limit);
}

gw_status gwi_over_budget(gwi_budget budget, uint64_t size) {
    uint64_t left = gwi_bytes_left(budget), needed = gwi_sum(budget.used, size);
    gw_status status = gwi_kernel_broke(
        GWI_RULE_MEMORY_LIMIT, budget.api, NULL,
        "the call asked for %s, with %s in use of the %s that %s %s, which leaves %s",
        gwi_size(size).text, gwi_size(budget.used).text, gwi_size(budget.limit).text,
        budget.device ? budget.device : "--memory-limit",
        budget.device ? "is limited to" : "allows", gwi_size(left).text);
    gw_set_fact_uint(gw_set_fact_uint(status, "requested", size), "used", budget.used);
    gw_set_fact_uint(gw_set_fact_uint(status, "free", left), "limit", budget.limit);
    gw_set_fact(status, "injected", budget.device ? NULL : "--memory-limit");
    if (size <= left) /* CUDA's watcher goes by what the allocation really took */
        return gwi_add_why(status, "the driver takes memory in larger pieces");
    return gwi_fix(status,
                   "free %" PRIu64 " byte%s of buffers, ask for at most %" PRIu64
                   ", or raise the limit of %" PRIu64 " to %" PRIu64,
                   needed - budget.limit, gwi_plural(needed - budget.limit), left, budget.limit,
                   needed);
}
