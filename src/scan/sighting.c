#include "scan/sighting.h"

#include "base/ascii.h"
#include "base/hash.h"
#include "scan/job/traceback.h"
#include "scan/passage.h"

enum {
    LAST_BYTES = GWI_AHEAD / 2,
    TELLING_LETTERS = 48 /* of an exception; what follows is often a path or a value */
};

uint64_t gwi_place_in_text(const char *rule, const char *exception, int64_t exit_code) {
    uint64_t place = gwi_hash_text(0, rule);
    for (size_t letters = 0; exception && *exception && letters < TELLING_LETTERS; exception++) {
        if (gwi_is_alnum(*exception) && !gwi_is_digit(*exception)) {
            place = gwi_hash(place, exception, 1);
            letters++;
        }
    }
    return place + (uint64_t)exit_code;
}

static void set_kind(gwi_log_sighting *found, gwi_api_code status, const gwi_rule_row *rule,
                     const char *exception, int64_t exit_code) {
    gwi_level level = gwi_level_of(status.api, status.code);
    found->rule = rule;
    found->kind = (gwi_failure_kind){
        .level = level,
        .place = gwi_place_in_text(rule ? rule->name : NULL, exception, exit_code),
        .priority = gwi_priority_of(&level, rule)};
}

static void take_reading(gwi_log_sighting *found, const gwi_reading *reading) {
    set_kind(found, reading->status, reading->rule, NULL, 0);
    found->pattern = reading->spelling ? &reading->spelling->pattern : NULL;
    gwi_failure_kind *kind = &found->kind;
    if (reading->evidence == GWI_BY_GUESS && kind->priority > GWI_DEATH)
        kind->priority = GWI_DEATH;
    if (found->is_raised && kind->priority == GWI_MINOR)
        kind->priority = GWI_ORDINARY;
    /* No process lives through these, whatever it calls them. */
    bool is_fatal =
        found->is_raised || kind->priority == GWI_HARDWARE || gwi_level_poisons(&kind->level);
    kind->survived =
        (reading->warns && !found->is_raised) || (!is_fatal && reading->is_logged_as_warning);
}

static void take_uncaught(gwi_log_sighting *found, const char *line, const char *name) {
    const gwi_rule_row *rule = &gwi_rules[GWI_RULE_UNCAUGHT_EXCEPTION];
    set_kind(found, rule->statuses[0], rule, name, 0);
    if (gwi_match(&gwi_shape_secondhand, line))
        found->kind.priority = GWI_ECHO;
}

void gwi_sight_exception(const char *line, gwi_log_sighting *found) {
    gwi_reading reading = gwi_read_line(line, 0);
    found->is_raised = true;
    if (reading.evidence != GWI_NOTHING)
        take_reading(found, &reading);
    else
        take_uncaught(found, line, line);
}

void gwi_sight_ending(int signal, gwi_log_sighting *found) {
    const gwi_rule_row *rule = gwi_rule_of_signal(signal);
    set_kind(found, rule->statuses[0], rule, NULL, 0);
}

static void take_exception(gwi_log_sighting *found, const gwi_spot *spot, const char *line,
                           const gwi_reading *reading) {
    if (gwi_match(&gwi_shape_launchers_exception, line) || !gwi_is_exception(spot, line))
        return;
    gwi_slice name = gwi_group("exception");
    bool is_logged = name.start != line + strspn(line, " ");
    bool has_traceback = spot->ends_traceback ||
                         memmem(spot->first, (size_t)(spot->start - spot->first), "File \"", 6);
    /* A logger that names an exception, with no traceback or as a warning, has handled it. */
    if (is_logged ? !has_traceback || reading->is_logged_as_warning
                  : !has_traceback &&
                        !gwi_match_in(&gwi_shape_usual_exception, name.start, name.length, 0))
        return;
    take_uncaught(found, line, name.start);
}

/* An error that no rule knows is a lead only at the end of a job's log: programs log many and go
 * on.
 */
static void take_last_word(gwi_log_sighting *found, const gwi_spot *spot, const char *line,
                           const gwi_reading *reading) {
    if (spot->line == 1 || spot->last - spot->end >= LAST_BYTES || reading->is_logged_as_warning ||
        reading->has_lookalike || !gwi_match(&gwi_shape_error_line, line))
        return;
    bool names_a_gpu = gwi_match(&gwi_shape_gpu_word, line);
    const gwi_rule_row *rule =
        &gwi_rules[names_a_gpu ? GWI_RULE_UNKNOWN_GPU_ERROR : GWI_RULE_UNKNOWN_ERROR];
    if (names_a_gpu || gwi_match(&gwi_shape_plain_error, line))
        set_kind(found, rule->statuses[0], rule, NULL, 0);
}

void gwi_read_sighting(gwi_stopped *stopped, const gwi_spot *spot, const gwi_lines *lines,
                       int64_t writer, gwi_log_sighting *found) {
    const char *line = gwi_line_body(lines);
    memset(found, 0, offsetof(gwi_log_sighting, sequel));
    found->rank = writer;
    gwi_reading reading = gwi_read_passage(spot, lines, found->sequel);
    found->is_raised =
        reading.is_exception || (spot->ends_traceback && gwi_is_exception(spot, line));
    if (reading.evidence != GWI_NOTHING)
        take_reading(found, &reading);
    if (found->kind.priority > GWI_ECHO)
        return;

    /* "The worker has ended: signal 9" says more than its first half. */
    gwi_death death = gwi_read_ending(stopped, spot, lines, writer);
    if (death.rule && gwi_role_of(death.rule)->priority > found->kind.priority) {
        set_kind(found, death.rule->statuses[0], death.rule, NULL, death.exit_code);
        found->pattern = death.pattern;
        found->signal = death.signal;
        found->rank = death.rank;
        found->ends_attempt = death.ends_attempt;
        found->is_raised = false;
    } else if (reading.evidence == GWI_NOTHING && found->is_raised) {
        take_exception(found, spot, line, &reading);
    } else if (reading.evidence == GWI_NOTHING) {
        take_last_word(found, spot, line, &reading);
    }
}
