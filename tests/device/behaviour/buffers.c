#include "device/fixture.h"
#include "groups.h"

#include <stdlib.h>

TEST(bytes_come_back_as_written_and_copied) {
    gw_buffer *first = new_buffer("0123456789", 10), *second = new_buffer("..........", 10);
    assert_int_equal(gw_buffer_size(first), 10);
    assert_ok(gw_buffer_write(first, 3, "abc", 3));
    assert_ok(gw_buffer_copy(second, 1, first, 2, 5));
    assert_ok(gw_buffer_copy(second, 7, second, 2, 3));
    char text[11] = "";
    assert_ok(gw_buffer_read(second, 0, text, 10));
    assert_string_equal(text, ".2abc6.abc");
}

TEST(empty_buffers_and_ranges_are_valid) {
    gw_buffer *empty = new_buffer(NULL, 0), *full = new_buffer("abcd", 4);
    assert_ok(gw_buffer_write(empty, 0, NULL, 0));
    assert_ok(gw_buffer_read(full, 4, NULL, 0));
    assert_ok(gw_buffer_copy(empty, 0, full, 4, 0));
    assert_int_equal(gw_device_memory_used(device), 4);
}

TEST(a_range_past_the_end_is_refused_and_nothing_is_written) {
    gw_buffer *buffer = new_buffer("0123456789", 10);
    gw_status status = gw_buffer_write(buffer, 8, "abcd", 4);
    assert_status(status, GW_API_GPUWHY, GW_OUT_OF_RANGE);
    assert_why(status, "the write has 4 bytes at offset 8, but its buffer has 10 bytes");
    assert_fix(status, "at most 2 bytes from this offset, or allocate 12 bytes");

    char text[11] = "";
    assert_rule(gw_buffer_read(buffer, 11, text, 0), "buffer-range");
    assert_fix(gw_buffer_read(buffer, SIZE_MAX, text, 2), "negative number");
    assert_rule(gw_buffer_read(buffer, 2, text, SIZE_MAX), "buffer-range");
    assert_why(gw_buffer_copy(buffer, 0, new_buffer("abc", 3), 0, 4), "the source has 4 bytes");
    assert_why(gw_buffer_copy(buffer, 9, new_buffer("abc", 3), 0, 3), "the destination has 3");
    assert_ok(gw_buffer_read(buffer, 0, text, 10));
    assert_string_equal(text, "0123456789");
}

TEST(a_copy_onto_itself_is_refused) {
    gw_buffer *buffer = new_buffer("0123456789", 10);
    gw_status status = gw_buffer_copy(buffer, 2, buffer, 5, 4);
    assert_status(status, GW_API_GPUWHY, GW_OVERLAP);
    assert_fact(status, "overlap", "1");
    assert_ok(gw_buffer_copy(buffer, 1, buffer, 5, 4));
}

TEST(a_copy_between_two_handles_is_refused) {
    gw_device *other;
    gw_buffer *foreign;
    assert_ok(gw_device_open(NULL, &other));
    assert_ok(gw_buffer_alloc(other, 4, &foreign));
    gw_status status = gw_buffer_copy(new_buffer(NULL, 4), 0, foreign, 0, 4);
    assert_status(status, GW_API_GPUWHY, GW_DIFFERENT_DEVICES);
    assert_rule(status, "same-device");
    assert_why(status, "another handle of");
    gw_buffer_free(foreign);
    assert_ok(gw_device_close(other));
}

TEST(a_buffer_may_outlive_its_device) {
    gw_device *other;
    gw_buffer *buffer;
    assert_ok(gw_device_open(NULL, &other));
    assert_ok(gw_buffer_alloc(other, 4, &buffer));
    assert_ok(gw_device_close(other));
    assert_ok(gw_buffer_write(buffer, 0, "abcd", 4));
    gw_buffer_free(buffer);
}

TEST(null_is_named_and_never_followed) {
    gw_buffer *buffer = new_buffer(NULL, 4), *result = buffer;
    assert_why(gw_buffer_alloc(NULL, 4, &result), "device");
    assert_null(result);
    assert_why(gw_buffer_alloc(device, 4, NULL), "buffer");
    assert_why(gw_buffer_write(buffer, 0, NULL, 4), "bytes");
    assert_why(gw_buffer_read(NULL, 0, &result, 4), "buffer");
    assert_why(gw_buffer_copy(buffer, 0, NULL, 0, 4), "from");
    assert_why(gw_device_sync(NULL), "device");
    assert_ok(gw_device_close(NULL));
    gw_buffer_free(NULL);
    gw_program_free(NULL);
}

