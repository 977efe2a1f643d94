#include "device/fixture.h"
#include "groups.h"

#include <stdlib.h>

#define HEADER "#include <gpuwhy/kernel.h>\n"

static gw_status failed_build(const char *source, const char *options) {
    need_compiler();
    gw_program *program;
    gw_status status = gw_program_build(device, "blur.cl", source, options, &program);
    assert_true(gw_failed(status));
    assert_null(program);
    return status;
}

TEST(a_failed_build_leads_with_the_first_error_and_its_line) {
    gw_status status = failed_build(HEADER "GW_KERNEL blur(GW_GLOBAL int *out) {\n"
                                           "    out[0] = 1 / 0;\n"
                                           "\tout[1] = radius;\n"
                                           "    out[2] = sigma;\n"
                                           "}\n",
                                    NULL);
    assert_rule(status, "build-error");
    assert_fact(status, "source_line", "4");
    assert_why(status, on_cuda() ? "blur.cl:4: " : "blur.cl:4:11: ");
    assert_why(status, "4 | \tout[1] = radius;");
    assert_lacks(field_of(status, GW_FIELD_WHY), "sigma");
    assert_fix(status, "line 4 of blur.cl");
}

TEST(a_source_saved_on_windows_has_the_same_lines) {
    gw_status status = failed_build("\xEF\xBB\xBF#include <gpuwhy/kernel.h>\r\n\r\n"
                                    "GW_KERNEL blur(GW_GLOBAL int *out) {\r\n"
                                    "    out[1] = radius;\r\n"
                                    "}",
                                    NULL);
    assert_fact(status, "source_line", "4");
    assert_why(status, "4 |     out[1] = radius;");
    assert_lacks(field_of(status, GW_FIELD_WHY), "\r");
}

TEST(the_whole_log_is_kept) {
    static char source[1 << 14] = HEADER "GW_KERNEL blur(GW_GLOBAL int *out) {\n", log[1 << 17];
    for (int i = 0; i < 15; i++)
        sprintf(strchr(source, 0), "out[0] = unknown_%0600d;\n", i);
    sprintf(strchr(source, 0), "out[0] = last_of_all; }\n");
    gw_status status = failed_build(source, NULL);
    assert_true(gw_log(status, log, sizeof log) > 9000);
    assert_contains(log, "last_of_all");
}

TEST(a_bad_option_is_in_the_record) {
    gw_status status = failed_build(HEADER "GW_KERNEL blur() {}\n", "--no-such-option");
    assert_fact(status, "options", "--no-such-option");
    assert_fact(status, "source_line", "");
}

TEST(options_reach_the_compiler) {
    need_compiler();
    gw_program *program;
    assert_ok(gw_program_build(device, NULL,
                               HEADER "GW_KERNEL put(GW_GLOBAL int *out) { *out = A * B + C; }",
                               "  -DA=6 -D B=7   -DC=-2 ", &program));
    gw_buffer *out = new_buffer(NULL, sizeof(int));
    assert_ok(LAUNCH(kernel_of(program, "put"), gw_shape_1d(1, 1), gw_arg_buffer(out)));
    gw_program_free(program); /* the launch still runs */
    int value = 0;
    assert_ok(gw_buffer_read(out, 0, &value, sizeof value));
    assert_int_equal(value, 40);
}

TEST(a_wrong_name_lists_the_near_ones) {
    gw_program *program = new_program(HEADER "GW_KERNEL blur() {}\n"
                                             "GW_KERNEL blur_x() {}\n"
                                             "GW_KERNEL sharpen() {}\n");
    gw_kernel *kernel;
    gw_status status = gw_program_kernel(program, "blurr", &kernel);
    assert_null(kernel);
    assert_rule(status, "kernel-name");
    assert_string_equal(gw_name(status),
                        on_cuda() ? "CUDA_ERROR_NOT_FOUND" : "CL_INVALID_KERNEL_NAME");
    assert_fix(status, "did you mean `blur`");
    assert_lacks(field_of(status, GW_FIELD_FIX), "sharpen");
    assert_fix(gw_program_kernel(program, "SHARPEN", &kernel), "`sharpen`");
    assert_why(gw_program_kernel(program, "transpose", &kernel), "blur_x");
    assert_ptr_equal(kernel_of(program, "blur"), kernel_of(program, "blur"));
}

TEST(a_program_without_kernels_says_so) {
    gw_kernel *kernel;
    gw_program *program = new_program(HEADER "GW_FUNCTION int blur(int x) { return x; }\n");
    assert_why(gw_program_kernel(program, "blur", &kernel), "none at all");
}

