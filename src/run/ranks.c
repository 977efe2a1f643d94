/* The endings and the findings become the suspects of a scan, which ranks them. What a log tells by
 * a launcher's words, this tells by the order: which signals only cleared the job away. */
#include "run/ranks.h"

#include "base/proc.h"
#include "base/wait_status.h"
#include "error/status.h"
#include "run/summary.h"
#include "scan/job/ranking.h"
#include "scan/sighting.h"

#include <inttypes.h>
#include <stdlib.h>

/* A rank may have several processes. A helper that outlives the one which started it says nothing
 * of the rank. Otherwise the last counts, as after a launcher's restart. */
void gwi_note_rank_end(gwi_rank_ends *all, const gwi_rank_end *end) {
    for (gwi_rank_end *it = all->list; it < all->list + all->count; it++) {
        if (it->rank != end->rank)
            continue;
        if (it->arrived_at < end->arrived_at && end->arrived_at < it->ending_at)
            return;
        if (it->wait_status != 0 && end->wait_status == 0 && it->ending_at <= end->arrived_at)
            it->is_doubtful = true;
        else
            *it = *end;
        return;
    }
    gwi_rank_end *longer = reallocarray(all->list, all->count + 1, sizeof *longer);
    all->is_incomplete |= !longer;
    if (longer) {
        all->list = longer;
        all->list[all->count++] = *end;
    }
}

static const gwi_rank_end *end_of(const gwi_rank_ends *ends, int64_t rank) {
    for (const gwi_rank_end *it = ends->list; it < ends->list + ends->count; it++) {
        if (it->rank == rank)
            return it;
    }
    return NULL;
}

/* Each rank is a log of its own, so that only the clock orders two of them. */
static void add(gwi_suspects *suspects, gwi_failure_kind kind, const gwi_rule_row *rule,
                int64_t rank, int64_t time, const char *words) {
    kind.place = ++suspects->sightings;
    gwi_sightings seen = {
        .count = 1,
        .origin = {.log_index = (uint64_t)rank, .rank = rank, .time = gwi_time_from_epoch(time)}};
    gwi_suspect *it = gwi_find_suspect(suspects, &kind);
    if (it && gwi_add_sightings(suspects, &it->tally, &seen)) {
        gwi_keep_sighting(suspects, it, NULL, (gwi_quote){"", words, "", 0});
        it->rule = rule;
    }
}

static void add_finding(gwi_suspects *suspects, const gwi_rank_ends *ends, gw_status status) {
    int64_t rank, time;
    if (!gw_fact_int(status, "rank", &rank) || !gw_fact_int(status, "time_us", &time))
        return;
    const gwi_rank_end *end = end_of(ends, rank);
    if (!end || end->wait_status == 0) /* the rank has survived it */
        return;
    char name[128], words[2048];
    gw_get(status, GW_FIELD_RULE, name, sizeof name);
    const gwi_rule_row *rule = gwi_find_rule(name);
    gwi_failure_kind kind = {.level = gwi_level_of((gw_api)status.api, status.code)};
    kind.priority = gwi_priority_of(&kind.level, rule);
    gwi_text text = gwi_text_in(words, sizeof words);
    gwi_put_finding(&text, status);
    gwi_finish(&text);
    add(suspects, kind, rule, rank, time, words);
}

static bool follows_a_failure(const gwi_rank_ends *ends, const gwi_rank_end *end) {
    for (const gwi_rank_end *it = ends->list; it < ends->list + ends->count; it++) {
        if (it->wait_status != 0 && it->ending_at < end->ending_at)
            return true;
    }
    return false;
}

static void put_ending(gwi_text *text, const gwi_rank_end *end) {
    int number = gwi_signal_of(end->wait_status);
    if (*end->exception) {
        gwi_put(text, "it raised ");
        gwi_put_visible(text, end->exception, strlen(end->exception));
    } else if (end->wait_status == GWI_UNKNOWN_ENDING) {
        gwi_put(text, "it ended by a signal or by `_exit`, and the other ranks lost it");
    } else if (number) {
        gwi_putf(text, "it died of signal %d (%s)", number, strsignal(number));
    } else {
        gwi_putf(text, "it exited with status %d", WEXITSTATUS(end->wait_status));
    }
    gwi_finish(text);
}

