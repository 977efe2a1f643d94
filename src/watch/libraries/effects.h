/* What a call does to the GPU, in the terms of watch/cuda/call.h. */
#ifndef GWI_WATCH_LIBRARIES_EFFECTS_H
#define GWI_WATCH_LIBRARIES_EFFECTS_H

#include "watch/cuda/call.h"
#include "watch/libraries/stubs.h"

gwi_cuda_arguments gwi_effect_of(const gwi_library_call *call);

/* For a launch that has failed, while the thread is muted: gets the driver's handle of its kernel.
 */
void gwi_find_kernel_of(const gwi_library_call *call, gwi_cuda_call *failed);

/* After a call that has succeeded. */
void gwi_learn_kernel_from(const gwi_library_call *call);

/* Of the calling thread, which must be muted. All of HIP's work counts as one context's. */
CUcontext gwi_context_of(const gwi_library_call *call);

#endif
