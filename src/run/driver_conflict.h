#ifndef GWI_RUN_DRIVER_CONFLICT_H
#define GWI_RUN_DRIVER_CONFLICT_H

#include "run/sighting.h"

/* Fails if the process's libraries keep it from loading an OpenCL driver that works in a fresh
 * process, which has the libraries `fresh`. */
gw_status gwi_check_driver_loads(const gwi_sighting *it, const char *driver, gwi_strings fresh);

#endif
