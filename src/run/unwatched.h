/* Warns of each process that had a driver, and that gpuwhy could not watch. */
#ifndef GWI_RUN_UNWATCHED_H
#define GWI_RUN_UNWATCHED_H

#include "run/findings.h"
#include "run/sighting.h"

/* For one without a hook: whether it could get such a warning. It starts no probe. */
bool gwi_may_be_unwatched(const gwi_sighting *it);

/* Once the program has ended. It starts a probe only for such a process. */
void gwi_report_unwatched(gwi_findings *findings, unsigned watched_apis, const char *watcher);

/* For a program that has failed with no record: one line on a library whose calls could not be
 * seen, if a process that failed had one. Returns whether it printed that. */
bool gwi_say_what_was_unseen(unsigned blind_libraries, const char *watcher, FILE *stream);

#endif
