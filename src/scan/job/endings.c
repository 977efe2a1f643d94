#include "scan/job/endings.h"

#include "base/ascii.h"
#include "scan/job/ranks.h"

#include <stdio.h>
#include <string.h>

enum {
    SHELL_SIGNAL_BASE = 128, /* a shell gives 128 + N for signal N */
    LAST_SIGNAL = 31,
    SUMMARY_LINE = 120 /* bytes: less than lie between two ranks of the summary */
};

static const gwi_signal *signal_named(const char *name) {
    const gwi_signal *it = gwi_signals;
    while (it->names && !gwi_is_one_of(name, it->names))
        it++;
    return it->names ? it : NULL;
}

const gwi_rule_row *gwi_rule_of_signal(int number) {
    char name[16];
    snprintf(name, sizeof name, "%d", number);
    const gwi_signal *signal = signal_named(name);
    return signal ? signal->rule : &gwi_rules[GWI_RULE_PROCESS_EXITED];
}

/* Of the latest match. Python gives -N for signal N. */
static const gwi_signal *matched_signal(int64_t code) {
    char name[32];
    gwi_copy_slice(gwi_group("signal"), name, sizeof name);
    for (char *at = name; *at; at++)
        *at = gwi_lower(*at);
    bool by_shell = code > SHELL_SIGNAL_BASE && code <= SHELL_SIGNAL_BASE + LAST_SIGNAL;
    if (!*name && (by_shell || code > UINT8_MAX || (code < 0 && code > INT64_MIN)))
        snprintf(name, sizeof name, "%lld",
                 (long long)(by_shell   ? code - SHELL_SIGNAL_BASE
                             : code < 0 ? -code
                                        : code));
    return signal_named(name);
}

/* torchrun names the process that failed first by its local rank. It has not stopped that one, so
 * the pid that it stopped was another node's or an earlier attempt's. */
static bool was_stopped(gwi_stopped *stopped, int64_t pid, bool failed_first) {
    bool found = false;
    for (size_t i = 0; i < stopped->count && i < GWI_STOPPED_PIDS; i++) {
        found |= stopped->pids[i] == pid;
        stopped->pids[i] = stopped->pids[i] == pid && failed_first ? 0 : stopped->pids[i];
    }
    return found && !failed_first;
}

/* torchrun's summary gives the rank on the line before, which an export may have put after. */
static int64_t rank_beside(const gwi_spot *spot, const gwi_lines *lines) {
    gwi_lines other = *lines;
    if (gwi_next_line(&other, other.last) &&
        gwi_match(&gwi_shape_rank_beside, gwi_line_body(&other)))
        return gwi_group_number("rank", GWI_NO_RANK);
    /* It may be an escaped line of the same piece, or the end of the piece before. */
    const char *end = lines->whole ? gwi_whole_line(lines) - 1 : lines->raw;
    const char *first = lines->whole ? lines->text : gwi_lines_before(spot, 1);
    const char *start = end - first > SUMMARY_LINE ? end - SUMMARY_LINE : first;
    return gwi_match_in(&gwi_shape_rank_beside, start, (size_t)(end - start), 0)
               ? gwi_group_number("rank", GWI_NO_RANK)
               : GWI_NO_RANK;
}

gwi_death gwi_read_ending(gwi_stopped *stopped, const gwi_spot *spot, const gwi_lines *lines,
                          int64_t writer) {
    const char *line = gwi_line_body(lines);
    char lower[GWI_MAX_LINE + 1];
    gwi_key_text keyed;
    gwi_prepare_for_keys(line, lower, &keyed);
    gwi_ending *row = gwi_endings;
    while (row->pattern.regex &&
           !(gwi_has_key(&row->pattern, &keyed) && gwi_match(&row->pattern, line)))
        row++;
    if (!row->pattern.regex)
        return (gwi_death){0};

    int64_t pid = gwi_group_number("pid", -1), code = gwi_group_number("exit_code", 0);
    if (row->of == GWI_OF_A_STOPPED_PROCESS) {
        stopped->pids[stopped->count++ % GWI_STOPPED_PIDS] = pid;
        return (gwi_death){0};
    }
    const gwi_signal *signal = matched_signal(code);
    if (!signal && (row->of != GWI_OF_A_RANK || (code == 0 && gwi_group("exit_code").start)))
        return (gwi_death){0};
    gwi_death death = {.rule = signal ? signal->rule : &gwi_rules[GWI_RULE_PROCESS_EXITED],
                       .pattern = &row->pattern,
                       .signal = signal ? signal->name : NULL,
                       .exit_code = signal ? 0 : code,
                       .rank = gwi_group_number("rank", GWI_NO_RANK)};
    const gwi_rule_row *stop = &gwi_rules[GWI_RULE_PROCESS_STOPPED];
    death.ends_attempt = gwi_group("local_rank").start != NULL;
    if (was_stopped(stopped, pid, death.ends_attempt))
        death.rule = stop;
    else if (death.rule == stop && row->of == GWI_OF_THE_LAUNCHER)
        death.rule = &gwi_rules[GWI_RULE_JOB_TERMINATED];
    if (death.rank == GWI_NO_RANK)
        death.rank = row->of == GWI_OF_THE_WRITER ? writer
                     : row->of == GWI_OF_A_RANK   ? rank_beside(spot, lines)
                                                  : GWI_NO_RANK;
    return death;
}
