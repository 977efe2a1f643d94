/* What `gpuwhy explain` is asked. The input's size chooses the API that is named, if any. */
#include "fuzz.h"

#include "match/lookup.h"

#define BEFORE "\033[1;31m"
#define AFTER " \r\n"

static void check_matches(const gwi_matches *matches, const gw_api *only) {
    HOLDS(matches->count <= GWI_MAX_MATCHES);
    for (size_t i = 0; i < matches->count; i++) {
        const gw_entry *entry = matches->entry[i];
        HOLDS(entry == gw_entry_by_code(entry->api, entry->code));
        HOLDS(!only || entry->api == *only);
        for (size_t earlier = 0; earlier < i; earlier++)
            HOLDS(matches->entry[earlier] != entry);
    }
}

static void check_answer(const char *query, const gw_api *only, const gwi_answer *answer) {
    check_matches(&answer->found, only);
    check_matches(&answer->renumbered, only);
    check_matches(&answer->near, NULL);
    HOLDS(answer->near.count == 0 || answer->found.count + answer->renumbered.count == 0);
    for (size_t i = 0; answer->by_number && i < answer->found.count; i++)
        HOLDS(answer->clues.has_number &&
              (answer->found.entry[i]->code == answer->clues.number ||
               (i == 0 && answer->found.entry[i]->old_code == answer->clues.number)));
    for (size_t i = 0; i < answer->renumbered.count; i++)
        HOLDS(answer->renumbered.entry[i]->old_code == answer->clues.number);
    const gw_entry *named = gw_entry_by_name(query);
    if (named && !only)
        HOLDS(answer->found.count > 0 && answer->found.entry[0] == named);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > GWI_MAX_QUERY)
        return 0;
    char *query = as_argument(data, size);
    gw_api api = (gw_api)(size % 64);
    const gw_api *only = gw_api_name(api) ? &api : NULL;
    gwi_answer answer, again;
    gwi_look_up(query, only, &answer);
    check_answer(query, only, &answer);

    char *pasted = between(BEFORE, query, AFTER);
    if (strlen(pasted) <= GWI_MAX_QUERY && *query != ' ') { /* indented text may be source code */
        gwi_look_up(pasted, only, &again);
        HOLDS(again.found.count == answer.found.count);
        for (size_t i = 0; i < answer.found.count; i++)
            HOLDS(again.found.entry[i] == answer.found.entry[i]);
    }
    free(pasted);
    free(query);
    return 0;
}
