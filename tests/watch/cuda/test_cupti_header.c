/* Holds gpuwhy's own declarations of CUPTI against the vendor's headers and library. */
#include <cupti.h>

#include "support/test.h"
#include "watch/cuda/inject.h"

#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types and members */
#define SAME_TYPE(result, name, suffix, parameters)                                                \
    assert_true(__builtin_types_compatible_p(__typeof__(name), result parameters));
#define SAME_VALUE(name, value) assert_int_equal(name, value);
#define SAME_RUNTIME_ID(name, id) assert_int_equal(CUPTI_RUNTIME_TRACE_CBID_##name, id);

#define SAME(theirs, their_member, ours, member)                                                   \
    assert_int_equal(offsetof(theirs, their_member), offsetof(gwi_cupti_##ours, member));          \
    assert_int_equal(sizeof((theirs *)0)->their_member, sizeof((gwi_cupti_##ours *)0)->member);

#define DRIVER_SHAPE(theirs, ours)                                                                 \
    SAME(theirs, gridDimX, ours, grid[0])                                                          \
    SAME(theirs, gridDimY, ours, grid[1])                                                          \
    SAME(theirs, gridDimZ, ours, grid[2])                                                          \
    SAME(theirs, blockDimX, ours, block[0])                                                        \
    SAME(theirs, blockDimY, ours, block[1])                                                        \
    SAME(theirs, blockDimZ, ours, block[2])                                                        \
    SAME(theirs, sharedMemBytes, ours, shared) SAME(theirs, hStream, ours, stream)
#define RUNTIME_SHAPE(theirs, ours, their_shared)                                                  \
    SAME(theirs, gridDim, ours, grid)                                                              \
    SAME(theirs, blockDim, ours, block)                                                            \
    SAME(theirs, their_shared, ours, shared) SAME(theirs, stream, ours, stream)

#define DRIVER_launch(theirs) SAME(theirs, f, launch, function) DRIVER_SHAPE(theirs, launch)
#define DRIVER_launch_ex(theirs)                                                                   \
    SAME(theirs, config, launch_ex, config) SAME(theirs, f, launch_ex, function)
#define DRIVER_graph_launch(theirs) SAME(theirs, hStream, graph_launch, stream)
#define DRIVER_allocation(theirs) SAME(theirs, bytesize, allocation, size)
#define DRIVER_host_allocation DRIVER_allocation
#define DRIVER_physical_allocation(theirs) SAME(theirs, size, allocation, size)
#define DRIVER_pitched_allocation(theirs)                                                          \
    SAME(theirs, WidthInBytes, pitched_allocation, width)                                          \
    SAME(theirs, Height, pitched_allocation, height)
#define DRIVER_release(theirs) SAME(theirs, dptr, copy, to)
#define DRIVER_copy(theirs) SAME(theirs, ByteCount, copy, size)
#define DRIVER_download(theirs)                                                                    \
    SAME(theirs, dstHost, copy, to) SAME(theirs, srcDevice, copy, from) DRIVER_copy(theirs)
#define DRIVER_device_get(theirs) SAME(theirs, ordinal, device_get, ordinal)
#define DRIVER_function_get(theirs) SAME(theirs, name, function_get, name)
#define DRIVER_stream_wait(theirs) assert_int_equal(offsetof(theirs, hStream), 0);
#define DRIVER_named_context_wait(theirs) assert_int_equal(offsetof(theirs, ctx), 0);
#define DRIVER_context_wait(theirs)
#define DRIVER_context_end(theirs)

#define RUNTIME_runtime_launch(theirs) RUNTIME_SHAPE(theirs, runtime_launch, sharedMem)
#define RUNTIME_runtime_launch_ex(theirs) SAME(theirs, config, launch_ex, config)
#define RUNTIME_opaque_launch(theirs)
#define RUNTIME_graph_launch(theirs) SAME(theirs, stream, graph_launch, stream)
#define RUNTIME_allocation(theirs) SAME(theirs, size, allocation, size)
#define RUNTIME_host_allocation RUNTIME_allocation
#define RUNTIME_pitched_allocation(theirs)                                                         \
    SAME(theirs, width, pitched_allocation, width) SAME(theirs, height, pitched_allocation, height)
#define RUNTIME_release(theirs) SAME(theirs, devPtr, copy, to)
#define RUNTIME_copy(theirs)                                                                       \
    SAME(theirs, dst, copy, to) SAME(theirs, src, copy, from) SAME(theirs, count, copy, size)
#define RUNTIME_fill(theirs) SAME(theirs, devPtr, fill, to) SAME(theirs, count, fill, size)
#define RUNTIME_device_set(theirs) assert_int_equal(offsetof(theirs, device), 0);
#define RUNTIME_stream_wait(theirs) assert_int_equal(offsetof(theirs, stream), 0);
#define RUNTIME_context_wait(theirs)
#define RUNTIME_context_end(theirs)
#define RUNTIME_last_error(theirs)

#define DRIVER_ROW(name, id, shape)                                                                \
    assert_int_equal(CUPTI_DRIVER_TRACE_CBID_##name, id);                                          \
    DRIVER_##shape(name##_params)
#define RUNTIME_ROW(name, id, shape)                                                               \
    assert_int_equal(CUPTI_RUNTIME_TRACE_CBID_##name, id);                                         \
    RUNTIME_##shape(name##_params)

TEST(functions_and_constants_match) {
    GWI_CUPTI_FUNCTIONS(SAME_TYPE);
    GWI_CUPTI_CONSTANTS(SAME_VALUE);
    GWI_CUPTI_CALLS_WITHOUT_STATUS(SAME_RUNTIME_ID);
}

TEST(callback_data_matches) {
    SAME(CUpti_CallbackData, callbackSite, call, site);
    SAME(CUpti_CallbackData, functionName, call, name);
    SAME(CUpti_CallbackData, functionParams, call, arguments);
    SAME(CUpti_CallbackData, functionReturnValue, call, result);
    SAME(CUpti_CallbackData, symbolName, call, kernel);
    SAME(CUpti_CallbackData, context, call, context);
    SAME(CUpti_CallbackData, contextUid, call, context_id);
}

TEST(ids_and_arguments_of_each_call_match) {
    GWI_CUPTI_DRIVER_CALLS(DRIVER_ROW);
    GWI_CUPTI_RUNTIME_CALLS(RUNTIME_ROW);
    DRIVER_SHAPE(CUlaunchConfig, config);
    RUNTIME_SHAPE(cudaLaunchConfig_t, runtime_config, dynamicSmemBytes);
}

#define FAILING_ROW(name, suffix, id, kind)                                                        \
    assert_int_equal(CUPTI_DRIVER_TRACE_CBID_##name##suffix, id);

TEST(calls_that_can_be_made_to_fail_match) {
    GWI_CUDA_FAILING_CALLS(FAILING_ROW);
    SAME(cuMemAlloc_v2_params, dptr, allocation, result);
    SAME(cuMemAllocPitch_v2_params, dptr, allocation, result);
    SAME(cuMemAllocManaged_params, dptr, allocation, result);
    SAME(cuMemGetInfo_v2_params, free, sizes, first);
    SAME(cuMemGetInfo_v2_params, total, sizes, second);
    SAME(cuDeviceTotalMem_v2_params, bytes, sizes, first);
}
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

TEST(library_has_every_function) {
    assert_non_null(gwi_load(&gwi_cupti_library, getenv("TEST_LIBRARY")));
    assert_null(gwi_lacking_symbol(&gwi_cupti_library, GWI_COUNT_ROWS(GWI_CUPTI_FUNCTIONS)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_and_constants_match),
        cmocka_unit_test(callback_data_matches),
        cmocka_unit_test(ids_and_arguments_of_each_call_match),
        cmocka_unit_test(calls_that_can_be_made_to_fail_match),
        cmocka_unit_test(library_has_every_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