TEST(one_request_past_the_limit_is_too_large) {
    gw_buffer *buffer;
    gw_device_set_memory_limit(device, 1000);
    gw_status status = gw_buffer_alloc(device, 1001, &buffer);
    assert_status(status, GW_API_GPUWHY, GW_OUTPUT_TOO_LARGE);
    assert_rule(status, "memory-limit-request");
    assert_false(gw_is_out_of_memory(status));
    assert_fact(status, "requested", "1001");
    assert_fact(status, "max", "1000");
    assert_null(buffer);
    new_buffer(NULL, 1000);
}

TEST(running_out_under_the_limit_is_out_of_memory_with_the_figures) {
    gw_buffer *buffer;
    gw_device_set_memory_limit(device, 1000);
    new_buffer(NULL, 700);
    gw_status status = gw_buffer_alloc(device, 400, &buffer);
    assert_true(gw_is_out_of_memory(status));
    assert_fact(status, "requested", "400");
    assert_fact(status, "free", "300");
    assert_fact(status, "limit", "1000");
    assert_contains(text_of(status), "reclaim");
    assert_int_equal(gw_device_memory_used(device), 700);
}

static size_t drop_cache(gw_status failure, void *cache) {
    (void)failure;
    gw_buffer **buffer = cache;
    size_t size = gw_buffer_size(*buffer);
    gw_buffer_free(*buffer);
    *buffer = NULL;
    return size;
}

TEST(an_allocation_reclaims_before_it_fails) {
    static gw_buffer *cache;
    gw_device_set_memory_limit(device, 1000);
    assert_ok(gw_buffer_alloc(device, 700, &cache));
    assert_ok(gw_add_reclaimer("drop the cache", GW_COST_TRIM + 1, drop_cache, &cache));
    gw_clear_last();
    new_buffer(NULL, 400);
    gw_remove_reclaimer(drop_cache, &cache);
    assert_null(cache);
    assert_int_equal(gw_device_memory_used(device), 400);
    assert_ok(gw_last());
}

TEST(more_than_the_device_has_fails_with_the_size) {
    gw_buffer *buffer;
    gw_status status = gw_buffer_alloc(device, SIZE_MAX - 1, &buffer);
    if (info->backend == GW_BACKEND_OPENCL)
        assert_rule(status, "buffer-size-limit");
    else
        assert_true(gw_is_out_of_memory(status));
    assert_int_equal(number_of(status, "requested"), SIZE_MAX - 1);
    assert_int_equal(gw_device_memory_used(device), 0);
}

TEST(the_environment_sets_the_limit) {
    gw_device *limited;
    assert_int_equal(gw_device_memory_limit(device), GW_NO_LIMIT);
    setenv("GPUWHY_MEMORY_LIMIT", "50%", 1);
    assert_ok(gw_device_open(NULL, &limited));
    assert_int_equal(gw_device_memory_limit(limited), info->memory / 2);
    assert_ok(gw_device_close(limited));

    setenv("GPUWHY_MEMORY_LIMIT", "lots", 1);
    gw_status status = gw_device_open(NULL, &limited);
    unsetenv("GPUWHY_MEMORY_LIMIT");
    assert_status(status, GW_API_GPUWHY, GW_INVALID_SETTING);
    assert_why(status, "GPUWHY_MEMORY_LIMIT is \"lots\"");
    assert_null(limited);
}

int run_buffer_tests(void) {
    const struct CMUnitTest buffers[] = {
        DEVICE_TEST(bytes_come_back_as_written_and_copied),
        DEVICE_TEST(empty_buffers_and_ranges_are_valid),
        DEVICE_TEST(a_range_past_the_end_is_refused_and_nothing_is_written),
        DEVICE_TEST(a_copy_onto_itself_is_refused),
        DEVICE_TEST(a_copy_between_two_handles_is_refused),
        DEVICE_TEST(a_buffer_may_outlive_its_device),
        DEVICE_TEST(null_is_named_and_never_followed),
        DEVICE_TEST(one_request_past_the_limit_is_too_large),
        DEVICE_TEST(running_out_under_the_limit_is_out_of_memory_with_the_figures),
        DEVICE_TEST(an_allocation_reclaims_before_it_fails),
        DEVICE_TEST(more_than_the_device_has_fails_with_the_size),
        DEVICE_TEST(the_environment_sets_the_limit),
    };
    return cmocka_run_group_tests(buffers, NULL, NULL);
}
