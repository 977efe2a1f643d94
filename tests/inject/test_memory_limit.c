#include "support/test.h"

#include "inject/memory_limit.h"

TEST(sizes_are_read_in_every_usual_form) {
    const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {
        {"0", 0},           {"1048576", 1 << 20}, {"2GiB", 2ULL << 30}, {" 2 gib\r\n", 2ULL << 30},
        {"2G", 2ULL << 30}, {"2Gi", 2ULL << 30},  {"2GB", 2000000000},  {"'1.5MiB'", 3 << 19},
        {".5k", 512},       {"50%", 500},         {"12.5 %", 125},      {"100%", 1000}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t bytes = 1;
        assert_true(gwi_parse_size(sizes[i].text, 1000, &bytes));
        assert_int_equal(bytes, sizes[i].bytes);
    }
}

TEST(what_is_no_size_is_refused) {
    const char *const texts[] = {"",       "GiB",    "-1",          "0.5",
                                 "101%",   "1,5GiB", "1e9",         "2GiBs",
                                 "1.2.3G", "%",      "99999999TiB", "99999999999999999999"};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(gwi_parse_size(texts[i], 1000, &bytes));
}

TEST(each_api_runs_out_with_its_own_status_and_the_same_figures) {
    const gw_api apis[] = {GW_API_GPUWHY, GW_API_OPENCL, GW_API_CUDA};
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        gw_status status = gwi_over_budget((gwi_budget){apis[i], NULL, 700, 1000}, 400);
        assert_int_equal(status.api, apis[i]);
        assert_true(gw_is_out_of_memory(status));
        assert_rule(status, "memory-limit");
        assert_fact(status, "used", "700");
        assert_fact(status, "free", "300");
        assert_fact(status, "injected", "--memory-limit");
        assert_fix(status, "free 100 bytes of buffers, ask for at most 300, or raise the limit");
    }
}

TEST(a_devices_own_limit_names_it_and_is_no_injection) {
    gw_status status = gwi_over_budget((gwi_budget){GW_API_GPUWHY, "cuda:0", 9, 10}, 2);
    assert_why(status, "cuda:0 is limited to");
    assert_fix(status, "free 1 byte of");
    assert_lacks(json_of(status), "injected");
}

TEST(nothing_is_left_where_more_than_the_limit_is_in_use) {
    gw_status status = gwi_over_budget((gwi_budget){GW_API_CUDA, NULL, 1500, 1000}, 100);
    assert_fact(status, "free", "0");
    assert_fix(status, "free 600 bytes");
}

TEST(a_request_that_only_the_drivers_rounding_put_over_gets_no_figure_to_free) {
    gw_status status = gwi_over_budget((gwi_budget){GW_API_CUDA, NULL, 700, 1000}, 100);
    assert_why(status, "larger pieces");
    assert_lacks(field_of(status, GW_FIELD_FIX), "bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_in_every_usual_form),
        cmocka_unit_test(what_is_no_size_is_refused),
        cmocka_unit_test(each_api_runs_out_with_its_own_status_and_the_same_figures),
        cmocka_unit_test(a_devices_own_limit_names_it_and_is_no_injection),
        cmocka_unit_test(nothing_is_left_where_more_than_the_limit_is_in_use),
        cmocka_unit_test(a_request_that_only_the_drivers_rounding_put_over_gets_no_figure_to_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