/* Launchers clear a job away with SIGKILL too. An ending that is not known may be either, or none.
 */
static void add_ending(gwi_suspects *suspects, const gwi_rank_ends *ends, const gwi_rank_end *end) {
    int status = gwi_status_behind_shell(end->wait_status);
    bool is_unknown = end->wait_status == GWI_UNKNOWN_ENDING;
    bool is_late = follows_a_failure(ends, end);
    bool was_stopped =
        is_unknown || gwi_signal_of(status) == SIGKILL ? is_late : !gwi_has_failed(status);
    gwi_log_sighting found;
    if (*end->exception) {
        gwi_sight_exception(end->exception, &found);
    } else {
        gwi_sight_ending(was_stopped ? SIGTERM : is_unknown ? 0 : gwi_signal_of(status), &found);
        if (!was_stopped && !is_unknown)
            found.kind.priority = is_late ? GWI_EXIT : GWI_DEATH;
    }
    char words[2048];
    gwi_text text = gwi_text_in(words, sizeof words);
    put_ending(&text, end);
    add(suspects, found.kind, found.rule, end->rank, end->ending_at, words);
}

static bool is_victim(const gwi_suspects *suspects, int64_t rank) {
    for (const gwi_suspect *it = suspects->items; it < suspects->items + suspects->listed; it++) {
        if (it->tally.origin.rank == rank &&
            (it->priority == GWI_ECHO || it->priority == GWI_TIMEOUT))
            return true;
    }
    return false;
}

/* What may be said of the first suspect's rank, or NULL. A rank that was stopped before it shows
 * that the job was already failing, perhaps in a process that was not followed. */
static const char *claim_for(const gwi_suspects *suspects) {
    const gwi_suspect *root = suspects->items, *end = root + suspects->listed;
    const gwi_origin *first = &root->tally.origin;
    for (const gwi_suspect *it = root; it < end; it++) {
        if (it->tally.origin.rank == first->rank && it->priority > GWI_MINOR &&
            gwi_compare_clocks(&it->tally.origin, first) < 0)
            first = &it->tally.origin;
    }
    const char *claim = "failed first";
    for (const gwi_suspect *it = root; it < end; it++) {
        int order = gwi_compare_clocks(&it->tally.origin, first);
        if (it->tally.origin.rank == first->rank || order > 0 || it->is_warning ||
            it->priority == GWI_MINOR || is_victim(suspects, it->tally.origin.rank))
            continue;
        if (it->priority == GWI_STOPPED ? order < 0 : order == 0)
            return NULL;
        if (order < 0)
            claim = "has the likeliest cause, though another rank failed before it";
    }
    return claim;
}

void gwi_print_first_rank(const gwi_rank_ends *ends, const gwi_findings *findings, FILE *stream) {
    gwi_suspects *suspects =
        ends->count > 1 && !ends->is_incomplete ? calloc(1, sizeof *suspects) : NULL;
    if (!suspects)
        return;
    for (const gwi_finding *it = findings->list; it < findings->list + findings->count; it++) {
        if (it->shown && it->severity == GWI_ERROR)
            add_finding(suspects, ends, gwi_status_of_finding(it));
    }
    for (const gwi_rank_end *it = ends->list; it < ends->list + ends->count; it++) {
        if (it->wait_status != 0)
            add_ending(suspects, ends, it);
    }
    if (!suspects->out_of_memory)
        gwi_rank_suspects(suspects);
    const gwi_suspect *root = suspects->items;
    bool has_cause = suspects->listed > 0 && root->priority >= GWI_DEATH &&
                     !end_of(ends, root->tally.origin.rank)->is_doubtful;
    const char *claim = has_cause ? claim_for(suspects) : NULL;
    if (claim)
        fprintf(stream, "gpuwhy: rank %" PRId64 " %s: %s\n", root->tally.origin.rank, claim,
                root->text);
    gwi_free_suspects(suspects);
    free(suspects);
}
