/* The records for a process that failed, and that a driver was not there for. Each function gives
 * success if the evidence is not enough. */
#ifndef GWI_RUN_MISSING_DRIVER_H
#define GWI_RUN_MISSING_DRIVER_H

#include "binary/gpu_files.h"
#include "run/sighting.h"

/* For a process without a hook, whose own code calls CUDA. */
gw_status gwi_check_cuda_driver(const gwi_sighting *it, gwi_needs needs);

/* Whether the process could load an OpenCL driver that works in a fresh one, which has `fresh`. */
gw_status gwi_check_driver_loads(const gwi_sighting *it, const char *driver, gwi_strings fresh);

/* Adds that the process needs the API. That names no cause, since it may have stopped earlier. */
gw_status gwi_as_unmet_need(gw_status failure, const char *process, const char *api);

#endif
