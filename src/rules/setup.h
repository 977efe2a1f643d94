/* Why a driver is missing or does not start, for the device layer, the watcher and the doctor. */
#ifndef GWI_RULES_SETUP_H
#define GWI_RULES_SETUP_H

#include <gpuwhy/status.h>

/* `complaint` is the dynamic loader's. */
gw_status gwi_no_cuda_driver(const char *complaint);

typedef struct gwi_cuda_setup {
    const char *driver_path;
    const char *visible_devices; /* CUDA_VISIBLE_DEVICES, or NULL */
    bool has_kernel_module;
} gwi_cuda_setup;

/* Adds to a failure of cuInit. */
gw_status gwi_explain_cuda_start(gw_status failure, const gwi_cuda_setup *setup);

/* `vendors` is OCL_ICD_VENDORS, or NULL. */
gw_status gwi_no_opencl_platform(const char *vendors);

#endif
