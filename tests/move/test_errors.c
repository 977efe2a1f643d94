/* The public calls' results and errors, on the device that GPUWHY_DEVICE names. An argument
 * is a pattern for the tests to run. */
#include "device/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

#define SPAN(text) gw_whole(buffer_of(text, sizeof(text) - 1))
#define INDICES(...) indices_of((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define assert_own(status, code) assert_status(status, GW_API_GPUWHY, code)

static const gw_span nothing;

/* The tests share one device, so that each program is built once. */
static gw_buffer *buffers[128];
static size_t buffer_count;

static gw_buffer *buffer_of(const void *bytes, size_t size) {
    assert_true(buffer_count < COUNT_OF(buffers));
    assert_ok(gw_buffer_alloc(device, size, &buffers[buffer_count]));
    assert_ok(gw_buffer_write(buffers[buffer_count], 0, bytes, size));
    return buffers[buffer_count++];
}

static gw_span indices_of(const uint32_t *indices, size_t size) {
    return gw_whole(buffer_of(indices, size));
}

static const char *bytes_of(gw_span span) {
    static char text[64];
    memset(text, 0, sizeof text);
    assert_ok(gw_buffer_read(span.buffer, span.offset, text, span.size));
    return text;
}

TEST(each_operation_does_what_the_manual_says) {
    gw_span out = SPAN("........");
    size_t count;
    assert_ok(gw_gather(out, SPAN("aAbBcC"), 2, INDICES(2, 0, 2)));
    assert_string_equal(bytes_of(out), "cCaAcC..");
    assert_ok(gw_scatter(out, SPAN("xXyYzZ"), 2, INDICES(3, 1, 3)));
    assert_string_equal(bytes_of(out), "cCyYcCzZ");
    assert_ok(gw_scatter_unique(out, SPAN("1122"), 2, INDICES(2, 0)));
    assert_string_equal(bytes_of(out), "22yY11zZ");
    assert_ok(gw_compact(out, SPAN("abcd"), 1, SPAN("\0\7\0\x80"), &count));
    assert_string_equal(bytes_of(out), "bdyY11zZ");
    assert_int_equal(count, 2);
    assert_ok(gw_compact_bits(out, SPAN("efgh"), 1, SPAN("\xBF\xFD\xFF"), 6, NULL));
    assert_string_equal(bytes_of(out), "fgyY11zZ");
    assert_ok(gw_broadcast(out, SPAN("ha-"), 2));
    assert_string_equal(bytes_of(out), "ha-ha-zZ");
    assert_ok(gw_broadcast(out, gw_host("o", 1), 7));
    assert_string_equal(bytes_of(out), "oooooooZ");
}

TEST(the_built_in_predicates_are_ascii) {
    const struct {
        uint32_t id;
        size_t passed;
        const char *bytes;
    } cases[] = {{GW_PREDICATE_NONZERO, 11, "/09:@AZ[az\xC1\0"},
                 {GW_PREDICATE_DIGIT, 2, "09/:\0@AZ[az\xC1"},
                 {GW_PREDICATE_LETTER, 4, "AZaz/09:\0@[\xC1"},
                 {GW_PREDICATE_EVEN, 6, "0:\0@Zz/9A[a\xC1"}};
    gw_span data = SPAN("/09:\0@AZ[az\xC1"), out = SPAN("............");
    for (size_t i = 0, passed; i < COUNT_OF(cases); i++) {
        assert_ok(gw_partition(out, data, cases[i].id, &passed));
        assert_int_equal(passed, cases[i].passed);
        assert_memory_equal(bytes_of(out), cases[i].bytes, 12);
    }
}

static bool is_among(uint8_t byte, void *letters) {
    return byte != 0 && strchr(letters, byte);
}

TEST(a_programs_own_predicate_works_and_keeps_its_id) {
    uint32_t id, again;
    assert_ok(gw_add_predicate(is_among, "aeiou", &id));
    assert_ok(gw_add_predicate(is_among, "uoiea", &again));
    assert_true(id > GW_PREDICATE_EVEN && again == id);
    gw_span out = SPAN(".........");
    assert_ok(gw_partition(out, SPAN("partition"), id, NULL));
    assert_string_equal(bytes_of(out), "aiioprttn");
    assert_own(gw_partition(out, out, id + 1, NULL), GW_UNKNOWN_PREDICATE);
    assert_why(gw_add_predicate(NULL, NULL, &id), "passes");
}

