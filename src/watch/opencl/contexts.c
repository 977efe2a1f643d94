/* Platforms, devices and contexts. */
#include "base/numbers.h"
#include "watch/opencl/facts.h"

#include "catalog/codes.h"
#include "error/platform.h"
#include "rules/setup.h"
#include "watch/opencl/rules/queues.h"
#include "watch/requests.h"

#include <stdlib.h>

static void add_root(const char *maker, gwi_cl_kind kind, const void *handle) {
    gwi_cl_object found;
    if (handle && !gwi_cl_find(handle, &found))
        gwi_cl_add((gwi_cl_object){.handle = handle, .kind = (uint8_t)kind, .maker = maker});
}

/* All at once, since the program can also get them from queries. */
void gwi_cl_add_platforms(void) {
    static atomic_bool done;
    cl_platform_id platforms[64];
    cl_uint platform_count = 0;
    if (done)
        return;
    CL->clGetPlatformIDs(64, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < 64; p++)
        add_root("clGetPlatformIDs", GWI_CL_PLATFORM, platforms[p]);
    if (platform_count > 0)
        gwi_note_driver(GW_API_OPENCL);
    done = true;
}

static void add_devices(const cl_device_id *devices, size_t count) {
    gwi_cl_add_platforms();
    for (size_t i = 0; devices && i < count; i++)
        add_root("clGetDeviceIDs", GWI_CL_DEVICE, devices[i]);
}

gw_status gwi_cl_validate_platform_ids(gwi_cl_call *call, cl_uint entries,
                                       cl_platform_id *platforms, cl_uint *count) {
    call->harmless = call->code == GWI_CL_PLATFORM_NOT_FOUND_KHR;
    if (call->harmless) /* only Khronos's loader starts a layer where it has no driver */
        return gwi_no_opencl_platform(getenv("OCL_ICD_VENDORS"));
    AFTER_FAILURE(
        call, gwi_cl_check_answer_list("platforms", entries, platforms, "num_platforms", count));
    return gw_ok();
}

/* What a NULL platform means is up to the loader, so trying one is no mistake. */
static gw_status check_search(gwi_cl_call *call, cl_platform_id platform, cl_device_type type) {
    if (platform)
        GWI_TRY(gwi_cl_need(call, "platform", GWI_CL_PLATFORM, platform, NULL));
    AFTER_FAILURE(call, gwi_cl_check_device_type(type));
    call->harmless =
        call->code == CL_DEVICE_NOT_FOUND || (!platform && call->code == CL_INVALID_PLATFORM);
    if (call->code != CL_DEVICE_NOT_FOUND)
        return call->harmless ? gwi_cl_null_handle("the platform", GWI_CL_PLATFORM) : gw_ok();
    char name[256] = "";
    cl_device_id devices[64];
    cl_uint count = 0;
    cl_device_type present = 0;
    (void)ASK(name, clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    CL->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint i = 0; i < count && i < 64; i++)
        present |= gwi_cl_device_number(devices[i], CL_DEVICE_TYPE);
    call->harmless = (present & type) == 0;
    return call->harmless ? gwi_cl_no_such_device(name, type, present) : gw_ok();
}

cl_int gwi_cl_get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint entries,
                             cl_device_id *devices, cl_uint *count_ret) {
    cl_uint own_count, *count = count_ret || !devices ? count_ret : &own_count;
    cl_int code = CL->clGetDeviceIDs(platform, type, entries, devices, count);
    if (code == CL_SUCCESS)
        gwi_cl_forget_failed_maker(GWI_CL_DEVICE);
    if (code == CL_SUCCESS && type & CL_DEVICE_TYPE_GPU && !(type & CL_DEVICE_TYPE_CPU))
        gwi_run->has_found_gpu = true;
    if (code == CL_SUCCESS && devices)
        add_devices(devices, gwi_min(entries, *count));
    return code;
}

gw_status gwi_cl_validate_device_ids(gwi_cl_call *call, cl_platform_id platform,
                                     cl_device_type type, cl_uint entries, cl_device_id *devices,
                                     cl_uint *count) {
    if (call->code != 0)
        gwi_cl_note_failed_maker(call, GWI_CL_DEVICE, NULL);
    GWI_TRY(check_search(call, platform, type));
    AFTER_FAILURE(call,
                  gwi_cl_check_answer_list("devices", entries, devices, "num_devices", count));
    AFTER_FAILURE(call, gwi_cl_check_given("devices", devices || entries == 0,
                                           "an array of num_entries entries"));
    return gw_ok();
}

cl_int gwi_cl_create_sub_devices(cl_device_id in_device,
                                 const cl_device_partition_property *properties, cl_uint entries,
                                 cl_device_id *parts, cl_uint *count_ret) {
    cl_uint own_count, *count = count_ret || !parts ? count_ret : &own_count;
    cl_int code = CL->clCreateSubDevices(in_device, properties, entries, parts, count);
    for (cl_uint i = 0; code == CL_SUCCESS && parts && i < entries && i < *count; i++)
        gwi_cl_add((gwi_cl_object){.handle = parts[i],
                                   .kind = GWI_CL_DEVICE,
                                   .maker = "clCreateSubDevices",
                                   .parent = in_device});
    return code;
}

