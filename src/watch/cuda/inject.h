/* --fail and --memory-limit for the calls that a runtime makes of the driver. CUPTI lets a driver's
 * call be changed only after it has run, so these are the calls that can be undone or do no harm.
 * This is unverified on a GPU. */
#ifndef GWI_WATCH_CUDA_INJECT_H
#define GWI_WATCH_CUDA_INJECT_H

#include "vendor/cupti.h"

/* GWI_CUDA_FAILING_CALLS(X) has X(the name in a spec, its suffix, callback id, kind) for each. */
#include "watch/cuda/failing_calls.inc"

/* How the arguments of cuMemGetInfo and cuDeviceTotalMem start. */
typedef struct gwi_cupti_sizes {
    size_t *first, *second;
} gwi_cupti_sizes;

/* At the end of a driver's call, while the thread is muted. `size` is that of an allocation.
 * `limits` is false if the memory limit has been seen to. If it makes the call fail, it reports
 * that, and returns true. */
bool gwi_inject_into_cuda(uint32_t id, const gwi_cupti_call *call, uint64_t size, bool limits);

/* Warns if the run asks for something that needs CUPTI, since no stub is in its way. */
void gwi_cannot_inject_into_cuda(bool is_called_directly, bool has_shared_runtime);

#endif
