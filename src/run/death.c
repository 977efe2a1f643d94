#include "run/death.h"

#include "base/numbers.h"
#include "base/patterns.h"
#include "base/wait_status.h"
#include "error/record.h"
#include "error/text.h"
#include "rules/rule.h"
#include "run/demangle.h"
#include "run/locate.h"
#include "watch/rank.h"

#include <stdlib.h>

enum {
    MOST_CALLS = 256,
    MOST_LISTED = 6 /* of each kind */
};

typedef struct call {
    gwi_ref thread, site, suspicion;
    uint64_t since;
} call;

/* A copy, since the process may live on. Calls and flights are in the order of their start. */
typedef struct scene {
    const gwi_memory *memory;
    const gwi_process *process;
    size_t call_count;
    call calls[MOST_CALLS];
    gwi_flights work;
} scene;

static int by_start(const void *left, const void *right) {
    uint64_t one = ((const call *)left)->since, other = ((const call *)right)->since;
    return (one > other) - (one < other);
}

static int by_number(const void *left, const void *right) {
    uint64_t one = ((const gwi_flight *)left)->first, other = ((const gwi_flight *)right)->first;
    return (one > other) - (one < other);
}

static const scene *look_at(const gwi_memory *memory, const gwi_process *process) {
    static scene it;
    it = (scene){.memory = memory, .process = process};
    const gwi_thread_state *thread;
    size_t left = gwi_most_blocks(memory);
    for (gwi_ref ref = process->threads;
         left-- > 0 && (thread = gwi_block_at(memory, ref, sizeof *thread)); ref = thread->next) {
        call own = {ref, thread->site, thread->suspicion, thread->since};
        if (own.since != 0 && it.call_count < MOST_CALLS)
            it.calls[it.call_count++] = own;
    }
    const gwi_flights *work = gwi_block_at(memory, process->flights, sizeof *work);
    if (work)
        it.work = *work;
    it.work.count = (uint32_t)gwi_min(it.work.count, GWI_MOST_FLIGHTS);
    qsort(it.calls, it.call_count, sizeof it.calls[0], by_start);
    qsort(it.work.list, it.work.count, sizeof it.work.list[0], by_number);
    return &it;
}

bool gwi_is_busy(const gwi_memory *memory, const gwi_process *process) {
    const scene *it = look_at(memory, process);
    return it->call_count > 0 || it->work.count > 0;
}

static const call *exiting_call(const scene *it) {
    for (size_t i = 0; it->process->facts.has_exited && i < it->call_count; i++) {
        if (it->calls[i].thread == it->process->facts.exiting_thread)
            return &it->calls[i];
    }
    return NULL;
}

/* It lasts until the next. */
static const gwi_site *site_of(const scene *it, gwi_ref ref) {
    static gwi_site site;
    gwi_read_site(it->memory, ref, &site);
    return &site;
}

static void put_call(gwi_text *text, const scene *it, gwi_ref ref) {
    const gwi_site *site = site_of(it, ref);
    gwi_put(text, *site->text ? site->text : "a call");
    gwi_put_place(text, site->frames);
}

static void put_launch(gwi_text *text, const scene *it, const gwi_flight *launch) {
    gwi_putf(text, "kernel \"%s\", launched", site_of(it, launch->kernel)->text);
    gwi_put_place(text, site_of(it, launch->site)->frames);
    if (launch->times > 1)
        gwi_putf(text, " %" PRIu64 " times, last", launch->times);
    for (unsigned d = 0; d < launch->dimensions && d < 3; d++)
        gwi_putf(text, "%s%" PRIu64, d == 0 ? " over " : " x ", launch->global[d]);
    gwi_put(text, launch->dimensions > 0 ? " work-items" : "");
    for (unsigned i = 0; i < launch->buffer_count && i < GWI_MOST_BUFFERS; i++) {
        const gwi_buffer_argument *buffer = &launch->buffers[i];
        const char *name = site_of(it, buffer->name)->text;
        gwi_put(text, i == 0 ? ", with " : ", ");
        if (*name)
            gwi_putf(text, "`%s`", name);
        else
            gwi_putf(text, "argument %" PRIu32, buffer->index);
        gwi_putf(text, " of %" PRIu64 " bytes", buffer->size);
    }
}

static void put_rest(gwi_text *text, size_t count) {
    if (count > MOST_LISTED)
        gwi_putf(text, "\nand %zu more", count - MOST_LISTED);
}

