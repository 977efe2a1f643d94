/* The CUDA back end: its context, stream and buffers. */
#include "base/numbers.h"
#include "device/cuda/parts.h"

#include "catalog/codes.h"
#include "error/platform.h"
#include "rules/rule.h"

/* The back end works in relaxed mode, so that it invalidates no graph capture of another stream.
 * These two may nest. If the driver refuses the mode, the work goes on and meets the reason itself.
 */
static GWI_THREAD_LOCAL uint8_t relaxed_depth, threads_own_mode;

static void relax(void) {
    CUstreamCaptureMode mode = GWI_CU_STREAM_CAPTURE_MODE_RELAXED;
    if (relaxed_depth++ > 0)
        return;
    gwi_swap_capture_mode(CU, &mode);
    threads_own_mode = (uint8_t)mode;
}

static void stop_relaxing(void) {
    CUstreamCaptureMode mode = threads_own_mode;
    if (--relaxed_depth == 0 && mode != GWI_CU_STREAM_CAPTURE_MODE_RELAXED)
        gwi_swap_capture_mode(CU, &mode);
}

/* The thread's own current context comes back afterwards. */
static gw_status enter(gw_device *device) {
    GWI_TRY(CU_CALL(cuCtxPushCurrent, device->context));
    relax();
    return gw_ok();
}

static void leave(gw_device *device) {
    (void)device;
    stop_relaxing();
    gwi_cuda_pop();
}

/* The primary context, and a stream that keeps order with the default one, so that memory and work
 * can be shared with code that uses the CUDA runtime. */
static gw_status open_device(gw_device *device, void *given_context, void *given_stream) {
    device->context = given_context;
    device->queue = given_stream;
    if (device->adopted)
        return gw_ok();
    CUcontext context;
    CUstream stream;
    relax();
    gw_status status = CU_CALL(cuDevicePrimaryCtxRetain, &context, device->listing.cuda_device);
    stop_relaxing();
    GWI_TRY(status);
    device->context = context;
    GWI_TRY(enter(device));
    status = CU_CALL(cuStreamCreate, &stream, GWI_CU_STREAM_DEFAULT);
    device->queue = gw_failed(status) ? NULL : stream;
    leave(device);
    return status;
}

static void close_device(gw_device *device) {
    if (device->adopted || !device->context)
        return;
    if (device->queue && CU_CODE(cuCtxPushCurrent, device->context) == 0) {
        relax();
        gwi_cuda_finish(device);
        CU_CODE(cuStreamDestroy, device->queue);
        leave(device);
    } else if (device->unfinished) {
        return; /* the context must outlive work that cannot be waited for */
    }
    relax();
    CU_CODE(cuDevicePrimaryCtxRelease, device->listing.cuda_device);
    stop_relaxing();
}

/* A real wait fails only when the work is over. So one that is made to fail still waits, or a
 * queued copy would touch the caller's memory after the call has returned. */
static gw_status wait_for(gw_device *device) {
    CUresult code = CU->cuStreamSynchronize(device->queue);
    return GWI_UNLESS_INJECTED("cuStreamSynchronize",
                               gwi_called(GW_API_CUDA, code, "cuStreamSynchronize"));
}

static gw_status allocate(gw_buffer *buffer) {
    CUdeviceptr pointer = 0;
    GWI_TRY(CU_CALL(cuMemAlloc, &pointer, buffer->size));
    buffer->start = pointer;
    return gw_ok();
}

