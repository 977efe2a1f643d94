#include "error/helpers.h"
#include "error/json_write.h"

#include <jansson.h>

static gw_status refused(const char *text, size_t length) {
    gw_status parsed = gw_make(GW_API_NCCL, 3);
    gw_status result = gw_from_json(text, length, &parsed);
    assert_true(gw_failed(result));
    assert_status(parsed, GW_API_NCCL, 3);
    return result;
}

TEST(every_status_comes_back_in_both_forms) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        gw_status status = gw_make(entry->api, entry->code);
        assert_same_record(from_json(json_of(status)), status);
        char brief[64];
        gw_to_short_json(status, brief, sizeof brief);
        assert_same_record(from_json(brief), status);
    }
}

TEST(the_short_form_is_the_cuda_drivers) {
    char brief[64];
    gw_to_short_json(from_json("{\"code\": 700}"), brief, sizeof brief);
    assert_string_equal(brief, "{\"code\":700}");
    assert_status(from_json(brief), GW_API_CUDA, 700);
    gw_to_short_json(gw_make(GW_API_OPENCL, -54), brief, sizeof brief);
    assert_string_equal(brief, "{\"api\":\"opencl\",\"code\":-54}");
}

TEST(an_added_field_belongs_to_the_record_and_not_to_its_cause) {
    char text[4096];
    gw_status status = from_json("{\"code\":700,\"cause\":{\"code\":2}}");
    size_t length = gwi_to_json_with(status, "outcome", "\"hung\"", text, sizeof text);
    json_t *read = json_loadb(text, length, 0, NULL);
    assert_string_equal(json_string_value(json_object_get(read, "outcome")), "hung");
    assert_non_null(json_object_get(json_object_get(read, "cause"), "code"));
    json_decref(read);
}

TEST(an_unknown_number_survives_and_is_classed_unknown) {
    gw_status status = from_json(json_of(gw_make(GW_API_CUFFT, INT32_MIN)));
    assert_status(status, GW_API_CUFFT, INT32_MIN);
    assert_contains(json_of(status), "\"failure\":true,\"class\":\"unknown\",\"what\":");
    assert_lacks(json_of(status), "\"name\"");
}

TEST(a_code_that_an_older_writer_did_not_know_is_explained) {
    gw_status status = from_json("{\"code\":2,\"class\":\"unknown\",\"what\":\"unknown\"}");
    assert_same_record(status, gw_make(GW_API_CUDA, 2));
}

static uint64_t seed = 1;

static uint64_t random_bits(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed ^ seed >> 32;
}

static const char *random_text(char text[6000]) {
    static const char *const pieces[] = {"a", " ", "\"",   "\\",   "\n",      "\r",
                                         "é", "😀", "\x7f", "\xff", "\\u0000", "\xE2\x80\xA8",
                                         "7", "}", "\1",   "_log", "\xE2\x82"};
    size_t longest = random_bits() % 8 == 0 ? 5990 : 30;
    char *end = text;
    *end = '\0';
    for (const char *limit = text + random_bits() % longest; end < limit;)
        end = stpcpy(end, pieces[random_bits() % COUNT_OF(pieces)]);
    return text;
}

static gw_status random_failure(void) {
    gw_status status = gw_ok();
    while (!gw_failed(status)) {
        const gw_entry *entry = gw_entry_at(random_bits() % 800);
        status = gw_make(entry->api, random_bits() % 4 ? entry->code : (int32_t)random_bits());
    }
    char key[6000], value[6000];
    for (uint64_t details = random_bits() % 10; details > 0; details--) {
        uint64_t kind = random_bits() % 11;
        uint64_t number = random_bits();
        if (kind <= GW_FIELD_WHY)
            gw_set(status, (gw_field)kind, "%s", random_text(value));
        else if (kind == 7)
            gw_set_fact_int(status, random_text(key), (int64_t)number);
        else if (kind == 8)
            gw_set_fact_uint(status, random_text(key), number);
        else
            gw_set_fact(status, random_text(key), random_text(value));
    }
    return random_bits() % 2 ? GW_STATUS(status) : status;
}

