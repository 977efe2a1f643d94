/* Reading specs of failures, and choosing the calls that fail. */
#include "support/test.h"

#include "inject/plan.h"

#include <pthread.h>

static gwi_plan plan;

static gw_status read_specs(const char *specs) {
    memset(&plan, 0, sizeof plan);
    return gwi_add_injections(&plan, gwi_known_calls, "--fail", specs);
}

/* An `x` for each of the next calls that fails. */
static const char *pattern_of(const char *call, size_t count) {
    static char pattern[256];
    for (size_t i = 0; i < count; i++)
        pattern[i] = gw_failed(gwi_inject(&plan, call)) ? 'x' : '.';
    pattern[count] = '\0';
    return pattern;
}

TEST(each_form_fails_its_calls) {
    static const char *const forms[][2] = {
        {"clFinish=-5", "xxxxx"},      {"clFinish#1=-5", "x...."},
        {"clFinish#3=-5", "..x.."},    {"clFinish#3+=-5", "..xxx"},
        {"clFinish@100%=-5", "xxxxx"}, {"clFinish@0.0001%=-5", "....."},
        {"clFlush=-5", "....."},       {"clFinish#2=-5,clFinish#4=-6", ".x.x."}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(read_specs(forms[i][0]));
        assert_string_equal(pattern_of("clFinish", 5), forms[i][1]);
    }
}

TEST(the_record_says_that_it_was_injected) {
    assert_ok(read_specs("clFinish#2=CL_OUT_OF_RESOURCES,clFinish#2+=-6"));
    assert_ok(gwi_inject(&plan, "clFinish"));
    gw_status status = gwi_inject(&plan, "clFinish");
    assert_status(status, GW_API_OPENCL, -5);
    assert_rule(status, "injected");
    assert_fact(status, "injected", "clFinish#2=CL_OUT_OF_RESOURCES");
    assert_int_equal(number_of(status, "call_number"), 2);
    assert_string_equal(field_of(status, GW_FIELD_CALL), "clFinish");
    assert_status(gwi_inject(&plan, "clFinish"), GW_API_OPENCL, -6);
}

TEST(values_are_read_as_people_set_them) {
    static const struct {
        const char *specs, *call;
        gw_api api;
        int32_t code;
    } cases[] = {
        {"clfinish=cl_out_of_resources", "clFinish", GW_API_OPENCL, -5},
        {"clFinish=OUT_OF_RESOURCES", "clFinish", GW_API_OPENCL, -5},
        {" \"clFinish = -5\"\r\n", "clFinish", GW_API_OPENCL, -5},
        {"'clFinish #1 =\t-5',", "clFinish", GW_API_OPENCL, -5},
        {",clFlush=-6 , ,clFinish=-5", "clFinish", GW_API_OPENCL, -5},
        {"clFlush=-6\nclFinish=-5\n", "clFinish", GW_API_OPENCL, -5},
        {"cuMemAlloc_v2=out_of_memory", "cuMemAlloc", GW_API_CUDA, 2},
        {"cuStreamSynchronize_ptsz=700", "cuStreamSynchronize", GW_API_CUDA, 700},
        {"nvrtcCompileProgram=COMPILATION", "nvrtcCompileProgram", GW_API_NVRTC, 6},
        {"gw_launch=OUT_OF_MEMORY", "gw_launch", GW_API_GPUWHY, GW_OUT_OF_MEMORY},
        {"gw_launch=CUDA_ERROR_ASSERT", "gw_launch", GW_API_CUDA, 710},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(read_specs(cases[i].specs));
        assert_status(gwi_inject(&plan, cases[i].call), cases[i].api, cases[i].code);
    }
    assert_ok(read_specs(" \"\", \n"));
    assert_int_equal(plan.count, 0);
}

