/* The rules and the list of launches, for what neither a driver without a GPU nor a double says. */
#include "support/test.h"

#include "watch/cuda/rules/calls.h"
#include "watch/cuda/rules/launch.h"
#include "watch/cuda/rules/log.h"

#include <stdlib.h>

static const gwi_cuda_limits h100 = {.device = {.local_memory = 232448,
                                                .max_group_size = 1024,
                                                .max_local = {1024, 1024, 64},
                                                .max_groups = {INT32_MAX, 65535, 65535}}};

TEST(shape_that_a_fix_names_passes_and_covers_the_work) {
    unsigned seed = 5, mended = 0;
    for (int i = 0; i < 2000; i++) {
        gwi_cuda_limits limits = h100;
        limits.knows_kernel = true;
        limits.kernel_threads = 1 + (unsigned)rand_r(&seed) % 1024;
        gwi_cuda_shape shape = {{1, 1, 1}, {1, 1, 1}, 0}, better = shape;
        for (int d = 0; d <= i % 3; d++) {
            shape.grid[d] = 1 + (unsigned)rand_r(&seed) % 100;
            shape.block[d] = 1 + (unsigned)rand_r(&seed) % (2u << rand_r(&seed) % 12);
        }
        gw_status status = gwi_check_cuda_launch("k", &shape, &limits);
        uint32_t *block = better.block, *grid = better.grid;
        if (!gw_failed(status) ||
            sscanf(field_of(status, GW_FIELD_FIX),
                   "use a block of (%u, %u, %u) in a grid of (%u, %u, %u)", block, block + 1,
                   block + 2, grid, grid + 1, grid + 2) != 6)
            continue;
        mended++;
        assert_false(gw_failed(gwi_check_cuda_launch("k", &better, &limits)));
        for (int d = 0; d < 3; d++)
            assert_true(grid[d] * block[d] >= shape.grid[d] * shape.block[d]);
    }
    assert_true(mended > 500);
}

TEST(negative_sizes_and_swapped_sides_are_pointed_out) {
    gwi_cuda_shape negative = {{(uint32_t)-3, 1, 1}, {32, 1, 1}, 0};
    gwi_cuda_shape swapped = {{256, 1, 1}, {4000, 1, 1}, 0}, flat = {{1, 1, 1}, {32, 0, 1}, 0};
    assert_fix(gwi_check_cuda_launch("k", &negative, &h100), "it is -3");
    assert_fix(gwi_check_cuda_launch("k", &swapped, &h100), "swapped");
    assert_why(gwi_check_cuda_launch(NULL, &flat, &h100), "blockDim.y = 0");
    assert_fix(gwi_explain_cuda_allocation(gw_make(GW_API_CUDA, 2), (uint64_t)-8, 1, 2),
               "it is -8");
}

