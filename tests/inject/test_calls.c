/* Holds the table of calls against the catalogue, the back ends and the vendors' headers. */
#include "support/test.h"

#include "inject/calls.h"
#include "vendor/cuda.h"
#include "vendor/nvidia.h"
#include "vendor/opencl.h"

#include <stdlib.h>

#define EACH_CALL(call) for (const gwi_known_call *(call) = gwi_known_calls; (call)->name; (call)++)

TEST(each_status_is_a_failure_in_the_catalogue) {
    EACH_CALL(call) {
        assert_ptr_equal(gwi_find_call(call->name), call);
        char *names = strdup(call->statuses), *rest = names;
        for (const char *name; (name = strsep(&rest, " "));) {
            const gw_entry *entry = gw_entry_by_name(name);
            if (!entry || !entry->failure || strcmp(entry->name, name) != 0 ||
                (entry->api != call->api && call->api != GW_API_GPUWHY))
                fail_msg("%s has `%s`", call->name, name);
        }
        free(names);
    }
}

TEST(each_call_of_the_back_ends_has_a_row) {
    static const char *const symbols[] = {GWI_OPENCL_FUNCTIONS(GWI_SYMBOL) GWI_CUDA_FUNCTIONS(
        GWI_SYMBOL) GWI_NVRTC_FUNCTIONS(GWI_SYMBOL)};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (!gwi_find_call(symbols[i]) && !strstr(symbols[i], "ProgramLog"))
            fail_msg("%s has no row", symbols[i]);
    }
}

static char *text_in(const char *path) {
    char *text = NULL;
    FILE *file = fopen(path, "r");
    assert_true(file && getdelim(&text, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    return text;
}

/* The comment before the call's declaration, from `\return` to the next empty line. */
static char *returns_of(const char *header, const char *result, const char *name) {
    char declaration[128];
    snprintf(declaration, sizeof declaration, "*/\n%s %s(", result, name);
    const char *end = strstr(header, declaration), *start = end;
    if (!end) {
        fail_msg("the header lacks %s", name);
        return NULL;
    }
    while (start > header && strncmp(start, "\\return", strlen("\\return")) != 0)
        start--;
    const char *gap = strstr(start, "\n *\n");
    return strndup(start, (size_t)((gap && gap < end ? gap : end) - start));
}

static bool may_be_unlisted(const gwi_known_call *call, const gw_entry *entry) {
    return entry->asynchronous || strcmp(entry->name, "CUDA_ERROR_UNKNOWN") == 0 ||
           strcmp(call->name, "cuInit") == 0;
}

static bool lists(const char *returns, const char *name) {
    const char *at = strstr(returns, name);
    while (at && at[strlen(name)] == '_')
        at = strstr(at + 1, name);
    return at != NULL;
}

/* Other releases list other statuses, so only the table's own release is held to each. */
static void hold_against(const char *header, gw_api api, const char *result, bool exactly) {
    EACH_CALL(call) {
        char *returns = call->api == api ? returns_of(header, result, call->name) : NULL;
        for (int32_t code = 1; returns && exactly && code < 1000; code++) {
            const gw_entry *entry = gw_entry_by_code(api, code);
            bool in_header = entry && lists(returns, entry->name);
            if (entry && in_header != gwi_can_return(call, entry->name) &&
                (in_header || !may_be_unlisted(call, entry)))
                fail_msg("%s: only the %s has %s", call->name, in_header ? "header" : "table",
                         entry->name);
        }
        free(returns);
    }
}

TEST(cudas_rows_follow_its_headers) {
    if (!getenv("CUDA_HEADER"))
        skip_because("the CUDA toolkit's headers are not installed");
    char *cuda = text_in(getenv("CUDA_HEADER")), *nvrtc = text_in(getenv("NVRTC_HEADER"));
    bool exactly = strstr(cuda, "#define CUDA_VERSION 13000");
    hold_against(cuda, GW_API_CUDA, "CUresult CUDAAPI", exactly);
    hold_against(nvrtc, GW_API_NVRTC, "nvrtcResult", exactly);
    free(cuda);
    free(nvrtc);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_status_is_a_failure_in_the_catalogue),
        cmocka_unit_test(each_call_of_the_back_ends_has_a_row),
        cmocka_unit_test(cudas_rows_follow_its_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