gw_status gwi_cl_validate_sub_devices(gwi_cl_call *call, cl_device_id in_device,
                                      const cl_device_partition_property *properties,
                                      cl_uint entries, cl_device_id *parts) {
    if (!gwi_cl_was_refused(call))
        return gw_ok();
    uint64_t list[GWI_CL_MOST_PROPERTIES];
    GWI_TRY(gwi_cl_check_given("properties", properties, "how to divide the device"));
    GWI_TRY(gwi_cl_read_properties(call, properties, 1, list));
    GWI_TRY(gwi_cl_check_partition(
        list, (cl_uint)gwi_cl_device_number(in_device, CL_DEVICE_MAX_COMPUTE_UNITS),
        (cl_uint)gwi_cl_device_number(in_device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES)));
    GWI_TRY(gwi_cl_check_support(
        list[0] != CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ||
            list[1] & gwi_cl_device_number(in_device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
        "that affinity domain", "CL_DEVICE_PARTITION_AFFINITY_DOMAIN"));
    cl_uint needed = 0;
    if (parts)
        CL->clCreateSubDevices(in_device, properties, 0, NULL, &needed);
    return gwi_cl_check_entries("num_devices", entries, needed, "sub-devices");
}

gw_status gwi_cl_validate_timer(gwi_cl_call *call) {
    call->harmless = call->code == CL_INVALID_OPERATION;
    return gwi_cl_check_support(!call->harmless, "a timer that it shares with the host",
                                "CL_PLATFORM_HOST_TIMER_RESOLUTION");
}

typedef struct listener {
    gwi_cl_context_callback callback;
    void *data;
    struct listener *next;
} listener;

static void CL_CALLBACK hear(const char *message, const void *detail, size_t size, void *data) {
    const listener *programs = data;
    if (gwi_cl_take_message(message ? message : "") && programs)
        programs->callback(message, detail, size, programs->data);
}

/* Puts the layer's callback in front of the program's. A listener is kept for good, since a driver
 * may call it at any time. */
static void listen_in(gwi_cl_context_callback *callback, void **data) {
    static listener *all;
    if (!*callback) {
        *callback = *data ? NULL : hear;
        return;
    }
    gwi_lock(GWI_LOCK_STATE);
    listener *it = all;
    while (it && (it->callback != *callback || it->data != *data))
        it = it->next;
    if (!it && (it = malloc(sizeof *it))) {
        *it = (listener){*callback, *data, all};
        all = it;
    }
    gwi_unlock(GWI_LOCK_STATE);
    *callback = it ? hear : *callback;
    *data = it ? it : *data;
}

cl_context gwi_cl_create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, gwi_cl_context_callback callback,
                                 void *data, cl_int *errcode_ret) {
    listen_in(&callback, &data);
    return CL->clCreateContext(properties, count, devices, callback, data, errcode_ret);
}

cl_context gwi_cl_create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, gwi_cl_context_callback callback,
                                           void *data, cl_int *errcode_ret) {
    listen_in(&callback, &data);
    return CL->clCreateContextFromType(properties, type, callback, data, errcode_ret);
}

void gwi_cl_add_context(gwi_cl_call *call, cl_context made) {
    gwi_cl_devices devices = gwi_cl_devices_of(made);
    add_devices(devices.list, devices.count);
    for (size_t i = 0; i < devices.count; i++) {
        if (gwi_cl_device_number(devices.list[i], CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
            gwi_note_cpu_use();
        else
            gwi_note_gpu_use();
    }
    gwi_cl_add_made(call, GWI_CL_CONTEXT, made, (gwi_cl_object){0});
}

static gw_status check_context(gwi_cl_call *call, const cl_context_properties *properties,
                               gwi_cl_context_callback callback, void *data,
                               cl_platform_id *platform) {
    static const cl_uint known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    uint64_t named = gwi_cl_property(pairs, CL_CONTEXT_PLATFORM, 0);
    memcpy(platform, &named, sizeof(cl_platform_id));
    if (named != 0 ||
        (call->code == CL_INVALID_PLATFORM && gwi_cl_property(pairs, CL_CONTEXT_PLATFORM, 1) == 0))
        GWI_TRY(gwi_cl_need(call, "the value of CL_CONTEXT_PLATFORM", GWI_CL_PLATFORM, *platform,
                            NULL));
    AFTER_FAILURE(call, gwi_cl_check_callback(callback, data));
    if (call->code != CL_INVALID_PROPERTY && call->code != CL_INVALID_VALUE)
        return gw_ok();
    return gwi_cl_check_properties(pairs, known);
}

gw_status gwi_cl_validate_context(gwi_cl_call *call, const cl_context_properties *properties,
                                  cl_uint count, const cl_device_id *devices,
                                  gwi_cl_context_callback callback, void *data) {
    cl_platform_id platform;
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_devices", count, "devices", devices, true));
    GWI_TRY(gwi_cl_need_each(call, "devices", GWI_CL_DEVICE, count, devices));
    GWI_TRY(check_context(call, properties, callback, data, &platform));
    for (cl_uint i = 0; gwi_cl_was_refused(call) && i < count; i++) {
        cl_bool available = CL_TRUE;
        (void)ASK(available, clGetDeviceInfo, devices[i], CL_DEVICE_AVAILABLE);
        GWI_TRY(gwi_cl_check_available(i, available));
        uint64_t own = gwi_cl_device_number(devices[i], CL_DEVICE_PLATFORM);
        GWI_TRY(gwi_cl_check_platform(
            i,
            own == 0 || own == (platform ? (uintptr_t)platform
                                         : gwi_cl_device_number(devices[0], CL_DEVICE_PLATFORM)),
            platform ? "CL_CONTEXT_PLATFORM" : "devices[0]"));
    }
    return gw_ok();
}

gw_status gwi_cl_validate_context_from_type(gwi_cl_call *call,
                                            const cl_context_properties *properties,
                                            cl_device_type type, gwi_cl_context_callback callback,
                                            void *data) {
    cl_platform_id platform;
    GWI_TRY(check_context(call, properties, callback, data, &platform));
    return check_search(call, platform, type);
}
