#include "watch/report.h"

#include "base/numbers.h"
#include "error/ring.h"
#include "error/status.h"
#include "rules/rule.h"
#include "watch/frames.h"
#include "watch/modules.h"
#include "watch/python/frames.h"
#include "watch/rank.h"
#include "watch/recall.h"
#include "watch/requests.h"

#include <errno.h>
#include <pthread.h>

static void start(void) {
    gwi_let_forks_pass(gwi_ring_start_afresh);
    gwi_join_run();
    gwi_prepare_modules();
    gwi_prepare_sites();
    gwi_prepare_threads();
    gwi_prepare_holding();
}

void gwi_start_watching(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, start);
    gwi_find_python();
    if (gwi_followed_process()->facts.rank)
        gwi_await_exception();
    errno = saved_errno;
}

static gwi_ref site_of_failure(void) {
    return gwi_site_here(&gwi_this_thread.sites, "", NULL, GWI_NEEDED);
}

/* The values may differ between repeats. `variant` tells apart what the rest does not. */
static gwi_ref keep(gw_status status, const gwi_note *model, uint64_t variant) {
    char text[5][128];
    gw_get(status, GW_FIELD_CALL, text[0], sizeof text[0]);
    gw_get(status, GW_FIELD_RULE, text[1], sizeof text[1]);
    gw_fact(status, "kernel", text[2], sizeof text[2]);
    gw_fact(status, "argument", text[3], sizeof text[3]);
    gwi_what_tells_apart(status, text[4], sizeof text[4]);
    gwi_rank rank = gwi_own_rank();
    uint64_t numbers[] = {variant,    model->site,           model->severity,
                          status.api, (uint32_t)status.code, rank.known + rank.number};
    uint64_t key = gwi_mix(0, numbers, sizeof numbers);
    for (size_t i = 0; i < GWI_COUNT(text); i++)
        key = gwi_mix(key, text[i], strlen(text[i]) + 1);
    return gwi_keep_note(key, model, gwi_add_rank(status));
}

static void charge(gwi_ref note, gwi_severity severity) {
    if (severity == GWI_ERROR)
        gwi_charge_held_failures();
    gwi_tally(note, GWI_CHARGED, 1);
}

void gwi_report(gw_status status, gwi_severity severity) {
    int saved_errno = errno;
    gwi_note model = {.site = site_of_failure(), .severity = (uint8_t)severity};
    gwi_ref note = keep(status, &model, 0);
    if (severity != GWI_SITE)
        gwi_remember_failure(note);
    charge(note, severity);
    errno = saved_errno;
}

void gwi_report_at(gw_status status, gwi_severity severity, gwi_ref site) {
    int saved_errno = errno;
    gwi_note model = {.site = site, .severity = (uint8_t)severity};
    charge(keep(gw_set(status, GW_FIELD_CALL, "%s", gwi_kept_text(site)), &model, 0), severity);
    errno = saved_errno;
}

void gwi_suspect(gw_status status) {
    int saved_errno = errno;
    gwi_note model = {.site = site_of_failure(), .severity = GWI_WARNING};
    gwi_followed_process();
    gwi_thread_state_here()->suspicion = keep(status, &model, UINT64_MAX);
    errno = saved_errno;
}

void gwi_report_site(const char *call, size_t counter, gw_api api, int32_t code) {
    gw_status site = gw_set(gw_make(api, code), GW_FIELD_CALL, "%s", call);
    uint64_t number = ++gwi_run->calls[counter % GWI_MOST_KNOWN_CALLS];
    gwi_report(gw_set_fact_uint(site, "call_number", number), GWI_SITE);
}

/* Python's bindings look a kernel up for any attribute, also for their own private ones. */
static bool names_a_private_attribute(gw_status status) {
    char start[2];
    gw_fact(status, "kernel", start, sizeof start);
    return *start == '_';
}

static bool seems_misspelt(gw_status status) {
    return gw_fact(status, "nearest", NULL, 0) > 0 && !names_a_private_attribute(status);
}

/* Of a binding's lookup or query: whether a program would make it just to find out. */
static bool may_only_ask(gw_status status) {
    return !gwi_has_rule(status, GWI_RULE_PROFILING_QUEUE) && !seems_misspelt(status);
}

