/* Finds OpenCL's devices and their limits. */
#include "device/opencl/parts.h"

#include <gpuwhy/check.h>

#include "base/files.h"
#include "catalog/codes.h"
#include "error/text.h"
#include "rules/rule.h"
#include "rules/setup.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PLATFORMS = 64,
    MOST_DEVICES = 256, /* of one platform or context */
    MOST_DIMENSIONS = 32
};

static const cl_ulong all_types = 0xFFFFFFFF;

/* Some drivers pad their names with spaces. */
static void keep_name(char *kept, size_t capacity, const char *name) {
    name += strspn(name, " ");
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    gwi_keep(kept, capacity, name, length);
}

static gw_status name_platform(cl_platform_id platform, gwi_listing *listing) {
    char name[1024] = "";
    GWI_TRY(CL_ASK(name, clGetPlatformInfo, platform, GWI_CL_PLATFORM_NAME));
    keep_name(listing->driver, sizeof listing->driver, name);
    return gw_ok();
}

static gw_status describe(cl_device_id device, gwi_listing *listing) {
    gw_device_info *info = &listing->info;
    char name[1024] = "";
    cl_platform_id platform;
    cl_ulong type;
    cl_uint address_bits;
    size_t group_size, sides[MOST_DIMENSIONS] = {1, 1, 1};
    GWI_TRY(CL_ASK(name, clGetDeviceInfo, device, GWI_CL_DEVICE_NAME));
    GWI_TRY(CL_ASK(platform, clGetDeviceInfo, device, GWI_CL_DEVICE_PLATFORM));
    GWI_TRY(CL_ASK(type, clGetDeviceInfo, device, GWI_CL_DEVICE_TYPE));
    GWI_TRY(CL_ASK(address_bits, clGetDeviceInfo, device, GWI_CL_DEVICE_ADDRESS_BITS));
    GWI_TRY(CL_ASK(group_size, clGetDeviceInfo, device, GWI_CL_DEVICE_MAX_WORK_GROUP_SIZE));
    GWI_TRY(CL_ASK(sides, clGetDeviceInfo, device, GWI_CL_DEVICE_MAX_WORK_ITEM_SIZES));
    GWI_TRY(CL_ASK(info->memory, clGetDeviceInfo, device, GWI_CL_DEVICE_GLOBAL_MEM_SIZE));
    GWI_TRY(
        CL_ASK(info->max_allocation, clGetDeviceInfo, device, GWI_CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    GWI_TRY(CL_ASK(info->local_memory, clGetDeviceInfo, device, GWI_CL_DEVICE_LOCAL_MEM_SIZE));
    GWI_TRY(CL_ASK(info->compute_units, clGetDeviceInfo, device, GWI_CL_DEVICE_MAX_COMPUTE_UNITS));

    keep_name(listing->name, sizeof listing->name, name);
    listing->opencl_device = device;
    listing->pointer_size = sizeof(cl_mem);
    info->backend = GW_BACKEND_OPENCL;
    info->type = type & GWI_CL_DEVICE_TYPE_GPU   ? GW_DEVICE_GPU
                 : type & GWI_CL_DEVICE_TYPE_CPU ? GW_DEVICE_CPU
                                                 : GW_DEVICE_ACCELERATOR;
    info->max_group_size = group_size;
    for (int d = 0; d < 3; d++) {
        info->max_local[d] = sides[d];
        /* No launch past 2^63 is meant: it is a negative size. */
        info->max_global[d] = info->max_groups[d] = address_bits < 64 ? UINT32_MAX : INT64_MAX;
    }
    return name_platform(platform, listing);
}

/* One broken driver must not hide the others, so the first failure is only kept. */
static void add_devices(cl_platform_id platform, gwi_listings *found, gw_status *first_failure) {
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    if (gw_keep_first_(first_failure, gwi_injected("clGetDeviceIDs")))
        return;
    cl_int code = CL->clGetDeviceIDs(platform, all_types, MOST_DEVICES, devices, &count);
    if (code != GWI_CL_DEVICE_NOT_FOUND)
        gw_keep_first_(first_failure, gwi_called(GW_API_OPENCL, code, "clGetDeviceIDs"));
    for (cl_uint i = 0; code == 0 && i < count && i < MOST_DEVICES; i++) {
        gwi_listing listing = {0};
        if (!gw_keep_first_(first_failure, describe(devices[i], &listing)))
            gw_keep_first_(first_failure, gwi_add_listing(found, &listing));
    }
}

gw_status gwi_opencl_discover(gwi_listings *found) {
    if (!gwi_load(&gwi_opencl_library, "libOpenCL.so.1"))
        return gwi_broke(GWI_RULE_OPENCL_NO_LOADER, "no OpenCL loader can be loaded: %s",
                         dlerror());
    GWI_TRY(gwi_require_symbols(&gwi_opencl_library, GWI_COUNT_ROWS(GWI_OPENCL_FUNCTIONS)));

    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    GWI_TRY(gwi_injected("clGetPlatformIDs"));
    cl_int code = CL->clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code == GWI_CL_PLATFORM_NOT_FOUND_KHR || (code == 0 && count == 0))
        return gwi_no_opencl_platform(getenv("OCL_ICD_VENDORS"));
    GWI_TRY(gwi_called(GW_API_OPENCL, code, "clGetPlatformIDs"));

    char names[1024];
    gwi_text text = gwi_text_in(names, sizeof names);
    gw_status first_failure = gw_ok();
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        gwi_listing named = {0};
        name_platform(platforms[i], &named);
        gwi_putf(&text, "%s\"%s\"", i ? ", " : "", named.driver);
        add_devices(platforms[i], found, &first_failure);
    }
    gwi_finish(&text);
    if (found->count > 0)
        return gw_ok();
    return gw_failed(first_failure) ? first_failure
                                    : gwi_broke(GWI_RULE_OPENCL_NO_DEVICE,
                                                "no platform lists a device; there is: %s", names);
}

static gw_status device_of_queue(cl_context context, cl_command_queue queue, cl_device_id *device) {
    cl_context its_context;
    cl_ulong properties;
    GWI_TRY(CL_ASK(its_context, clGetCommandQueueInfo, queue, GWI_CL_QUEUE_CONTEXT));
    GWI_TRY(CL_ASK(properties, clGetCommandQueueInfo, queue, GWI_CL_QUEUE_PROPERTIES));
    if (its_context != context)
        return gwi_foreign_handle("the queue", "clCreateCommandQueue");
    if (properties & GWI_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return gwi_broke(GWI_RULE_QUEUE_ORDER,
                         "the queue has CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, and gpuwhy "
                         "relies on the order of its work");
    return CL_ASK(*device, clGetCommandQueueInfo, queue, GWI_CL_QUEUE_DEVICE);
}

gw_status gwi_opencl_identify(void **context, void *queue, gwi_listing *listing) {
    if (!*context)
        return gwi_null("gw_device_adopt_opencl", "context");
    cl_device_id devices[MOST_DEVICES] = {0};
    GWI_TRY(queue ? device_of_queue(*context, queue, devices)
                  : CL_ASK(devices, clGetContextInfo, *context, GWI_CL_CONTEXT_DEVICES));
    return describe(devices[0], listing);
}
