/* A rule takes facts, and gives success or a failure with a reason and a fix. None calls a driver.
 */
#ifndef GWI_RULE_H
#define GWI_RULE_H

#include "error/status.h"

#include <inttypes.h>

/* A failure that breaks the named rule. */
GW_COLD_ gw_status gwi_broke(gw_api api, int32_t code, const char *rule, const char *why, ...)
    GW_PRINTF_(4, 5);

/* The same for a launch, with the status that the API's driver gives, and the kernel's name as a
 * fact and before the reason. `api` is OpenCL or the CUDA driver, which has one code for all. */
GW_COLD_ gw_status gwi_kernel_broke(gw_api api, int32_t opencl_code, const char *kernel,
                                    const char *rule, const char *why, ...) GW_PRINTF_(5, 6);

#define gwi_fix(status, ...) gw_set(status, GW_FIELD_FIX, __VA_ARGS__)

/* Adds the facts "value" and "limit". */
gw_status gwi_over_limit(gw_status status, uint64_t value, uint64_t limit);

#endif
