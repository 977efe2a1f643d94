/* For a program that has its own context and memory, or that calls the driver beside gpuwhy.
 *
 * gpuwhy leaves the graph capture of another stream valid, in any mode and on any thread. For that
 * it sets the thread's capture mode to relaxed during its calls and their reclaimers. Waiting for a
 * captured stream always invalidates the capture. So while the device's own stream is captured, do
 * not read, write, sync, free or close. The same holds for a device that adopts the NULL stream,
 * while any blocking stream is captured. */
#ifndef GPUWHY_NATIVE_H
#define GPUWHY_NATIVE_H

#include "buffer.h"

/* The vendors' handles, by the tags that their headers give them: cl_context is a pointer to
 * struct _cl_context, and CUstream and cudaStream_t to struct CUstream_st. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wreserved-identifier"
#endif
struct _cl_context;
struct _cl_command_queue;
struct _cl_device_id;
struct _cl_mem;
struct CUctx_st;
struct CUstream_st;
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* Makes a device from your context and queue, and retains both. The queue must run in order. If it
 * is NULL, one is made for the context's first device. Close the result with gw_device_close. */
GW_EXPORT_ gw_status gw_device_adopt_opencl(struct _cl_context *context,
                                            struct _cl_command_queue *queue, gw_device **device);

/* Makes a device from your context and stream. Both stay yours, and must outlive the device, its
 * buffers and its programs. A NULL context is the thread's current one, and a NULL stream is the
 * legacy default stream. A device that adopts cudaStreamPerThread must stay on one thread. */
GW_EXPORT_ gw_status gw_device_adopt_cuda(struct CUctx_st *context, struct CUstream_st *stream,
                                          gw_device **device);

/* Makes a buffer from your buffer or sub-buffer, and retains that until gw_buffer_free. */
GW_EXPORT_ gw_status gw_buffer_wrap_opencl(gw_device *device, struct _cl_mem *memory,
                                           gw_buffer **buffer);

/* `pointer` is a CUdeviceptr, or cudaMalloc's result as a uintptr_t. The memory stays the caller's,
 * and must outlive the work that uses it. */
GW_EXPORT_ gw_status gw_buffer_wrap_cuda(gw_device *device, unsigned long long pointer, size_t size,
                                         gw_buffer **buffer);

/* Each lends a handle, or gives NULL or 0 for another back end's object and for an empty buffer. */
GW_EXPORT_ struct _cl_context *gw_opencl_context(const gw_device *device);
GW_EXPORT_ struct _cl_command_queue *gw_opencl_queue(const gw_device *device);
GW_EXPORT_ struct _cl_device_id *gw_opencl_device(const gw_device *device);
GW_EXPORT_ struct _cl_mem *gw_opencl_memory(const gw_buffer *buffer);
GW_EXPORT_ struct CUctx_st *gw_cuda_context(const gw_device *device);
GW_EXPORT_ struct CUstream_st *gw_cuda_stream(const gw_device *device);
GW_EXPORT_ unsigned long long gw_cuda_pointer(const gw_buffer *buffer);
GW_EXPORT_ void *gw_cpu_pointer(const gw_buffer *buffer);

#endif
