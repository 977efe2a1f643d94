#include "rules/setup.h"

#include "catalog/codes.h"
#include "rules/rule.h"

gw_status gwi_no_cuda_driver(const char *complaint) {
    return gwi_broke(GWI_RULE_CUDA_NO_DRIVER, "no NVIDIA driver can be loaded: %s", complaint);
}

gw_status gwi_explain_cuda_start(gw_status failure, const gwi_cuda_setup *setup) {
    gw_set_fact(failure, "driver", setup->driver_path);
    if (failure.code == GWI_CUDA_ERROR_STUB_LIBRARY) {
        gwi_set_rule(failure, GWI_RULE_CUDA_STUB_LIBRARY);
        return gw_set(failure, GW_FIELD_WHY,
                      "the libcuda.so.1 that loaded is the toolkit's stub, %s", setup->driver_path);
    }
    if (failure.code != GWI_CUDA_ERROR_NO_DEVICE)
        return failure;
    gwi_set_rule(failure, GWI_RULE_CUDA_NO_DEVICE);
    gw_set(failure, GW_FIELD_WHY, "the driver %s loaded, and found no GPU", setup->driver_path);
    if (!setup->has_kernel_module) {
        gwi_add_why(failure,
                    "/proc/driver/nvidia, which NVIDIA's kernel module makes, does not exist");
        gwi_fix(failure, "if the machine has an NVIDIA GPU, start the container with `--gpus all`, "
                         "or on the host run `nvidia-modprobe` and read `dmesg`");
    }
    if (setup->visible_devices)
        gwi_add_why(failure, "CUDA_VISIBLE_DEVICES is \"%s\"", setup->visible_devices);
    return failure;
}

gw_status gwi_no_opencl_platform(const char *vendors) {
    gw_status status = gwi_broke(GWI_RULE_OPENCL_NO_PLATFORM,
                                 "the OpenCL loader is installed, and lists no platform");
    if (!vendors || !*vendors)
        return status;
    gwi_add_why(status, "OCL_ICD_VENDORS is \"%s\"", vendors);
    return gwi_fix(status, "unset OCL_ICD_VENDORS, or point it to a folder with a driver's `.icd` "
                           "file, such as /etc/OpenCL/vendors");
}
