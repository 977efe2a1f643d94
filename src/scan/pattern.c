#include "scan/pattern.h"

#include "base/numbers.h"
#include "vendor/library.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <dlfcn.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(compile)                                                                                     \
    X(jit_compile)                                                                                 \
    X(match)                                                                                       \
    X(match_data_create) X(get_ovector_pointer) X(pattern_info) X(substring_number_from_name)
#define POINTER(name) __typeof__(pcre2_##name##_8) *(name);
#define SYMBOL(name) "pcre2_" #name "_8",

enum {
    MAX_GROUPS = 16,
    NAME_OFFSET = 2 /* a row of the table of names starts with its group's number */
};

static struct { FUNCTIONS(POINTER) } pcre;

static struct {
    pcre2_match_data *data;
    const pcre2_code *code;
    const char *text;
} latest;

static bool failed;

const char *gwi_load_patterns(void) {
    static const char *const symbols[] = {FUNCTIONS(SYMBOL) NULL};
    static gwi_library library = {.stem = "libpcre2-8.so", .symbols = symbols, .table = &pcre};
    if (!gwi_load(&library, "libpcre2-8.so.0"))
        return dlerror();
    if (gwi_lacking_symbol(&library, GWI_COUNT(symbols) - 1))
        return "libpcre2-8.so.0 lacks a function";
    if (!latest.data)
        latest.data = pcre.match_data_create(MAX_GROUPS, NULL);
    return latest.data ? NULL : "memory ran out";
}

bool gwi_patterns_failed(void) {
    return failed;
}

bool gwi_has_key(const gwi_pattern *pattern, const char *lower_case_text) {
    const char *const *key = pattern->keys;
    while (key && *key && !strstr(lower_case_text, *key))
        key++;
    return !key || *key;
}

static bool compile(gwi_pattern *pattern) {
    int error;
    PCRE2_SIZE offset;
    pattern->compiled = pcre.compile((PCRE2_SPTR)pattern->regex, PCRE2_ZERO_TERMINATED,
                                     PCRE2_CASELESS, &error, &offset, NULL);
    if (pattern->compiled) /* where no code may be generated, the interpreter serves */
        (void)pcre.jit_compile(pattern->compiled, PCRE2_JIT_COMPLETE);
    failed |= !pattern->compiled;
    return pattern->compiled != NULL;
}

bool gwi_match_in(gwi_pattern *pattern, const char *text, size_t length, size_t from) {
    if (!pattern->compiled && !compile(pattern))
        return false;
    latest.code = pattern->compiled;
    latest.text = text;
    return pcre.match(latest.code, (PCRE2_SPTR)text, length, from, 0, latest.data, NULL) > 0;
}

bool gwi_match(gwi_pattern *pattern, const char *text) {
    return gwi_match_in(pattern, text, strlen(text), 0);
}

static gwi_slice group_at(int index) {
    const PCRE2_SIZE *offsets = pcre.get_ovector_pointer(latest.data);
    if (index < 0 || offsets[2 * index] == PCRE2_UNSET)
        return (gwi_slice){0};
    return (gwi_slice){latest.text + offsets[2 * index],
                       offsets[2 * index + 1] - offsets[2 * index]};
}

gwi_slice gwi_matched(void) {
    return group_at(0);
}

gwi_slice gwi_group(const char *name) {
    return group_at(pcre.substring_number_from_name(latest.code, (PCRE2_SPTR)name));
}

long long gwi_group_number(const char *name, long long absent) {
    char digits[24] = "";
    gwi_copy_slice(gwi_group(name), digits, sizeof digits);
    return *digits ? strtoll(digits, NULL, digits[1] == 'x' ? 16 : 10) : absent;
}

const char *gwi_group_name(size_t index) {
    uint32_t count, row_size;
    const char *table;
    pcre.pattern_info(latest.code, PCRE2_INFO_NAMECOUNT, &count);
    pcre.pattern_info(latest.code, PCRE2_INFO_NAMEENTRYSIZE, &row_size);
    pcre.pattern_info(latest.code, PCRE2_INFO_NAMETABLE, (void *)&table);
    return index < count ? table + index * row_size + NAME_OFFSET : NULL;
}

bool gwi_slice_is(gwi_slice slice, const char *text) {
    return slice.start && strlen(text) == slice.length &&
           memcmp(slice.start, text, slice.length) == 0;
}

void gwi_copy_slice(gwi_slice slice, char *out, size_t capacity) {
    size_t length = slice.length < capacity ? slice.length : capacity - 1;
    if (slice.start)
        memcpy(out, slice.start, length);
    out[length] = '\0';
}
