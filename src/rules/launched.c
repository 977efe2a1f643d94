#include "rules/launched.h"

#include "error/text.h"
#include "rules/rule.h"

#include <string.h>

enum {
    ROOM_FOR_COUNTS = 80 /* a name's " (N times)", and the " and N more" that ends the list */
};

void gwi_add_launched(gwi_launched *launched, const char *name, uint64_t times) {
    size_t slot = 0;
    while (slot < launched->count && launched->kernels[slot].name != name)
        slot++;
    gwi_count_launched(launched, slot, name, times);
}

static void list(const gwi_launched *launched, char *names, size_t capacity) {
    gwi_text text = gwi_text_in(names, capacity);
    uint64_t unnamed = launched->total;
    for (size_t i = 0; i < launched->count; i++) {
        if (i > 0 && text.length + strlen(launched->kernels[i].name) + ROOM_FOR_COUNTS > capacity)
            break;
        gwi_putf(&text, "%s%s", i ? ", " : "", launched->kernels[i].name);
        if (launched->kernels[i].times > 1)
            gwi_putf(&text, " (%" PRIu64 " times)", launched->kernels[i].times);
        unnamed -= launched->kernels[i].times;
    }
    if (unnamed > 0)
        gwi_putf(&text, " and %" PRIu64 " more", unnamed);
    gwi_finish(&text);
}

gw_status gwi_blame_launches(gw_status failure, const gwi_launched *launched, const char *launcher,
                             const char *sync_switch) {
    gwi_set_rule(failure, GWI_RULE_EARLIER_LAUNCH);
    if (launched->total == 0)
        return gwi_add_why(failure,
                           "%s launched no kernel since its last good synchronisation, but other "
                           "code may have",
                           launcher);
    char names[GWI_MOST_LAUNCHED * 64];
    list(launched, names, sizeof names);
    gw_set_fact(failure, "launches", names);
    if (launched->count == 1)
        return gwi_add_why(gw_set_fact(failure, "kernel", launched->kernels[0].name),
                           "the only kernel that %s launched since its last good synchronisation "
                           "is %s",
                           launcher, names);
    gwi_add_why(failure, "launched since the last good synchronisation: %s", names);
    return gwi_fix_first(failure, "run with %s to learn which kernel it is", sync_switch);
}