TEST(empty_input_is_valid) {
    gw_span empty = SPAN(""), some = SPAN("abcd");
    size_t count = 9;
    assert_ok(gw_gather(nothing, empty, 4, nothing));
    assert_ok(gw_gather(empty, some, 4, nothing));
    assert_ok(gw_scatter(some, nothing, 4, empty));
    assert_ok(gw_compact(empty, nothing, 4, empty, &count));
    assert_int_equal(count, 0);
    assert_ok(gw_compact(nothing, some, 2, SPAN("\0\0"), &count));
    assert_ok(gw_compact_bits(some, empty, 1, nothing, 77, &count));
    assert_ok(gw_partition(nothing, empty, 0, &count));
    assert_ok(gw_broadcast(nothing, some, 0));
    assert_string_equal(bytes_of(some), "abcd");
}

TEST(errors_come_in_order_with_their_facts) {
    gw_span out = SPAN("...."), ten = SPAN("0123456789"), five = SPAN("\1\1\1\1\1");
    assert_own(gw_gather(out, ten, 0, five), GW_ZERO_ELEMENT_SIZE);
    assert_own(gw_broadcast(out, nothing, 1), GW_ZERO_ELEMENT_SIZE);

    gw_status status = gw_scatter(out, ten, 4, five);
    assert_own(status, GW_MISALIGNED_ELEMENTS);
    assert_contains(json_of(status), "\"facts\":{\"data_len\":10,\"element_size\":4}");
    assert_fix(status, "a multiple of 4, such as 8; if 10");
    assert_fix(gw_gather(out, five, 8, nothing), "a multiple of 8, such as 8; if 5");

    status = gw_gather(out, ten, 5, five);
    assert_own(status, GW_MISALIGNED_INDICES);
    assert_fact(status, "len", "5");
    assert_fix(status, "if 5 counts indices");

    size_t kept = 9;
    status = gw_compact(out, ten, 1, five, &kept);
    assert_own(status, GW_MASK_LENGTH_MISMATCH);
    assert_contains(json_of(status), "\"data_len\":10,\"mask_len\":5");
    assert_fix(status, "10 bytes in place of 5");
    assert_int_equal(kept, 0);

    status = gw_partition(out, ten, 4000000000u, NULL);
    assert_own(status, GW_UNKNOWN_PREDICATE);
    assert_fact(status, "id", "4000000000");
    assert_fix(status, "4000000000");

    status = gw_gather(out, ten, 5, INDICES(9));
    assert_own(status, GW_OUTPUT_TOO_LARGE);
    assert_contains(json_of(status), "\"requested\":5,\"max\":4");
    assert_fix(status, "at least 5 bytes in place of 4");
    assert_fact(gw_compact(out, ten, 2, five, &kept), "requested", "10");
    assert_int_equal(kept, 0);
    assert_fact(gw_partition(out, ten, 0, NULL), "requested", "10");
    assert_string_equal(bytes_of(out), "....");
}

TEST(each_error_names_its_rule) {
    gw_span out = SPAN("...."), ten = SPAN("0123456789"), five = SPAN("\1\1\1\1\1");
    gw_span vast = gw_host("", (size_t)UINT32_MAX + 1); /* never read */
    assert_rule(gw_partition(gw_host("", SIZE_MAX), nothing, 0, NULL), "span-size");
    assert_rule(gw_gather(out, ten, 0, nothing), "element-size");
    assert_rule(gw_gather(out, ten, 4, nothing), "whole-elements");
    assert_rule(gw_gather(out, ten, 5, five), "whole-indices");
    assert_rule(gw_scatter(out, ten, 5, nothing), "index-count");
    assert_rule(gw_compact(out, ten, 1, five, NULL), "mask-length");
    assert_rule(gw_partition(out, ten, UINT32_MAX, NULL), "predicate-id");
    assert_rule(gw_partition(out, ten, 0, NULL), "output-size");
    assert_rule(gw_gather(nothing, vast, 1, nothing), "addressable-elements");
    assert_rule(gw_gather(out, ten, 1, INDICES(10)), "index-bounds");
}

