/* Finds the processes that failed, and that a driver was not there for. The doctor's judges say why
 * a driver is missing, and this decides whether that has to do with the failure. */
#ifndef GWI_RUN_MISSING_DRIVER_H
#define GWI_RUN_MISSING_DRIVER_H

#include "run/findings.h"
#include "run/sighting.h"

/* Once the program has failed. If the run has a cause already, it only looks for conflicts between
 * libraries. Returns whether a process that failed had linked or loaded a GPU library. */
bool gwi_report_missing_drivers(gwi_findings *findings, const char *watcher, bool lacks_cause);

/* Success, unless the process has asked an OpenCL loader that has no platform, and that then starts
 * no layer. */
gw_status gwi_why_no_platform(gwi_sighting *it, const char *watcher);

#endif
