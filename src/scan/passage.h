/* Reads a line together with those around it, for messages that are spread over several. */
#ifndef GWI_PASSAGE_H
#define GWI_PASSAGE_H

#include "scan/input/lines.h"

/* `lines` stands at one of the spot's lines. If a later line completed it, that is copied to
 * `sequel`, which has room for GWI_MAX_LINE + 1 bytes and is otherwise left empty. */
gwi_reading gwi_read_passage(const gwi_spot *spot, const gwi_lines *lines, char *sequel);

#endif