TEST(a_launch_is_explained_in_the_words_of_a_grid) {
    const struct {
        gwi_cuda_shape shape;
        const char *rule, *why, *fix;
    } cases[] = {
        {{{0, 1, 1}, {32, 1, 1}, 0}, "launch-empty", "gridDim.x = 0", "round it up"},
        {{{1, 1, 1}, {0, 0, 0}, 0}, "launch-empty-group", "blockDim.x = 0", "give 1"},
        {{{3, 1, 1}, {2000, 1, 1}, 0},
         "launch-group-limit",
         "a block of (2000, 1, 1) = 2000 threads",
         "a block of (1024, 1, 1) in a grid of (6, 1, 1)"},
        {{{1, 1, 1}, {64, 64, 1}, 0},
         "launch-group-limit",
         "(maxThreadsPerBlock)",
         "a block of (32, 32, 1) in a grid of (2, 2, 1)"},
        {{{1, 65535, 1}, {1, 2000, 1}, 0},
         "launch-group-limit",
         "2000 threads",
         "loop over several"},
        {{{1, 1, 1}, {1, 1, 128}, 0},
         "launch-group-side-limit",
         "blockDim.z = 128 exceeds",
         "a block of (1, 1, 64) in a grid of (1, 1, 2)"},
        {{{1, 70000, 1}, {32, 1, 1}, 0},
         "launch-grid-limit",
         "gridDim.y = 70000 exceeds",
         "at most 65535 blocks"},
        {{{1, 1, 1}, {32, 1, 1}, 1 << 20},
         "launch-local-memory",
         "of dynamic shared memory exceed",
         "at most 232448 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gw_status status = gwi_check_cuda_launch("k", &cases[i].shape, &h100);
        assert_rule(status, cases[i].rule);
        assert_why(status, cases[i].why);
        assert_fix(status, cases[i].fix);
    }
}

TEST(allocation_that_could_fit_says_how_much_to_free) {
    assert_fix(gwi_explain_cuda_allocation(gw_make(GW_API_CUDA, 2), 3 << 20, 1 << 20, 8 << 20),
               "free 2");
    assert_why(gwi_explain_cuda_release(gw_make(GW_API_CUDA, 1), 0x100, 0), "no live allocation");
}

TEST(drivers_words_choose_the_rule) {
    static const char *const cases[][2] = {
        {"One or more of block dimensions of (4096,1,1) exceeds correspsonding maximum value of "
         "(1024,1024,64)",
         "launch-group-limit"},
        {"Block dimensions (0,1,1) include one or more zero values.", "launch-empty-group"},
        {"Grid Dimension X must be nonzero", "launch-empty"},
        {"Grid Dimension Y of 70000 exceeds maximum value of 65535", "launch-grid-limit"},
        {"Requested dynamic shared memory size of 50000 bytes exceeds default",
         "launch-local-memory"},
        {"No CUDA context is current to the calling thread", "no-current-context"},
        {"Parameter dptr cannot be NULL", "cuda-null-argument"},
        {"Value of flags is invalid", "cuda-flags"},
        {"Check failed: 'Flags' (0x40) must be a subset of 'CU_EVENT_DEFAULT'", "cuda-flags"},
        {"Cluster dimensions of (2,1,1) blocks does not evenly divide Grid dimensions of (3,1,1)",
         "launch-cluster"},
        {"Requested cluster size of 16 blocks exceeds portable size 8", "launch-cluster"},
        {"Invalid device number 9 provided", "cuda-device-ordinal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_rule(gwi_explain_by_cuda_log(gw_make(GW_API_CUDA, 1), cases[i][0]), cases[i][1]);
    gw_status unexplained = gwi_explain_by_cuda_log(gw_make(GW_API_CUDA, 1), "");
    assert_why(unexplained, "unknown");
    assert_lacks(field_of(unexplained, GW_FIELD_FIX), "CUDA_LOG_FILE");
}

static const char *fix_for(const char *call, const char *words) {
    gw_status failure = gw_set(gw_make(GW_API_CUDA, 1), GW_FIELD_CALL, "%s", call);
    return field_of(gwi_explain_by_cuda_log(failure, words), GW_FIELD_FIX);
}

TEST(copies_and_launches_are_guessed_only_where_they_can_be_the_cause) {
    assert_contains(fix_for("cuMemcpyHtoD", ""), "past the end");
    assert_lacks(fix_for("cuInit", ""), "past the end");
    assert_lacks(fix_for("cuMemcpyHtoD", "Stream is not actively capturing"), "past the end");
}

TEST(only_known_lines_of_the_runtime_are_failures) {
    assert_int_equal(gwi_code_of_runtime_refusal("Invalid device number 9 provided"), 101);
    assert_int_equal(
        gwi_code_of_runtime_refusal("Cannot use this function with a non-primary current context"),
        49);
    assert_int_equal(gwi_code_of_runtime_refusal("Duplicate entry kernels named \"k\" detected."),
                     0);
}

TEST(probe_is_a_function_with_a_status) {
    assert_true(gwi_is_cuda_probe("cudaDeviceEnablePeerAccess", 704));
    assert_true(gwi_is_cuda_probe("cudaFree", 4));
    assert_true(gwi_is_cuda_probe("cuModuleGetGlobal_v2", 500));
    assert_false(gwi_is_cuda_probe("cudaDeviceEnablePeerAccess", 217));
    assert_false(gwi_is_cuda_probe("cuMemAlloc", 201));
}

TEST(runtime_deals_with_a_missing_context_but_not_with_missing_code) {
    assert_true(gwi_cuda_runtime_deals_with("cuMemAllocAsync", 201));
    assert_true(gwi_cuda_runtime_deals_with("cuMemFreeAsync", 709));
    assert_true(gwi_cuda_runtime_deals_with("cuKernelGetFunction", 400));
    assert_false(gwi_cuda_runtime_deals_with("cuKernelGetFunction", 209));
    assert_false(gwi_cuda_runtime_deals_with("cuLaunchKernel", 400));
    assert_false(gwi_cuda_runtime_deals_with("cuInit", 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shape_that_a_fix_names_passes_and_covers_the_work),
        cmocka_unit_test(negative_sizes_and_swapped_sides_are_pointed_out),
        cmocka_unit_test(a_launch_is_explained_in_the_words_of_a_grid),
        cmocka_unit_test(allocation_that_could_fit_says_how_much_to_free),
        cmocka_unit_test(drivers_words_choose_the_rule),
        cmocka_unit_test(copies_and_launches_are_guessed_only_where_they_can_be_the_cause),
        cmocka_unit_test(only_known_lines_of_the_runtime_are_failures),
        cmocka_unit_test(probe_is_a_function_with_a_status),
        cmocka_unit_test(runtime_deals_with_a_missing_context_but_not_with_missing_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
