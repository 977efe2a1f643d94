/* Runs kernels.cu: memory, warps, atomics, scheduling and faults. */
#include "targets.h"

static CUfunction start_kernel(const char *name, unsigned seed) {
    start((cuda_double_config){.capability = built.capability, .seed = seed});
    return load(built.cubin, name);
}

static void fill_randomly(uint32_t *words, size_t count) {
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)next_random(&seed);
}

TEST(every_thread_of_three_dimensions_runs) {
    uint32_t out[2 * 3 * 4 * 5 * 3 * 3];
    CUfunction kernel = start_kernel("positions", 0);
    CUdeviceptr result = allocate(sizeof out);
    assert_success(cuLaunchKernel(kernel, 2, 3, 4, 5, 3, 3, 0, NULL, (void *[]){&result}, NULL));
    download(out, result, sizeof out);
    for (size_t i = 0; i < COUNT_OF(out); i++)
        assert_int_equal(out[i], i);
}

static bool rearranges(bool waits) {
    uint32_t in[3][64][4], out[3][64][4];
    fill_randomly((uint32_t *)in, sizeof in / 4);
    CUfunction kernel = start_kernel("rearrange", 0);
    CUdeviceptr from = upload(in, sizeof in), to = allocate(sizeof out);
    assert_success(run(kernel, 3, 64, sizeof in[0], (void *[]){&from, &to, &waits}));
    download(out, to, sizeof out);
    bool right = true;
    for (size_t i = 0; i < 3 * 64; i++)
        right = right && !memcmp(out[i / 64][i % 64], in[i / 64][63 - (i + 1) % 64], 16);
    return right;
}

TEST(vectors_pass_through_shared_memory) {
    assert_true(rearranges(true));
}

TEST(a_missing_barrier_shows) {
    assert_false(rearranges(false));
}

TEST(a_function_has_the_limits_that_it_declares) {
    CUfunction kernel = start_kernel("rearrange", 0);
    int value;
    assert_success(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));
    assert_int_equal(value, 64);
    assert_success(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel));
    assert_int_equal(value, 1024);
    assert_success(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
    assert_in_range(value, 4, 31);
}

TEST(a_cubin_loads_only_in_its_own_family) {
    CUmodule module;
    start((cuda_double_config){.capability = built.capability + 10});
    assert_int_equal(cuModuleLoadData(&module, built.cubin), CUDA_ERROR_NO_BINARY_FOR_GPU);
    assert_success(cuModuleLoadData(&module, built.ptx));
}

TEST(a_kernel_reads_a_struct_and_the_variables_of_its_module) {
    struct {
        short value;
        signed char bias;
        uint64_t wide;
    } row = {300, -7, 1ULL << 40};
    const uint64_t primes[] = {2, 3, 5, 7};
    uint64_t out[4];
    CUfunction kernel = start_kernel("variables", 0);
    CUdeviceptr to = allocate(sizeof out);
    assert_success(run(kernel, 1, 4, 0, (void *[]){&row, &to}));
    download(out, to, sizeof out);
    for (size_t t = 0; t < 4; t++)
        assert_int_equal(out[t], row.wide + 300 * primes[t] - 7);
}

static void check_lane(const uint32_t *warp, unsigned lane, const uint32_t *out) {
    uint32_t odd = 0;
    for (unsigned i = 0; i < 32; i++)
        odd |= (warp[i] & 1) << i;
    assert_int_equal(out[0], warp[lane >= 3 ? lane - 3 : lane]);
    assert_int_equal(out[1], warp[lane % 16 >= 3 ? lane - 3 : lane]);
    assert_int_equal(out[2], warp[lane ^ 9]);
    assert_int_equal(out[3], odd);
    assert_int_equal(out[4], 1);
    assert_int_equal(out[5], warp[lane] & 1 ? 0 : ~odd);
}

TEST(lanes_exchange_values) {
    uint32_t in[96], out[96][6];
    fill_randomly(in, COUNT_OF(in));
    CUfunction kernel = start_kernel("warps", 0);
    CUdeviceptr from = upload(in, sizeof in), to = allocate(sizeof out);
    assert_success(run(kernel, 1, 96, 0, (void *[]){&from, &to}));
    download(out, to, sizeof out);
    for (unsigned t = 0; t < 96; t++)
        check_lane(in + t / 32 * 32, t % 32, out[t]);
}

TEST(atomics_lose_no_update_and_make_a_lock) {
    struct {
        uint64_t wide;
        uint32_t narrow[4];
    } all = {0};
    CUfunction kernel = start_kernel("atomics", 0);
    CUdeviceptr wide = upload(&all, sizeof all), narrow = wide + 8;
    assert_success(run(kernel, 3, 50, 0, (void *[]){&wide, &narrow}));
    download(&all, wide, sizeof all);
    const uint32_t wanted[] = {3, (uint32_t)-144, 0, 150};
    assert_memory_equal(all.narrow, wanted, sizeof wanted);
    assert_int_equal(all.wide, 149ULL << 32);
}

