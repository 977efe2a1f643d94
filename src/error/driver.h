/* What the core asks of the drivers. src/vendor fills this in; the two-file core leaves it empty.
 */
#ifndef GWI_DRIVER_H
#define GWI_DRIVER_H

#include "catalog/apis.h"
#include "error/format.h"

#include <gpuwhy/status.h>

typedef struct gwi_driver_hooks {
    /* Adds the vendor's own reason, and the free memory, to a failure that has just happened. */
    void (*describe)(gw_status failure, const char *call);

    /* The program's log in memory from malloc, or NULL. */
    char *(*build_log)(gw_status failure, void *program);

    /* The built-in reclaim steps, which leave every graph capture valid. Each gives the first
     * failure that it meets, and returns false if the driver has nothing for it to do. */
    bool (*wait)(gw_api api, gw_status *met);
    bool (*trim)(gw_api api, size_t *freed, gw_status *met);

    /* Whether `gpuwhy run` has shown this thread's failure on this process's standard error. */
    bool (*recall)(gw_status failure, gwi_shown *shown);
} gwi_driver_hooks;

extern const gwi_driver_hooks gwi_driver;

/* Whether the API's calls run on the CUDA driver's context. */
static inline bool gwi_runs_on_cuda(gw_api api) {
    return gwi_api(api)->family == GWI_FAMILY_CUDA;
}

#endif
