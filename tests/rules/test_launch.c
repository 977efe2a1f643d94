#include "support/test.h"

#include "catalog/codes.h"
#include "device/shape.h"
#include "rules/arguments.h"
#include "rules/memory.h"
#include "rules/working_shape.h"

#include <stdlib.h>

static const gw_device_info gpu = {.id = "cuda:0",
                                   .local_memory = 49152,
                                   .max_group_size = 1024,
                                   .max_local = {1024, 1024, 64},
                                   .max_global = {INT64_MAX, INT64_MAX, INT64_MAX},
                                   .max_groups = {INT32_MAX, 65535, 65535}};

static unsigned seed = 1;

static size_t up_to(size_t most) {
    return (size_t)rand_r(&seed) % (most + 1);
}

static unsigned read_sizes(const char *text, size_t sizes[3]) {
    unsigned count = 0;
    for (char *end; *text != ']'; text = end)
        sizes[count++] = strtoul(text + 1, &end, 10);
    return count;
}

/* The rules of the OpenCL specification and of cuLaunchKernel, written out plainly. */
static bool is_valid(const gwi_kernel_limits *kernel, const gw_shape *shape) {
    uint64_t volume = 1;
    for (unsigned d = 0; d < 3; d++) {
        size_t local = d < shape->dimensions ? shape->local[d] : 1;
        size_t global = d < shape->dimensions ? shape->global[d] : 1;
        if (local == 0 || local > gpu.max_local[d] || global % local != 0 ||
            (kernel->required[0] && local != kernel->required[d]))
            return false;
        volume *= local;
    }
    return volume <= kernel->max_group_size;
}

TEST(exactly_the_invalid_shapes_are_refused_and_the_offered_one_works) {
    int refusals = 0, passes = 0;
    for (int i = 0; i < 20000; i++) {
        gwi_kernel_limits kernel = {.api = i % 2 ? GW_API_OPENCL : GW_API_CUDA,
                                    .name = "k",
                                    .device = &gpu,
                                    .max_group_size = 32 * (1 + up_to(31))};
        gw_shape shape = {.dimensions = 1 + (unsigned)up_to(2)};
        for (unsigned d = 0; d < 3; d++) {
            kernel.required[d] = i % 7 == 0 ? 1 + up_to(2) : 0;
            shape.local[d] = (d == 0) + up_to((size_t)1 << up_to(11));
            shape.global[d] =
                up_to(1) && shape.local[d] ? shape.local[d] * (1 + up_to(9)) : 1 + up_to(5000);
        }
        gw_status status = gwi_check_shape(&kernel, &shape);
        assert_int_equal(gw_failed(status), !is_valid(&kernel, &shape));
        passes += !gw_failed(status);
        if (!gw_failed(status))
            continue;
        refusals++;
        gw_shape offered = {0};
        offered.dimensions = read_sizes(fact_of(status, "working_global"), offered.global);
        read_sizes(fact_of(status, "working_local"), offered.local);
        assert_true(is_valid(&kernel, &offered));
        for (unsigned d = 0; d < shape.dimensions; d++)
            assert_true(offered.global[d] >= shape.global[d]);
        assert_string_not_equal(field_of(status, GW_FIELD_FIX), "");
    }
    assert_true(refusals > 1000 && passes > 1000);
}

TEST(a_chosen_local_size_is_valid) {
    for (int i = 0; i < 5000; i++) {
        gwi_kernel_limits kernel = {
            .api = GW_API_CUDA, .name = "k", .device = &gpu, .max_group_size = 1 + up_to(1023)};
        gw_shape shape = {
            1 + (unsigned)up_to(2), {1 + up_to(5000), 1 + up_to(500), 1 + up_to(200)}, {0}};
        assert_ok(gwi_settle_shape(&kernel, &shape));
        assert_true(is_valid(&kernel, &shape));
    }
}

TEST(the_record_reads_as_the_interface_shows_it) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "blur", .device = &gpu, .max_group_size = 1024};
    gw_shape shape = gw_shape_1d(1000, 64);
    gw_status status = gwi_check_shape(&kernel, &shape);
    assert_string_equal(
        field_of(status, GW_FIELD_WHY),
        "kernel \"blur\": local_work_size[0] = 64 does not divide global_work_size[0] = 1000");
    assert_string_equal(field_of(status, GW_FIELD_FIX),
                        "round the global size up to 1024 and return early in the kernel when "
                        "get_global_id(0) >= 1000");
    assert_null(strstr(text_of(status), "with:"));
}

TEST(shapes_are_arrays_in_json_that_can_be_read_back) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .max_group_size = 1024};
    gw_shape shape = gw_shape_2d(1920, 1080, 16, 16);
    gw_status status = gwi_check_shape(&kernel, &shape), parsed;
    assert_contains(json_of(status),
                    "\"global\":[1920,1080],\"local\":[16,16],\"working_global\":[1920,1088]");

    shape = gw_shape_1d(64, SIZE_MAX);
    const char *json = json_of(gwi_check_shape(&kernel, &shape));
    assert_contains(json, "\"local\":[\"18446744073709551615\"]");
    assert_ok(gw_from_json(json, strlen(json), &parsed));
}

