/* Starts CUDA or OpenCL through the device layer, and lists the devices. */
#include "base/files.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include "device/backend.h"
#include "doctor/judge/machine_queries.h"
#include "vendor/cuda.h"
#include "vendor/opencl.h"

const void *gwi_load_driver(gwi_library *library, const char *name, char file[GWI_PATH]) {
    gwi_probe_step("loading %s", name);
    const void *table = gwi_load(library, name);
    if (table) {
        char path[PATH_MAX];
        gwi_library_path(library, path);
        gwi_keep(file, GWI_PATH, path, SIZE_MAX);
    }
    return table;
}

static gw_status list_devices(gw_backend backend, gwi_stack *stack) {
    gwi_drop_own_settings();
    gwi_probe_step("listing the devices of %s", stack->library);
    GWI_TRY(gw_backend_status(backend));
    const gw_device_info *info;
    for (; stack->count < GWI_MOST_GPUS && (info = gw_device_at(stack->count, backend, 0));
         stack->count++) {
        gwi_tried_device *device = &stack->devices[stack->count];
        GWI_KEEP(device->id, info->id);
        GWI_KEEP(device->name, info->name);
        GWI_KEEP(device->driver, info->driver);
        device->is_gpu = info->type == GW_DEVICE_GPU;
        device->is_accelerator = info->type == GW_DEVICE_ACCELERATOR;
        device->capability = info->compute_capability;
        device->memory = info->memory;
    }
    return gw_ok();
}

/* cuInit comes first, so that a driver too old for the device layer still gives its own answer. */
gw_status gwi_start_cuda(void *facts) {
    gwi_stack *stack = facts;
    const gwi_cuda *cuda = gwi_load_driver(&gwi_cuda_library, GWI_LIBCUDA, stack->library);
    if (cuda && cuda->cuInit) {
        gwi_probe_step("cuInit in %s", stack->library);
        if (cuda->cuDriverGetVersion)
            cuda->cuDriverGetVersion(&stack->version);
        GWI_TRY(gwi_called(GW_API_CUDA, cuda->cuInit(0), "cuInit"));
    }
    return list_devices(GW_BACKEND_CUDA, stack);
}

gw_status gwi_start_opencl(void *facts) {
    gwi_stack *stack = facts;
    gwi_load_driver(&gwi_opencl_library, GWI_LIBOPENCL, stack->library);
    return list_devices(GW_BACKEND_OPENCL, stack);
}
