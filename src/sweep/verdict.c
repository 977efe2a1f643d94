#include "sweep/verdict.h"

#include "base/wait_status.h"
#include "error/text.h"
#include "inject/calls.h"
#include "watch/libraries/functions.h"

#include <inttypes.h>

const char *gwi_outcome_name(gwi_outcome outcome) {
    return (const char *[]){"handled", "ignored", "crashed", "hung", "not reached"}[outcome];
}

gwi_comparison gwi_choose_comparison(const gwi_result *first, const gwi_result *second) {
    if (first->output_hash == second->output_hash)
        return GWI_EXACT;
    return first->hash_without_numbers == second->hash_without_numbers ? GWI_WITHOUT_NUMBERS
                                                                       : GWI_UNSTEADY;
}

typedef struct mistake {
    char call[sizeof(gwi_function_name)], rule[64];
    uint32_t line;
    bool injected, is_misuse;
} mistake;

static mistake mistake_in(const gwi_finding *finding) {
    mistake found = {0};
    if (finding->severity > GWI_WARNING)
        return found;
    gw_status status = gwi_status_of_finding(finding);
    if (status.api == GW_API_JOB) /* the outcome says that already */
        return found;
    gw_get(status, GW_FIELD_CALL, found.call, sizeof found.call);
    gw_get(status, GW_FIELD_RULE, found.rule, sizeof found.rule);
    found.line = gw_line(status);
    found.injected = gwi_has_rule(status, GWI_RULE_INJECTED);
    /* The other APIs' failures mostly have no rule, and a clean-up's is taken to be of NULL. */
    bool is_opencl = status.api == GW_API_OPENCL;
    found.is_misuse = is_opencl ? *found.rule && !gwi_cl_released_null(found.call, status)
                                : !gwi_ends_an_object(found.call);
    return found;
}

static bool is_new(const mistake *wanted, const gwi_result *good) {
    for (size_t i = 0; i < good->count; i++) {
        mistake old = mistake_in(&good->findings[i]);
        if (old.line == wanted->line && strcmp(old.call, wanted->call) == 0 &&
            strcmp(old.rule, wanted->rule) == 0)
            return false;
    }
    return true;
}

/* The first mistake that follows the injection, and that a good run does not make. */
static const gwi_finding *find_misuse(const gwi_result *trial, const gwi_result *good,
                                      const gwi_finding **injected) {
    for (const gwi_finding *it = trial->findings; it < trial->findings + trial->count; it++) {
        mistake found = mistake_in(it);
        if (found.injected)
            *injected = it;
        else if (*injected && found.is_misuse && is_new(&found, good))
            return it;
    }
    return NULL;
}

static void put_misuse(gwi_text *text, const gwi_finding *misuse) {
    char why[300];
    mistake found = mistake_in(misuse);
    gw_status status = gwi_status_of_finding(misuse);
    if (!*found.rule || gw_get(status, GW_FIELD_WHY, why, sizeof why) == 0)
        snprintf(why, sizeof why, "it got %s", gwi_name_to_show(status));
    gwi_putf(text, "%sit went on to call %s", text->length ? " after " : "", found.call);
    if (found.line)
        gwi_putf(text, " in line %u", found.line);
    gwi_putf(text, ", where %.*s", (int)strcspn(why, ";\n"), why);
}

static gwi_outcome judge_exit(gwi_text *why, const gwi_result *trial, const gwi_result *good,
                              gwi_comparison comparison) {
    if (trial->wait_status != 0) {
        gwi_putf(why, "it stopped with the exit status %d", WEXITSTATUS(trial->wait_status));
        return GWI_HANDLED;
    }
    bool differs = comparison == GWI_EXACT
                       ? trial->output_hash != good->output_hash
                       : comparison == GWI_WITHOUT_NUMBERS &&
                             trial->hash_without_numbers != good->hash_without_numbers;
    gwi_put(why, differs ? "it exited with 0, and its output was not that of a good run"
                 : comparison == GWI_EXACT
                     ? "it exited with 0, and its output was that of a good run"
                 : comparison == GWI_WITHOUT_NUMBERS
                     ? "it exited with 0, and its output was that of a good run but for the numbers"
                     : "it exited with 0, and its output could not be compared");
    return differs ? GWI_IGNORED : GWI_HANDLED;
}

/* Behind a shell only a crash counts, since a program may choose a status such as 130 itself. */
static int fatal_signal(int wait_status) {
    int behind = gwi_status_behind_shell(wait_status);
    return gwi_signal_of(gwi_is_crash(behind) ? behind : wait_status);
}

void gwi_name_place(const gwi_finding *finding, char *name, size_t capacity) {
    gw_status status = gwi_status_of_finding(finding);
    char where[1024], number[32];
    snprintf(number, sizeof number, "%" PRIu32, gw_line(status));
    if (gw_get(status, GW_FIELD_FILE, where, sizeof where) == 0) {
        gw_fact(status, "module", where, sizeof where);
        gw_fact(status, "address", number, sizeof number);
    }
    snprintf(name, capacity, "%s%s%s", where, *where ? ":" : "", *where ? number : "");
}

/* The call is chosen by its number, which another place may have if the order of calls varies.
 * Then this site was not tested, but a failure that was not handled is still worth showing. */
static void check_place(gwi_site_result *verdict, const gwi_finding *injected, gwi_text *why) {
    char hit[GWI_LONGEST_PLACE], meant[GWI_LONGEST_PLACE];
    gwi_name_place(injected, hit, sizeof hit);
    gwi_name_place(verdict->site, meant, sizeof meant);
    if (strcmp(hit, meant) == 0)
        return;
    gwi_putf(why, "; the order of calls varies, and the one that failed was at %s", hit);
    if (verdict->outcome == GWI_HANDLED) {
        verdict->outcome = GWI_NOT_REACHED;
        verdict->leaked = 0;
    }
}

void gwi_judge_trial(gwi_site_result *verdict, const gwi_result *trial, const gwi_result *good,
                     gwi_comparison comparison) {
    const gwi_finding *injected = NULL;
    const gwi_finding *misuse = find_misuse(trial, good, &injected);
    gwi_text why = gwi_text_in(verdict->why, sizeof verdict->why);
    int number = fatal_signal(trial->wait_status);
    verdict->seconds = trial->seconds;
    if (!injected) {
        verdict->outcome = GWI_NOT_REACHED;
        gwi_put(&why, "the program did not make that call this time");
    } else if (trial->timed_out) {
        verdict->outcome = GWI_HUNG;
        gwi_putf(&why, "it was ended at the time limit of %.3g s", trial->seconds);
    } else if (number != 0) {
        verdict->outcome = GWI_CRASHED;
        gwi_putf(&why, "%s died of signal %d (%s)",
                 WIFSIGNALED(trial->wait_status) ? "it" : "a command of it", number,
                 strsignal(number));
    } else {
        verdict->outcome = misuse ? GWI_IGNORED : judge_exit(&why, trial, good, comparison);
        /* The object of a release that was made to fail is not the program's leak. */
        long long excused = gwi_ends_an_object(mistake_in(injected).call);
        long long more = trial->live_objects - good->live_objects - excused;
        verdict->leaked = more > 0 ? more : 0;
    }
    if (misuse)
        put_misuse(&why, misuse);
    if (injected)
        check_place(verdict, injected, &why);
    gwi_finish(&why);
}
