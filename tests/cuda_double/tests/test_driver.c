/* The double's calls, its strictness and its controls. */
#include "fixture.h"

#include "vendor/cuda.h"

#include <dlfcn.h>
#include <pthread.h>

#define PTX(body)                                                                                  \
    ".version 7.0\n.target sm_80\n.address_size 64\n"                                              \
    ".visible .entry kernel(.param .u64 to, .param .u32 value) {\n"                                \
    ".reg .u64 %rd<2>; .reg .u32 %r<2>;\n"                                                         \
    "ld.param.u64 %rd1, [to]; ld.param.u32 %r1, [value];\n" body "\n}\n"

static const char stores[] = PTX("st.global.u32 [%rd1], %r1;");
static const cuda_double_config defaults;

static CUstream create_stream(unsigned flags) {
    CUstream stream;
    assert_success(cuStreamCreate(&stream, flags));
    return stream;
}

TEST(loading_by_name_finds_every_function_that_the_library_calls) {
    const char *const symbols[] = {
#if CUDA_VERSION >= 12090
        GWI_CUDA_NEWER_FUNCTIONS(GWI_SYMBOL)
#endif
            GWI_CUDA_FUNCTIONS(GWI_SYMBOL) "cuda_double_reset"
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    assert_non_null(library);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        /* Only the watcher calls this one, and its tests give the double a log of their own. */
        if (!dlsym(library, symbols[i]) && strcmp(symbols[i], "cuLogsRegisterCallback") != 0)
            fail_msg("the double lacks %s", symbols[i]);
    }
    dlclose(library);
}

TEST(only_the_version_is_known_before_a_good_start) {
    int number;
    cuda_double_reset(
        &(cuda_double_config){.driver_version = 12040, .init_result = CUDA_ERROR_NO_DEVICE});
    assert_success(cuDriverGetVersion(&number));
    assert_int_equal(number, 12040);
    assert_int_equal(cuInit(0), CUDA_ERROR_NO_DEVICE);
    assert_violates(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
}

TEST(devices_are_as_configured) {
    int number;
    size_t available, total;
    CUdeviceptr address;
    start((cuda_double_config){.devices = 2, .capability = 86, .memory = 1000});
    assert_success(cuDeviceGetCount(&number));
    assert_int_equal(number, 2);
    assert_success(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 1));
    assert_int_equal(number, 6);
    allocate(600);
    assert_int_equal(cuMemAlloc(&address, 401), CUDA_ERROR_OUT_OF_MEMORY);
    assert_success(cuMemGetInfo(&available, &total));
    assert_int_equal(available, 400);
    assert_int_equal(total, 1000);
    assert_int_equal(cuda_double_violations(), 0);
    assert_violates(cuDeviceGet(&number, 2), CUDA_ERROR_INVALID_DEVICE);
}

TEST(work_runs_only_when_its_stream_is_waited_for) {
    start(defaults);
    CUstream stream = create_stream(CU_STREAM_DEFAULT), other = create_stream(CU_STREAM_DEFAULT);
    CUdeviceptr first = allocate(4), second = allocate(4);
    int value = 7, result = 0;
    assert_success(cuLaunchKernel(load(stores, "kernel"), 1, 1, 1, 1, 1, 1, 0, stream,
                                  (void *[]){&first, &value}, NULL));
    value = 8; /* The launch has copied its arguments. */
    assert_success(cuMemcpyDtoDAsync(second, first, 4, stream));
    assert_success(cuMemcpyDtoHAsync(&result, second, 4, stream));
    assert_success(cuStreamSynchronize(other));
    assert_int_equal(result, 0);
    assert_int_equal(cuda_double_live().queued, 3);
    assert_success(cuStreamSynchronize(stream));
    assert_int_equal(result, 7);
}

