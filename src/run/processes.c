#include "run/processes.h"

#include "base/clock.h"
#include "base/wait_status.h"
#include "error/text.h"
#include "run/death.h"
#include "run/held.h"
#include "run/leaks.h"

#include <poll.h>
#include <stdlib.h>

struct gwi_followed {
    gwi_process *process;
    pid_t pid; /* 0 if it has another namespace of pids */
    int pidfd;
    uint64_t start, ended_at, checked_interruption;
    int64_t arrived_at, ending_at; /* as in a gwi_rank_end; the second is 0 until then */
    bool has_shown_stuck;
    bool is_launcher; /* its rank is that of an outer launcher, such as srun */
    struct gwi_followed *next;
};

/* One in another namespace of pids cannot be known to be. */
static bool is_alive(const struct gwi_followed *it) {
    return it->pid > 0 && !it->ended_at;
}

bool gwi_was_interrupted(const gwi_processes *all, uint64_t time) {
    return all->interruption && time < all->interrupted_at + GWI_HOLD_MS;
}

static void make_vacant(const gwi_memory *memory, gwi_process *process) {
    gwi_thread_state *thread;
    size_t left = gwi_most_blocks(memory);
    for (gwi_ref ref = process->threads;
         left-- > 0 && (thread = gwi_block_at(memory, ref, sizeof *thread)); ref = thread->next) {
        thread->since = 0;
        thread->suspicion = 0;
        thread->taken = false;
    }
    gwi_flights *work = gwi_block_at(memory, process->flights, sizeof *work);
    if (work) {
        work->count = 0;
        work->polling.first = 0;
        memset(work->unset_events, 0, sizeof work->unset_events);
    }
    memset(&process->facts, 0, sizeof process->facts);
    process->stage = GWI_VACANT;
}

static int64_t microseconds(void) {
    return gwi_nanoseconds_on(CLOCK_REALTIME) / 1000;
}

static void note_rank_end(gwi_processes *all, const struct gwi_followed *it, int wait_status) {
    static gwi_site exception;
    const struct gwi_process_facts *facts = &it->process->facts;
    if (facts->rank == 0 || facts->rank > INT64_MAX || it->is_launcher)
        return;
    gwi_rank_end end = {.rank = (int64_t)facts->rank - 1,
                        .arrived_at = it->arrived_at,
                        .ending_at = it->ending_at ? it->ending_at : microseconds(),
                        .wait_status = wait_status};
    gwi_read_site(&all->notes->memory, facts->uncaught, &exception);
    gwi_text line = gwi_text_in(end.exception, sizeof end.exception);
    gwi_put_bytes(&line, exception.text, strcspn(exception.text, "\n"));
    gwi_finish(&line);
    gwi_note_rank_end(&all->rank_ends, &end);
}

static void forget(gwi_processes *all, struct gwi_followed **link, bool has_ended) {
    struct gwi_followed *it = *link;
    *link = it->next;
    gwi_gather_searches(&all->searches, &it->process->facts, it->pid);
    if (all->on_hooked)
        all->on_hooked(it->pid, &it->process->facts);
    if (has_ended)
        make_vacant(&all->notes->memory, it->process);
    if (it->pidfd >= 0)
        close(it->pidfd);
    free(it);
}

static void explain_end(gwi_processes *all, struct gwi_followed *it, int wait_status) {
    gwi_notes *notes = all->notes;
    bool was_interrupted = gwi_was_interrupted(all, it->ended_at);
    int number = gwi_signal_of(wait_status);
    bool was_killed = number && !gwi_is_crash(wait_status);
    gwi_take_news(notes);
    gwi_settle_held_at_end(notes, it->process, was_killed || was_interrupted ? 0 : wait_status,
                           it->ended_at);
    bool is_stuck = it->has_shown_stuck;
    if (!is_stuck && was_interrupted && !gwi_is_crash(wait_status))
        is_stuck = gwi_explain_stuck(notes, it->process, W_EXITCODE(0, all->interruption),
                                     all->interrupted_at, false);
    /* A watchdog ends a hang by _exit, since exit's handlers might hang too. */
    bool may_be_a_watchdog = !number && wait_status && !it->process->facts.has_exited;
    if (!is_stuck && (was_killed || may_be_a_watchdog))
        is_stuck = gwi_explain_stuck(notes, it->process, wait_status, it->ended_at, false);
    if (gwi_is_crash(wait_status) || (!is_stuck && !was_interrupted && !was_killed && wait_status))
        gwi_explain_crash(notes, it->process, wait_status);
    /* A program that gives up, or is stopped, need not clean up. */
    const struct gwi_process_facts *facts = &it->process->facts;
    if (facts->has_exited && facts->exit_status == 0 && wait_status == 0 && !was_interrupted)
        gwi_explain_leaks(notes, it->process);
}

