/* Failures that are told apart by their function and their status alone. */
#include "base/numbers.h"
#include "watch/libraries/rules/rules.h"

#define LIST GWI_PATTERNS

typedef struct outcome {
    const char *status;
    const char *const *functions;
} outcome;

static const outcome probes[] = {
#include "watch/libraries/rules/probes.inc"
};
static const outcome starts[] = {
#include "watch/libraries/rules/starts.inc"
};

static bool is_among(gw_status failure, const gwi_library_call *call, const outcome *rows,
                     size_t count) {
    const char *name = gw_name(failure);
    for (const outcome *it = rows; name && it < rows + count; it++) {
        if (fnmatch(it->status, name, 0) == 0 && gwi_calls(call, it->functions))
            return true;
    }
    return false;
}

bool gwi_is_library_probe(gw_status failure, const gwi_library_call *call) {
    return is_among(failure, call, probes, GWI_COUNT(probes));
}

bool gwi_starts_the_gpu(gw_status failure, const gwi_library_call *call) {
    return is_among(failure, call, starts, GWI_COUNT(starts));
}
