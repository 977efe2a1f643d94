#include "run/injectable.h"

#include "inject/calls.h"
#include "rules/rule.h"
#include "watch/cuda/inject.h"

#include <string.h>

#define IS_THE_CALL(name, ...) || strcmp(injection->call, #name) == 0

gw_status gwi_check_watchable(const gwi_injection *injection) {
    gw_api api = gwi_find_call(injection->call)->api;
    if (api == GW_API_OPENCL GWI_CUDA_FAILING_CALLS(IS_THE_CALL))
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_FAIL_SPEC, "--fail has `%s`, and %s %s", injection->spec,
                  api == GW_API_CUDA ? "CUDA's hook comes too late to stop or undo a call of"
                                     : "no hook sees a call of",
                  injection->call);
    return gwi_fix(status,
                   "%sfor a program that uses gpuwhy's device layer, put the spec in GPUWHY_FAIL",
                   api == GW_API_CUDA ? "fail an allocation such as cuMemAlloc, or a wait such as "
                                        "cuCtxSynchronize; or, "
                                      : "");
}
