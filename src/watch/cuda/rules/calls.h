/* Why a program's own call of CUDA failed. Each function adds to the failure, and returns it. */
#ifndef GWI_WATCH_CUDA_RULES_CALLS_H
#define GWI_WATCH_CUDA_RULES_CALLS_H

#include <gpuwhy/status.h>

gw_status gwi_explain_cuda_allocation(gw_status failure, uint64_t size, uint64_t free_bytes,
                                      uint64_t total);

/* Of pinned or managed memory, which the device's free memory does not bound. */
gw_status gwi_explain_cuda_host_allocation(gw_status failure, uint64_t size);

/* `start` is that of the allocation that holds the address, or 0 if none does. */
gw_status gwi_explain_cuda_release(gw_status failure, uint64_t address, uint64_t start);

/* `visible_devices` is CUDA_VISIBLE_DEVICES, or NULL. */
gw_status gwi_explain_cuda_ordinal(gw_status failure, int ordinal, int count,
                                   const char *visible_devices);

gw_status gwi_explain_cuda_kernel_name(gw_status failure, const char *name);

/* A fault that a launch returned while CUDA_LAUNCH_BLOCKING was set. The kernel may be NULL. */
gw_status gwi_blame_blocking_launch(gw_status failure, const char *kernel);

/* A fault that another call returned, when nothing is known of the launches. */
gw_status gwi_blame_unseen_launches(gw_status failure);

#endif