TEST(only_a_blocking_stream_waits_for_the_null_stream) {
    for (unsigned flags = CU_STREAM_DEFAULT; flags <= CU_STREAM_NON_BLOCKING; flags++) {
        start(defaults);
        CUstream stream = create_stream(flags);
        int before = 1, after = 2, result = 0;
        CUdeviceptr address = upload(&before, 4);
        assert_success(cuMemcpyHtoDAsync(address, &after, 4, NULL));
        assert_success(cuMemcpyDtoHAsync(&result, address, 4, stream));
        assert_success(cuStreamSynchronize(stream));
        assert_int_equal(result, flags == CU_STREAM_DEFAULT ? after : before);
    }
}

TEST(misuse_of_the_context_stack_is_a_violation) {
    CUdeviceptr address;
    CUcontext context = start(defaults), popped;
    assert_int_equal(cuda_double_context_depth(), 1);
    assert_success(cuCtxPopCurrent(&popped));
    assert_ptr_equal(popped, context);
    assert_violates(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
    assert_violates(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT);
    assert_success(cuCtxPushCurrent(context));
    assert_violates(cuDevicePrimaryCtxRelease(0), CUDA_SUCCESS);
    assert_violates(cuMemAlloc(&address, 1), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    assert_violates(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
}

static void *find_current(void *context) {
    cuCtxGetCurrent(context);
    return NULL;
}

TEST(each_thread_has_its_own_context_stack) {
    CUcontext context = start(defaults);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, find_current, &context), 0);
    pthread_join(thread, NULL);
    assert_null(context);
}

TEST(using_another_contexts_objects_is_a_violation) {
    start((cuda_double_config){.devices = 2});
    CUstream stream = create_stream(CU_STREAM_DEFAULT);
    CUdeviceptr address = allocate(4);
    CUfunction kernel = load(stores, "kernel");
    int value = -1;
    void *arguments[] = {&address, &value};
    push_context(1);
    assert_success(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address + 3));
    assert_int_equal(value, 0);
    assert_violates(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_CONTEXT);
    assert_violates(cuMemFree(address), CUDA_ERROR_INVALID_CONTEXT);
    assert_violates(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL),
                    CUDA_ERROR_INVALID_CONTEXT);
    assert_int_equal(run(load(stores, "kernel"), 1, 1, 0, arguments), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST(asking_for_several_attributes_accepts_any_pointer) {
    start(defaults);
    CUdeviceptr address = allocate(40), base;
    size_t size;
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                    CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&base, &size};
    assert_success(cuPointerGetAttributes(2, wanted, answers, address + 3));
    assert_true(base == address && size == 40);
    assert_success(cuPointerGetAttributes(2, wanted, answers, (CUdeviceptr)&size));
    assert_true(base == 0 && size == 0);
    assert_int_equal(cuda_double_violations(), 0);
}

