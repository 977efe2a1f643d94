/* How the check macros tell a call's API from its type. Nothing here is for direct use. */
#ifndef GPUWHY_DISPATCH_H
#define GPUWHY_DISPATCH_H

#include "status.h"

/* What a check does besides recording. The low 16 bits are left for the API. */
#define GW_RECORD_ 0x00000u
#define GW_REPORT_ 0x10000u
#define GW_ABORT_ 0x30000u
#define GW_LISTED_ 0x40000u /* the call's text goes on with GW_RETRY's list of statuses */

GW_EXPORT_ GW_COLD_ gw_status gw_code_failed_(unsigned how, int32_t code, const char *call,
                                              const char *file, int line, const char *function);
GW_EXPORT_ GW_COLD_ gw_status gw_status_failed_(unsigned how, gw_status status, const char *call,
                                                const char *file, int line, const char *function);

/* Says that clean-up follows, whose failures must not push this one's record out. */
GW_EXPORT_ GW_COLD_ void gw_keep_(gw_status status);

#ifdef GW_IGNORE_ERRORS
#define GW_RECORDING_ 0
#define GW_SITE_(text) "", "", 0, ""
#else
#define GW_RECORDING_ 1
/* NOLINTNEXTLINE(bugprone-lambda-function-name): the file and line still tell the place */
#define GW_SITE_(text) text, __FILE__, __LINE__, __func__
#endif

/* `result` is wide enough for signed and unsigned enums to arrive without a warning. */
GW_INLINE_ gw_status gw_check_code_(long long result, int api, unsigned how, const char *call,
                                    const char *file, int line, const char *function) {
    int32_t code = GW_CAST_(int32_t, result);
    if (GW_LIKELY_(code == 0))
        return gw_bare_(GW_CAST_(gw_api, api), 0, false);
    return GW_RECORDING_
               ? gw_code_failed_(how | GW_CAST_(uint16_t, api), code, call, file, line, function)
               : gw_bare_(GW_CAST_(gw_api, api), code, !gw_benign_(GW_CAST_(gw_api, api), code));
}

GW_INLINE_ gw_status gw_check_status_(gw_status status, int api, unsigned how, const char *call,
                                      const char *file, int line, const char *function) {
    (void)api;
    if (!GW_RECORDING_ || GW_LIKELY_(!gw_failed(status)))
        return status;
    return gw_status_failed_(how, status, call, file, line, function);
}

/* Each API's status type, with the include guard of the header that declares it. */
/* clang-format off */
#define GW_EACH_TYPE_(X, arg)                                                                      \
    X(arg, GW_API_CUDA,      __cuda_cuda_h__,                   CUresult)                          \
    X(arg, GW_API_CUDART,    __DRIVER_TYPES_H__,                cudaError_t)                       \
    X(arg, GW_API_NVRTC,     __NVRTC_H__,                       nvrtcResult)                       \
    X(arg, GW_API_NVJITLINK, nvJitLink_INCLUDED,                nvJitLinkResult)                   \
    X(arg, GW_API_CURAND,    CURAND_H_,                         curandStatus_t)                    \
    X(arg, GW_API_CUBLAS,    CUBLAS_API_H_,                     cublasStatus_t)                    \
    X(arg, GW_API_CUFFT,     _CUFFT_H_,                         cufftResult)                       \
    X(arg, GW_API_CUSPARSE,  CUSPARSE_H_,                       cusparseStatus_t)                  \
    X(arg, GW_API_CUSOLVER,  CUSOLVER_COMMON_H_,                cusolverStatus_t)                  \
    X(arg, GW_API_CUDNN,     CUDNN_GRAPH_H_,                    cudnnStatus_t)                     \
    X(arg, GW_API_CUDNN,     CUDNN_OPS_INFER_H_,                cudnnStatus_t)                     \
    X(arg, GW_API_NCCL,      NCCL_H_,                           ncclResult_t)                      \
    X(arg, GW_API_CUPTI,     _CUPTI_RESULT_H_,                  CUptiResult)                       \
    X(arg, GW_API_NVML,      __nvml_nvml_h__,                   nvmlReturn_t)                      \
    X(arg, GW_API_HIP,       HIP_INCLUDE_HIP_HIP_RUNTIME_API_H, hipError_t)                        \
    X(arg, GW_API_VULKAN,    VULKAN_CORE_H_,                    VkResult)                          \
    X(arg, GW_API_LEVELZERO, _ZE_API_H,                         ze_result_t)
/* clang-format on */

/* The type if its guard is defined, as nothing or as 1, and else a type that nothing has. This is
 * decided where a check is used, which frees the order of inclusion. */
typedef struct gw_absent_ {
    char unused;
} gw_absent_;
#define GW_TYPE_IF_(guard, type)                                                                   \
    GW_THIRD_(GW_PASTE_(GW_PASTE_(GW_GUARD, guard), _)(), type, gw_absent_, ~)
#define GW_GUARD_() ~, ~
#define GW_GUARD1_() ~, ~
#define GW_THIRD_(...) GW_THIRD_OF_(__VA_ARGS__)
#define GW_THIRD_OF_(first, second, third, ...) third
#define GW_PASTE_(left, right) GW_PASTE_NOW_(left, right)
#define GW_PASTE_NOW_(left, right) left##right

#define GW_NO_API_ (-1)
#define GW_UNTYPED_MESSAGE_                                                                        \
    "gpuwhy cannot tell the API from the type of this call. For OpenCL use GW_CHECK_CL, or "       \
    "GW_CHECK_CL_RET if the status is an argument; the other macros have these forms too. For "    \
    "any other number use GW_CHECK_AS(api, ...)"