/* A size with its top bit set is a negative number, and no attempt to get much memory. */
static bool lacked_memory(gw_status status, const gwi_attempt *attempt) {
    return (gw_is_out_of_memory(status) || gwi_has_rule(status, GWI_RULE_BUFFER_SIZE_LIMIT)) &&
           attempt->size <= INT64_MAX;
}

/* A plug-in may be a library that tries one way and then another. A binding builds from its cache
 * first, and its caller may choose between kernels. */
static bool may_try_again(gw_status status, gwi_caller caller, gwi_purpose purpose) {
    if (caller == GWI_A_PLUG_IN)
        return purpose != GWI_COMMAND && purpose != GWI_OTHER_PURPOSE;
    return caller == GWI_A_BINDING &&
           (purpose == GWI_MAKING ? !gwi_has_rule(status, GWI_RULE_BUILD_ERROR)
                                  : seems_misspelt(status));
}

/* Libraries fail calls all the time. Where successes are not seen, nothing tells which of those
 * they went on from. Python would have had an exception if a lookup had mattered. */
static bool is_routine(gw_status status, const gwi_attempt *attempt, gwi_caller caller,
                       bool has_python) {
    if (attempt->is_runtimes_own || !*attempt->call)
        return true;
    if (caller != GWI_A_LIBRARY)
        return caller == GWI_A_BINDING && names_a_private_attribute(status);
    return (attempt->purpose == GWI_LOOKUP && has_python) ||
           (attempt->successes_are_unseen && attempt->purpose != GWI_LAUNCH &&
            !attempt->is_failed_start && !gw_is_out_of_memory(status));
}

static void judge(gw_status status, gwi_severity severity, const gwi_attempt *attempt) {
    gwi_ref site = site_of_failure();
    const char *frames = gwi_frames_of_site(site);
    gwi_caller caller = gwi_caller_of(frames);
    bool has_python = *frames == 'P', lacks_memory = lacked_memory(status, attempt);
    gwi_note model = {.site = site,
                      .severity = (uint8_t)severity,
                      .is_library_call = caller == GWI_A_LIBRARY || attempt->is_runtimes_own,
                      .lacked_memory = lacks_memory,
                      .is_routine = is_routine(status, attempt, caller, has_python),
                      .is_failed_start = attempt->is_failed_start,
                      .is_weighed = attempt->is_weighed};
    /* The attempt that fails for good may be far larger than those that were retried. */
    unsigned magnitude = lacks_memory ? (unsigned)__builtin_clzll(attempt->size | 1) + 1 : 0;
    gwi_ref note = keep(status, &model, magnitude);
    gwi_remember_failure(note);
    gwi_note_if_search(status, attempt, site, note);
    bool is_search = severity == GWI_PROBE &&
                     (gw_class_of(status) == GW_CLASS_SETUP || attempt->is_failed_start);
    if ((severity == GWI_PROBE && !is_search) || gwi_run->orders.sweeps || gwi_poisons(status)) {
        charge(note, severity);
        return;
    }
    if (is_search || model.is_library_call ||
        (caller == GWI_A_BINDING && attempt->purpose == GWI_LOOKUP && may_only_ask(status))) {
        if (*attempt->call || has_python) /* only an exception can speak against a nameless one */
            gwi_hold_failure(note, GWI_UNLESS_FATAL, attempt, lacks_memory);
        gwi_tally(note, GWI_EXCUSED, 1);
    } else if (severity == GWI_ERROR && !attempt->successes_are_unseen &&
               (lacks_memory || may_try_again(status, caller, attempt->purpose))) {
        gwi_hold_failure(note, GWI_UNLESS_REDONE, attempt, lacks_memory);
    } else if (severity == GWI_ERROR && lacks_memory && has_python) {
        gwi_hold_failure(note, GWI_MAYBE_REDONE, attempt, true); /* a retry would not be seen */
    } else {
        charge(note, severity);
    }
}

void gwi_report_attempt(gw_status status, gwi_severity severity, const gwi_attempt *attempt) {
    int saved_errno = errno;
    gwi_attempt own = *attempt;
    own.needs_another_way = gwi_has_rule(status, GWI_RULE_BUILD_ERROR);
    judge(status, severity, &own);
    errno = saved_errno;
}
