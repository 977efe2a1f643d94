/* The lines that --gen-suppressions writes, for findings that no installed driver gives, and the
 * record for a line that cannot be read. */
#include "support/test.h"

#include "run/suppress.h"

static const char *line_for(gw_status finding) {
    static char line[256];
    FILE *stream = fmemopen(line, sizeof line, "w");
    gwi_write_suppression(stream, finding);
    fclose(stream);
    return line;
}

TEST(a_status_without_a_name_is_written_as_its_number) {
    gw_status finding = gw_set(gw_make(GW_API_OPENCL, -9998), GW_FIELD_CALL, "clFinish");
    assert_string_equal(line_for(finding), "call=clFinish status=-9998\n");
}

TEST(a_kernels_name_cannot_add_terms_or_lines) {
    gw_status finding = gw_set_fact(gw_make(GW_API_OPENCL, -5), "kernel", "f<a, b>\nrule=*");
    assert_string_equal(line_for(finding), "kernel=f?a??b??rule?? status=CL_OUT_OF_RESOURCES\n");
}

TEST(a_line_that_is_no_suppression_is_refused_with_the_keys) {
    char path[64];
    FILE *file = tmpfile();
    fputs("rule=a\nKnown failures\n", file);
    fflush(file);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    gw_status status = gwi_read_suppressions(path);
    fclose(file);
    gwi_forget_suppressions();
    assert_rule(status, "suppression");
    assert_why(status, "line 2: `Known failures`");
    assert_fix(status, "with the keys rule, call, kernel");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_status_without_a_name_is_written_as_its_number),
        cmocka_unit_test(a_kernels_name_cannot_add_terms_or_lines),
        cmocka_unit_test(a_line_that_is_no_suppression_is_refused_with_the_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