TEST(cuda_finds_kernels_with_mangled_names) {
    if (!on_cuda())
        skip_because("only CUDA mangles names");
    gw_program *program = new_program("__global__ void plain(int *out) { *out = 5; }\n"
                                      "namespace image::filters { __global__ void blur() {} }\n"
                                      "namespace { __global__ void unnamed() {} }\n"
                                      "__global__ void twice(int *) {}\n"
                                      "__global__ void twice(float *) {}\n");
    gw_buffer *out = new_buffer(NULL, sizeof(int));
    int value = 0;
    assert_ok(LAUNCH(kernel_of(program, "plain"), gw_shape_1d(1, 1), gw_arg_buffer(out)));
    assert_ok(gw_buffer_read(out, 0, &value, sizeof value));
    assert_int_equal(value, 5);
    gw_kernel *kernel;
    assert_why(gw_program_kernel(program, "twice", &kernel), "_Z5twicePf");
    assert_ok(gw_program_kernel(program, "_Z5twicePf", &kernel));
    assert_ok(gw_program_kernel(program, "image::filters::blur", &kernel));
    assert_fix(gw_program_kernel(program, "blur", &kernel), "`image::filters::blur`");
    assert_ok(gw_program_kernel(program, "unnamed", &kernel));
}

TEST(the_cpu_back_end_says_that_it_has_no_compiler) {
    gw_device *host;
    gw_program *program;
    assert_ok(gw_device_open("cpu", &host));
    assert_rule(gw_program_build(host, NULL, "", NULL, &program), "no-compiler");
    assert_ok(gw_device_close(host));
}

TEST(a_common_mistake_gets_its_own_fix) {
    const char *other_language = on_cuda() ? "__kernel void blur(__global int *out) {}\n"
                                           : "__global__ void blur(int *out) {}\n";
    const char *const cases[][2] = {
        {other_language, on_cuda() ? "open `opencl` instead" : "open `cuda` instead"},
        {"GW_KERNEL blur() {}\n", "start blur.cl with `#include <gpuwhy/kernel.h>`"},
        {HEADER "GW_KERNEL blur() { GW_IN_BOUNDS(1, 2); }\n", "add GW_INDEX_CHECKS"},
        {"#include \"lattice.h\"\n", "`-I FOLDER`"},
        {HEADER "GW_KERNEL blur(GW_GLOBAL int *out) { *out = TILE_2; }\n", "`-DTILE_2=VALUE`"},
        {HEADER "GW_KERNEL blur() {}\x1A", "at byte 20 it has 0x1A"},
        {"\xFF\xFEk", "iconv -f UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fix(failed_build(cases[i][0], NULL), cases[i][1]);
    assert_rule(failed_build("\xFE\xFF", NULL), "source-encoding");
}

TEST(a_carriage_return_alone_ends_a_line) {
    gw_status status = failed_build("// caf\xE9\r#include <gpuwhy/kernel.h>\r"
                                    "GW_KERNEL blur(GW_GLOBAL int *out) {\r*out = radius; }",
                                    NULL);
    assert_fact(status, "source_line", "4");
}

TEST(the_header_adds_nothing_to_the_log) {
    static char log[1 << 14];
    gw_log(failed_build(HEADER "GW_FUNCTION int absent(int);\n"
                               "GW_KERNEL blur(GW_GLOBAL int *out) { *out = absent(1); }\n"
                               "static_assert(0, \"\");\n",
                        NULL),
           log, sizeof log);
    assert_contains(log, "error");
    assert_lacks(log, "gw_in_bounds_");
}

TEST(cuda_takes_options_and_headers_as_nvcc_does) {
    if (!on_cuda())
        skip_because("these are NVRTC's options");
    gw_program *program;
    assert_ok(gw_program_build(device, NULL, "static_assert(__cplusplus / 100 == 2014 && A == 1);",
                               "--std  c++14 --define-macro A=1", &program));
    gw_program_free(program);
    gw_status status = failed_build("#include <stdint.h>\n", NULL);
    assert_fix(status, "C or C++ library");
    assert_rule(failed_build("", "--no-such-option"), "build-option");
}

int run_program_tests(void) {
    const struct CMUnitTest programs[] = {
        DEVICE_TEST(a_failed_build_leads_with_the_first_error_and_its_line),
        DEVICE_TEST(a_source_saved_on_windows_has_the_same_lines),
        DEVICE_TEST(the_whole_log_is_kept),
        DEVICE_TEST(a_bad_option_is_in_the_record),
        DEVICE_TEST(options_reach_the_compiler),
        DEVICE_TEST(a_wrong_name_lists_the_near_ones),
        DEVICE_TEST(a_program_without_kernels_says_so),
        DEVICE_TEST(cuda_finds_kernels_with_mangled_names),
        DEVICE_TEST(the_cpu_back_end_says_that_it_has_no_compiler),
        DEVICE_TEST(a_common_mistake_gets_its_own_fix),
        DEVICE_TEST(a_carriage_return_alone_ends_a_line),
        DEVICE_TEST(the_header_adds_nothing_to_the_log),
        DEVICE_TEST(cuda_takes_options_and_headers_as_nvcc_does),
    };
    return cmocka_run_group_tests(programs, NULL, NULL);
}
