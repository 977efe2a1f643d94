/* From a failed call of a library, or of a runtime that found no GPU, to its record. */
#ifndef GWI_WATCH_LIBRARIES_DIAGNOSE_H
#define GWI_WATCH_LIBRARIES_DIAGNOSE_H

#include "watch/cuda/thread.h"
#include "watch/libraries/stubs.h"

/* For the outermost call, while the thread is muted. Returns false for a failure that is left to
 * watch/cuda, as most of the driver's and the runtimes' are. */
bool gwi_report_library_failure(gwi_cuda_thread *thread, const gwi_library_call *call,
                                int32_t code);

/* After a call with the action GWI_DOES_LEAVE_TRACE has succeeded, while the thread is muted. */
void gwi_follow_trace(gwi_cuda_thread *thread, const gwi_library_call *call);

#endif
