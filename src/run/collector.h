/* Serves the watched processes, on a thread of its own. So signals are passed on even while it
 * reads debug information, or waits for room in a pipe. */
#ifndef GWI_RUN_COLLECTOR_H
#define GWI_RUN_COLLECTOR_H

#include "run/processes.h"

#include <pthread.h>

typedef struct gwi_collector {
    gwi_notes notes;
    gwi_processes processes;
    char address[PATH_MAX + 160]; /* the value of GWI_WATCH_VARIABLE */
    pid_t program;
    bool samples_descendants;
    pthread_t thread;
    atomic_bool is_to_stop;
    atomic_int interruption;
} gwi_collector;

/* Returns errno or 0. */
int gwi_open_collector(gwi_collector *collector, gwi_findings *findings, const gwi_orders *orders);

/* Has it also sample the processes that have no hook. `program` is the name that is about to be
 * executed. */
void gwi_add_sampling(gwi_collector *collector, const char *program);

/* Between these two, only gwi_note_interruption may be called. The first returns errno or 0, and
 * the second follows only a 0. */
int gwi_start_collecting(gwi_collector *collector);
void gwi_stop_collecting(gwi_collector *collector);

/* A signal has asked the program to end. */
void gwi_note_interruption(gwi_collector *collector, int signal);

/* One round of the thread's work, which waits up to a twentieth of a second for any. */
void gwi_collect(gwi_collector *collector);

/* Takes what is left, and counts the findings. Processes that live on print for themselves. */
void gwi_close_collector(gwi_collector *collector, int wait_status);

static inline gwi_shared *gwi_shared_of(const gwi_collector *collector) {
    return collector->notes.memory.shared;
}

#endif
