/* Why HIP's runtime has no GPU. It is not asked, since any call may change its last error. */
#include "base/numbers.h"
#include "catalog/codes.h"
#include "watch/libraries/rules/rules.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 0 if the process may use the kernel's driver. WSL has another node in its place. */
static int refusal_of_node(void) {
    return access("/dev/dxg", F_OK) == 0 || access("/dev/kfd", R_OK | W_OK) == 0 ? 0 : errno;
}

static void add_variables(gw_status failure, bool may_be_the_cause) {
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                        "ROCR_VISIBLE_DEVICES"};
    for (size_t i = 0; i < GWI_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            gwi_add_why(failure, "%s is \"%s\"", names[i], value);
        if (value && may_be_the_cause)
            gwi_fix(failure, "unset %s, or have it name a GPU that `rocminfo` lists, from 0; %s",
                    names[i], gwi_rules[GWI_RULE_HIP_NO_DEVICE].fix);
    }
}

gw_status gwi_explain_hip_start(const gwi_library_call *call, int32_t code) {
    static atomic_bool has_none;
    if (code != GWI_hipErrorNoDevice && code != GWI_hipErrorInvalidDevice)
        return gw_ok();
    int refusal = refusal_of_node();
    /* Without a GPU, ROCm 5 gives the status of a wrong device number from most calls. */
    if (code == GWI_hipErrorNoDevice || refusal || gwi_calls(call, GWI_PATTERNS("hipInit")))
        has_none = true;
    if (!has_none)
        return gw_ok();
    gw_status failure =
        gwi_broke_as(GW_API_HIP, code, GWI_RULE_HIP_NO_DEVICE, "HIP's runtime found no GPU");
    if (refusal == ENOENT) {
        gwi_add_why(failure, "/dev/kfd, which the amdgpu kernel module makes, does not exist");
        gwi_fix(failure, "if the machine has an AMD GPU, start the container with `--device "
                         "/dev/kfd --device /dev/dri`, or on the host run `sudo modprobe amdgpu` "
                         "and read `dmesg`");
    } else if (refusal) {
        gwi_add_why(failure, "this process may not read and write /dev/kfd: %s", strerror(refusal));
        gwi_fix(failure, "join the group that `ls -l /dev/kfd` shows, as with `sudo usermod -aG "
                         "render $USER`, and log in again; start a container with `--group-add`");
    }
    add_variables(failure, !refusal);
    return failure;
}
