#include "run/findings.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"
#include "run/suppress.h"
#include "watch/channel.h"
#include "watch/rank.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

/* Two findings are one if they differ only in their values. */
static char *key_of(gw_status status, gwi_severity severity) {
    static const gw_field fields[] = {GW_FIELD_CALL, GW_FIELD_RULE, GW_FIELD_FILE,
                                      GW_FIELD_FUNCTION};
    static const char *const facts[] = {"kernel",  "argument", "module",
                                        "address", "rank",     "called_from"};
    char key[8192], part[1024];
    gwi_text text = gwi_text_in(key, sizeof key);
    gwi_putf(&text, "%d %d %d %u", severity, status.api, status.code, gw_line(status));
    for (size_t i = 0; i < GWI_COUNT(fields); i++) {
        gw_get(status, fields[i], part, sizeof part);
        gwi_putf(&text, "\n%s", part);
    }
    /* A site is one however it is reached. */
    for (size_t i = 0; i < GWI_COUNT(facts) - (severity == GWI_SITE); i++) {
        gw_fact(status, facts[i], part, sizeof part);
        gwi_putf(&text, "\n%s", part);
    }
    gwi_what_tells_apart(status, part, sizeof part);
    gwi_putf(&text, "\n%s", part);
    gwi_finish(&text);
    return strdup(key);
}

static int by_key(const void *left, const void *right) {
    return strcmp(((const gwi_finding *)left)->key, ((const gwi_finding *)right)->key);
}

static gw_record staged;

gw_status gwi_status_of_finding(const gwi_finding *finding) {
    gw_status status = gw_ok();
    memcpy(&staged, finding->record, finding->record_size);
    gw_restore(&staged, &status);
    return status;
}

void gwi_join_outer_run(void) {
    if (getenv(GWI_WATCH_VARIABLE))
        gwi_join_run();
}

/* Without a run around this one the channel has no room, so this keeps nothing. */
static void pass_outwards(gwi_finding *finding, gw_status status) {
    gwi_note model = {.severity = (uint8_t)finding->severity, .is_printed = true};
    uint64_t key = gwi_mix(0, finding->key, strlen(finding->key));
    finding->outer_note = gwi_keep_note(key, &model, status);
    gwi_tally(finding->outer_note, GWI_CHARGED, 1);
}

void gwi_show_finding(gwi_findings *all, gwi_finding *finding) {
    if (!finding || finding->shown || finding->suppressed || !all->print)
        return;
    gw_status status = gwi_status_of_finding(finding);
    finding->shown = true;
    if (all->report)
        gwi_add_to_report(all->report, status, &finding->line);
    if (all->new_suppressions) {
        gwi_write_suppression(all->new_suppressions, status);
        if (fflush(all->new_suppressions) != 0)
            all->suppressions_error = errno;
    }
    if (!finding->is_printed)
        all->print(status);
    pass_outwards(finding, status);
}

static gwi_finding *add_new(gwi_findings *all, gw_status status, gwi_finding made) {
    made.record_size = gw_save(status, &staged);
    made.record = all->count < GWI_MOST_FINDINGS ? malloc(made.record_size) : NULL;
    if (!made.record) {
        free(made.key);
        return NULL;
    }
    memcpy(made.record, &staged, made.record_size);
    made.is_fallback = gwi_has_rule(status, GWI_RULE_FELL_BACK_TO_CPU);
    made.suppressed = gwi_is_suppressed(status);
    gwi_finding *kept = &all->list[all->count++];
    *kept = made;
    tsearch(kept, &all->by_key, by_key);
    if (kept->severity < GWI_PROBE || (kept->severity == GWI_PROBE && all->show_probes))
        gwi_show_finding(all, kept);
    return kept;
}

static gwi_finding *find_or_add(gwi_findings *all, gw_status status, gwi_finding wanted) {
    if (wanted.severity == GWI_WARNING || wanted.severity == GWI_PROBE)
        gw_set_fact(status, "severity", wanted.severity == GWI_WARNING ? "warning" : "probe");
    wanted.key = key_of(gwi_add_rank(status), wanted.severity);
    gwi_finding **known = wanted.key ? tfind(&wanted, &all->by_key, by_key) : NULL;
    if (!known)
        return wanted.key ? add_new(all, status, wanted) : NULL;
    free(wanted.key);
    return *known;
}

gwi_finding *gwi_add_finding(gwi_findings *all, gw_status status, gwi_severity severity,
                             uint64_t times) {
    gwi_finding *found = find_or_add(all, status, (gwi_finding){.severity = severity});
    if (found)
        found->count += times;
    else if (severity < GWI_PROBE)
        all->unkept += times;
    return found;
}

gwi_finding *gwi_add_printed_finding(gwi_findings *all, gw_status status, gwi_severity severity) {
    return find_or_add(all, status, (gwi_finding){.severity = severity, .is_printed = true});
}

void gwi_finish_findings(gwi_findings *all, unsigned watched_apis) {
    for (gwi_finding *it = all->list; it < all->list + all->count; it++) {
        if (it->shown && all->report)
            gwi_finish_in_report(all->report, gwi_status_of_finding(it), &it->line, it->count);
        if (it->shown && it->count > 1)
            gwi_tally(it->outer_note, GWI_CHARGED, it->count - 1);
    }
    gwi_run->watched_apis |= watched_apis;
}
