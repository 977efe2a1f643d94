/* The sieve misses nothing at any alignment, with vectors or without. */
#include "match/knowledge.h"
#include "scan/input/sieve.h"
#include "support/test.h"

enum {
    LENGTH = 160
};

static char room[LENGTH + 2 * GWI_SIEVE_MARGIN];
static char *const text = room + GWI_SIEVE_MARGIN;

static void assert_found_everywhere(gwi_cues which, const char *bytes, size_t length) {
    for (size_t place = 0; place + length <= LENGTH; place++) {
        memset(text, '~', LENGTH);
        for (size_t i = 0; i < length; i++)
            text[place + i] = (char)(bytes[i] == '^' ? 'Q' : bytes[i] == '#' ? '7' : bytes[i]);
        for (gwi_vectors vectors = GWI_NO_VECTORS; vectors <= GWI_AVX512; vectors++) {
            gwi_start_sieve(vectors);
            const char *hit = gwi_sift(which, text, text + LENGTH);
            if (!hit || hit < text + place || hit >= text + place + length)
                fail_msg("\"%s\" was missed at %zu", bytes, place);
        }
    }
}

TEST(every_cue_and_anchor_is_found) {
    for (const char *const *cue = gwi_trouble_cues; *cue; cue++)
        assert_found_everywhere(GWI_TROUBLE_CUES, *cue, GWI_CUE_BYTES);
    for (const char *const *cue = gwi_gpu_cues; *cue; cue++)
        assert_found_everywhere(GWI_GPU_CUES, *cue, GWI_CUE_BYTES);
    for (const char *const *anchor = gwi_anchors; *anchor; anchor++)
        assert_found_everywhere(GWI_TROUBLE_CUES, *anchor, GWI_ANCHOR_BYTES);
    assert_found_everywhere(GWI_TROUBLE_CUES, "ILLEGAL MEMORY ACCESS", GWI_ANCHOR_BYTES);
}

TEST(plain_text_and_what_is_past_the_end_are_not) {
    static const char line[] = "step 12 on cuda:0, loss 0.5; an illegal move; failed";
    for (gwi_vectors vectors = GWI_NO_VECTORS; vectors <= GWI_AVX512; vectors++) {
        gwi_start_sieve(vectors);
        memcpy(text, line, sizeof line);
        assert_null(gwi_sift(GWI_TROUBLE_CUES, text, strstr(text, "failed")));
    }
}

TEST(line_feeds_are_counted_in_any_range) {
    for (size_t i = 0; i < LENGTH; i++)
        text[i] = i % 3 ? 'a' : '\n';
    for (gwi_vectors vectors = GWI_NO_VECTORS; vectors <= GWI_AVX512; vectors++) {
        gwi_start_sieve(vectors);
        for (size_t end = 1; end <= LENGTH; end++)
            assert_int_equal(gwi_count_line_feeds(text + 1, text + end), (end - 1) / 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cue_and_anchor_is_found),
        cmocka_unit_test(plain_text_and_what_is_past_the_end_are_not),
        cmocka_unit_test(line_feeds_are_counted_in_any_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
