/* Warns of each process that had a driver, and that gpuwhy could not watch. */
#ifndef GWI_RUN_UNWATCHED_H
#define GWI_RUN_UNWATCHED_H

#include "run/findings.h"
#include "run/sighting.h"

/* For one without a hook: whether it could get such a warning. It starts no probe. */
bool gwi_may_be_unwatched(const gwi_sighting *it);

/* Once the program has ended. It starts a probe only for such a process. */
void gwi_report_unwatched(gwi_findings *findings, unsigned watched_apis, const char *watcher);

#endif
