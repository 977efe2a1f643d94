#include "move/predicates.h"

#include <gpuwhy/move.h>

#include "base/ascii.h"
#include "error/platform.h"
#include "rules/rule.h"

#include <string.h>

enum {
    BUILT_IN = 4,
    MOST_PREDICATES = 1024
};

/* Guarded by GWI_LOCK_STATE. */
static gwi_byte_set sets[MOST_PREDICATES];
static uint32_t set_count;

static gwi_byte_set tabulate(bool (*passes)(uint8_t byte, void *user), void *user) {
    gwi_byte_set set = {{0}};
    for (unsigned byte = 0; byte < 256; byte++)
        set.bits[byte / 8] |= (uint8_t)(passes((uint8_t)byte, user) << byte % 8);
    return set;
}

static bool passes_built_in(uint8_t byte, void *id) {
    switch (*(uint32_t *)id) {
    case GW_PREDICATE_NONZERO:
        return byte != 0;
    case GW_PREDICATE_DIGIT:
        return gwi_is_digit((char)byte);
    case GW_PREDICATE_LETTER:
        return gwi_is_alnum((char)byte) && !gwi_is_digit((char)byte);
    default:
        return byte % 2 == 0;
    }
}

static void lock_sets(void) {
    gwi_lock(GWI_LOCK_STATE);
    for (; set_count < BUILT_IN; set_count++)
        sets[set_count] = tabulate(passes_built_in, &set_count);
}

gw_status gwi_find_predicate(uint32_t id, gwi_byte_set *passing) {
    lock_sets();
    uint32_t known = set_count;
    if (id < known)
        *passing = sets[id];
    gwi_unlock(GWI_LOCK_STATE);
    if (id < known)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_PREDICATE_ID,
                  "the id is %" PRIu32 ", and the predicates are 0 to %" PRIu32, id, known - 1);
    return gwi_fix(gw_set_fact_uint(status, "id", id),
                   "in place of %" PRIu32 ", use 0 (non-zero), 1 (ASCII digit), 2 (ASCII letter), "
                   "3 (even), or an id from gw_add_predicate",
                   id);
}

gw_status gw_add_predicate(bool (*passes)(uint8_t byte, void *user), void *user, uint32_t *id) {
    if (!passes || !id)
        return gwi_null(__func__, passes ? "id" : "passes");
    gwi_byte_set set = tabulate(passes, user);
    lock_sets();
    uint32_t found = 0;
    while (found < set_count && memcmp(&sets[found], &set, sizeof set) != 0)
        found++;
    if (found == set_count && found < MOST_PREDICATES)
        sets[set_count++] = set;
    gwi_unlock(GWI_LOCK_STATE);
    *id = found;
    if (found < MOST_PREDICATES)
        return gw_ok();
    return gwi_fix(gwi_fail(GW_LIMIT_REACHED, "there are %d different predicates already", found),
                   "make a mask for each further test, and use gw_compact");
}
