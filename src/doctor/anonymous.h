/* Makes a report safe to post: only what is known to name nobody is let through. */
#ifndef GWI_ANONYMOUS_H
#define GWI_ANONYMOUS_H

#include "doctor/judge/machine.h"

#include <stdio.h>

/* Names that are hidden even if they are made of known words. */
typedef struct gwi_identity {
    const char *home; /* any of these may be NULL */
    const char *users[4];
    const char *host;
} gwi_identity;

/* This process's. Its texts are static. */
gwi_identity gwi_own_identity(void);

/* Takes out the names of groups and processes, which may be any word and decide no verdict. */
void gwi_forget_owners(gwi_machine *machine);

/* Prints the text with a numbered stand-in for each name that is not known, the same wherever the
 * name recurs. The machine's product names count as known. False if there is no memory. */
bool gwi_print_anonymously(FILE *stream, const char *text, const gwi_machine *machine,
                           const gwi_identity *identity);

#endif
