/* Runs one instruction of a kernel on a page that otherwise faults, and learns whether it read the
 * page's guard bytes. This works on x86-64 alone, where a program can step itself. */
#ifndef GWI_WATCH_OPENCL_STEPS_H
#define GWI_WATCH_OPENCL_STEPS_H

#include "watch/opencl/guards/guarded.h"

#include <signal.h>

bool gwi_cl_can_step(void);

/* From the first to the last, SIGTRAP is taken from the program. */
void gwi_cl_begin_stepping(void);
void gwi_cl_end_stepping(void);

/* An edge that is read may have more than its few steps, for this many nanoseconds in all. Gives
 * the time that such steps have taken since the last call. */
uint64_t gwi_cl_exchange_leisure(uint64_t nanoseconds);

/* One thread steps at a time. A handler takes the turn before the lock of guarded.h. False if this
 * thread has it, since the instruction that it steps has met a second such page. */
bool gwi_cl_take_turn(void);
void gwi_cl_give_up_turn(void);

/* From a fault's handler, which has the turn and the lock. The step gives the turn up when it ends.
 * Only an instruction that does not write may be compared. False if the page has had all the steps
 * that one look affords. */
bool gwi_cl_step(gwi_cl_guarded *it, const char *address, bool compares, ucontext_t *context);

/* For an instruction that this thread steps, and that reaches from the first page into the last. It
 * needs the lock. False for any other. */
bool gwi_cl_widen_step(const gwi_cl_guarded *it, const char *page);

#endif
