/* A record as text for people. */
#ifndef GWI_FORMAT_H
#define GWI_FORMAT_H

#include <gpuwhy/status.h>

typedef struct gwi_style {
    bool colour;
    size_t columns; /* prose is wrapped to this; 0 for no wrapping */
} gwi_style;

/* gw_format, for a terminal. */
size_t gwi_format(gw_status status, gwi_style style, char *text, size_t capacity);

/* A record of a failure that the user has seen already. */
typedef struct gwi_shown {
    const char *call;
    const char *words; /* the watcher's texts, each fact's after its key and a NUL; or NULL */
    size_t size;
    uint32_t line; /* 0 if it had none */
} gwi_shown;

/* What another record of the same failure says beyond it, under a line that starts with `lead`.
 * Returns 0 if that is nothing. */
size_t gwi_format_additions(gw_status status, const gwi_shown *shown, const char *lead,
                            gwi_style style, char *text, size_t capacity);

#endif
