/* How likely a kind of failure is to be the root cause of the others. */
#ifndef GWI_PRIORITY_H
#define GWI_PRIORITY_H

#include "error/record.h"

/* Among failures of the same priority, the earlier is the likelier. */
typedef enum gwi_priority {
    GWI_MINOR,    /* programs carry on after it */
    GWI_ECHO,     /* it reports that something else failed */
    GWI_ORDINARY, /* a refused call, or a library's own error */
    GWI_SET_UP,   /* or a library's failed allocation, which a fault can also cause */
    GWI_CAUSE,    /* a poisoned context, exhausted memory, or code that cannot run */
    GWI_HARDWARE
} gwi_priority;

gwi_priority gwi_priority_of(const gwi_level *level);

/* Why a failure of this priority outranks those of a lower one. */
const char *gwi_why_it_outranks(const gwi_level *level, gwi_priority priority);

#endif
