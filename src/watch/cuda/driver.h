/* The CUDA driver, as the watcher has it. It never calls the runtime, whose last error is the
 * program's. */
#ifndef GWI_WATCH_CUDA_DRIVER_H
#define GWI_WATCH_CUDA_DRIVER_H

#include "rules/setup.h"
#include "vendor/cuda.h"

/* Comes before the others. NULL if the process has no driver that will do. */
const gwi_cuda *gwi_meet_cuda_driver(void);

gwi_cuda_setup gwi_cuda_setup_here(void);

const gwi_cuda *gwi_cuda_driver(void);

#endif
