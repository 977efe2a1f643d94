/* GPUWHY_FAIL: makes the drivers' calls and gpuwhy's own functions fail on purpose. Without it,
 * each place costs a load and a branch. All of this is thread-safe. */
#ifndef GWI_DEVICE_INJECT_H
#define GWI_DEVICE_INJECT_H

#include <gpuwhy/record.h>

#include "inject/plan.h"

/* Follows the variables. The counts of calls go on for as long as both keep their values. */
gw_status gwi_read_failure_settings(void);

extern __attribute__((visibility("hidden"))) gwi_plan *_Atomic gwi_failure_plan;

static inline bool gwi_injecting(void) {
    return !GW_LIKELY_(!atomic_load_explicit(&gwi_failure_plan, memory_order_relaxed));
}

/* The cold halves of what follows. The first leaves its failure as the thread's last status. */
GW_COLD_ bool gwi_call_fails(const char *call);
GW_COLD_ bool gwi_function_fails(const char *function);
GW_COLD_ int32_t gwi_failing_code(const char *call);

/* Says what the static analyser cannot see: that a skipped call's outputs are not read. */
static inline gw_status gwi_injected_failure(void) {
    gw_status status = gw_last();
    if (!gw_failed(status))
        __builtin_unreachable();
    return status;
}

/* Each counts one call, and gives its failure if it is to fail. */
#define gwi_injected(call) GWI_UNLESS_INJECTED(call, gw_ok())
#define gwi_injected_function(function)                                                            \
    (gwi_injecting() && gwi_function_fails(function) ? gw_last() : gw_ok())

/* Evaluates `status` only if the call is not to fail. */
#define GWI_UNLESS_INJECTED(call, status)                                                          \
    (gwi_injecting() && gwi_call_fails(call) ? gwi_injected_failure() : (status))

/* The same for a call whose failure makes no record. Both are the driver's numbers. */
#define GWI_CODE_UNLESS_INJECTED(call, code)                                                       \
    __extension__({                                                                                \
        int32_t injected_ = gwi_injecting() ? gwi_failing_code(call) : 0;                          \
        injected_ ? injected_ : (int32_t)(code);                                                   \
    })

static inline bool gwi_was_injected(gw_status status) {
    return gw_failed(status) && gw_fact(status, "injected", NULL, 0) > 0;
}

/* Opens a function that is made of gpuwhy's other functions. Until it returns, those do not count,
 * so a spec means the same on every back end. */
#define GWI_TRY_COMPOSED(function)                                                                 \
    GWI_TRY(gwi_injected_function(function));                                                      \
    __attribute__((cleanup(gwi_leave_composed), unused)) bool composed_ =                          \
        gwi_injecting() && gwi_mark_composed(true)

GW_COLD_ bool gwi_mark_composed(bool inside); /* returns its argument */

static inline void gwi_leave_composed(const bool *marked) {
    if (*marked)
        gwi_mark_composed(false);
}

#endif