/* A process with another rank among its descendants is no rank itself. */
static void mark_launchers(gwi_processes *all, uint64_t rank, gwi_proc child) {
    while (rank && child.parent > 1 && child.parent != getpid()) {
        for (struct gwi_followed *it = all->list; it; it = it->next)
            it->is_launcher |= it->pid == child.parent && it->process->facts.rank != rank;
        if (!gwi_read_proc(child.parent, &child))
            return;
    }
}

static void follow(gwi_processes *all, gwi_process *process) {
    gwi_proc facts = {0};
    pid_t pid = process->facts.pid_namespace == all->pid_namespace ? process->facts.pid : 0;
    for (struct gwi_followed **link = &all->list; pid > 0 && *link; link = &(*link)->next) {
        if ((*link)->pid == pid && !(*link)->ended_at) { /* it has become another program */
            (*link)->ended_at = gwi_now();
            explain_end(all, *link, 0);
            forget(all, link, true);
            break;
        }
    }
    struct gwi_followed *made = malloc(sizeof *made);
    if (!made)
        return;
    gwi_read_proc(pid, &facts);
    mark_launchers(all, process->facts.rank, facts);
    *made = (struct gwi_followed){.process = process,
                                  .pid = pid,
                                  .pidfd = pid > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1,
                                  .start = facts.start,
                                  .arrived_at = microseconds(),
                                  .next = all->list};
    all->list = made;
    if (all->on_hooked)
        all->on_hooked(pid, &process->facts);
    process->stage = GWI_FOLLOWED;
}

void gwi_meet_processes(gwi_processes *all) {
    const gwi_memory *memory = &all->notes->memory;
    gwi_process *it;
    size_t left = gwi_most_blocks(memory);
    for (gwi_ref ref = memory->shared->processes;
         left-- > 0 && (it = gwi_block_at(memory, ref, sizeof *it)); ref = it->next) {
        if (it->stage == GWI_ARRIVED)
            follow(all, it);
    }
}

/* Sets its status, if it has ended. */
static bool has_ended(const struct gwi_followed *it, int *wait_status) {
    if (it->pid == 0 || (it->pidfd >= 0 && poll(&(struct pollfd){it->pidfd, POLLIN, 0}, 1, 0) <= 0))
        return false;
    gwi_proc facts;
    bool exists = gwi_read_proc(it->pid, &facts) && facts.start == it->start;
    if (it->pidfd < 0 && (exists ? !facts.is_zombie : !it->start && kill(it->pid, 0) == 0))
        return false;
    int told = gwi_ending_by_pidfd(it->pidfd);
    if (exists && facts.wait_status != 0) /* it reads as 0 to another user */
        *wait_status = facts.wait_status;
    else if (told != GWI_UNKNOWN_ENDING)
        *wait_status = told;
    else if (it->process->facts.has_exited)
        *wait_status = W_EXITCODE(it->process->facts.exit_status & 0xFF, 0);
    else
        *wait_status = exists ? 0 : GWI_UNKNOWN_ENDING;
    return true;
}

static bool has_open_questions(const gwi_processes *all, const gwi_process *process) {
    bool holds = false;
    for (size_t i = 0; i < GWI_MOST_HELD; i++)
        holds = holds || process->facts.held[i].note;
    return holds || gwi_is_busy(&all->notes->memory, process);
}

static void explain_living(gwi_processes *all, struct gwi_followed *it, int number, uint64_t time) {
    it->has_shown_stuck =
        it->has_shown_stuck ||
        gwi_explain_stuck(all->notes, it->process, W_EXITCODE(0, number), time, true);
}

