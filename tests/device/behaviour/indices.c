#include "device/fixture.h"
#include "groups.h"

#include <stdlib.h>

enum {
    ITEMS = 256,
    ROWS = 10
};

static const char source[] =
    "#include <gpuwhy/kernel.h>\n"
    "GW_KERNEL pick(GW_GLOBAL int *out, GW_GLOBAL const int *table, gw_u32 rows,\n"
    "               GW_GLOBAL const gw_i64 *ids, GW_INDEX_CHECKS) {\n"
    "    size_t i = gw_global_id(0);\n"
    "    if (GW_IN_BOUNDS(ids[i], rows))\n"
    "        out[i] = table[ids[i]];\n"
    "}\n"
    "GW_FUNCTION bool fits(int index, GW_INDEX_CHECKS) { return GW_IN_BOUNDS(index, 3); }\n"
    "GW_KERNEL twice(GW_INDEX_CHECKS) {\n"
    "    int place = (int)(gw_global_id(1) * 4 + gw_global_id(0));\n"
    "    fits(place - 3 * (place < 6 && place > 2), GW_PASS_INDEX_CHECKS);\n"
    "    GW_IN_BOUNDS(place * 100, 501);\n"
    "}\n";

static gw_program *program;
static gw_buffer *out, *table, *id_buffer;
static int64_t ids[ITEMS];

