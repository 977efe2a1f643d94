/* Which calls to fail on purpose. A plan has no pointers, so processes can share one. */
#ifndef GWI_INJECT_PLAN_H
#define GWI_INJECT_PLAN_H

#include "inject/calls.h"

#include <stdatomic.h>

enum {
    GWI_MOST_INJECTIONS = 32
};

typedef struct gwi_injection {
    char call[68], spec[160];
    uint16_t api;
    int32_t code;
    uint64_t first, last; /* counted from 1 */
    uint32_t per_million;
    atomic_ullong seen;
} gwi_injection;

/* Start it as zeros. */
typedef struct gwi_plan {
    uint64_t seed;
    size_t count;
    gwi_injection list[GWI_MOST_INJECTIONS];
} gwi_plan;

/* Reads specs with commas between them: CALL=STATUS, CALL#N=STATUS, CALL#N+=STATUS or
 * CALL@PERCENT%=STATUS. `origin` names the flag or the variable for an error. */
gw_status gwi_add_injections(gwi_plan *plan, const gwi_known_call *calls, const char *origin,
                             const char *specs);
gw_status gwi_set_seed(gwi_plan *plan, const char *origin, const char *seed);

/* Counts one call. If that is to fail, gives the failure, which says that it was injected. It is
 * thread-safe. */
gw_status gwi_inject(gwi_plan *plan, const char *call);

#endif
