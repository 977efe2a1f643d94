#include "run/descendants.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "binary/gpu_files.h"
#include "run/icd_visits.h"
#include "run/unwatched.h"
#include "watch/protocol.h"

#include <stdlib.h>
#include <sys/wait.h>

/* Times are in microseconds. */
enum {
    SHORTEST_PAUSE = 1000,
    LONGEST_PAUSE = 20000,   /* a real driver takes longer than this to load */
    TIME_PER_WORK = 50,      /* so sampling takes 2% of one processor, */
    WORK_IN_ADVANCE = 30000, /* or this much more when it has been idle */
    PAUSE_GROWTH = 8,        /* each pause is an eighth longer than the one before */
    MOST_PIDS_TO_TRY = 4096, /* beyond that, listing /proc is quicker */
    HIGHEST_PIDFD = 256,     /* the rest are left for processes that have a hook */
    MOST_ENDED = 256,
    RECENT_SLOTS = 4096,
    MS_RECENT = 1000, /* too short for a pid to be given out again */
    MOST_KEPT_OF_A_KIND = 32
};

typedef struct descendant {
    gwi_sighting seen;
    int pidfd;
    int told_ending;     /* by its watcher, for where the kernel does not tell */
    unsigned icd_visits; /* before it started */
    bool has_ended, is_followed, reports_for_itself;
    struct descendant *next;
} descendant;

static struct {
    const char *program, *address;
    char *own_file;
    descendant *list; /* the latest first */
    size_t ended;
    bool has_seen_program;
    pid_t last_pids[2];
    unsigned icd_visits; /* at the sample before this one */
    uint64_t pause, due_at, paid_until;
} all;

/* For other threads: until when each pid counts as one of them, in milliseconds. */
static struct {
    _Atomic pid_t pid;
    _Atomic uint64_t until;
} recent[RECENT_SLOTS];

static uint64_t microseconds_on(clockid_t clock) {
    return (uint64_t)gwi_nanoseconds_on(clock) / 1000;
}

static descendant *latest_with(pid_t pid) {
    descendant *it = all.list;
    while (it && it->seen.process.pid != pid)
        it = it->next;
    return it;
}

static descendant *living_with(pid_t pid) {
    descendant *it = latest_with(pid);
    return it && !it->has_ended ? it : NULL;
}

static descendant *add(const gwi_proc *process) {
    descendant *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (descendant){.seen = {.process = *process, .ending = GWI_UNKNOWN_ENDING},
                         .pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0),
                         .told_ending = GWI_UNKNOWN_ENDING,
                         .icd_visits = all.icd_visits,
                         .next = all.list};
    if (made->pidfd > HIGHEST_PIDFD) {
        close(made->pidfd);
        made->pidfd = -1;
    }
    made->seen.process.size = 0;
    all.pause = SHORTEST_PAUSE;
    return all.list = made;
}

static void end(descendant *it, int ending) {
    pid_t pid = it->seen.process.pid;
    if (recent[pid % RECENT_SLOTS].pid == pid)
        recent[pid % RECENT_SLOTS].until = gwi_now() + MS_RECENT;
    it->has_ended = true;
    it->seen.ending = ending == GWI_UNKNOWN_ENDING ? it->told_ending : ending;
    it->seen.visited_icds = gwi_count_icd_visits() != it->icd_visits;
    if (it->pidfd >= 0)
        close(it->pidfd);
    all.ended++;
}

/* It is gpuwhy, or belongs to a run within this one. */
static bool reports_for_itself(const gwi_sighting *it) {
    const char *address = gwi_variable_of(it, GWI_WATCH_VARIABLE);
    return (*address && strcmp(address, all.address) != 0) ||
           (it->program && (strcmp(basename(it->program), "gpuwhy") == 0 ||
                            (all.own_file && strcmp(it->program, all.own_file) == 0)));
}

