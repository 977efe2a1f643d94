/* Asks a process's dynamic loader what it would do, in the mode that ldd uses. No code of the
 * program or of its libraries runs. */
#ifndef GWI_BINARY_DYNAMIC_LOADER_H
#define GWI_BINARY_DYNAMIC_LOADER_H

#include "base/child.h"

/* Adds the libraries that the program starts with. False if they could not be listed, or if one is
 * missing or too old. */
bool gwi_list_libraries(gwi_invocation it, gwi_strings *libraries);

/* The loader's complaint about `driver` in a process that has `loaded`, or NULL. Only one about a
 * file among `needed` counts. Free it. */
char *gwi_complaint_about(gwi_invocation it, const char *driver, gwi_strings loaded,
                          gwi_strings needed);

#endif
