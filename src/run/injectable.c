#include "run/injectable.h"

#include "inject/calls.h"
#include "rules/rule.h"

gw_status gwi_check_watchable(const gwi_injection *injection) {
    const gwi_known_call *call = gwi_find_call(injection->call);
    if (call->run_can_fail)
        return gw_ok();
    bool is_cuda = call->api == GW_API_CUDA;
    gw_status status = gwi_broke(GWI_RULE_FAIL_SPEC, "--fail has `%s`, and %s %s", injection->spec,
                                 is_cuda ? "CUDA's hook comes too late to stop or undo a call of"
                                         : "no hook sees a call of",
                                 injection->call);
    return gwi_fix(status,
                   "%sfor a program that uses gpuwhy's device layer, put the spec in GPUWHY_FAIL",
                   is_cuda ? "fail an allocation such as cuMemAlloc, or a wait such as "
                             "cuCtxSynchronize; or, "
                           : "");
}
