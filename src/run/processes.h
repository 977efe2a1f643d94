/* The processes that have a hook, from their arrival to their end. */
#ifndef GWI_RUN_PROCESSES_H
#define GWI_RUN_PROCESSES_H

#include "base/proc.h"
#include "run/fallback.h"
#include "run/notes.h"
#include "run/ranks.h"

enum {
    GWI_MS_TO_REACT = 500 /* to a signal, before a process that lives on counts as stuck */
};

typedef struct gwi_processes {
    gwi_notes *notes;
    struct gwi_followed *list;
    uint64_t pid_namespace;
    int interruption; /* the latest signal that asked the program to end, or 0 */
    uint64_t interrupted_at;
    int64_t checked_at; /* on the clock of the next */
    gwi_rank_ends rank_ends;
    gwi_searches searches;
    /* If set, it hears of each process that has a hook: when it comes, and when it is left. */
    void (*on_hooked)(pid_t pid, const struct gwi_process_facts *facts);
} gwi_processes;

/* Takes hold of those that have arrived, so that it can learn how they end. */
void gwi_meet_processes(gwi_processes *all);

/* Deals with those that have ended, are stuck, or have outlived a failure. */
void gwi_check_processes(gwi_processes *all);

/* Whether one that is alive has a call or work under way, and has not been shown as stuck. */
bool gwi_has_busy_process(const gwi_processes *all);

/* The program ended at that time. If it was interrupted or killed, shows those that were stuck. */
void gwi_explain_survivors(gwi_processes *all, int wait_status, uint64_t time);

/* At the end. Where the kernel has not told how a process ended, the program's status stands in. */
void gwi_leave_processes(gwi_processes *all, pid_t program, int wait_status);

/* Whether a signal asked the program to end shortly before this time. */
bool gwi_was_interrupted(const gwi_processes *all, uint64_t time);

bool gwi_find_living_process(const gwi_processes *all, gwi_proc *found);

#endif
