/* The reasons why a back end has no device. */
#ifndef GWI_RULES_SETUP_H
#define GWI_RULES_SETUP_H

#include <gpuwhy/status.h>

/* `complaint` is the dynamic loader's. */
gw_status gwi_no_cuda_driver(const char *complaint);
gw_status gwi_no_opencl_loader(const char *complaint);

/* A library that loaded, but is too old to have a function that gpuwhy needs. */
gw_status gwi_lacks_function(const char *path, const char *function);

typedef struct gwi_cuda_setup {
    const char *driver_path;
    const char *visible_devices; /* CUDA_VISIBLE_DEVICES, or NULL */
    bool has_kernel_module;
} gwi_cuda_setup;

/* Adds to a failure of cuInit. */
gw_status gwi_explain_cuda_start(gw_status failure, const gwi_cuda_setup *setup);

/* `vendors` is OCL_ICD_VENDORS, or NULL. */
gw_status gwi_no_opencl_platform(const char *vendors);
gw_status gwi_no_opencl_device(const char *platform_names);

#endif
