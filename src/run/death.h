/* What a process was doing when it crashed or was interrupted, from the shared memory alone. */
#ifndef GWI_RUN_DEATH_H
#define GWI_RUN_DEATH_H

#include "run/notes.h"

/* Whether any thread is in a call, or any work is in flight. */
bool gwi_is_busy(const gwi_memory *memory, const gwi_process *process);

/* For a process that has failed. It adds nothing unless a call or work in flight can be the cause.
 */
void gwi_explain_crash(gwi_notes *notes, const gwi_process *process, int wait_status);

/* For one that got a signal, or exited, at that time. If it lives on, the signal may have reached
 * only its launcher. Returns whether it had been waiting for over a second. */
bool gwi_explain_stuck(gwi_notes *notes, const gwi_process *process, int wait_status, uint64_t time,
                       bool lives_on);

#endif
