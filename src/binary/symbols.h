/* From an address in a module to functions, files and lines. It reads only local files. */
#ifndef GWI_BINARY_SYMBOLS_H
#define GWI_BINARY_SYMBOLS_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* A text is empty, and the line 0, where it is not known. */
typedef struct gwi_place {
    char file[PATH_MAX], function[512];
    const char *module; /* NULL for Python */
    uint64_t address;   /* within the module */
    uint32_t line;
} gwi_place;

/* Gives the place, and those of the calls that it was inlined into: at least one. */
size_t gwi_places_at(const char *module, uint64_t address, gwi_place *places, size_t capacity);

/* A C++ name as the source has it, from malloc. NULL if it is no mangled name. */
char *gwi_demangle(const char *symbol);

#endif