TEST(random_records_come_back_equal_with_causes_and_facts) {
    for (int round = 0; round < 200; round++) {
        gw_status status = random_failure();
        for (uint64_t causes = random_bits() % (round % 8 ? 3 : 20); causes > 0; causes--)
            status = gw_set_cause(random_failure(), status);
        assert_null(strpbrk(json_of(status), "\n\r\1\x7f\xff"));
        assert_same_record(from_json(json_of(status)), status);

        static gw_record saved;
        gw_status restored;
        gw_save(status, &saved);
        assert_ok(gw_restore(&saved, &restored));
        assert_same_record(restored, status);
    }
}

/* Later releases may say more, but must keep all that a stored record said. */
static bool keeps(json_t *now, json_t *stored) {
    const char *key;
    json_t *value;
    json_object_foreach(stored, key, value) {
        json_t *kept = json_object_get(now, key);
        if (!(json_is_object(value) ? keeps(kept, value) : json_equal(kept, value)))
            return false;
    }
    return true;
}

/* Add lines to this file, but change none: users have stored such records. */
TEST(stored_records_of_format_1_are_read_in_full) {
    FILE *samples = fopen(getenv("FORMAT_1_SAMPLES"), "r");
    assert_non_null(samples);
    int count = 0;
    for (char line[4096]; fgets(line, sizeof line, samples); count++) {
        json_t *stored = json_loads(line, 0, NULL);
        json_t *now = json_loads(json_of(from_json(line)), 0, NULL);
        if (!stored || !keeps(now, stored))
            fail_msg("%swas read as\n%s", line, json_of(from_json(line)));
        json_decref(stored);
        json_decref(now);
    }
    fclose(samples);
    assert_true(count >= 6);
}

