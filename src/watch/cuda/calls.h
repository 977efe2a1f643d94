/* Makes one record of each failure, however many of the log, the driver's call and the runtime's
 * call tell of it. The outermost call that is seen decides: what fails inside one that succeeds is
 * the runtime's own affair. */
#ifndef GWI_WATCH_CUDA_CALLS_H
#define GWI_WATCH_CUDA_CALLS_H

#include "watch/cuda/thread.h"

/* Whether CUPTI tells of the calls that succeed, too. */
extern bool gwi_cuda_calls_are_seen;

/* The site and the context matter only at depth 0. */
void gwi_cuda_call_begins(gwi_cuda_thread *thread, gwi_ref site, CUcontext context);

/* The thread has left its calls without a return. */
void gwi_abandon_cuda_calls(gwi_cuda_thread *thread);

/* Its beginning may not have been seen, since the watcher loads in the middle of a call. */
void gwi_cuda_call_ends(gwi_cuda_thread *thread, const gwi_cuda_call *call);

/* The same for one that has succeeded, and whose success tells nothing. */
void gwi_cuda_call_passes(gwi_cuda_thread *thread);

/* It has its record, so a call that only repeats it needs none. */
void gwi_cuda_failure_is_dealt_with(gwi_cuda_thread *thread, int32_t code);

/* A line of the log. `caller` is the same for the lines of one call, and `from_runtime` says that
 * no function of the driver wrote it. */
void gwi_cuda_logs(gwi_cuda_thread *thread, const char *words, uint64_t caller, bool from_runtime);

#endif
