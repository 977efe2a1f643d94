#ifndef GWI_SUMMARY_OF_MACHINE_H
#define GWI_SUMMARY_OF_MACHINE_H

#include "doctor/judge/machine.h"

#include <stdio.h>

/* Prints the facts for people, one on a line, with control characters as escapes. */
void gwi_print_machine(FILE *stream, const gwi_machine *machine);

#endif