TEST(marks_blank_lines_and_unknown_fields_are_passed_over) {
    static const char *const texts[] = {
        "\xEF\xBB\xBF{\"code\":700}", "\r\n\r\n{\r\n\t\"code\": 700\r\n}\r\n\r\n",
        "{\"code\":700,\"later\":{\"code\":[1]},\"class\":\"later\",\"recovery\":\"later\"}",
        "{\"code\":700,\"api\":\"CUDA\",\"why\":null,\"cause\":null}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_same_record(from_json(texts[i]), gw_make(GW_API_CUDA, 700));
}

TEST(malformed_text_is_refused_with_its_line_and_column) {
    static const char *const cases[][2] = {
        {"{\r\n\"code\": 700,\r\n\"why\": oops}", "line 3, column 11: "},
        {"", "line 1, column 0: "},
        {"{\"code\":1} {\"code\":2}", "line 1, column 12: "},
        {"{\"code\":1,\"code\":2}", "line 1, column 16: duplicate"},
        {"{\"code\":1,\"why\":\"\xff\"}", "line 1, column 17: "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gw_status result = refused(cases[i][0], strlen(cases[i][0]));
        assert_status(result, GW_API_GPUWHY, GW_MALFORMED_JSON);
        assert_contains(field_of(result, GW_FIELD_WHY), cases[i][1]);
    }
    assert_contains(text_of(refused(NULL, 0)), "NULL for `text`");
}

TEST(a_record_that_was_cut_short_is_refused_at_every_length) {
    const char *whole = json_of(gw_set_cause(GW_STATUS_CL(-30), gw_make(GW_API_CUDA, 1)));
    for (size_t length = 0; whole[length]; length++)
        assert_status(refused(whole, length), GW_API_GPUWHY, GW_MALFORMED_JSON);
}

TEST(a_wrong_shape_is_refused_with_its_path) {
    static const char *const cases[][2] = {
        {"[700]", "$ must be an object"},
        {"{}", "$.code is missing"},
        {"{\"code\":\"700\"}", "$.code must be a whole number"},
        {"{\"code\":7.5}", "$.code must be a whole number"},
        {"{\"code\":2147483648}", "$.code must be a whole number from -2147483648 to 2147483647"},
        {"{\"code\":1,\"api\":\"metal\"}", "$.api must be one of"},
        {"{\"code\":1,\"format\":0}", "$.format must be"},
        {"{\"code\":1,\"failure\":1}", "$.failure must be true or false"},
        {"{\"code\":1,\"aliases\":[1]}", "$.aliases must hold only strings"},
        {"{\"code\":1,\"facts\":[]}", "$.facts must be an object"},
        {"{\"code\":1,\"cause\":1}", "$.cause must be an object"},
        {"{\"code\":1,\"cause\":{\"code\":1,\"line\":-1}}", "$.cause.line must be"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gw_status result = refused(cases[i][0], strlen(cases[i][0]));
        assert_status(result, GW_API_GPUWHY, GW_INVALID_RECORD);
        assert_contains(field_of(result, GW_FIELD_WHY), cases[i][1]);
    }
    const char *newer = "{\"format\":2,\"code\":\"of another shape\"}";
    assert_status(refused(newer, strlen(newer)), GW_API_GPUWHY, GW_NEWER_FORMAT);
}

TEST(one_mebibyte_is_read_and_one_byte_more_is_not) {
    static char text[(1 << 20) + 1];
    memset(text, ' ', sizeof text);
    *stpcpy(text, "{\"code\":1,\"why\":\"") = 'x';
    text[(1 << 20) - 2] = '"';
    text[(1 << 20) - 1] = '}';
    gw_status parsed;
    assert_ok(gw_from_json(text, 1 << 20, &parsed));
    assert_contains(field_of(parsed, GW_FIELD_WHY), "[...]");
    gw_status result = refused(text, sizeof text);
    assert_status(result, GW_API_GPUWHY, GW_RECORD_TOO_LARGE);
    assert_contains(text_of(result), "1048577 bytes, and goes past the limit at byte 1048576");
}

static const char *nested(size_t causes) {
    static char text[1 << 17];
    char *end = stpcpy(text, repeated("{\"code\":1,\"cause\":", causes));
    stpcpy(stpcpy(end, "{\"code\":700}"), repeated("}", causes));
    return text;
}

TEST(sixteen_causes_are_read_and_more_are_not) {
    assert_contains(json_of(from_json(nested(16))), "\"code\":700");
    gw_status result = refused(nested(17), strlen(nested(17)));
    assert_status(result, GW_API_GPUWHY, GW_RECORD_TOO_DEEP);
    assert_string_equal(fact_of(result, "path") + 1, repeated(".cause", 17));
    result = refused(repeated("[", 100000), 100000);
    assert_status(result, GW_API_GPUWHY, GW_RECORD_TOO_DEEP);
    assert_contains(field_of(result, GW_FIELD_WHY), "line 1, column ");
}

TEST(a_fact_too_long_to_keep_leaves_the_record_valid) {
    char text[8192];
    snprintf(text, sizeof text, "{\"code\":1,\"facts\":{\"ids\":[%.6000s0]}}",
             repeated("1,", 3000));
    gw_status status = from_json(text);
    assert_contains(json_of(status), "[...]\"},\"truncated\":true}");
    assert_same_record(from_json(json_of(status)), status);
}

TEST(a_control_character_within_a_nested_fact_stays_escaped) {
    gw_status status = from_json("{\"code\":1,\"facts\":{\"names\":[\"a\x7F\"]}}");
    assert_contains(json_of(status), "[\"a\\u007f\"]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_status_comes_back_in_both_forms),
        cmocka_unit_test(the_short_form_is_the_cuda_drivers),
        cmocka_unit_test(an_added_field_belongs_to_the_record_and_not_to_its_cause),
        cmocka_unit_test(an_unknown_number_survives_and_is_classed_unknown),
        cmocka_unit_test(a_code_that_an_older_writer_did_not_know_is_explained),
        cmocka_unit_test(random_records_come_back_equal_with_causes_and_facts),
        cmocka_unit_test(stored_records_of_format_1_are_read_in_full),
        cmocka_unit_test(marks_blank_lines_and_unknown_fields_are_passed_over),
        cmocka_unit_test(malformed_text_is_refused_with_its_line_and_column),
        cmocka_unit_test(a_record_that_was_cut_short_is_refused_at_every_length),
        cmocka_unit_test(a_wrong_shape_is_refused_with_its_path),
        cmocka_unit_test(one_mebibyte_is_read_and_one_byte_more_is_not),
        cmocka_unit_test(sixteen_causes_are_read_and_more_are_not),
        cmocka_unit_test(a_fact_too_long_to_keep_leaves_the_record_valid),
        cmocka_unit_test(a_control_character_within_a_nested_fact_stays_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
