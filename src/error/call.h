/* Reading the source text of a call, as a check macro quotes it. */
#ifndef GWI_CALL_H
#define GWI_CALL_H

#include <stddef.h>

/* Up to the first comma that parts a macro's arguments. */
size_t gwi_first_argument_length(const char *text);

/* The name that "p[f(i)] = (T)clCreateBuffer(g(x))" calls last, or NULL if it has none. */
const char *gwi_callee_name(const char *call, size_t *length);

#endif