TEST(a_bad_spec_is_refused_with_the_reason_and_a_fix) {
    static const char *const cases[][3] = {
        {"clFinish", "not a call, `=` and a status", "CALL=STATUS"},
        {"clFinish=", "not a call, `=` and a status", "CALL=STATUS"},
        {"=-5", "not a call, `=` and a status", "CALL=STATUS"},
        {"1", "not a call, `=` and a status", "CALL=STATUS"},
        {"clFinish#2@5%=-5", "not a call, `=` and a status", "CALL=STATUS"},
        {"clFinish@5%#2=-5", "not a call, `=` and a status", "CALL=STATUS"},
        {"cuMemAlloc_Host=2", "`cuMemAlloc_Host` is no call", "cuMemAlloc"},
        {"cuMemAlloc_v2\033[2J=2", "is no call", "cuMemAlloc"},
        {"clFinish=\f-5", "clFinish cannot return", "CL_OUT_OF_RESOURCES"},
        {"clFinish#0=-5", "number is not 1 or more", "CALL#N=STATUS"},
        {"clFinish#-1=-5", "number is not 1 or more", "CALL#N=STATUS"},
        {"clFinish#=-5", "number is not 1 or more", "CALL#N=STATUS"},
        {"clFinish#99999999999999999999=-5", "number is too large", "CALL#N=STATUS"},
        {"clFinish@0%=-5", "rate is not from", "CALL@10%=STATUS"},
        {"clFinish@100.1%=-5", "rate is not from", "CALL@10%=STATUS"},
        {"clFinish@0.1=-5", "rate is not from", "CALL@10%=STATUS"},
        {"clFinish@0,5%=-5", "rate is not from", "CALL@10%=STATUS"},
        {"clFinish@99999999999999999999%=-5", "rate is not from", "CALL@10%=STATUS"},
        {"clFinsh=-5", "`clFinsh` is no call", "did you mean `clFinish`?"},
        {"malloc=-5", "`malloc` is no call", "such as clCreateBuffer"},
        {"cuGraphLaunch=2", "`cuGraphLaunch` is no call", "cuMemAlloc"},
        {"clFinish=CL_INVALID_KERNEL", "cannot return CL_INVALID_KERNEL", "CL_OUT_OF_RESOURCES"},
        {"clFinish=0", "cannot return CL_SUCCESS", "CL_OUT_OF_RESOURCES"},
        {"clFinish=5", "cannot return 5", "CL_OUT_OF_RESOURCES"},
        {"clFinish=4294967291", "cannot return 4294967291", "CL_OUT_OF_RESOURCES"},
        {"clFinish=-5;clFlush=-5", "cannot return -5;clFlush", "commas"},
        {"clFinish=-5 clFlush=-5", "cannot return -5 clFlush", "commas"},
        {"cuMemAlloc=cudaErrorMemoryAllocation", "cannot return cudaError", "OUT_OF_MEMORY"},
        {"clFlush=-5,clFinish=oops", "`clFinish=oops`", "CL_OUT_OF_RESOURCES"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gw_status status = read_specs(cases[i][0]);
        assert_why(status, cases[i][1]);
        assert_why(status, "--fail has");
        assert_fix(status, cases[i][2]);
        assert_status(status, GW_API_GPUWHY, GW_INVALID_SETTING);
    }
}

TEST(too_much_is_refused) {
    char long_spec[1000] = "clFinish=";
    memset(long_spec + strlen(long_spec), '5', 900);
    assert_why(read_specs(long_spec), "goes on for too long");
    assert_ok(read_specs(""));
    for (int i = 0; i < GWI_MOST_INJECTIONS; i++)
        assert_ok(gwi_add_injections(&plan, gwi_known_calls, "--fail", "clFinish=-5"));
    assert_status(gwi_add_injections(&plan, gwi_known_calls, "--fail", "clFlush=-5"), GW_API_GPUWHY,
                  GW_INVALID_SETTING);
}

static const char *draws(const char *call, const char *seed) {
    assert_ok(read_specs("clFinish@25%=-5,clFlush@25%=-5"));
    assert_ok(gwi_set_seed(&plan, "--seed", seed));
    return pattern_of(call, 40);
}

/* People keep a seed to reproduce a run, so a later release must draw the same. */
TEST(a_seed_gives_the_same_draws_for_good) {
    static const char drawn[] = ".xx.x...x.....xxx.xxxx...x...xx....x....";
    assert_string_equal(draws("clFinish", "7"), drawn);
    assert_string_equal(draws("clFinish", " \"7\"\r\n"), drawn);
    assert_string_not_equal(draws("clFinish", "8"), drawn);
    assert_string_not_equal(draws("clFlush", "7"), drawn);
}

TEST(a_bad_seed_is_refused) {
    static const char *const seeds[] = {"", "-1", "1.5", "0x10", "seven", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        assert_status(gwi_set_seed(&plan, "--seed", seeds[i]), GW_API_GPUWHY, GW_INVALID_SETTING);
    assert_ok(gwi_set_seed(&plan, "--seed", "18446744073709551615"));
}

static void *count_failures(void *total) {
    for (int i = 0; i < 5000; i++)
        *(atomic_int *)total += gw_failed(gwi_inject(&plan, "clFinish"));
    return NULL;
}

TEST(a_rate_is_kept_and_threads_do_not_change_it) {
    atomic_int alone = 0, together = 0;
    pthread_t threads[4];
    assert_ok(read_specs("clFinish@2.5%=-5"));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        count_failures(&alone);
    assert_in_range(alone, 430, 570);
    assert_ok(read_specs("clFinish@2.5%=-5"));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_failures, &together), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(together, alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_fails_its_calls),
        cmocka_unit_test(the_record_says_that_it_was_injected),
        cmocka_unit_test(values_are_read_as_people_set_them),
        cmocka_unit_test(a_bad_spec_is_refused_with_the_reason_and_a_fix),
        cmocka_unit_test(too_much_is_refused),
        cmocka_unit_test(a_seed_gives_the_same_draws_for_good),
        cmocka_unit_test(a_bad_seed_is_refused),
        cmocka_unit_test(a_rate_is_kept_and_threads_do_not_change_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
