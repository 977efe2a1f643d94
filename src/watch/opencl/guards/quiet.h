/* Has the devices to one thread alone, and knows when waiting for them could last for ever. */
#ifndef GWI_WATCH_OPENCL_QUIET_H
#define GWI_WATCH_OPENCL_QUIET_H

#include "watch/opencl/guards/launch.h"

void gwi_cl_install_quiet(cl_icd_dispatch *table);

/* Commands and builds pass a gate, which is closed while another thread needs quiet. */
void gwi_cl_enter_gate(gwi_cl_call *call);
void gwi_cl_leave_gate(const gwi_cl_call *call);

/* False if queued work may be waiting for what the program has yet to do. */
bool gwi_cl_may_wait(void);
void gwi_cl_note_launch_that_may_await_host(const gwi_cl_use *use);
void gwi_cl_note_programs_function(const void *queue); /* that a command will call */
void gwi_cl_count_atomic_svm(int change);

/* Whether the program may queue commands that pass the layer by. */
bool gwi_cl_has_unseen_commands(void);
void gwi_cl_note_unseen_launch(void);

/* Closes the gate and waits for all queues. After false, there is nothing to end. */
bool gwi_cl_begin_quiet(const gwi_cl_launch *launch);
void gwi_cl_end_quiet(void);

#endif
