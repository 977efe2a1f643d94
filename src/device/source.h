/* The text that a compiler is given. */
#ifndef GWI_DEVICE_SOURCE_H
#define GWI_DEVICE_SOURCE_H

#include "rules/program.h"

/* Copies the user's source into *kept. *whole is for the compiler: it has gpuwhy/kernel.h first if
 * the source includes that, and #line gives the source its own name. The caller frees all three
 * texts. */
gw_status gwi_keep_source(const char *name, const char *text, gwi_source *kept, char **whole);

#endif
