/* Failures whose verdict depends on what their thread does next. The command settles those that are
 * left when the process ends, or has outlived them. All of this is thread-safe. */
#ifndef GWI_WATCH_HELD_H
#define GWI_WATCH_HELD_H

#include "watch/thread.h"

typedef enum gwi_purpose {
    GWI_OTHER_PURPOSE,
    GWI_LOOKUP, /* it asks for something that need not exist */
    GWI_ALLOCATION,
    GWI_MAKING, /* of another object; a build */
    GWI_COMMAND,
    GWI_LAUNCH
} gwi_purpose;

/* A call, whether it failed or not. */
typedef struct gwi_attempt {
    const char *call; /* empty if it is not known */
    gwi_purpose purpose;
    uint64_t size;                    /* of an allocation, or 0 if it is not known */
    const void *kernel;               /* the same for launches of the same kernel */
    bool needs_another_way;           /* a success at the same site is the next job, and no retry */
    bool is_runtimes_own;             /* the CUDA runtime made it for ends of its own */
    bool is_failed_start, is_weighed; /* as in a gwi_note */
    bool successes_are_unseen;        /* the hook sees only the calls that fail */
} gwi_attempt;

void gwi_prepare_holding(void);

/* Has the command told of the Python exception that the process may die of. */
void gwi_await_exception(void);

void gwi_hold_failure(gwi_ref note, gwi_hold hold, const gwi_attempt *attempt, bool lacked_memory);

/* Within a call that has succeeded. It is needed only if the thread `holds_failures`. */
void gwi_note_success(const gwi_attempt *attempt);

/* Before an error, which may follow from those that this thread has not clearly made good. */
void gwi_charge_held_failures(void);

#endif
