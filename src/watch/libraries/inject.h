/* --fail, --memory-limit and sweep for the calls that come through stubs. */
#ifndef GWI_WATCH_LIBRARIES_INJECT_H
#define GWI_WATCH_LIBRARIES_INJECT_H

#include "watch/cuda/thread.h"
#include "watch/libraries/stubs.h"

/* Before the outermost call, while the thread is muted. If it is to fail, this reports that and
 * returns the status. The real call must then not be made. */
int32_t gwi_inject_into_library(gwi_cuda_thread *thread, const gwi_library_call *call);

/* After it, whether it was made or not. Returns the status for the program. */
int32_t gwi_amend_answer(gwi_cuda_thread *thread, const gwi_library_call *call, int32_t code);

#endif
