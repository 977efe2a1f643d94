/* What was launched before an asynchronous fault. */
#ifndef GWI_RULES_LAUNCHED_H
#define GWI_RULES_LAUNCHED_H

#include <gpuwhy/status.h>

enum {
    GWI_MOST_LAUNCHED = 32
};

/* Since the last good synchronisation. To forget them, set `count` and `total` to 0. */
typedef struct gwi_launched {
    size_t count;
    uint64_t total; /* also of the kernels that found no room */
    struct {
        const char *name;
        uint64_t times;
    } kernels[GWI_MOST_LAUNCHED];
} gwi_launched;

/* `slot` is the kernel's, or `count` for a new one. The name must last. */
static inline void gwi_count_launched(gwi_launched *launched, size_t slot, const char *name,
                                      uint64_t times) {
    launched->total += times;
    if (slot < launched->count) {
        launched->kernels[slot].times += times;
    } else if (slot < GWI_MOST_LAUNCHED) {
        launched->kernels[slot].name = name;
        launched->kernels[launched->count++].times = times;
    }
}

/* The same where kernels are told apart by the address of the name. */
void gwi_add_launched(gwi_launched *launched, const char *name, uint64_t times);

/* `launcher` is such as "this queue", and `sync_switch` what makes each launch wait. */
gw_status gwi_blame_launches(gw_status failure, const gwi_launched *launched, const char *launcher,
                             const char *sync_switch);

#endif
