/* The check macros. Each evaluates its call once, and on failure records the call, the file, the
 * line and the function. The call may return a vendor's status type or a gw_status.
 *
 * A failure's record also gets the CUDA driver's log (12.9 and later), the last error of cuDNN or
 * NCCL, and CUDA's free memory. Only a library that is linked dynamically can be asked for these.
 * So with nvcc's default static runtime, status 35 does not say whether the driver is old or
 * missing; with `-cudart shared` it does. A check leaves every CUDA graph capture valid.
 *
 * With GW_IGNORE_ERRORS defined, the calls are still made and their statuses still steer GW_TRY,
 * GW_GOTO and GW_RETRY, but nothing is recorded or reported, and GW_MUST goes on. The macros of
 * this file then need no library to link against. */
#ifndef GPUWHY_CHECK_H
#define GPUWHY_CHECK_H

#include "dispatch.h"
#include "record.h"

/* Calls the handler on failure. Yields the status. */
#define GW_CHECK(...) GW_TYPED_(GW_REPORT_, #__VA_ARGS__, __VA_ARGS__)

/* Returns a failure from the enclosing function, which returns gw_status. */
#define GW_TRY(...) GW_RETURN_IF_(GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))

/* On failure, goes to the label. The failure is stored in `status`, unless that holds one already:
 * the first failure survives clean-up. Success leaves `status` alone, so start it as gw_ok(). */
#define GW_GOTO(status, label, ...)                                                                \
    GW_GOTO_IF_(status, label, GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))

/* Calls the handler on failure, then aborts. */
#define GW_MUST(...) ((void)GW_TYPED_(GW_ABORT_, #__VA_ARGS__, __VA_ARGS__))

/* Only records. Yields the status. */
#define GW_STATUS(...) GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__)

/* The same five for OpenCL, whose cl_int is a plain int. */
#define GW_CHECK_CL(...) GW_OPENCL_(GW_REPORT_, #__VA_ARGS__, __VA_ARGS__)
#define GW_TRY_CL(...) GW_RETURN_IF_(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))
#define GW_GOTO_CL(status, label, ...)                                                             \
    GW_GOTO_IF_(status, label, GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))
#define GW_MUST_CL(...) ((void)GW_OPENCL_(GW_ABORT_, #__VA_ARGS__, __VA_ARGS__))
#define GW_STATUS_CL(...) GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__)

/* And for OpenCL's calls that put their status in a last argument:
 *     GW_CHECK_CL_RET(error, buffer = clCreateBuffer(context, 0, size, NULL, &error)); */
#define GW_CHECK_CL_RET(error, ...) GW_ERRCODE_(GW_REPORT_, #__VA_ARGS__, error, __VA_ARGS__)
#define GW_TRY_CL_RET(error, ...)                                                                  \
    GW_RETURN_IF_(GW_ERRCODE_(GW_RECORD_, #__VA_ARGS__, error, __VA_ARGS__))
#define GW_GOTO_CL_RET(status, label, error, ...)                                                  \
    GW_GOTO_IF_(status, label, GW_ERRCODE_(GW_RECORD_, #__VA_ARGS__, error, __VA_ARGS__))
#define GW_MUST_CL_RET(error, ...) ((void)GW_ERRCODE_(GW_ABORT_, #__VA_ARGS__, error, __VA_ARGS__))
#define GW_STATUS_CL_RET(error, ...) GW_ERRCODE_(GW_RECORD_, #__VA_ARGS__, error, __VA_ARGS__)

/* For any other number whose type does not tell its API: GW_CHECK_AS(GW_API_CUDA, code). */
#define GW_CHECK_AS(api, ...) GW_NAMED_(GW_REPORT_, #__VA_ARGS__, api, __VA_ARGS__)
#define GW_STATUS_AS(api, ...) GW_NAMED_(GW_RECORD_, #__VA_ARGS__, api, __VA_ARGS__)

/* As GW_STATUS, with the size asked for, or the compiler's log, added to a failure:
 *     GW_CHECK(GW_ALLOC(bytes, cudaMalloc(&p, bytes)));
 *     GW_TRY(GW_BUILD_CL(program, clBuildProgram(program, 0, NULL, "", NULL, NULL)));
 * `bytes` and `program` are evaluated once more, before or after the call. The _RET forms evaluate
 * them after it, so `program` may be what clLinkProgram has just made. After nvJitLinkCreate, call
 * gw_fetch_log with the linker instead. */
#define GW_ALLOC(bytes, ...)                                                                       \
    gw_sized_(GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__), GW_CAST_(uint64_t, bytes))
#define GW_BUILD(program, ...) gw_logged_(GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__), program)
#define GW_ALLOC_CL(bytes, ...)                                                                    \
    gw_sized_(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__), GW_CAST_(uint64_t, bytes))
#define GW_BUILD_CL(program, ...)                                                                  \
    gw_logged_(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__), program)
#define GW_ALLOC_CL_RET(bytes, error, ...)                                                         \
    ((void)(__VA_ARGS__),                                                                          \
     gw_sized_(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, error), GW_CAST_(uint64_t, bytes)))
#define GW_BUILD_CL_RET(program, error, ...)                                                       \
    ((void)(__VA_ARGS__), gw_logged_(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, error), program))

#define GW_RETURN_IF_(checked)                                                                     \
    do {                                                                                           \
        gw_status gw_tried_ = checked;                                                             \
        if (!GW_LIKELY_(!gw_failed(gw_tried_)))                                                    \
            return gw_tried_;                                                                      \
    } while (0)

#define GW_GOTO_IF_(status, label, checked)                                                        \
    do {                                                                                           \
        if (gw_keep_first_(&(status), checked))                                                    \
            goto label;                                                                            \
    } while (0)

GW_INLINE_ bool gw_keep_first_(gw_status *first, gw_status next) {
    if (gw_failed(next) && !gw_failed(*first)) {
        *first = next;
#ifndef GW_IGNORE_ERRORS
        gw_keep_(next);
#endif
    }
    return gw_failed(next);
}

GW_INLINE_ gw_status gw_sized_(gw_status status, uint64_t bytes) {
    return GW_RECORDING_ && gw_failed(status) ? gw_set_requested(status, bytes) : status;
}

GW_INLINE_ gw_status gw_logged_(gw_status status, void *program) {
    return GW_RECORDING_ && gw_failed(status) ? gw_fetch_log(status, program) : status;
}

#endif
