/* A caller hires free workers, offers each its task, and runs the task itself. Then it takes back
 * the offers that are still open, and waits only for the workers that began. So a worker that is
 * late, or that a fork did not copy, holds up nobody. There is no lock for a fork, an exit or a
 * signal's handler to find taken. */
#include "move/cpu/workers.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPIN_NANOSECONDS = 200000, /* bridges the steps of a call, and calls in a loop */
    IDLE_SECONDS = 1, /* then a worker ends, or a process whose own threads have ended could not */
};

typedef enum worker_state {
    ABSENT,
    IDLE,
    ASLEEP,
    OFFERED,
    WORKING,
    AWAITED, /* working, and its caller sleeps */
    ENDED,   /* its thread is still to be joined */
} worker_state;

enum {
    NOBODY = 0,
    UNLOADER = -1
};

typedef struct worker {
    _Alignas(64) atomic_int state;
    atomic_int employer; /* one of the above, or 1 + the core on which a caller hired it */
    /* Only the employer writes these. */
    void (*task)(void *context);
    void *context;
    pthread_t thread;
    cpu_set_t cores;
} worker;

static worker workers[GWI_MAX_WORKERS];
static pid_t workers_process;

static bool change(atomic_int *value, int from, int to) {
    return atomic_compare_exchange_strong(value, &from, to);
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void spin_while(const worker *it, int state) {
    int64_t end = gwi_nanoseconds() + SPIN_NANOSECONDS;
    while (it->state == state && gwi_nanoseconds() < end)
        relax();
}

/* False if the time ran out. Unlike the waits of POSIX, it is no cancellation point. */
static bool sleep_while(worker *it, int state, const struct timespec *limit) {
    while (it->state == state)
        if (syscall(SYS_futex, &it->state, FUTEX_WAIT_PRIVATE, state, limit) && errno == ETIMEDOUT)
            return false;
    return true;
}

static void wake(worker *it) {
    syscall(SYS_futex, &it->state, FUTEX_WAKE_PRIVATE, 1);
}

static void *serve(void *self) {
    worker *it = self;
    pthread_setname_np(pthread_self(), "gpuwhy-move");
    while (it->state != ENDED) {
        if (change(&it->state, OFFERED, WORKING)) {
            it->task(it->context);
            if (atomic_exchange(&it->state, IDLE) == AWAITED)
                wake(it);
        }
        spin_while(it, IDLE);
        change(&it->state, IDLE, ASLEEP);
        const struct timespec limit = {.tv_sec = IDLE_SECONDS};
        if (!sleep_while(it, ASLEEP, &limit) && it->employer == NOBODY)
            change(&it->state, ASLEEP, ENDED);
    }
    return NULL;
}

/* A worker takes none of the program's signals but its own faults, as in a mapped file that has
 * shrunk. If those were blocked, they would end the process without calling its handlers. */
static bool start(worker *it) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked, usual;
    sigfillset(&blocked);
    for (size_t i = 0; i < GWI_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &usual);
    bool started = pthread_create(&it->thread, NULL, serve, it) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    sched_getaffinity(0, sizeof it->cores, &it->cores); /* which the thread inherits */
    return started;
}

static void join(worker *it) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(it->thread, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

/* False if the worker has no thread, and none can be started. */
static bool offer(worker *it, const cpu_set_t *cores) {
    int was = it->state;
    while (was != ENDED && !atomic_compare_exchange_weak(&it->state, &was, OFFERED))
        continue;
    if (was == ENDED) {
        join(it);
        it->state = OFFERED;
    }
    if ((was == ABSENT || was == ENDED) && !start(it)) {
        it->state = ABSENT;
        return false;
    }
    if (!CPU_EQUAL(&it->cores, cores)) {
        it->cores = *cores;
        pthread_setaffinity_np(it->thread, sizeof *cores, cores);
    }
    if (was == ASLEEP)
        wake(it);
    return true;
}

static void dismiss(worker *it) {
    if (!change(&it->state, OFFERED, IDLE)) {
        spin_while(it, WORKING);
        if (change(&it->state, WORKING, AWAITED))
            sleep_while(it, AWAITED, NULL);
    }
    it->employer = NOBODY;
}

void gwi_run_with_workers(size_t helpers, const cpu_set_t *cores, void (*task)(void *),
                          void *context) {
    worker *hired[GWI_MAX_WORKERS];
    size_t count = 0;
    int core = sched_getcpu(), employer = core < 0 ? 1 : 1 + core;
    for (worker *it = workers; it < workers + GWI_MAX_WORKERS && count < helpers; it++) {
        if (!change(&it->employer, NOBODY, employer))
            continue;
        hired[count++] = it;
        it->task = task;
        it->context = context;
        if (!offer(it, cores))
            break;
    }
    task(context);
    for (size_t i = 0; i < count; i++)
        dismiss(hired[i]);
}

size_t gwi_busy_workers(const cpu_set_t *cores) {
    size_t busy = 0;
    for (const worker *it = workers; it < workers + GWI_MAX_WORKERS; it++) {
        int employer = it->employer;
        busy += employer > 0 && CPU_ISSET((size_t)employer - 1, cores);
    }
    return busy;
}

static void forget_workers(void) {
    workers_process = getpid();
    for (worker *it = workers; it < workers + GWI_MAX_WORKERS; it++) {
        it->state = ABSENT;
        it->employer = NOBODY;
    }
}

__attribute__((constructor)) static void watch_forks(void) {
    workers_process = getpid();
    pthread_atfork(NULL, NULL, forget_workers);
}

/* A plug-in's code is about to be unmapped, or the process exits. Only at an exit can a worker be
 * hired, and it is left alone: it may wait for the very thread that called exit from a handler.
 * The rest stay with the unloader, so that a later destructor's call starts no thread. */
__attribute__((destructor)) static void end_workers(void) {
    if (workers_process != getpid()) /* _Fork and clone run no fork handlers */
        return;
    for (worker *it = workers; it < workers + GWI_MAX_WORKERS; it++) {
        if (change(&it->employer, NOBODY, UNLOADER) &&
            atomic_exchange(&it->state, ENDED) != ABSENT) {
            wake(it);
            join(it);
        }
    }
}
