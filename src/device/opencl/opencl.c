/* The OpenCL back end: its context, queue and buffers. */
#include "device/opencl/parts.h"

#include "catalog/codes.h"
#include "error/platform.h"
#include "error/status.h"
#include "rules/rule.h"

static atomic_bool exiting;

static void note_exit(void *unused) {
    (void)unused;
    atomic_store(&exiting, true);
}

static bool gone(void) {
    return atomic_load(&exiting);
}

/* OpenCL has no status for a driver that has shut down, and some then crash. Exit handlers run in
 * reverse order, so one that is added after the driver has started runs before the driver's own. */
static void watch_for_exit(void) {
    gwi_at_exit(note_exit);
}

static gw_status make_context(gw_device *device, cl_context given) {
    if (given) {
        GWI_TRY(CL_CALL(clRetainContext, given));
        device->context = given;
        return gw_ok();
    }
    cl_device_id id = device->listing.opencl_device;
    cl_platform_id platform;
    GWI_TRY(CL_ASK(platform, clGetDeviceInfo, id, GWI_CL_DEVICE_PLATFORM));
    const intptr_t properties[] = {GWI_CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    return CL_MAKE(device->context, clCreateContext, properties, 1, &id, NULL, NULL);
}

static gw_status open_device(gw_device *device, void *context, void *queue) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    GWI_TRY(make_context(device, context));
    pthread_once(&watching, watch_for_exit);
    if (queue) {
        GWI_TRY(CL_CALL(clRetainCommandQueue, queue));
        device->queue = queue;
        return gw_ok();
    }
    return CL_MAKE(device->queue, clCreateCommandQueue, device->context,
                   device->listing.opencl_device, 0);
}

/* A wait that was made to fail has left its work running, which can crash a driver at the exit. */
static void close_device(gw_device *device) {
    if (device->unfinished && gwi_injecting())
        CL->clFinish(device->queue);
    if (device->queue)
        CL_CODE(clReleaseCommandQueue, device->queue);
    if (device->context)
        CL_CODE(clReleaseContext, device->context);
}

static gw_status wait_for(gw_device *device) {
    return CL_CALL(clFinish, device->queue);
}

/* Drivers allocate at first use, when it is too late to reclaim, and PoCL then aborts. A CPU's
 * driver allocates at once for CL_MEM_ALLOC_HOST_PTR, and another's when the buffer is migrated. */