/* `time` is 0 if it does not matter how long the calls have taken. */
static void put_scene(gwi_text *text, const scene *it, uint64_t time) {
    for (size_t i = 0; i < it->call_count && i < MOST_LISTED; i++) {
        gwi_put(text, "\na thread was in ");
        put_call(text, it, it->calls[i].site);
        if (time > it->calls[i].since)
            gwi_putf(text, ", for %.1f s", (double)(time - it->calls[i].since) / 1000);
    }
    put_rest(text, it->call_count);
    for (size_t i = 0, listed = 0; i < GWI_MOST_USER_EVENTS && listed < MOST_LISTED; i++) {
        if (!it->work.unset_events[i].handle)
            continue;
        gwi_put(text, "\nnever set: the user event from ");
        put_call(text, it, it->work.unset_events[i].site);
        listed++;
    }
    for (size_t i = 0; i < it->work.count && i < MOST_LISTED; i++) {
        gwi_put(text, "\nin flight: ");
        if (it->work.list[i].kernel)
            put_launch(text, it, &it->work.list[i]);
        else
            put_call(text, it, it->work.list[i].site);
    }
    put_rest(text, it->work.count);
}

static void add_kernels(gw_status status, const scene *it) {
    char names[1024];
    gwi_text text = gwi_text_in(names, sizeof names);
    size_t kinds = 0;
    for (const gwi_flight *one = it->work.list; one < it->work.list + it->work.count; one++) {
        const gwi_flight *first = it->work.list;
        while (first->kernel != one->kernel)
            first++;
        if (one->kernel && first == one)
            gwi_putf(&text, "%s%s", kinds++ ? ", " : "", site_of(it, one->kernel)->text);
    }
    gwi_finish(&text);
    if (kinds > 0)
        gw_set_fact(status, kinds == 1 ? "kernel" : "launches", names);
}

/* The status has its rule, its fix and the start of its reason. */
static void add(gwi_notes *notes, const scene *it, gw_status status, gwi_severity severity,
                gwi_ref place, uint64_t time) {
    char why[2 * GWI_MAX_TEXT];
    gwi_text text = gwi_text_in(why, sizeof why);
    text.length = gw_get(status, GW_FIELD_WHY, why, sizeof why);
    put_scene(&text, it, time);
    gwi_finish(&text);
    add_kernels(gw_set(status, GW_FIELD_WHY, "%s", why), it);
    const gwi_site *site = site_of(it, place);
    gwi_locate(gw_set(status, GW_FIELD_CALL, "%s", site->text), site->frames);
    gwi_demangle_kernels(status);
    gwi_rank rank = gwi_own_rank();
    rank.known = it->process->facts.rank > 0;
    rank.number = it->process->facts.rank - 1;
    gwi_add_finding(notes->findings, gwi_add_given_rank(status, rank), severity, 1);
}

/* A record whose reason starts with how the process ended. `lead` goes before a signal. */
static gw_status ended_so(gwi_rule_id rule, int wait_status, const char *lead) {
    if (!WIFSIGNALED(wait_status))
        return gwi_broke(rule, "the process exited with status %d", WEXITSTATUS(wait_status));
    int number = WTERMSIG(wait_status);
    return gw_set_fact_int(gwi_broke(rule, "%s signal %d (%s)", lead, number, strsignal(number)),
                           "signal", number);
}

/* Returns the site of the last, or 0. */
static gwi_ref add_suspicions(gwi_notes *notes, const scene *it, int wait_status) {
    static gwi_site site;
    gwi_ref last = 0;
    for (const call *own = it->calls; own < it->calls + it->call_count; own++) {
        gw_status status = gwi_read_note(notes, own->suspicion, &site);
        if (!gw_failed(status))
            continue;
        gwi_add_why(status, "the process ended while the driver had this call");
        if (WIFSIGNALED(wait_status))
            gwi_add_why(gw_set_fact_int(status, "signal", WTERMSIG(wait_status)),
                        "it died of signal %d (%s)", WTERMSIG(wait_status),
                        strsignal(WTERMSIG(wait_status)));
        gwi_add_finding(notes->findings, status, GWI_WARNING, 1);
        last = own->site ? own->site : UINT32_MAX;
    }
    return last;
}

/* A kernel on a GPU cannot crash the host, but AMD's and Intel's drivers abort when it faults. A
 * transfer may touch the host's memory from any device. Kernels come first. */
static const gwi_flight *find_suspect(const scene *it, int number, gwi_ref except) {
    const gwi_flight *found = NULL;
    for (const gwi_flight *one = it->work.list; one < it->work.list + it->work.count; one++) {
        bool can = one->api == GW_API_OPENCL && (!except || one->site != except) &&
                   (one->kernel ? one->runs_on_host || number == SIGABRT
                                : number == SIGSEGV || number == SIGBUS);
        if (can && (!found || (one->kernel && !found->kernel)))
            found = one;
    }
    return found;
}

static void blame_work(gwi_notes *notes, const scene *it, const gwi_flight *work, int wait_status) {
    gw_status status = ended_so(GWI_RULE_CRASH_IN_FLIGHT, wait_status, "the process died of");
    if (it->call_count > 0)
        gwi_add_why(status,
                    "the work in flight is the likely cause, unless another thread crashed");
    else
        gwi_add_why(status, "the cause may be the work in flight, or the program's own code, which "
                            "was running too");
    if (work->kernel)
        gwi_fix(status,
                "compare the kernel's indices with the sizes of its buffers; %s; Oclgrind gives "
                "the line",
                notes->memory.shared->orders.sync
                    ? "`gdb` shows which thread crashed"
                    : "run with --sync to learn which launch it is, if any");
    else
        gwi_fix(status, "keep the host's memory alive, and as large as the transfer, until the "
                        "transfer has been waited for");
    add(notes, it, status, it->call_count > 0 ? GWI_ERROR : GWI_WARNING, work->site, 0);
}

