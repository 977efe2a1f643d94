#ifndef GWI_LOG_H
#define GWI_LOG_H

#include <gpuwhy/status.h>

/* The line of a compiler's log that holds its first error, or NULL if none says "error". */
const char *gwi_first_error(const char *log, size_t *length);

/* Whether it is the catalogue's fix, as gw_set_log has shortened it. */
bool gwi_is_usual_fix(gw_status status, const char *fix);

#endif
