#include "scan/job/suspects.h"

#include "error/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

gwi_suspect *gwi_find_suspect(gwi_suspects *suspects, gwi_level level, uint64_t place,
                              gwi_priority priority) {
    gwi_suspect *same_status = NULL;
    for (gwi_suspect *it = suspects->items; it < suspects->items + suspects->count; it++) {
        if (it->level.api != level.api || it->level.code != level.code)
            continue;
        if (it->place == place && it->priority == priority)
            return it;
        same_status = it->priority >= priority ? it : same_status;
    }
    bool crowded = suspects->count >= GWI_MAX_PLACES;
    if (crowded && same_status)
        return same_status;
    if (suspects->count == GWI_MAX_SUSPECTS || (crowded && level.error_class == GW_CLASS_UNKNOWN)) {
        suspects->left_out++;
        return NULL;
    }
    gwi_suspect *added = &suspects->items[suspects->count++];
    *added = (gwi_suspect){.level = level, .place = place, .priority = priority};
    return added;
}

static void count_rank(gwi_suspects *suspects, gwi_suspect *suspect, int64_t rank) {
    if (rank < 0 || rank >= GWI_COUNTED_RANKS)
        return;
    if (!suspect->ranks)
        suspect->ranks = calloc(GWI_COUNTED_RANKS / CHAR_BIT, 1);
    suspects->out_of_memory |= !suspect->ranks;
    uint8_t bit = (uint8_t)(1 << rank % CHAR_BIT);
    if (suspect->ranks && !(suspect->ranks[rank / CHAR_BIT] & bit)) {
        suspect->ranks[rank / CHAR_BIT] |= bit;
        suspect->rank_count++;
    }
}

bool gwi_count_sighting(gwi_suspects *suspects, gwi_suspect *suspect, gwi_origin *origin,
                        uint64_t count) {
    origin->order = suspects->sightings++;
    suspect->count = count < INT64_MAX - suspect->count ? suspect->count + count : INT64_MAX;
    count_rank(suspects, suspect, origin->rank);
    if (suspect->record) {
        suspect->by_clock |= gwi_compare_clocks(origin, &suspect->origin) != 0;
        if (!gwi_is_earlier(origin, &suspect->origin))
            return false;
    }
    suspect->origin = *origin;
    return true;
}

static void free_sighting(gwi_suspect *suspect) {
    free(suspect->record);
    free(suspect->log);
    free(suspect->text);
    free(suspect->host);
}

void gwi_keep_sighting(gwi_suspects *suspects, gwi_suspect *suspect, const gwi_record *record,
                       const gwi_spot *spot, const char *text, const char *host) {
    free_sighting(suspect);
    suspect->record = malloc(gwi_record_size(record));
    suspect->log = strdup(spot->log);
    suspect->text = strdup(text + strspn(text, " "));
    suspect->host = strdup(host);
    suspect->line = spot->line;
    if (suspect->record)
        memcpy(suspect->record, record, gwi_record_size(record));
    suspects->out_of_memory |=
        !suspect->record || !suspect->log || !suspect->text || !suspect->host;
}

/* Of one failure, gpuwhy's own record says the most, and a line with a rule more than one without.
 */
static int detail_of(const gwi_suspect *suspect) {
    return !*suspect->text ? 2 : suspect->place != 0;
}

static bool outranks(const gwi_suspect *first, const gwi_suspect *second) {
    if (first->level.api == second->level.api && first->level.code == second->level.code &&
        first->priority == second->priority && detail_of(first) != detail_of(second))
        return detail_of(first) > detail_of(second);
    return first->priority != second->priority ? first->priority > second->priority
                                               : gwi_is_earlier(&first->origin, &second->origin);
}

/* Not qsort, which needs a total order: only some lines have a clock. */
void gwi_rank_suspects(gwi_suspects *suspects) {
    for (size_t i = 1; i < suspects->count; i++) {
        gwi_suspect moved = suspects->items[i];
        size_t at = 0;
        while (at < i && !outranks(&moved, &suspects->items[at]))
            at++;
        memmove(&suspects->items[at + 1], &suspects->items[at], (i - at) * sizeof moved);
        suspects->items[at] = moved;
    }
}

void gwi_explain_ranking(const gwi_suspects *suspects, char *text, size_t capacity) {
    const gwi_suspect *root = &suspects->items[0];
    bool has_peer = false, has_lesser = false, lesser_came_first = false, by_clock = true;
    for (const gwi_suspect *it = root + 1; it < root + suspects->count; it++) {
        bool is_peer = it->priority == root->priority;
        has_peer |= is_peer;
        has_lesser |= !is_peer;
        lesser_came_first |= !is_peer && gwi_is_earlier(&it->origin, &root->origin);
        by_clock &= !is_peer || it->origin.log_index == root->origin.log_index ||
                    gwi_compare_clocks(&it->origin, &root->origin) != 0;
    }
    gwi_text why = gwi_text_in(text, capacity);
    if (suspects->count == 1)
        gwi_put(&why, "it is the only GPU failure found");
    if (has_lesser)
        gwi_put(&why, gwi_why_it_outranks(&root->level, root->priority));
    if (lesser_came_first)
        gwi_put(&why, ", even where another failure was printed first");
    if (has_peer)
        gwi_putf(&why, "%sit %s before the other failures%s", has_lesser ? "; " : "",
                 by_clock ? "came" : "was read", has_lesser ? " that could be a cause" : "");
    if (gwi_is_echo((gw_api)root->level.api, root->level.code))
        gwi_put(&why, "; but it reports that something else failed, so scan the other ranks' logs "
                      "and the kernel's too");
    if (root->rank_count > 1 && root->origin.rank != GWI_NO_RANK)
        gwi_putf(&why, "; of %" PRIu64 " ranks with it, rank %" PRId64 " %s", root->rank_count,
                 root->origin.rank,
                 root->by_clock ? "failed first" : "was read first, and no times tell more");
    gwi_finish(&why);
}

void gwi_suspect_record(const gwi_suspect *suspect, gwi_record *record) {
    memcpy(record, suspect->record, offsetof(gwi_record, items));
    memcpy(record, suspect->record, gwi_record_size(record));
    record->level[0].count = suspect->count ? suspect->count : 1;
}

void gwi_free_suspects(gwi_suspects *suspects) {
    for (size_t i = 0; i < suspects->count; i++) {
        free_sighting(&suspects->items[i]);
        free(suspects->items[i].ranks);
    }
    suspects->count = 0;
}