/* Returns the entry that the process has now, or NULL if it has ended. */
static descendant *update(descendant *it, bool has_new_watcher) {
    gwi_proc now, *known = &it->seen.process;
    bool exists = gwi_read_proc(known->pid, &now) && now.start == known->start;
    if (!exists || now.is_zombie) {
        end(it, exists ? now.wait_status : gwi_ending_by_pidfd(it->pidfd));
        return NULL;
    }
    if (now.image == 0)
        return it;
    if (known->image && now.image != known->image) {
        end(it, 0);
        if (!(it = add(&now)))
            return NULL;
        known = &it->seen.process;
    }
    recent[now.pid % RECENT_SLOTS].pid = now.pid;
    recent[now.pid % RECENT_SLOTS].until = UINT64_MAX;
    bool has_changed = now.size != known->size;
    now.is_fork = known->is_fork; /* exec clears that before it changes the image */
    *known = now;
    if (has_new_watcher || (has_changed && !it->seen.has_hook && !it->reports_for_itself)) {
        gwi_look_at(&it->seen, has_new_watcher);
        it->reports_for_itself = reports_for_itself(&it->seen);
    }
    return it;
}

/* One whose parent went before it was seen is known by its environment. */
static void adopt(const gwi_proc *process, void *unused) {
    (void)unused;
    const descendant *parent = living_with(process->parent);
    if (process->is_thread || process->is_zombie || living_with(process->pid) ||
        (parent ? parent->reports_for_itself
                : !gwi_has_variable(process->pid, GWI_WATCH_VARIABLE, all.address, 0)))
        return;
    descendant *made = add(process);
    if (made)
        update(made, false);
}

/* Each pid is tried twice, since it is given out a moment before it shows in /proc. */
static void find_new_processes(void) {
    pid_t first = all.last_pids[0] + 1, last = gwi_last_pid();
    gwi_proc process;
    if (last == 0 || last < first - 1 || last - first > MOST_PIDS_TO_TRY) {
        gwi_visit_newer_processes(adopt, NULL);
    } else {
        for (pid_t pid = first; pid <= last; pid++) {
            if (!living_with(pid) && gwi_read_proc(pid, &process))
                adopt(&process, NULL);
        }
    }
    all.last_pids[0] = all.last_pids[1];
    all.last_pids[1] = last;
}

/* A suite may start millions of processes. Those that could still get a record are kept. */
static void forget_ended_processes(pid_t program) {
    size_t unwatched = 0, failed = 0;
    const descendant *programs = latest_with(program);
    for (descendant **link = &all.list, *it; (it = *link);) {
        const gwi_sighting *seen = &it->seen;
        bool may_have_failed =
            gwi_exited_with_failure(seen) || (seen->has_watcher && seen->ending > 0) ||
            (seen->ending == GWI_UNKNOWN_ENDING && gwi_opencl_loader_in(seen->libraries));
        if (!it->has_ended || it == programs ||
            (!seen->has_hook && gwi_may_be_unwatched(seen) && unwatched++ < MOST_KEPT_OF_A_KIND) ||
            (gwi_was_cut_off(seen) && unwatched++ < MOST_KEPT_OF_A_KIND) ||
            (may_have_failed && failed++ < MOST_KEPT_OF_A_KIND)) {
            link = &it->next;
            continue;
        }
        *link = it->next;
        gwi_free_sighting(&it->seen);
        free(it);
        all.ended--;
    }
}

static void sample(pid_t program) {
    gwi_proc process;
    unsigned icd_visits = gwi_count_icd_visits();
    if (!latest_with(program) && gwi_read_proc(program, &process))
        add(&process);
    for (descendant *it = all.list; it; it = it->next) {
        if (!it->has_ended)
            update(it, false);
    }
    const descendant *programs = latest_with(program);
    all.has_seen_program = all.has_seen_program || (programs && programs->seen.program);
    find_new_processes();
    if (icd_visits != all.icd_visits) /* a driver is about to be loaded */
        all.pause = SHORTEST_PAUSE;
    all.icd_visits = icd_visits;
    if (all.ended > MOST_ENDED)
        forget_ended_processes(program);
}

