/* Samples the program's processes through /proc, to learn what no watcher in them tells. */
#ifndef GWI_RUN_DESCENDANTS_H
#define GWI_RUN_DESCENDANTS_H

#include "run/sighting.h"

/* Before the program starts. `address` is the run's value of GWI_WATCH_VARIABLE. */
void gwi_prepare_sampling(const char *program, const char *address);

/* Takes a sample if one is due. Returns the milliseconds until the next. */
unsigned gwi_sample_descendants(pid_t program);

/* Whether it is one of them, or was found to have ended within the last second. Any thread may ask.
 */
bool gwi_was_just_sampled(pid_t pid);

/* For gwi_processes.on_hooked. */
void gwi_note_hook(pid_t pid, const struct gwi_process_facts *facts);

void gwi_finish_sampling(pid_t program, int wait_status);

/* After that, calls `visit` for each that could be looked at or was cut off, the latest first. Of a
 * long run, only the latest and those that may still get a record are kept. */
void gwi_visit_sightings(void (*visit)(gwi_sighting *it, void *data), void *data);

#endif