TEST(the_lowest_bad_index_is_quoted) {
    gw_span out = SPAN("........."), ten = SPAN("0123456789");
    gw_status status = gw_gather(out, ten, 1, INDICES(0, 1, 2, 3, 4, 5, 9, 12, 10));
    assert_own(status, GW_INDEX_OUT_OF_BOUNDS);
    assert_contains(json_of(status), "\"position\":7,\"index\":12,\"element_count\":10");
    assert_fix(status, "position 7 holds index 12 while there are 10 elements");
    assert_why(gw_scatter(ten, SPAN("ab"), 1, INDICES(0, (uint32_t)-100)), "that index is -100");
    assert_string_equal(bytes_of(ten), "0123456789");
    assert_fact(gw_gather(out, nothing, 1, INDICES(0)), "element_count", "0");
    assert_fact(gw_scatter(nothing, SPAN("a"), 1, INDICES(0)), "element_count", "0");
    assert_fact(gw_scatter(out, SPAN("ab"), 2, INDICES(4)), "element_count", "4");
    assert_ok(gw_gather(out, ten, 1, INDICES(9)));
}

TEST(counts_and_masks_that_do_not_match_are_explained) {
    gw_span out = SPAN("................"), data = SPAN("0123456789");
    gw_status status = gw_scatter(out, data, 5, INDICES(0, 0, 1, 0));
    assert_own(status, GW_INDEX_COUNT_MISMATCH);
    assert_contains(json_of(status), "\"element_count\":2,\"index_count\":4");
    assert_fix(status, "64-bit");
    assert_fix(gw_compact(out, data, 1, SPAN("ab"), NULL), "gw_compact_bits");
    assert_fix(gw_compact_bits(out, data, 1, SPAN("ab"), 7, NULL), "at least 3 bytes");
    assert_own(gw_compact_bits(out, data, 1, SPAN("ab"), SIZE_MAX, NULL), GW_MASK_LENGTH_MISMATCH);
}

TEST(sizes_that_overflow_are_refused) {
    gw_span out = SPAN("....");
    gw_status status = gw_broadcast(out, SPAN("ab"), SIZE_MAX / 2 + 1);
    assert_own(status, GW_OUTPUT_TOO_LARGE);
    assert_int_equal(number_of(status, "requested"), UINT64_MAX);
    assert_own(gw_gather(out, nothing, SIZE_MAX / 2 + 1, INDICES(0, 0)), GW_OUTPUT_TOO_LARGE);
    assert_own(gw_partition(gw_part(out.buffer, SIZE_MAX, 2), nothing, 0, NULL), GW_OUT_OF_RANGE);
    assert_own(gw_partition(gw_host("", SIZE_MAX), nothing, 0, NULL), GW_OUT_OF_RANGE);
    gw_span vast = gw_host("", (size_t)UINT32_MAX + 1); /* never read */
    assert_own(gw_gather(nothing, vast, 1, nothing), GW_TOO_MANY_ELEMENTS);
    assert_own(gw_scatter(vast, nothing, 1, nothing), GW_TOO_MANY_ELEMENTS);
}

TEST(spans_that_are_missing_or_overlap_are_refused) {
    gw_buffer *all = buffer_of("\0\0\0\0\0\0\0\0........", 16);
    gw_span first = gw_part(all, 0, 8), middle = gw_part(all, 4, 8), last = gw_part(all, 8, 8);
    gw_span other = SPAN("abcdefgh");
    assert_why(gw_gather(middle, last, 4, INDICES(0)), "`out` and `data` share 4 bytes");
    assert_why(gw_scatter(middle, other, 4, first), "`out` and `indices`");
    assert_why(gw_compact(middle, other, 1, first, NULL), "`out` and `mask`");
    assert_own(gw_partition(first, first, 0, NULL), GW_OVERLAP);
    assert_own(gw_broadcast(first, gw_part(all, 7, 1), 2), GW_OVERLAP);
    assert_ok(gw_gather(last, first, 4, first));
    assert_why(gw_partition(first, gw_part(all, 12, 5), 0, NULL),
               "`data` has 5 bytes at offset 12");
    assert_rule(gw_partition(gw_whole(NULL), first, 0, NULL), "span-null");
    assert_rule(gw_partition(first, gw_host(NULL, 1), 0, NULL), "span-null");
}

