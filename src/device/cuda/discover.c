/* Starts the CUDA driver, and finds its devices and their limits. */
#include "base/numbers.h"
#include "device/cuda/parts.h"

#include "catalog/codes.h"
#include "rules/rule.h"
#include "rules/setup.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static gw_status describe(CUdevice device, gwi_listing *listing) {
    gw_device_info *info = &listing->info;
    uint64_t units, major, minor, opt_in;
    const struct {
        CUdevice_attribute attribute;
        uint64_t *value;
    } queries[] = {
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_group_size},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_local[0]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_local[1]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_local[2]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &info->max_groups[0]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &info->max_groups[1]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &info->max_groups[2]},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &info->local_memory},
        {GWI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &opt_in},
        {GWI_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &units},
        {GWI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {GWI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
    };
    for (size_t i = 0; i < GWI_COUNT(queries); i++) {
        int value = 0;
        GWI_TRY(CU_CALL(cuDeviceGetAttribute, &value, queries[i].attribute, device));
        *queries[i].value = (uint64_t)value;
    }
    size_t memory;
    int version;
    GWI_TRY(CU_CALL(cuDeviceTotalMem, &memory, device));
    GWI_TRY(CU_CALL(cuDeviceGetName, listing->name, (int)sizeof listing->name - 1, device));
    GWI_TRY(CU_CALL(cuDriverGetVersion, &version));

    snprintf(listing->driver, sizeof listing->driver, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    listing->cuda_device = device;
    listing->pointer_size = sizeof(CUdeviceptr);
    info->backend = GW_BACKEND_CUDA;
    info->type = GW_DEVICE_GPU;
    info->memory = info->max_allocation = memory;
    if (opt_in > info->local_memory) /* GPUs before Volta have nothing to opt in to */
        info->local_memory = opt_in;
    info->compute_units = (uint32_t)units;
    info->compute_capability = (uint32_t)(major * 10 + minor);
    for (int d = 0; d < 3; d++)
        info->max_global[d] = info->max_groups[d] * info->max_local[d];
    return gw_ok();
}

static gw_status explain_start(gw_status failure) {
    char path[PATH_MAX];
    gwi_library_path(&gwi_cuda_library, path);
    gwi_cuda_setup setup = {path, getenv("CUDA_VISIBLE_DEVICES"), gwi_has_nvidia_module()};
    return gwi_explain_cuda_start(failure, &setup);
}

gw_status gwi_cuda_discover(gwi_listings *found) {
    if (!gwi_load(&gwi_cuda_library, "libcuda.so.1"))
        return gwi_no_cuda_driver(dlerror());
    GWI_TRY(gwi_require_symbols(&gwi_cuda_library, GWI_COUNT_ROWS(GWI_CUDA_FUNCTIONS)));
    gw_status status = CU_CALL(cuInit, 0);
    if (gw_failed(status))
        return gwi_was_injected(status) ? status : explain_start(status);
    int count = 0;
    GWI_TRY(CU_CALL(cuDeviceGetCount, &count));
    if (count == 0)
        return explain_start(gw_make(GW_API_CUDA, GWI_CUDA_ERROR_NO_DEVICE));
    /* A failure ends the list, so that cuda:N is always the driver's device N. */
    for (int i = 0; i < count; i++) {
        gwi_listing listing = {0};
        CUdevice device;
        GWI_TRY(CU_CALL(cuDeviceGet, &device, i));
        GWI_TRY(describe(device, &listing));
        GWI_TRY(gwi_add_listing(found, &listing));
    }
    return gw_ok();
}

static gw_status identify_current(CUcontext context, CUstream stream, gwi_listing *listing) {
    CUcontext its_context;
    CUdevice device;
    GWI_TRY(CU_CALL(cuStreamGetCtx, stream, &its_context));
    if (its_context != context)
        return gwi_foreign_handle("the stream", "cuStreamCreate");
    GWI_TRY(CU_CALL(cuCtxGetDevice, &device));
    return describe(device, listing);
}

gw_status gwi_cuda_identify(void **context, void *stream, gwi_listing *listing) {
    CUcontext given = *context;
    if (!given)
        GWI_TRY(CU_CALL(cuCtxGetCurrent, &given));
    if (!given)
        return gwi_fix(gwi_broke(GWI_RULE_NO_CURRENT_CONTEXT,
                                 "no context was given, and this thread has no current one"),
                       "call `cudaSetDevice` or `cuCtxSetCurrent` first, or pass the context");
    *context = given;
    GWI_TRY(CU_CALL(cuCtxPushCurrent, given));
    gw_status status = identify_current(given, stream, listing);
    gwi_cuda_pop();
    return status;
}