/* How many of the sums are wrong. */
static int scan(unsigned seed, bool races) {
    enum {
        BLOCKS = 100
    };
    static uint32_t in[BLOCKS * 64], out[BLOCKS * 64], no_tiles[BLOCKS][4];
    fill_randomly(in, COUNT_OF(in));
    CUfunction kernel = start_kernel("scan", seed);
    CUdeviceptr values = upload(in, sizeof in), tiles = upload(no_tiles, sizeof no_tiles);
    assert_success(run(kernel, BLOCKS, 64, 0, (void *[]){&values, &tiles, &races}));
    download(out, values, sizeof out);
    int wrong = 0;
    for (uint32_t i = 0, sum = 0; i < COUNT_OF(in); i++) {
        sum += in[i];
        wrong += out[i] != sum;
    }
    return wrong;
}

TEST(a_look_back_scan_finishes_under_any_seed) {
    for (unsigned seed = 0; seed < 3; seed++)
        assert_int_equal(scan(seed, false), 0);
}

TEST(a_race_between_blocks_shows_and_follows_the_seed) {
    int wrong = scan(1, true);
    assert_int_not_equal(wrong, 0);
    assert_int_equal(scan(1, true), wrong);
    assert_int_not_equal(scan(2, true), wrong);
}

TEST(each_fault_has_its_status_and_is_sticky) {
    const struct {
        const char *kernel;
        int good, bad;
        CUresult status;
    } faults[] = {
        {"store_global", 12, 16, CUDA_ERROR_ILLEGAL_ADDRESS},
        {"store_global", 0, -4, CUDA_ERROR_ILLEGAL_ADDRESS},
        {"store_global", 4, 2, CUDA_ERROR_MISALIGNED_ADDRESS},
        {"store_shared", 12, 16, CUDA_ERROR_ILLEGAL_ADDRESS},
        {"store_shared", 4, 1, CUDA_ERROR_MISALIGNED_ADDRESS},
        {"asserts", 1, 0, CUDA_ERROR_ASSERT},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        CUfunction kernel = start_kernel(faults[i].kernel, 0);
        CUdeviceptr bytes = allocate(16), more;
        int good = faults[i].good, bad = faults[i].bad;
        assert_success(run(kernel, 1, 1, 16, (void *[]){&bytes, &good}));
        assert_int_equal(run(kernel, 1, 1, 16, (void *[]){&bytes, &bad}), faults[i].status);
        assert_int_equal(cuMemAlloc(&more, 1), faults[i].status);
        assert_int_equal(cuCtxSynchronize(), faults[i].status);
        assert_int_equal(cuda_double_violations(), 0);
    }
}

TEST(a_kernel_faults_on_freed_memory) {
    CUfunction kernel = start_kernel("store_global", 0);
    CUdeviceptr bytes = allocate(16);
    assert_success(cuMemFree(bytes));
    assert_int_equal(run(kernel, 1, 1, 0, (void *[]){&bytes, &(int){0}}),
                     CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST(a_deadlock_in_a_block_is_reported) {
    CUfunction kernel = start_kernel("waits_for_a_lane", 0);
    CUdeviceptr bytes = allocate(1);
    assert_success(run(kernel, 1, 32, 0, (void *[]){&bytes, &(int){32}}));
    assert_violates(run(kernel, 1, 32, 0, (void *[]){&bytes, &(int){3}}),
                    CUDA_ERROR_LAUNCH_TIMEOUT);
}

static int build(__attribute__((unused)) void **state) {
    static char source[1 << 16];
    const char *path = getenv("TEST_KERNELS");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        return -1;
    size_t size = fread(source, 1, sizeof source - 1, file);
    fclose(file);
    assert_in_range(size, 1, sizeof source - 2);
    compile(source);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_of_three_dimensions_runs),
        cmocka_unit_test(vectors_pass_through_shared_memory),
        cmocka_unit_test(a_missing_barrier_shows),
        cmocka_unit_test(a_function_has_the_limits_that_it_declares),
        cmocka_unit_test(a_cubin_loads_only_in_its_own_family),
        cmocka_unit_test(a_kernel_reads_a_struct_and_the_variables_of_its_module),
        cmocka_unit_test(lanes_exchange_values),
        cmocka_unit_test(atomics_lose_no_update_and_make_a_lock),
        cmocka_unit_test(a_look_back_scan_finishes_under_any_seed),
        cmocka_unit_test(a_race_between_blocks_shows_and_follows_the_seed),
        cmocka_unit_test(each_fault_has_its_status_and_is_sticky),
        cmocka_unit_test(a_kernel_faults_on_freed_memory),
        cmocka_unit_test(a_deadlock_in_a_block_is_reported),
    };
    return run_on_each_target(tests, COUNT_OF(tests), build);
}
