/* What the words of an uncaught Python exception say of a GPU call's failure. */
#ifndef GWI_RUN_EXCEPTION_H
#define GWI_RUN_EXCEPTION_H

#include "watch/protocol.h"

/* Whether they are what a binding or a framework makes of this failure. To name a GPU is not
 * enough, as a complaint about a tensor's device does that too, unless the failure was a search for
 * one. They must name a failure that is old. */
bool gwi_tells_of(const char *words, gw_status failure, const gwi_note *note, bool is_old);

bool gwi_mentions_a_gpu(const char *words);

#endif
