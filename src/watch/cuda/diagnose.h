/* From a failed call to its record. */
#ifndef GWI_WATCH_CUDA_DIAGNOSE_H
#define GWI_WATCH_CUDA_DIAGNOSE_H

#include "watch/cuda/call.h"
#include "watch/protocol.h"

/* `reason` is the log's, and may be empty. Kernels keep their mangled names. */
gw_status gwi_diagnose_cuda(const gwi_cuda_call *call, const char *reason, gwi_severity *severity);

/* The runtime repeats the status of a failed cuInit from every later call. It is 0 if none has
 * failed. */
void gwi_note_failed_cuda_start(int32_t code);
int32_t gwi_failed_cuda_start(void);

/* The record of such a later call, without its name. */
gw_status gwi_explain_failed_start(int32_t code);

#endif
