/* What the command asks of the hooks. All of this is thread-safe. */
#ifndef GWI_WATCH_ORDERS_H
#define GWI_WATCH_ORDERS_H

#include "inject/memory_limit.h"
#include "watch/channel.h"

/* Whether calls are to be counted or failed, or memory limited. */
static inline bool gwi_wants_injection(void) {
    const gwi_orders *orders = &gwi_run->orders;
    return orders->learns_sites || *orders->memory_limit.text || orders->plan.count > 0;
}

/* What a device with this much memory is to look like. */
static inline uint64_t gwi_limited_memory(uint64_t real) {
    uint64_t limit;
    return gwi_parse_size(gwi_run->orders.memory_limit.text, real, &limit) && limit < real ? limit
                                                                                           : real;
}

/* For a sweep, which notes leaks. */
static inline void gwi_count_objects(int change) {
    if (gwi_run->orders.sweeps)
        gwi_run->live_objects += change;
}

#endif