TEST(a_local_size_that_divides_is_offered_where_rounding_up_wastes_much) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .max_group_size = 1024};
    gw_shape shape = gw_shape_1d(1024, 1023);
    assert_fix(gwi_check_shape(&kernel, &shape),
               "use a local size of 512, or round the global size up to 2046");
    shape = gw_shape_2d(64, 36, 32, 32);
    assert_fix(gwi_check_shape(&kernel, &shape), "use a local size of 32 x 18, or round");
    shape = gw_shape_1d(1031, 1024); /* a prime */
    assert_null(strstr(field_of(gwi_check_shape(&kernel, &shape), GW_FIELD_FIX), "local size"));
    kernel.required[0] = 1023;
    kernel.required[1] = kernel.required[2] = 1;
    shape = gw_shape_1d(1024, 1023);
    assert_null(strstr(field_of(gwi_check_shape(&kernel, &shape), GW_FIELD_FIX), "local size"));
}

TEST(one_byte_is_singular) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .local_memory = 49153};
    assert_fix(gwi_check_range("the read", 9, 2, 10), "at most 1 byte from this offset");
    assert_string_equal(field_of(gwi_check_range("the read", 0, 1, 0), GW_FIELD_FIX),
                        "allocate 1 byte");
    assert_why(gwi_check_local_memory(&kernel, 1), "1 byte of local memory");
}

TEST(sizes_whose_product_overflows_are_refused) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .max_group_size = 1024};
    gw_shape shape = gw_shape_2d(1ULL << 32, 1ULL << 32, 1ULL << 32, 1ULL << 32);
    assert_why(gwi_check_shape(&kernel, &shape), "at least");
    kernel.local_memory = 8;
    assert_rule(gwi_check_local_memory(&kernel, UINT64_MAX - 3), "launch-local-memory");
}

TEST(opencl_types_have_their_sizes) {
    assert_int_equal(gwi_opencl_type_size("float3"), 16);
    assert_int_equal(gwi_opencl_type_size("uchar16"), 16);
    assert_int_equal(gwi_opencl_type_size("ulong"), 8);
    assert_int_equal(gwi_opencl_type_size("int5"), 0);
    assert_int_equal(gwi_opencl_type_size("interval"), 0);
}

TEST(the_rules_codes_are_the_catalogues) {
    static const struct {
        const char *name;
        int32_t code;
    } all[] = {
#define GWI_VENDOR_CODE(name, value) {#name, GWI_##name},
#include "catalog/codes.inc"
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        assert_int_equal(gw_entry_by_name(all[i].name)->code, all[i].code);
}

TEST(a_tall_grid_gets_a_local_size_that_fits_it) {
    gwi_kernel_limits kernel = {
        .api = GW_API_CUDA, .name = "k", .device = &gpu, .max_group_size = 1024};
    gw_shape shape = gw_shape_2d(4096, 1000000, 256, 1);
    assert_fix(gwi_settle_shape(&kernel, &shape), "use a local size of 16 x 16");
    shape = gw_shape_2d(4096, 1000000, 0, 0);
    assert_ok(gwi_settle_shape(&kernel, &shape));
    shape = gw_shape_2d(1, 65537, 1, 1); /* a prime */
    assert_fix(gwi_settle_shape(&kernel, &shape), "a global size of at most 65535");
}

TEST(a_required_size_that_no_launch_can_have_is_lowered) {
    gwi_kernel_limits kernel = {.api = GW_API_OPENCL,
                                .name = "k",
                                .device = &gpu,
                                .max_group_size = 1024,
                                .required = {64, 32, 1}};
    gw_shape shape = gw_shape_2d(64, 32, 64, 32);
    assert_fix(gwi_check_shape(&kernel, &shape), "lower its reqd_work_group_size to 32 x 32 x 1");
}

TEST(the_offered_local_memory_leaves_room_for_alignment) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .local_memory = 1};
    assert_fix(gwi_check_local_memory(&kernel, 49152), "at most 49136 bytes");
}

TEST(a_group_above_only_the_kernels_limit_is_also_told_that_it_does_not_divide) {
    gwi_kernel_limits kernel = {
        .api = GW_API_OPENCL, .name = "k", .device = &gpu, .max_group_size = 32};
    gw_shape uneven = gw_shape_1d(1000, 64), even = gw_shape_1d(1024, 64);
    gw_status status = gwi_check_shape(&kernel, &uneven);
    assert_why(status, "this kernel's limit of 32");
    assert_why(status, "[0] = 64 does not divide global_work_size[0] = 1000");
    assert_lacks(field_of(gwi_check_shape(&kernel, &even), GW_FIELD_WHY), "divide");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_above_only_the_kernels_limit_is_also_told_that_it_does_not_divide),
        cmocka_unit_test(exactly_the_invalid_shapes_are_refused_and_the_offered_one_works),
        cmocka_unit_test(a_chosen_local_size_is_valid),
        cmocka_unit_test(the_record_reads_as_the_interface_shows_it),
        cmocka_unit_test(shapes_are_arrays_in_json_that_can_be_read_back),
        cmocka_unit_test(a_local_size_that_divides_is_offered_where_rounding_up_wastes_much),
        cmocka_unit_test(one_byte_is_singular),
        cmocka_unit_test(sizes_whose_product_overflows_are_refused),
        cmocka_unit_test(opencl_types_have_their_sizes),
        cmocka_unit_test(the_rules_codes_are_the_catalogues),
        cmocka_unit_test(a_tall_grid_gets_a_local_size_that_fits_it),
        cmocka_unit_test(a_required_size_that_no_launch_can_have_is_lowered),
        cmocka_unit_test(the_offered_local_memory_leaves_room_for_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