static void blame_call(gwi_notes *notes, const scene *it, const call *own, int wait_status) {
    gw_status status = ended_so(GWI_RULE_CRASH_IN_CALL, wait_status, "the process died of");
    gwi_add_why(status, WIFSIGNALED(wait_status)
                            ? "this call is the likely cause, unless another thread crashed"
                            : "it did so from within this call, in the driver or in a callback");
    add(notes, it, status, GWI_ERROR, own->site, 0);
}

/* A corrupted heap crashes whatever uses it next, so the calls under way are likely innocent. */
static void blame_heap_overrun(gwi_notes *notes, const scene *it, int wait_status) {
    gwi_ref site = it->process->facts.heap_overrun;
    gw_status status =
        ended_so(GWI_RULE_CRASH_AFTER_HEAP_OVERRUN, wait_status, "the process died of");
    gwi_add_why(status, "the likely cause is this %s, which wrote past the end of its heap block",
                site_of(it, site)->text);
    add(notes, it, status, GWI_ERROR, site, 0);
}

/* NCCL's watchdog in PyTorch ends a hang with abort, from a thread of its own. */
static bool was_ended_by_a_watchdog(const scene *it, int wait_status) {
    static const char *const waits[] = {"cu*Synchronize*", "cu*Memcpy*", "nccl*", NULL};
    return WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGABRT && it->call_count > 0 &&
           it->calls[0].since + GWI_STUCK_MS <= gwi_now() &&
           gwi_matches_any(site_of(it, it->calls[0].site)->text, waits);
}

void gwi_explain_crash(gwi_notes *notes, const gwi_process *process, int wait_status) {
    if (process->facts.has_explained_crash)
        return;
    const scene *it = look_at(&notes->memory, process);
    gwi_ref suspected = add_suspicions(notes, it, wait_status);
    const gwi_flight *work =
        gwi_is_crash(wait_status) ? find_suspect(it, WTERMSIG(wait_status), suspected) : NULL;
    const call *own = gwi_is_crash(wait_status) && it->call_count > 0
                          ? &it->calls[it->call_count - 1]
                          : exiting_call(it);
    if (process->facts.heap_overrun && gwi_is_crash(wait_status) && !suspected)
        blame_heap_overrun(notes, it, wait_status);
    else if (work)
        blame_work(notes, it, work, wait_status);
    else if (was_ended_by_a_watchdog(it, wait_status))
        gwi_explain_stuck(notes, process, wait_status, gwi_now(), false);
    else if (own && !suspected)
        blame_call(notes, it, own, wait_status);
}

bool gwi_explain_stuck(gwi_notes *notes, const gwi_process *process, int wait_status, uint64_t time,
                       bool lives_on) {
    const scene *it = look_at(&notes->memory, process);
    bool waits = it->call_count > 0 && it->calls[0].since + GWI_STUCK_MS <= time;
    size_t event = 0;
    while (event < GWI_MOST_USER_EVENTS &&
           !(it->work.unset_events[event].handle && it->work.unset_events[event].awaited_at &&
             it->work.unset_events[event].awaited_at + GWI_STUCK_MS <= time))
        event++;
    bool has_event = event < GWI_MOST_USER_EVENTS;
    bool polls = it->work.count > 0 && it->work.polling.first &&
                 it->work.polling.first + GWI_STUCK_MS <= time &&
                 it->work.polling.last + GWI_STUCK_MS >= time;
    if (!waits && !has_event && !polls)
        return false;
    gw_status status = ended_so(has_event ? GWI_RULE_STUCK_ON_USER_EVENT : GWI_RULE_STUCK_IN_CALL,
                                wait_status, lives_on ? "its job got" : "the process got");
    if (has_event)
        gwi_add_why(status, "work was waiting for a user event that had not been set");
    else if (!waits)
        gwi_add_why(status, "it had been asking for %.1f s whether its work had ended",
                    (double)(time - it->work.polling.first) / 1000);
    if (!has_event && process->facts.has_inherited_driver)
        gwi_fix(gwi_add_why(status, "the likely cause is that it was forked after the driver had "
                                    "started, since a fork copies none of the driver's threads"),
                "fork before the first GPU call, or start workers as new programs; in Python, use "
                "multiprocessing's start method `spawn`");
    add(notes, it, status, GWI_WARNING,
        waits       ? it->calls[0].site
        : has_event ? it->work.unset_events[event].site
                    : it->work.polling.site,
        time);
    return true;
}