static void check_living(gwi_processes *all, struct gwi_followed *it, uint64_t now) {
    if (now > GWI_HOLD_MS)
        gwi_settle_held_before(all->notes, it->process, now - GWI_HOLD_MS);
    if (it->checked_interruption == all->interrupted_at ||
        now < all->interrupted_at + GWI_MS_TO_REACT)
        return;
    it->checked_interruption = all->interrupted_at;
    explain_living(all, it, all->interruption, all->interrupted_at);
}

/* What a check finds has happened since the one before, and takes that time. A rank that announces
 * its end waits for the check, so it comes after those that are dying by then. They may close their
 * connections long before they are dead, but /proc has their status from the start. */
static void date_announced_ends(gwi_processes *all, int64_t since) {
    bool has_news = false;
    for (struct gwi_followed *it = all->list; it; it = it->next) {
        if (!it->ending_at && it->process->facts.is_ending) {
            it->ending_at = since + 1;
            has_news = true;
        }
    }
    gwi_proc facts;
    for (struct gwi_followed *it = all->list; has_news && it; it = it->next) {
        if (!it->ending_at && is_alive(it) && gwi_read_proc(it->pid, &facts) &&
            (!facts.may_be_stopped || facts.size == 0) && facts.wait_status != 0)
            it->ending_at = since;
    }
}

void gwi_check_processes(gwi_processes *all) {
    uint64_t now = gwi_now();
    int64_t since = all->checked_at;
    all->checked_at = microseconds();
    date_announced_ends(all, since);
    for (struct gwi_followed **link = &all->list, *it; (it = *link);) {
        int wait_status = GWI_UNKNOWN_ENDING;
        if (!it->ended_at && has_ended(it, &wait_status)) {
            it->ended_at = now;
            it->ending_at = it->ending_at ? it->ending_at : since;
            note_rank_end(all, it, wait_status);
            if (wait_status != GWI_UNKNOWN_ENDING || !has_open_questions(all, it->process)) {
                explain_end(all, it, wait_status == GWI_UNKNOWN_ENDING ? 0 : wait_status);
                forget(all, link, true);
                continue;
            }
        }
        if (!it->ended_at)
            check_living(all, it, now);
        link = &it->next;
    }
}

bool gwi_has_busy_process(const gwi_processes *all) {
    const struct gwi_followed *it = all->list;
    while (it &&
           (!is_alive(it) || it->has_shown_stuck || !gwi_is_busy(&all->notes->memory, it->process)))
        it = it->next;
    return it;
}

void gwi_explain_survivors(gwi_processes *all, int wait_status, uint64_t time) {
    int number = gwi_signal_of(gwi_status_behind_shell(wait_status));
    for (struct gwi_followed *it = all->list; it; it = it->next) {
        if (!is_alive(it))
            continue;
        if (gwi_was_interrupted(all, time))
            explain_living(all, it, all->interruption, all->interrupted_at);
        if (number == SIGKILL || gwi_asks_for_an_end(number))
            explain_living(all, it, number, time);
    }
}

void gwi_leave_processes(gwi_processes *all, pid_t program, int wait_status) {
    gwi_check_processes(all);
    for (struct gwi_followed *it; (it = all->list); forget(all, &all->list, false)) {
        const struct gwi_process_facts *facts = &it->process->facts;
        /* One that lives on has survived nothing yet, and is as good as stopped. */
        if (!it->ended_at)
            note_rank_end(all, it,
                          facts->has_exited ? W_EXITCODE(facts->exit_status & 0xFF, 0)
                                            : W_EXITCODE(0, SIGTERM));
        if (is_alive(it)) {
            gwi_settle_held_before(all->notes, it->process, UINT64_MAX);
            continue;
        }
        it->ended_at = it->ended_at ? it->ended_at : gwi_now();
        explain_end(all, it,
                    it->pid == program  ? wait_status
                    : facts->has_exited ? W_EXITCODE(facts->exit_status & 0xFF, 0)
                                        : gwi_status_behind_shell(wait_status));
    }
}

bool gwi_find_living_process(const gwi_processes *all, gwi_proc *found) {
    for (const struct gwi_followed *it = all->list; it; it = it->next) {
        if (is_alive(it) && gwi_read_proc(it->pid, found))
            return true;
    }
    return false;
}