#define GW_NOT_CL_MESSAGE_                                                                         \
    "this call does not return cl_int. If its status is an argument use GW_CHECK_CL_RET. If it "   \
    "is not OpenCL use GW_CHECK"

#define GW_NAMED_(how, text, api, ...)                                                             \
    gw_check_code_(GW_CAST_(long long, __VA_ARGS__), GW_CAST_(int, api), how, GW_SITE_(text))
#define GW_ERRCODE_(how, text, error, ...) GW_OPENCL_(how, text, ((void)(__VA_ARGS__), error))

#ifdef __cplusplus

extern "C++" {
namespace gw_detail_ {

template <class Type, int Api>
struct typed {};

template <class Type, class... Known>
struct api_of {
    static constexpr int value = GW_NO_API_;
};
template <class Type, class First, class... Known>
struct api_of<Type, First, Known...> : api_of<Type, Known...> {};
template <class Type, int Api, class... Known>
struct api_of<Type, typed<Type, Api>, Known...> {
    static constexpr int value = Api;
};

template <class... Known, class Result>
GW_INLINE_ gw_status check_typed(Result result, unsigned how, const char *call, const char *file,
                                 int line, const char *function) {
    constexpr int api = api_of<Result, Known...>::value;
    static_assert(api != GW_NO_API_, GW_UNTYPED_MESSAGE_);
    return gw_check_code_(GW_CAST_(long long, result), api, how, call, file, line, function);
}

template <class... Known>
GW_INLINE_ gw_status check_typed(gw_status status, unsigned how, const char *call, const char *file,
                                 int line, const char *function) {
    return gw_check_status_(status, 0, how, call, file, line, function);
}

template <class Result>
GW_INLINE_ long long opencl_code(Result result) {
    static_assert(api_of<Result, typed<int, GW_API_OPENCL>>::value != GW_NO_API_,
                  GW_NOT_CL_MESSAGE_);
    return GW_CAST_(long long, result);
}

} // namespace gw_detail_
}

#define GW_KNOWN_(unused, api, guard, type) ::gw_detail_::typed<GW_TYPE_IF_(guard, type), api>,
#define GW_TYPED_(how, text, ...)                                                                  \
    (::gw_detail_::check_typed<GW_EACH_TYPE_(GW_KNOWN_, ~) void>((__VA_ARGS__), how,               \
                                                                 GW_SITE_(text)))
#define GW_OPENCL_(how, text, ...)                                                                 \
    gw_check_code_(::gw_detail_::opencl_code((__VA_ARGS__)), GW_API_OPENCL, how, GW_SITE_(text))

#else

/* A plain int or unsigned is compatible with every enum of its kind. These two catch it first. */
enum gw_signed_decoy_ {
    GW_SIGNED_DECOY_ = -1
};
enum gw_unsigned_decoy_ {
    GW_UNSIGNED_DECOY_
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are types, and links of one chain */
#define GW_HAS_TYPE_(result, type) _Generic(result, type: 1, default: 0)
#define GW_MATCH_(result, api, guard, type) GW_HAS_TYPE_(result, GW_TYPE_IF_(guard, type)) ? api :
#define GW_API_OF_(result)                                                                         \
    (GW_HAS_TYPE_(result, gw_status) ? GW_API_GPUWHY :                                             \
     GW_HAS_TYPE_(result, enum gw_signed_decoy_) +                                                 \
     GW_HAS_TYPE_(result, enum gw_unsigned_decoy_) ? GW_NO_API_ :                                  \
     GW_EACH_TYPE_(GW_MATCH_, result) GW_NO_API_)
#ifdef _Static_assert
/* With -std=c99, glibc has a macro of that name, which cannot stand in a struct. */
#define GW_REQUIRE_(condition, message, name)                                                      \
    (void)sizeof(struct { int name : (condition) ? 1 : -1; })
#else
#define GW_REQUIRE_(condition, message, name)                                                      \
    (void)sizeof(struct { _Static_assert(condition, message); char unused; })
#endif

#define GW_TYPED_VALUE_(how, text, result)                                                         \
    (GW_REQUIRE_(GW_API_OF_(result) != GW_NO_API_, GW_UNTYPED_MESSAGE_,                            \
                 gw_use_GW_CHECK_CL_or_GW_CHECK_CL_RET_or_GW_CHECK_AS_),                           \
     _Generic(result, gw_status: gw_check_status_, default: gw_check_code_)(                       \
         result, GW_API_OF_(result), how, GW_SITE_(text)))
#define GW_OPENCL_VALUE_(how, text, result)                                                        \
    (GW_REQUIRE_(GW_HAS_TYPE_(result, enum gw_signed_decoy_), GW_NOT_CL_MESSAGE_,                  \
                 gw_use_GW_CHECK_CL_RET_or_GW_CHECK_),                                             \
     gw_check_code_(result, GW_API_OPENCL, how, GW_SITE_(text)))

#ifdef __GNUC__
/* With a variable, a mistake in the call is reported once, not once for each type that is tried. */
#define GW_WITH_(form, how, text, ...)                                                             \
    GW_WITH_NAME_(GW_PASTE_(gw_result_, __COUNTER__), form, how, text, __VA_ARGS__)
#define GW_WITH_NAME_(name, form, how, text, ...)                                                  \
    __extension__({ __auto_type name = (__VA_ARGS__); form(how, text, name); })
#else
#define GW_WITH_(form, how, text, ...) form(how, text, (__VA_ARGS__))
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define GW_TYPED_(how, text, ...) GW_WITH_(GW_TYPED_VALUE_, how, text, __VA_ARGS__)
#define GW_OPENCL_(how, text, ...) GW_WITH_(GW_OPENCL_VALUE_, how, text, __VA_ARGS__)

#endif

#endif
