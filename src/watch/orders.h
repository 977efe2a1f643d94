/* What the command asks of the hooks. All of this is thread-safe. */
#ifndef GWI_WATCH_ORDERS_H
#define GWI_WATCH_ORDERS_H

#include "watch/channel.h"

static inline bool gwi_wants_sync(void) {
    return gwi_run->orders.sync;
}

/* Whether calls are to be counted or failed, or memory limited. */
static inline bool gwi_wants_injection(void) {
    const gwi_orders *orders = &gwi_run->orders;
    return orders->learns_sites || orders->limits_memory || orders->plan.count > 0;
}

static inline gwi_plan *gwi_shared_plan(void) {
    return &gwi_run->orders.plan;
}

/* What a device with this much memory is to look like. */
static inline uint64_t gwi_limited_memory(uint64_t real) {
    const gwi_orders *orders = &gwi_run->orders;
    uint64_t share = real / GWI_WHOLE_SHARE * orders->memory_share +
                     real % GWI_WHOLE_SHARE * orders->memory_share / GWI_WHOLE_SHARE;
    uint64_t limit = orders->memory_bytes + share;
    return orders->limits_memory && limit < real ? limit : real;
}

/* For a sweep, which notes leaks. */
static inline void gwi_count_objects(int change) {
    if (gwi_run->orders.sweeps)
        gwi_run->live_objects += change;
}

#endif
