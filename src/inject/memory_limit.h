/* Makes a device look smaller: GPUWHY_MEMORY_LIMIT for the device layer, and --memory-limit for the
 * watchers. Each knows best what is in use, and the rest is here. */
#ifndef GWI_INJECT_MEMORY_LIMIT_H
#define GWI_INJECT_MEMORY_LIMIT_H

#include <gpuwhy/status.h>

/* Reads bytes, a size such as "2GiB", or a share of `memory` such as "50%". */
bool gwi_parse_size(const char *value, uint64_t memory, uint64_t *bytes);

typedef struct gwi_budget {
    gw_api api;         /* of the failure */
    const char *device; /* the id of a gw_device, or NULL under --memory-limit */
    uint64_t used, limit;
} gwi_budget;

uint64_t gwi_bytes_left(gwi_budget budget);

/* The failure of an allocation for which the budget has no room. */
GW_COLD_ gw_status gwi_over_budget(gwi_budget budget, uint64_t size);

#endif