TEST(using_what_was_destroyed_is_a_violation) {
    start(defaults);
    CUstream stream = create_stream(CU_STREAM_DEFAULT);
    CUdeviceptr address = allocate(4);
    CUmodule module;
    CUfunction kernel;
    int value = 0;
    assert_success(cuModuleLoadData(&module, stores));
    assert_success(cuModuleGetFunction(&kernel, module, "kernel"));
    assert_success(cuStreamDestroy(stream));
    assert_success(cuMemFree(address));
    assert_success(cuModuleUnload(module));
    assert_violates(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE);
    assert_violates(cuMemFree(address), CUDA_ERROR_INVALID_VALUE);
    assert_violates(cuMemcpyHtoDAsync(address, &value, 4, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_violates(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
    assert_violates(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel),
                    CUDA_ERROR_INVALID_HANDLE);
}

static CUresult end_capture(CUstream stream) {
    CUgraph graph;
    CUresult status = cuStreamEndCapture(stream, &graph);
    assert_int_equal(graph != NULL, status == CUDA_SUCCESS);
    return status;
}

TEST(waiting_for_what_encompasses_a_capture_invalidates_it) {
    start(defaults);
    CUstream apart = create_stream(CU_STREAM_NON_BLOCKING);
    CUstream blocking = create_stream(CU_STREAM_DEFAULT);
    assert_success(cuStreamBeginCapture(apart, CU_STREAM_CAPTURE_MODE_RELAXED));
    assert_success(cuStreamSynchronize(NULL));
    assert_violates(cuCtxSynchronize(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    assert_int_equal(end_capture(apart), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

    CUstreamCaptureStatus status;
    assert_success(cuStreamBeginCapture(blocking, CU_STREAM_CAPTURE_MODE_RELAXED));
    assert_int_equal(cuStreamIsCapturing(NULL, &status), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    assert_success(cuStreamIsCapturing(blocking, &status));
    assert_int_equal(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
    assert_violates(cuStreamSynchronize(NULL), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    assert_int_equal(end_capture(blocking), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST(an_unsafe_call_invalidates_a_capture_unless_the_thread_is_relaxed) {
    start(defaults);
    CUstream stream = create_stream(CU_STREAM_NON_BLOCKING);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUdeviceptr address;
    assert_success(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_int_equal(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
    allocate(4);
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_violates(cuMemAlloc(&address, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    assert_int_equal(end_capture(stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST(bad_copies_and_early_frees_are_violations) {
    start(defaults);
    CUdeviceptr address = allocate(8);
    char bytes[8] = "";
    assert_violates(cuMemcpyDtoHAsync(bytes, address + 1, 8, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_violates(cuMemcpyDtoDAsync(address, address + 3, 4, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_success(cuMemcpyHtoDAsync(address, bytes, 8, NULL));
    assert_violates(cuMemFree(address), CUDA_SUCCESS);
}

TEST(a_launch_keeps_within_the_limits) {
    start(defaults);
    CUfunction kernel = load(stores, "kernel");
    CUdeviceptr address = allocate(4);
    void *arguments[] = {&address, &(int){0}};
    const unsigned shared = 48 * 1024 + 1;
    const unsigned refused[][4] = {
        {0, 1, 1, 0}, {65536, 1, 1, 0}, {1, 33, 32, 0}, {1, 1, 1, shared}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const unsigned *row = refused[i];
        assert_violates(
            cuLaunchKernel(kernel, 1, row[0], 1, row[1], row[2], 1, row[3], NULL, arguments, NULL),
            CUDA_ERROR_INVALID_VALUE);
    }
    assert_success(
        cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared));
    assert_success(run(kernel, 1, 1024, shared, arguments));
}

TEST(a_launch_has_the_block_that_its_kernel_requires) {
    start(defaults);
    CUfunction kernel =
        load(".version 7.0\n.target sm_80\n.entry kernel() .reqntid 8 {}", "kernel");
    assert_success(run(kernel, 1, 8, 0, NULL));
    assert_violates(cuLaunchKernel(kernel, 1, 1, 1, 4, 2, 1, 0, NULL, NULL, NULL),
                    CUDA_ERROR_INVALID_VALUE);
}

TEST(only_resident_blocks_can_be_waited_for) {
    start((cuda_double_config){.resident_blocks = 3});
    CUfunction kernel = load(PTX(".reg .pred %p;\n"
                                 "setp.eq.u32 %p, %ctaid.x, %r1;\n"
                                 "@%p st.volatile.global.u32 [%rd1], 1;\n"
                                 "again: ld.volatile.global.u32 %r1, [%rd1];\n"
                                 "setp.eq.u32 %p, %r1, 0;\n"
                                 "@%p bra again;"),
                             "kernel");
    CUdeviceptr first = upload(&(int){0}, 4), second = upload(&(int){0}, 4);
    assert_success(run(kernel, 4, 1, 0, (void *[]){&first, &(int){2}}));
    assert_violates(run(kernel, 4, 1, 0, (void *[]){&second, &(int){3}}),
                    CUDA_ERROR_LAUNCH_TIMEOUT);
}

TEST(what_the_interpreter_lacks_is_refused_by_name) {
    const struct {
        const char *ptx, *named;
    } unknown[] = {
        {PTX("frobnicate.u32 %r1, %r1;"), "frobnicate.u32"},
        {PTX("add.sat.s32 %r1, %r1, 1;"), "add.sat.s32"},
        {PTX("add.f32 %r1, %r1, %r1;"), "add.f32"},
        {PTX("mov.f32 %r1, 0f3F800000;"), "0f3F800000"},
        {PTX("setp.lt.f32 %r0, %r1, %r1;"), "setp.lt.f32"},
        {PTX("setp.lt.u32 %r0|%r1, %r1, 1;"), "setp.lt.u32"},
        {PTX("cvt.rzi.u32.f32 %r1, %r1;"), "cvt.rzi.u32.f32"},
        {PTX("cvt.f64.f32 %rd1, %r1;"), "cvt.f64.f32"},
        {PTX("cvta.shared.u64 %rd1, %rd1;"), "cvta.shared.u64"},
        {PTX("atom.global.add.f32 %r1, [%rd1], %r1;"), "atom.global.add.f32"},
        {PTX("atom.global.exch.b32 %r1, [%rd1], %r1;"), "atom.global.exch.b32"},
        {PTX("ld.mmio.global.u32 %r1, [%rd1];"), "ld.mmio.global.u32"},
        {PTX("ld.global.L2::64B.u32 %r1, [%rd1];"), "ld.global.L2::64B.u32"},
        {PTX("shfl.sync.down.b32 %r1, %r1, 1, 31, -1;"), "shfl.sync.down.b32"},
        {PTX("mov.u32 %r1, %pm0;"), "%pm0"},
        {PTX("bar.sync 1, 64;"), "bar.sync 1, 64"},
        {PTX("call.uni elsewhere;"), "elsewhere"},
        {PTX(".local .b8 array[16];"), ".local"},
        {PTX("") ".func (.param .b32 result) helper() { ret; }", "helper"},
    };
    CUmodule module;
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        start(defaults);
        assert_violates(cuModuleLoadData(&module, unknown[i].ptx), CUDA_ERROR_INVALID_PTX);
        assert_int_equal(cuda_double_live().modules, 0);
#if CUDA_VERSION >= 12090
        char text[1024];
        assert_success(cuLogsDumpToMemory(NULL, text, &(size_t){sizeof text}, 0));
        assert_contains(text, "the PTX interpreter is frozen");
        assert_contains(text, unknown[i].named);
#endif
    }
}

TEST(what_is_not_whole_ptx_is_refused) {
    CUmodule module;
    start(defaults);
    assert_violates(cuModuleLoadData(&module, PTX("{")), CUDA_ERROR_INVALID_PTX);
    assert_violates(cuModuleLoadData(&module, "text"), CUDA_ERROR_INVALID_IMAGE);
    assert_int_equal(cuda_double_live().modules, 0);
}

TEST(ptx_that_is_too_new_is_refused) {
    CUmodule module;
    start((cuda_double_config){.driver_version = 10020});
    assert_int_equal(cuModuleLoadData(&module, stores), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    start((cuda_double_config){.capability = 75});
    assert_int_equal(cuModuleLoadData(&module, stores), CUDA_ERROR_NO_BINARY_FOR_GPU);
}

TEST(the_planned_call_fails_once_and_does_nothing) {
    CUdeviceptr address;
    start(defaults);
    cuda_double_fail("cuMemAlloc", 2, CUDA_ERROR_OUT_OF_MEMORY);
    allocate(1);
    assert_success(cuCtxSynchronize());
    assert_null(cuda_double_fired());
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_OUT_OF_MEMORY);
    assert_string_equal(cuda_double_fired(), "cuMemAlloc");
    allocate(1);
    assert_int_equal(cuda_double_live().allocations, 2);
    assert_int_equal(cuda_double_calls("cuMemAlloc"), 3);
    assert_int_equal(cuda_double_calls(NULL), 7);
}

TEST(only_an_assertion_ends_with_its_context) {
    const CUresult faults[] = {CUDA_ERROR_ASSERT, CUDA_ERROR_ILLEGAL_ADDRESS};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        CUcontext context = start(defaults);
        CUdeviceptr address = allocate(1);
        cuda_double_fail(NULL, 1, (int)faults[i]);
        assert_int_equal(cuCtxSynchronize(), faults[i]);
        assert_int_equal(cuMemFree(address), faults[i]);
        assert_int_equal(cuda_double_live().allocations, 0);
        assert_success(cuCtxPopCurrent(NULL));
        assert_success(cuDevicePrimaryCtxRelease(0));
        assert_int_equal(cuDevicePrimaryCtxRetain(&context, 0),
                         faults[i] == CUDA_ERROR_ASSERT ? CUDA_SUCCESS : faults[i]);
    }
}

TEST(leaks_stay_counted_after_the_last_release) {
    start(defaults);
    allocate(1);
    create_stream(CU_STREAM_DEFAULT);
    load(stores, "kernel");
    assert_int_equal(cuda_double_live().context_references, 1);
    assert_success(cuCtxPopCurrent(NULL));
    assert_success(cuDevicePrimaryCtxRelease(0));
    cuda_double_counts live = cuda_double_live(),
                       wanted = {.allocations = 1, .modules = 1, .streams = 1};
    assert_memory_equal(&live, &wanted, sizeof live);
}

TEST(calls_after_shutdown_are_harmless) {
    start(defaults);
    CUdeviceptr address = allocate(1);
    cuda_double_shut_down();
    assert_int_equal(cuMemFree(address), CUDA_ERROR_DEINITIALIZED);
    assert_int_equal(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_DEINITIALIZED);
    assert_int_equal(cuda_double_violations(), 0);
}

TEST(the_log_gives_each_reason_once) {
#if CUDA_VERSION >= 12090
    char text[1024];
    CUlogIterator cursor = 0;
    for (int round = 0; round < 2; round++) {
        size_t size = 8;
        start(defaults);
        assert_violates(cuInit(1), CUDA_ERROR_INVALID_VALUE);
        assert_int_equal(cuLogsDumpToMemory(&cursor, text, &size, 0), CUDA_ERROR_INVALID_VALUE);
        size = sizeof text;
        assert_success(cuLogsDumpToMemory(&cursor, text, &size, 0));
        assert_contains(text, "][CUDA][E] the flags are not 0\n");
        assert_int_equal(size, strlen(text));
        assert_success(cuLogsDumpToMemory(&cursor, text, &size, 0));
        assert_int_equal(size, 0);
    }
#else
    print_message("the installed cuda.h has no log\n");
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_by_name_finds_every_function_that_the_library_calls),
        cmocka_unit_test(only_the_version_is_known_before_a_good_start),
        cmocka_unit_test(devices_are_as_configured),
        cmocka_unit_test(work_runs_only_when_its_stream_is_waited_for),
        cmocka_unit_test(only_a_blocking_stream_waits_for_the_null_stream),
        cmocka_unit_test(misuse_of_the_context_stack_is_a_violation),
        cmocka_unit_test(each_thread_has_its_own_context_stack),
        cmocka_unit_test(using_another_contexts_objects_is_a_violation),
        cmocka_unit_test(asking_for_several_attributes_accepts_any_pointer),
        cmocka_unit_test(using_what_was_destroyed_is_a_violation),
        cmocka_unit_test(waiting_for_what_encompasses_a_capture_invalidates_it),
        cmocka_unit_test(an_unsafe_call_invalidates_a_capture_unless_the_thread_is_relaxed),
        cmocka_unit_test(bad_copies_and_early_frees_are_violations),
        cmocka_unit_test(a_launch_keeps_within_the_limits),
        cmocka_unit_test(a_launch_has_the_block_that_its_kernel_requires),
        cmocka_unit_test(only_resident_blocks_can_be_waited_for),
        cmocka_unit_test(what_the_interpreter_lacks_is_refused_by_name),
        cmocka_unit_test(what_is_not_whole_ptx_is_refused),
        cmocka_unit_test(ptx_that_is_too_new_is_refused),
        cmocka_unit_test(the_planned_call_fails_once_and_does_nothing),
        cmocka_unit_test(only_an_assertion_ends_with_its_context),
        cmocka_unit_test(leaks_stay_counted_after_the_last_release),
        cmocka_unit_test(calls_after_shutdown_are_harmless),
        cmocka_unit_test(the_log_gives_each_reason_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