static gw_status allocate(gw_buffer *buffer) {
    gw_device *device = buffer->device;
    bool on_host = device->listing.info.type == GW_DEVICE_CPU;
    cl_ulong flags = GWI_CL_MEM_READ_WRITE | (on_host ? GWI_CL_MEM_ALLOC_HOST_PTR : 0);
    cl_mem memory = NULL;
    GWI_TRY(CL_MAKE(memory, clCreateBuffer, device->context, flags, buffer->size, NULL));
    gw_status status = on_host
                           ? gw_ok()
                           : CL_CALL(clEnqueueMigrateMemObjects, device->queue, 1, &memory,
                                     GWI_CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (gw_failed(status))
        CL_CODE(clReleaseMemObject, memory);
    else
        buffer->allocation = buffer->memory = memory;
    return status;
}

static gw_status wrap(gw_buffer *buffer) {
    cl_mem memory = buffer->memory, parent;
    cl_context context;
    cl_uint type;
    size_t offset;
    if (!memory)
        return gwi_null("gw_buffer_wrap_opencl", "memory");
    GWI_TRY(CL_ASK(context, clGetMemObjectInfo, memory, GWI_CL_MEM_CONTEXT));
    GWI_TRY(CL_ASK(type, clGetMemObjectInfo, memory, GWI_CL_MEM_TYPE));
    if (context != buffer->device->context)
        return gwi_foreign_handle("the cl_mem", "clCreateBuffer");
    if (type != GWI_CL_MEM_OBJECT_BUFFER)
        return gwi_fail(GW_INVALID_ARGUMENT, "the cl_mem is an image or a pipe, not a buffer");
    GWI_TRY(CL_ASK(buffer->size, clGetMemObjectInfo, memory, GWI_CL_MEM_SIZE));
    GWI_TRY(CL_ASK(parent, clGetMemObjectInfo, memory, GWI_CL_MEM_ASSOCIATED_MEMOBJECT));
    GWI_TRY(CL_ASK(offset, clGetMemObjectInfo, memory, GWI_CL_MEM_OFFSET));
    buffer->allocation = parent ? parent : memory;
    buffer->start = offset;
    return CL_CALL(clRetainMemObject, memory);
}

static void release(gw_buffer *buffer) {
    CL_CODE(clReleaseMemObject, buffer->memory);
}

/* Wrapped memory may have been made with a flag that keeps the host out. */
static gw_status explain_transfer(gw_status status, const gw_buffer *buffer, bool writes) {
    cl_ulong flags = 0;
    if (!buffer->wrapped || !gw_is(status, GW_API_OPENCL, GWI_CL_INVALID_OPERATION) ||
        gwi_was_injected(status))
        return status;
    CL_CODE(clGetMemObjectInfo, buffer->memory, GWI_CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    const char *flag = flags & GWI_CL_MEM_HOST_NO_ACCESS                 ? "CL_MEM_HOST_NO_ACCESS"
                       : writes && (flags & GWI_CL_MEM_HOST_READ_ONLY)   ? "CL_MEM_HOST_READ_ONLY"
                       : !writes && (flags & GWI_CL_MEM_HOST_WRITE_ONLY) ? "CL_MEM_HOST_WRITE_ONLY"
                                                                         : NULL;
    if (!flag)
        return status;
    gw_set(gwi_set_rule(status, GWI_RULE_HOST_ACCESS), GW_FIELD_WHY, "the buffer was made with %s",
           flag);
    return gwi_fix(status, "make it without %s, or copy through a buffer that lacks that flag",
                   flag);
}

static gw_status write_bytes(gw_buffer *buffer, size_t offset, const void *bytes, size_t size) {
    gw_status status = CL_CALL(clEnqueueWriteBuffer, buffer->device->queue, buffer->memory,
                               GWI_CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    return explain_transfer(status, buffer, true);
}

static gw_status read_bytes(gw_buffer *buffer, size_t offset, void *bytes, size_t size) {
    gw_status status = CL_CALL(clEnqueueReadBuffer, buffer->device->queue, buffer->memory,
                               GWI_CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    return explain_transfer(status, buffer, false);
}

static gw_status copy(gw_buffer *to, size_t to_offset, gw_buffer *from, size_t from_offset,
                      size_t size) {
    return CL_CALL(clEnqueueCopyBuffer, to->device->queue, from->memory, to->memory, from_offset,
                   to_offset, size, 0, NULL, NULL);
}

/* A driver may load its compiler, and add exit handlers, only at its first build. */
static gw_status build(gw_program *program) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    gw_status status = gwi_opencl_build(program);
    pthread_once(&watching, watch_for_exit);
    return status;
}

static gwi_native_arg buffer_arg(const gw_buffer *buffer) {
    return (gwi_native_arg){&buffer->memory, sizeof(cl_mem)};
}

const gwi_backend gwi_opencl_backend = {.api = GW_API_OPENCL,
                                        .discover = gwi_opencl_discover,
                                        .open = open_device,
                                        .close = close_device,
                                        .identify = gwi_opencl_identify,
                                        .wrap = wrap,
                                        .gone = gone,
                                        .wait = wait_for,
                                        .allocate = allocate,
                                        .release = release,
                                        .write = write_bytes,
                                        .read = read_bytes,
                                        .copy = copy,
                                        .build = build,
                                        .unload = gwi_opencl_unload,
                                        .prepare = gwi_opencl_prepare,
                                        .buffer_arg = buffer_arg,
                                        .set_arg = gwi_opencl_set_arg,
                                        .launch = gwi_opencl_launch};
