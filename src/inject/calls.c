#include "inject/calls.h"

#include "base/ascii.h"

#include <stdio.h>
#include <string.h>

const gwi_known_call gwi_known_calls[] = {
#include "inject/calls.inc"
    {.name = NULL},
};

/* A version, and then the mark of the per-thread default stream. Either may be left out. */
static bool is_cuda_suffix(const char *rest) {
    if (rest[0] == '_' && gwi_lower(rest[1]) == 'v' && gwi_is_digit(rest[2]))
        rest += strlen("_v2");
    return !*rest || gwi_same_but_case(rest, "_ptsz") || gwi_same_but_case(rest, "_ptds");
}

const gwi_known_call *gwi_find_call_in(const gwi_known_call *calls, const char *name) {
    char plain[64];
    bool cuda = gwi_lower(name[0]) == 'c' && gwi_lower(name[1]) == 'u' &&
                is_cuda_suffix(name + strcspn(name, "_"));
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(name, cuda ? "_" : ""), name);
    const gwi_known_call *call = calls;
    while (call->name && !gwi_same_but_case(call->name, plain))
        call++;
    return call->name ? call : NULL;
}

bool gwi_can_return(const gwi_known_call *call, const char *status_name) {
    const gw_entry *entry = call->statuses ? NULL : gw_entry_by_name(status_name);
    if (!call->statuses)
        return entry && entry->api == call->api && entry->failure;
    size_t length = strlen(status_name);
    for (const char *at = call->statuses; *at; at += strspn(at, " ")) {
        size_t own = strcspn(at, " ");
        if (own == length && memcmp(at, status_name, length) == 0)
            return true;
        at += own;
    }
    return false;
}
