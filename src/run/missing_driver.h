/* Finds the processes that failed, and that a driver was not there for. The doctor's judges say why
 * a driver is missing, and this decides whether that has to do with the failure. */
#ifndef GWI_RUN_MISSING_DRIVER_H
#define GWI_RUN_MISSING_DRIVER_H

#include "run/findings.h"

/* Once the program has failed. If the run has a cause already, it only looks for conflicts between
 * libraries. Returns whether a process that failed had linked or loaded a GPU library. */
bool gwi_report_missing_drivers(gwi_findings *findings, const char *watcher, bool lacks_cause);

#endif