void gwi_prepare_sampling(const char *program, const char *address) {
    all.program = program;
    all.address = address;
    all.own_file = gwi_read_proc_link(getpid(), "exe");
    all.last_pids[0] = all.last_pids[1] = gwi_last_pid();
    all.pause = SHORTEST_PAUSE;
    gwi_watch_icds();
}

/* Each sample is paid for with idle time: one of 1 ms moves `paid_until` on by 50 ms. Samples keep
 * to their pauses while that debt is within the advance, and otherwise wait until it is. */
unsigned gwi_sample_descendants(pid_t program) {
    const uint64_t advance = (uint64_t)WORK_IN_ADVANCE * TIME_PER_WORK;
    uint64_t now = microseconds_on(CLOCK_MONOTONIC);
    if (now >= all.due_at) {
        uint64_t work = microseconds_on(CLOCK_THREAD_CPUTIME_ID);
        sample(program);
        work = microseconds_on(CLOCK_THREAD_CPUTIME_ID) - work;
        all.paid_until = (all.paid_until > now ? all.paid_until : now) + work * TIME_PER_WORK;
        all.due_at =
            all.paid_until > now + all.pause + advance ? all.paid_until - advance : now + all.pause;
        all.pause = gwi_min(all.pause + all.pause / PAUSE_GROWTH, LONGEST_PAUSE);
    }
    return (unsigned)((all.due_at - now + 999) / 1000);
}

bool gwi_was_just_sampled(pid_t pid) {
    return recent[pid % RECENT_SLOTS].until > gwi_now() && recent[pid % RECENT_SLOTS].pid == pid;
}

/* A process that has just come waits for the command, with the drivers that it could load. */
void gwi_note_hook(pid_t pid, const struct gwi_process_facts *facts) {
    gwi_proc process;
    descendant *it = all.list;
    while (it && !(it->is_followed && it->seen.process.pid == pid))
        it = it->next;
    bool has_just_come = !it;
    if (has_just_come) {
        it = living_with(pid);
        if (!it && gwi_read_proc(pid, &process) && !process.is_zombie)
            it = add(&process);
        if (it)
            update(it, true);
        it = latest_with(pid);
    }
    if (!it)
        return;
    gwi_sighting *seen = &it->seen;
    it->is_followed = has_just_come;
    seen->has_watcher = true;
    seen->apis = facts->apis;
    seen->has_hook = facts->has_layer || facts->apis;
    seen->loading = facts->loading;
    seen->uncaught = facts->uncaught;
    seen->left_at = gwi_now();
    if (facts->has_exited)
        it->told_ending = W_EXITCODE(facts->exit_status & 0xFF, 0);
    if (it->has_ended && seen->ending == GWI_UNKNOWN_ENDING)
        seen->ending = it->told_ending;
}

void gwi_finish_sampling(pid_t program, int wait_status) {
    for (descendant *it = all.list; it; it = it->next) {
        if (!it->has_ended)
            update(it, false);
    }
    descendant *it = latest_with(program);
    if (!it && (it = add(&(gwi_proc){.pid = program}))) { /* it was gone at the first sample */
        it->icd_visits = 0;
        end(it, wait_status);
    }
    if (!it)
        return;
    it->seen.is_the_program = true;
    it->seen.ending = wait_status;
    if (!it->seen.program && !all.has_seen_program)
        gwi_assume_started(&it->seen, all.program);
}

void gwi_visit_sightings(void (*visit)(gwi_sighting *it, void *data), void *data) {
    for (descendant *it = all.list; it; it = it->next) {
        if ((it->seen.program || gwi_was_cut_off(&it->seen)) && !it->reports_for_itself)
            visit(&it->seen, data);
    }
}