static void prepare(void) {
    program = new_program(source);
    int zeros[ITEMS] = {0};
    out = new_buffer(zeros, sizeof zeros);
    table = new_buffer((int[ROWS]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, ROWS * sizeof(int));
    id_buffer = new_buffer(NULL, sizeof ids);
    for (int i = 0; i < ITEMS; i++)
        ids[i] = i % ROWS;
}

static gw_status pick(uint32_t rows) {
    return LAUNCH(kernel_of(program, "pick"), gw_shape_1d(ITEMS, 32), gw_arg_buffer(out),
                  gw_arg_buffer(table), U32(rows), gw_arg_buffer(id_buffer), gw_arg_index_checks());
}

static void send_ids(void) {
    assert_ok(gw_buffer_write(id_buffer, 0, ids, sizeof ids));
}

TEST(the_lowest_bad_index_is_reported_and_the_rest_is_done) {
    prepare();
    ids[200] = 99, ids[37] = 12, ids[38] = -1, ids[255] = ROWS;
    send_ids();
    assert_ok(pick(ROWS));
    int picked[ITEMS];
    gw_status status = gw_buffer_read(out, 0, picked, sizeof picked);
    assert_status(status, GW_API_GPUWHY, GW_INDEX_OUT_OF_BOUNDS);
    assert_rule(status, "kernel-index");
    assert_fact(status, "kernel", "pick");
    assert_fact(status, "source_line", "5");
    assert_fact(status, "position", "37");
    assert_fact(status, "index", "12");
    assert_fact(status, "element_count", "10");
    assert_why(status, "5 |     if (GW_IN_BOUNDS(ids[i], rows))");
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(picked[i], ids[i] == i % ROWS ? i % ROWS + 1 : 0);
}

TEST(the_device_works_after_a_bad_index_which_is_reported_once) {
    prepare();
    send_ids();
    assert_ok(pick(4));
    assert_fact(gw_device_sync(device), "position", "4");
    assert_ok(gw_device_sync(device));
    assert_ok(pick(ROWS));
    assert_ok(gw_device_sync(device));
    assert_ok(pick(7));
    assert_fact(gw_device_sync(device), "position", "7");
}

TEST(negative_and_wide_indices_keep_their_values) {
    const int64_t bad[] = {-1, INT64_MIN, INT64_MAX, (1LL << 32) + 3};
    prepare();
    for (size_t b = 0; b < COUNT_OF(bad); b++) {
        for (int i = 70; i < ITEMS; i++)
            ids[i] = i == 70 ? bad[b] : i * 0x0101010101LL;
        send_ids();
        assert_ok(pick(ROWS));
        int64_t index = 0;
        assert_true(gw_fact_int(gw_device_sync(device), "index", &index));
        assert_int_equal(index, bad[b]);
    }
}

TEST(the_first_launch_with_a_bad_index_is_named) {
    prepare();
    send_ids();
    assert_ok(pick(ROWS));
    assert_ok(pick(8));
    assert_ok(pick(2));
    gw_status status = gw_device_sync(device);
    assert_fact(status, "element_count", "8");
    assert_why(status, "launch 2 of 3");
}

TEST(a_work_items_first_bad_index_wins_also_in_a_function) {
    prepare();
    assert_ok(LAUNCH(kernel_of(program, "twice"), gw_shape_2d(4, 4, 2, 2), gw_arg_index_checks()));
    gw_status status = gw_device_sync(device);
    assert_fact(status, "position", "6");
    assert_fact(status, "source_line", "8");
    assert_fact(status, "index", "6");
    assert_fact(status, "element_count", "3");
}

TEST(forgotten_index_checks_are_named) {
    prepare();
    gw_status status = gw_launch(kernel_of(program, "twice"), gw_shape_1d(1, 1), NULL, 0);
    assert_fix(status, "gw_arg_index_checks()");
}

TEST(closing_reports_a_bad_index_of_a_program_that_is_gone) {
    need_compiler();
    gw_device *other;
    assert_ok(gw_device_open(NULL, &other));
    assert_ok(gw_program_build(other, "gone.cl", source, NULL, &program));
    assert_ok(LAUNCH(kernel_of(program, "twice"), gw_shape_2d(4, 4, 2, 2), gw_arg_index_checks()));
    gw_program_free(program);
    gw_status status = gw_device_close(other);
    assert_fact(status, "kernel", "twice");
    assert_fact(status, "source", "gone.cl");
}

TEST(with_sync_the_launch_itself_fails) {
    assert_ok(gw_device_close(device));
    setenv("GPUWHY_SYNC", "1", 1);
    assert_int_equal(open_the_device(NULL), 0);
    unsetenv("GPUWHY_SYNC");
    prepare();
    send_ids();
    assert_ok(pick(ROWS));
    assert_fact(pick(3), "index", "3");
}

TEST(misplaced_index_checks_get_the_right_order) {
    gw_kernel *kernel = kernel_of(
        new_program(
            "#include <gpuwhy/kernel.h>\n"
            "GW_KERNEL put(GW_GLOBAL int *out, gw_u32 count, GW_INDEX_CHECKS) { *out = 17; }\n"),
        "put");
    gw_arg buffer = gw_arg_buffer(new_buffer(NULL, sizeof(int)));
    gw_status status = LAUNCH(kernel, gw_shape_1d(1, 1), gw_arg_index_checks(), buffer, U32(1));
    assert_rule(status, "argument-kind");
    assert_fix(status, " count`, gw_arg_index_checks()");
    status = LAUNCH(kernel, gw_shape_1d(1, 1), buffer, gw_arg_index_checks());
    assert_rule(status, "argument-count");
    assert_fix(status, " count`, gw_arg_index_checks()");
}

TEST(a_report_that_a_kernel_overwrote_is_not_believed) {
    gw_kernel *kernel =
        kernel_of(new_program("#include <gpuwhy/kernel.h>\n"
                              "GW_KERNEL stray(GW_INDEX_CHECKS) { gw_report_[0] = 17; }\n"),
                  "stray");
    assert_ok(LAUNCH(kernel, gw_shape_1d(1, 1), gw_arg_index_checks()));
    gw_status status = gw_device_sync(device);
    assert_rule(status, "index-report-overwritten");
    assert_fact(status, "kernel", "stray");
}

int run_index_tests(void) {
    const struct CMUnitTest indices[] = {
        DEVICE_TEST(the_lowest_bad_index_is_reported_and_the_rest_is_done),
        DEVICE_TEST(the_device_works_after_a_bad_index_which_is_reported_once),
        DEVICE_TEST(negative_and_wide_indices_keep_their_values),
        DEVICE_TEST(the_first_launch_with_a_bad_index_is_named),
        DEVICE_TEST(a_work_items_first_bad_index_wins_also_in_a_function),
        DEVICE_TEST(forgotten_index_checks_are_named),
        DEVICE_TEST(closing_reports_a_bad_index_of_a_program_that_is_gone),
        DEVICE_TEST(with_sync_the_launch_itself_fails),
        DEVICE_TEST(misplaced_index_checks_get_the_right_order),
        DEVICE_TEST(a_report_that_a_kernel_overwrote_is_not_believed),
    };
    return cmocka_run_group_tests(indices, NULL, NULL);
}
