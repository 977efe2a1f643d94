/* A call's arguments, by the names and kinds of catalog/functions. */
#ifndef GWI_WATCH_LIBRARIES_ARGUMENTS_H
#define GWI_WATCH_LIBRARIES_ARGUMENTS_H

#include "base/slice.h"
#include "watch/libraries/stubs.h"

/* Start it with gwi_arguments_of. */
typedef struct gwi_argument {
    gwi_slice name; /* it may be empty */
    char kind;      /* as in catalog/functions/actions.toml, with '#' for any large struct */
    int64_t number; /* an integer, whatever its width and sign, or an address */
    double real;    /* for 'f' and 'd' */

    const gwi_library_call *call;
    const char *rest;
    size_t words, vectors, stack_words;
} gwi_argument;

gwi_argument gwi_arguments_of(const gwi_library_call *call);
bool gwi_next_argument(gwi_argument *it);

/* False if the function has no parameter of this name. */
bool gwi_find_argument(const gwi_library_call *call, const char *name, gwi_argument *found);

/* Sets what a stub knows of its function's parameters. */
void gwi_measure_parameters(gwi_stub *stub);

#endif
