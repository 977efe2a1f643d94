/* A suspect as a record, and as text for people. */
#ifndef GWI_SHOW_H
#define GWI_SHOW_H

#include "scan/job/suspects.h"

#include <stdio.h>

/* With its place in the log among its facts. `ranking` says why it is first, or is NULL. */
gw_status gwi_suspect_for_programs(const gwi_suspect *suspect, const char *ranking);

/* Without those facts, which gwi_print_sighting then gives in words. */
gw_status gwi_suspect_for_people(const gwi_suspect *suspect);
void gwi_print_sighting(FILE *stream, const gwi_suspect *suspect, const char *ranking);

/* One line. */
void gwi_print_briefly(FILE *stream, const gwi_suspect *suspect);

#endif
