#include "watch/cuda/rules/calls.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"

#include <string.h>

static gw_status fix_negative_size(gw_status failure, uint64_t size) {
    return gwi_fix(failure, "check how the size is computed: as a signed number it is %" PRId64,
                   (int64_t)size);
}

gw_status gwi_explain_cuda_allocation(gw_status failure, uint64_t size, uint64_t free_bytes,
                                      uint64_t total) {
    gw_set_fact_uint(failure, "requested", size);
    gw_set_fact_uint(failure, "free", free_bytes);
    gw_set_fact_uint(failure, "total", total);
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_CUDA_OUT_OF_MEMORY),
                "the call asked for %s, and %s of the device's %s are free", gwi_size(size).text,
                gwi_size(free_bytes).text, gwi_size(total).text);
    if (size > INT64_MAX)
        return fix_negative_size(failure, size);
    if (size > total)
        return gwi_fix(failure,
                       "work in parts of at most %s, since even the empty device cannot hold this",
                       gwi_size(free_bytes).text);
    if (size > free_bytes)
        return gwi_fix(failure,
                       "free %s, with a smaller batch or by ending other processes that "
                       "`nvidia-smi` lists on this GPU",
                       gwi_size(size - free_bytes).text);
    return gwi_fix(failure, "ask for less, since not all free memory can go to one allocation; "
                            "also check the size of the memory pool, and `ulimit -v`");
}

gw_status gwi_explain_cuda_host_allocation(gw_status failure, uint64_t size) {
    gw_set_fact_uint(gwi_apply_rule(failure, GWI_RULE_CUDA_HOST_MEMORY), "requested", size);
    gwi_add_why(failure, "the call asked for %s of pinned or managed memory, which the host backs",
                gwi_size(size).text);
    return size > INT64_MAX ? fix_negative_size(failure, size) : failure;
}

gw_status gwi_explain_cuda_release(gw_status failure, uint64_t address, uint64_t start) {
    if (start == address)
        return failure;
    gwi_apply_rule(failure, GWI_RULE_CUDA_FREE_POINTER);
    if (start == 0)
        return gwi_add_why(failure, "%#" PRIx64 " lies in no live allocation of CUDA's", address);
    gwi_add_why(failure, "%#" PRIx64 " lies %" PRIu64 " bytes past the start of its allocation",
                address, address - start);
    return gwi_fix(failure, "keep the pointer that the allocation gave, and free that");
}

gw_status gwi_explain_cuda_ordinal(gw_status failure, int ordinal, int count,
                                   const char *visible_devices) {
    if (count < 1 || (ordinal >= 0 && ordinal < count))
        return failure;
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_CUDA_DEVICE_ORDINAL),
                "device %d was asked for, and the process sees %d device%s", ordinal, count,
                gwi_plural((uint64_t)count));
    if (visible_devices)
        gwi_add_why(failure, "CUDA_VISIBLE_DEVICES is \"%s\", and those are numbered from 0",
                    visible_devices);
    return count == 1 ? gwi_fix(failure, "use device 0")
                      : gwi_fix(failure, "use a device from 0 to %d", count - 1);
}

gw_status gwi_explain_cuda_kernel_name(gw_status failure, const char *name) {
    gw_set_fact(gwi_apply_rule(failure, GWI_RULE_CUDA_KERNEL_NAME), "kernel", name);
    gwi_add_why(failure, "the module has no kernel \"%s\"", name);
    if (strncmp(name, "_Z", 2) == 0)
        return failure;
    return gwi_fix_first(failure, "declare the kernel `extern \"C\"`, since C++ mangles its name");
}

gw_status gwi_blame_blocking_launch(gw_status failure, const char *kernel) {
    if (!kernel)
        gwi_fix_first(failure, "set GPUWHY_CUPTI=1 to get the kernel's name");
    gw_set_fact(gwi_set_rule(failure, GWI_RULE_KERNEL_FAULT), "kernel", kernel);
    return gwi_add_why(failure,
                       "each launch waits for its kernel, and the fault came while this "
                       "one waited%s%s",
                       kernel ? " for " : "", kernel ? kernel : "");
}

gw_status gwi_blame_unseen_launches(gw_status failure) {
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_EARLIER_LAUNCH),
                "the launches before it are not known, since the runtime is linked statically and "
                "CUPTI is not in use");
    return gwi_fix_first(failure, "run with --sync to get the line of the launch, and also set "
                                  "GPUWHY_CUPTI=1 to get the kernel's name");
}