static gw_status check_address(const gw_buffer *buffer, uint64_t offset) {
    const gwi_listing *own = &buffer->device->listing;
    uint64_t address = gwi_sum(buffer->start, offset);
    int ordinal = 0;
    GWI_TRY(gwi_injected("cuPointerGetAttribute"));
    CUresult code =
        CU->cuPointerGetAttribute(&ordinal, GWI_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
    if (code == GWI_CUDA_ERROR_INVALID_VALUE) {
        gw_status status = gwi_broke(GWI_RULE_WRAPPED_RANGE,
                                     "the driver knows no memory at byte %" PRIu64
                                     " of the %zu that start at 0x%" PRIx64,
                                     offset, buffer->size, buffer->start);
        return offset ? gwi_fix(status, "give a size in bytes that ends within the allocation")
                      : status;
    }
    GWI_TRY(gwi_called(GW_API_CUDA, code, "cuPointerGetAttribute"));
    CUdevice device;
    GWI_TRY(CU_CALL(cuDeviceGet, &device, ordinal));
    if (device == own->cuda_device)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_SAME_DEVICE,
                             "the memory at 0x%" PRIx64 " is on cuda:%d, but the device is %s",
                             address, ordinal, own->id),
                   "wrap it for cuda:%d, or allocate it on %s", ordinal, own->id);
}

/* The last byte alone proves little, since small allocations lie side by side. */
static gw_status check_size(const gw_buffer *buffer) {
    CUdeviceptr base = 0;
    size_t size = 0;
    GWI_TRY(CU_CALL(cuPointerGetAttribute, &base, GWI_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                    buffer->start));
    GWI_TRY(
        CU_CALL(cuPointerGetAttribute, &size, GWI_CU_POINTER_ATTRIBUTE_RANGE_SIZE, buffer->start));
    uint64_t offset = buffer->start - base;
    if (offset >= size || buffer->size <= size - offset)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_WRAPPED_RANGE,
                  "%zu bytes were given from byte %" PRIu64 " of an allocation that has %zu",
                  buffer->size, offset, size);
    return gwi_fix(gwi_over_limit(status, buffer->size, size - offset),
                   "give a size that ends within the allocation: at most %" PRIu64 " bytes",
                   size - offset);
}

/* A range that was reserved need not be mapped to its end. */
static gw_status wrap(gw_buffer *buffer) {
    if (buffer->size == 0)
        return gw_ok();
    GWI_TRY(check_address(buffer, 0));
    GWI_TRY(check_size(buffer));
    return check_address(buffer, buffer->size - 1);
}

static void release(gw_buffer *buffer) {
    if (buffer->wrapped)
        return;
    gwi_cuda_finish(buffer->device);
    CU_CODE(cuMemFree, buffer->start);
}

static gw_status write_bytes(gw_buffer *buffer, size_t offset, const void *bytes, size_t size) {
    buffer->device->unfinished = true;
    return CU_CALL(cuMemcpyHtoDAsync, buffer->start + offset, bytes, size, buffer->device->queue);
}

static gw_status read_bytes(gw_buffer *buffer, size_t offset, void *bytes, size_t size) {
    return CU_CALL(cuMemcpyDtoHAsync, bytes, buffer->start + offset, size, buffer->device->queue);
}

static gw_status copy(gw_buffer *to, size_t to_offset, gw_buffer *from, size_t from_offset,
                      size_t size) {
    return CU_CALL(cuMemcpyDtoDAsync, to->start + to_offset, from->start + from_offset, size,
                   to->device->queue);
}

static gwi_native_arg buffer_arg(const gw_buffer *buffer) {
    return (gwi_native_arg){&buffer->start, sizeof(CUdeviceptr)};
}

const gwi_backend gwi_cuda_backend = {.api = GW_API_CUDA,
                                      .discover = gwi_cuda_discover,
                                      .open = open_device,
                                      .close = close_device,
                                      .identify = gwi_cuda_identify,
                                      .wrap = wrap,
                                      .enter = enter,
                                      .leave = leave,
                                      .wait = wait_for,
                                      .allocate = allocate,
                                      .release = release,
                                      .write = write_bytes,
                                      .read = read_bytes,
                                      .copy = copy,
                                      .build = gwi_cuda_build,
                                      .unload = gwi_cuda_unload,
                                      .prepare = gwi_cuda_prepare,
                                      .buffer_arg = buffer_arg,
                                      .set_arg = gwi_cuda_set_arg,
                                      .launch = gwi_cuda_launch};
