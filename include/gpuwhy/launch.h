/* Building kernels from source, and launching them. kernel.h is for the kernels' own source. */
#ifndef GPUWHY_LAUNCH_H
#define GPUWHY_LAUNCH_H

#include "buffer.h"

/* A source that has been built for one device, and one of its kernels. */
typedef struct gw_program gw_program;
typedef struct gw_kernel gw_kernel;

/* Builds OpenCL C with clBuildProgram, or CUDA C++ with NVRTC for the device's own architecture.
 * `name` stands for the source in records, such as "blur.cl". `options` are the compiler's, such as
 * "-DTILE=16". Both may be NULL. For a GPU that is newer than it knows, NVRTC makes PTX.
 *
 * The source is UTF-8, or any encoding that agrees with ASCII outside comments. It can include
 * gpuwhy/kernel.h, though the files that it includes cannot. NVRTC finds the toolkit's headers,
 * such as cuda_fp16.h, if they are installed beside it. Neither has the C library's headers.
 *
 * On failure *program is NULL, and gw_log has the whole log. The facts `source` and `source_line`
 * give the place of the first error, and follow `#line`. The line itself is quoted unless it is in
 * an included file, or `#line` leaves it ambiguous. NVRTC gives no column. */
GW_EXPORT_ gw_status gw_program_build(gw_device *device, const char *name, const char *source,
                                      const char *options, gw_program **program);

/* Frees a program and its kernels. Launches that are already queued still run. NULL is harmless. */
GW_EXPORT_ void gw_program_free(gw_program *program);

/* Finds a kernel, which belongs to the program. On failure *kernel is NULL. A C++ kernel is found
 * by its name, such as `filters::blur`, or by its mangled symbol if that name is overloaded.
 *
 * OpenCL does not tell the size of a struct or a typedef, and some drivers accept a wrong one. So
 * the source is built once more for each such parameter type. With the drivers that check sizes
 * themselves (AMD's, rusticl and Intel's for CPUs), that happens only after they refuse one. */
GW_EXPORT_ gw_status gw_program_kernel(gw_program *program, const char *name, gw_kernel **kernel);

/* The size of a launch, in work-items on every back end: CUDA's block is `local`, and its grid is
 * global / local. Each local size must divide its global size. If all are 0, they are chosen. */
typedef struct gw_shape {
    unsigned dimensions;
    size_t global[3];
    size_t local[3];
} gw_shape;

/* A shape of one dimension. */
GW_INLINE_ gw_shape gw_shape_1d(size_t global, size_t local) {
    gw_shape shape = {1, {global, 0, 0}, {local, 0, 0}};
    return shape;
}

/* A shape of two dimensions. */
GW_INLINE_ gw_shape gw_shape_2d(size_t width, size_t height, size_t local_width,
                                size_t local_height) {
    gw_shape shape = {2, {width, height, 0}, {local_width, local_height, 0}};
    return shape;
}

/* One argument of a launch. Make it with the functions below. */
typedef struct gw_arg {
    int kind_;
    const void *pointer_;
    size_t size_;
} gw_arg;

enum {
    GW_ARG_VALUE_ = 1,
    GW_ARG_BUFFER_,
    GW_ARG_LOCAL_,
    GW_ARG_INDEX_CHECKS_
};

/* An argument that is passed by value. The bytes are copied before gw_launch returns. */
GW_INLINE_ gw_arg gw_arg_value(const void *value, size_t size) {
    gw_arg arg = {GW_ARG_VALUE_, value, size};
    return arg;
}

/* The same for a whole variable. */
#define GW_ARG_VALUE(variable) gw_arg_value(&(variable), sizeof(variable))

/* A buffer as an argument. An empty buffer arrives as a null pointer. */
GW_INLINE_ gw_arg gw_arg_buffer(gw_buffer *buffer) {
    gw_arg arg = {GW_ARG_BUFFER_, buffer, 0};
    return arg;
}

/* Memory for each work-group. In OpenCL it is a `local` pointer parameter. In CUDA it adds to the
 * `extern __shared__` array, and takes no parameter; the opt-in above 48 KiB is automatic. */
GW_INLINE_ gw_arg gw_arg_local(size_t size) {
    gw_arg arg = {GW_ARG_LOCAL_, GW_NULL_, size};
    return arg;
}

/* Goes where the kernel declares GW_INDEX_CHECKS. */
GW_INLINE_ gw_arg gw_arg_index_checks(void) {
    gw_arg arg = {GW_ARG_INDEX_CHECKS_, GW_NULL_, 0};
    return arg;
}

/* Checks the shape and the arguments, then queues the kernel. A refusal has the status that the
 * driver gives for such a mistake, and leaves the device as it was. With GPUWHY_SYNC=1 it also
 * waits, and returns as gw_device_sync does.
 *
 * CUDA tells only the sizes of parameters, so their names and kinds are read from the source. Where
 * a macro, a typedef or `#if` hides those, a pointer cannot be told from an 8-byte number. A
 * pointer may be passed by value if it is null or the driver knows its memory. Memory from malloc
 * is refused, even on a system whose GPU can reach it.
 *
 * After 32 different kernels without a synchronisation, a launch with index checks synchronises
 * first. If that finds a bad index, the launch returns it and is not made. */
GW_EXPORT_ gw_status gw_launch(gw_kernel *kernel, gw_shape shape, const gw_arg *args, size_t count);

#endif