TEST(a_host_span_starts_at_its_offset) {
    char text[] = "....a1b2";
    gw_span out = gw_host(text, 4), data = out;
    data.offset = 4;
    assert_ok(gw_partition(out, data, GW_PREDICATE_DIGIT, NULL));
    assert_string_equal(text, "12aba1b2");
    data.offset = 3;
    assert_own(gw_partition(out, data, GW_PREDICATE_DIGIT, NULL), GW_OVERLAP);
    data.offset = SIZE_MAX - 1;
    assert_own(gw_partition(out, data, GW_PREDICATE_DIGIT, NULL), GW_OUT_OF_RANGE);
}

TEST(spans_of_different_devices_are_refused) {
    char host[4] = "";
    gw_status status = gw_partition(gw_host(host, 4), SPAN("a1b2"), GW_PREDICATE_DIGIT, NULL);
    if (info->backend == GW_BACKEND_CPU) { /* whose buffers are host memory */
        assert_memory_equal(host, "12ab", 4);
        return;
    }
    assert_own(status, GW_DIFFERENT_DEVICES);
    assert_why(status, "but `out` is on the host");
    assert_fact(status, "other_device", "host");
    assert_own(gw_broadcast(gw_host(host, 4), SPAN("a"), 4), GW_DIFFERENT_DEVICES);
    assert_rule(gw_gather(gw_host(host, 4), SPAN("a"), 1, gw_host(NULL, 4)), "span-null");
}

static gw_span shared_data, shared_indices[2];
static atomic_int mistakes;

static void *gather_often(void *out) {
    for (int round = 0; round < 20; round++) {
        gw_status status = gw_gather(gw_whole(out), shared_data, 1, shared_indices[round % 2]);
        mistakes += gw_failed(status) != round % 2;
    }
    return NULL;
}

TEST(one_threads_bad_index_is_not_anothers) {
    shared_data = SPAN("ab");
    shared_indices[0] = INDICES(1, 0);
    shared_indices[1] = INDICES(1, 2);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, gather_often, new_buffer(NULL, 2)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(mistakes, 0);
}

static bool has_bit(uint8_t byte, void *number) {
    return byte < 16 && *(unsigned *)number >> byte & 1;
}

TEST(the_table_of_predicates_has_an_end) {
    gw_status status = gw_ok();
    uint32_t id = 0;
    for (unsigned number = 0; !gw_failed(status); number++)
        status = gw_add_predicate(has_bit, &number, &id);
    assert_own(status, GW_LIMIT_REACHED);
    assert_own(gw_partition(nothing, nothing, id, NULL), GW_UNKNOWN_PREDICATE);
    assert_ok(gw_partition(nothing, nothing, 1023, NULL));
}

int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_does_what_the_manual_says),
        cmocka_unit_test(the_built_in_predicates_are_ascii),
        cmocka_unit_test(a_programs_own_predicate_works_and_keeps_its_id),
        cmocka_unit_test(empty_input_is_valid),
        cmocka_unit_test(errors_come_in_order_with_their_facts),
        cmocka_unit_test(each_error_names_its_rule),
        cmocka_unit_test(the_lowest_bad_index_is_quoted),
        cmocka_unit_test(counts_and_masks_that_do_not_match_are_explained),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(spans_that_are_missing_or_overlap_are_refused),
        cmocka_unit_test(a_host_span_starts_at_its_offset),
        cmocka_unit_test(spans_of_different_devices_are_refused),
        cmocka_unit_test(one_threads_bad_index_is_not_anothers),
        cmocka_unit_test(the_table_of_predicates_has_an_end),
    };
    int failures = cmocka_run_group_tests(tests, open_the_device, NULL);
    while (buffer_count > 0)
        gw_buffer_free(buffers[--buffer_count]);
    return close_the_device(NULL) != 0 || failures > 0; /* cmocka ignores a group's teardown */
}
