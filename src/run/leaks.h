/* Groups the objects that a process holds by the lines that made them. */
#ifndef GWI_RUN_LEAKS_H
#define GWI_RUN_LEAKS_H

#include "run/notes.h"

/* For a process that has ended with success: warns of each line that has leaked. */
void gwi_explain_leaks(gwi_notes *notes, const gwi_process *process);

/* Turns a record's GWI_HELD_BY into the lines that hold the most memory, also in its reason. */
void gwi_name_holders(const gwi_memory *memory, gw_status status);

#endif
