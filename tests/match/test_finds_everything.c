/* Every number, name, alias and message of the catalogue finds its status, alone and in a line. */
#include "support/test.h"

#include "base/ascii.h"
#include "match/lookup.h"

#include <inttypes.h>

static bool holds(const gwi_matches *matches, const gw_entry *entry) {
    for (size_t i = 0; i < matches->count; i++) {
        if (matches->entry[i] == entry)
            return true;
    }
    return false;
}

typedef enum expectation {
    ALONE,
    AMONG_OTHERS,
    WITHIN_ITS_API,
    RENUMBERED
} expectation;

GW_PRINTF_(3, 4)
static void expect(const gw_entry *entry, expectation how, const char *format, ...) {
    char query[GWI_MAX_QUERY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(query, sizeof query, format, arguments);
    va_end(arguments);

    gwi_answer answer;
    gwi_look_up(query, how == WITHIN_ITS_API ? &entry->api : NULL, &answer);
    if (!holds(how == RENUMBERED ? &answer.renumbered : &answer.found, entry) ||
        (how == ALONE && answer.found.count > 1))
        fail_msg("\"%s\" should find %s, and found %zu", query, entry->name, answer.found.count);
}

TEST(every_number_is_found) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        expect(entry, AMONG_OTHERS, "%" PRId32, entry->code);
        expect(entry, AMONG_OTHERS, "%" PRIu32, (uint32_t)entry->code);
        expect(entry, WITHIN_ITS_API, "0x%" PRIx32, (uint32_t)entry->code);
        if (entry->old_code)
            expect(entry, RENUMBERED, "%" PRId32, entry->old_code);
    }
}

TEST(every_number_is_found_after_its_api_in_a_line) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++)
        expect(entry, AMONG_OTHERS, "app.c:12: %s error %" PRId32, gw_api_name(entry->api),
               entry->code);
}

static void expect_name(const gw_entry *entry, const char *name) {
    char lower[128] = "";
    for (size_t i = 0; name[i]; i++)
        lower[i] = gwi_lower(name[i]);
    expect(entry, ALONE, "%s", name);
    expect(entry, ALONE, "%s", lower);
    expect(entry, ALONE, "app.c:12: the step gave '%s'\r\n", name);
}

TEST(every_name_and_alias_finds_its_status_alone) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        expect_name(entry, entry->name);
        for (const char *const *alias = entry->aliases; *alias; alias++)
            expect_name(entry, *alias);
    }
}

TEST(every_name_is_found_without_its_prefix) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        const char *rest = strchr(entry->name, '_');
        if (!rest)
            rest = entry->name + strspn(entry->name, "abcdefghijklmnopqrstuvwxyz") - 1;
        expect(entry, WITHIN_ITS_API, "%s", rest + 1);
    }
}

TEST(every_message_is_found) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        for (const char *const *message = entry->messages; *message; message++) {
            expect(entry, AMONG_OTHERS, "%s", *message);
            expect(entry, AMONG_OTHERS, "app.c:12: %s says: %s",
                   entry->api == GW_API_CUDA ? "CUDA driver" : gw_api_name(entry->api), *message);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_is_found),
        cmocka_unit_test(every_number_is_found_after_its_api_in_a_line),
        cmocka_unit_test(every_name_and_alias_finds_its_status_alone),
        cmocka_unit_test(every_name_is_found_without_its_prefix),
        cmocka_unit_test(every_message_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
