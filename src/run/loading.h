/* The GPU libraries that a process which failed did not get, or got twice. inspect's judges say why
 * one is missing, and this decides whether that has to do with the failure. */
#ifndef GWI_RUN_LOADING_H
#define GWI_RUN_LOADING_H

#include "run/notes.h"
#include "run/sighting.h"

/* Both are for a program that has failed. The first returns whether it found such a request, and
 * adds the GPU libraries that the watcher saw to the sightings of the processes that failed. */
bool gwi_report_missing_libraries(const gwi_notes *notes);
void gwi_report_second_copies(const gwi_notes *notes);

/* Copies of the texts of a gwi_request for a library. */
typedef struct gwi_wanted {
    gwi_site site, name, opened, caller, refusal, driver;
    bool is_the_driver;
} gwi_wanted;

/* It lasts until the next call. NULL if it is none for a library, or if it may be one that a static
 * library made for work on the host. */
const gwi_wanted *gwi_read_wanted(const gwi_memory *memory, const gwi_request *request);

/* Why the process did not get it, with the place. Success if it may have. `it` may be NULL. */
gw_status gwi_explain_wanted(const gwi_wanted *wanted, const gwi_sighting *it);

#endif
