#include "run/suppress.h"

#include "base/ascii.h"
#include "rules/rule.h"
#include "run/line_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

enum {
    LARGEST_FILE = 1 << 20,
    LONGEST_VALUE = 512
};

typedef enum key {
    RULE,
    CALL,
    KERNEL,
    ARGUMENT,
    STATUS,
    WHY,
    FUNCTION,
    SOURCE_FILE,
    MODULE,
    ADDRESS,
    CALLER,
    KEYS
} key;
static const char *const key_names[KEYS] = {"rule",   "call",    "kernel",   "argument",
                                            "status", "why",     "function", "file",
                                            "module", "address", "caller"};

/* Each term is a byte with its key, its pattern and a NUL. A byte KEYS ends each line's terms. That
 * takes less room than their spelling in the file. */
static char *known;
static size_t known_size;

void gwi_forget_suppressions(void) {
    free(known);
    known = NULL;
    known_size = 0;
}

/* Each on a line of its own: "FILE:LINE", or the function's name if that is all that is known. */
static void list_callers(gw_status finding, char *text) {
    char callers[LONGEST_VALUE];
    gw_fact(finding, "called_from", callers, sizeof callers);
    int depth = 0; /* of the brackets in a C++ function's name */
    bool is_past_place = false;
    for (const char *at = callers; *at; at++) {
        depth += (*at == '(' || *at == '<') - (depth > 0 && (*at == ')' || *at == '>'));
        is_past_place = is_past_place || strncmp(at, " in ", 4) == 0;
        if (depth == 0 && strncmp(at, ", ", 2) == 0) {
            *text++ = '\n';
            is_past_place = false;
            at++;
        } else if (!is_past_place) {
            *text++ = *at;
        }
    }
    *text = '\0';
}

static void value_of(gw_status finding, key wanted, char *text) {
    static const gw_field fields[KEYS] = {[RULE] = GW_FIELD_RULE,
                                          [CALL] = GW_FIELD_CALL,
                                          [WHY] = GW_FIELD_WHY,
                                          [FUNCTION] = GW_FIELD_FUNCTION,
                                          [SOURCE_FILE] = GW_FIELD_FILE};
    if (wanted == KERNEL || wanted == ARGUMENT || wanted == MODULE || wanted == ADDRESS)
        gw_fact(finding, key_names[wanted], text, LONGEST_VALUE);
    else if (wanted == CALLER)
        list_callers(finding, text);
    else if (wanted == STATUS && gw_name(finding))
        snprintf(text, LONGEST_VALUE, "%s", gw_name(finding));
    else if (wanted == STATUS)
        snprintf(text, LONGEST_VALUE, "%" PRId32, finding.code);
    else
        gw_get(finding, fields[wanted], text, LONGEST_VALUE);
}

/* Whether it matches the value, or the part after any of its separators. */
static bool matches_a_tail(const char *pattern, const char *value, char separator) {
    while (fnmatch(pattern, value, FNM_CASEFOLD) != 0) {
        if (!(value = strchr(value, separator)))
            return false;
        value++;
    }
    return true;
}

/* The patterns have `<` between them, and there may be fewer than callers. */
static bool matches_callers(const char *patterns, const char *callers) {
    while (*patterns) {
        char pattern[LONGEST_VALUE], caller[LONGEST_VALUE];
        int lengths[] = {(int)strcspn(patterns, "<"), (int)strcspn(callers, "\n")};
        snprintf(pattern, sizeof pattern, "%.*s", lengths[0], patterns);
        snprintf(caller, sizeof caller, "%.*s", lengths[1], callers);
        if (!matches_a_tail(pattern, caller, '/'))
            return false;
        patterns += lengths[0] + (patterns[lengths[0]] != '\0');
        callers += lengths[1] + (callers[lengths[1]] != '\0');
    }
    return true;
}

/* A file may lack its leading folders, and have its line. A status may be a number. */
static bool term_matches(const char *pattern, key of, const char *value, gw_status finding) {
    char other[2 * LONGEST_VALUE];
    if (of == CALLER)
        return matches_callers(pattern, value);
    if (fnmatch(pattern, value, FNM_CASEFOLD) == 0)
        return true;
    if (of == STATUS) {
        snprintf(other, sizeof other, "%" PRId32, finding.code);
        return strcmp(pattern, other) == 0;
    }
    if (of != SOURCE_FILE)
        return of == MODULE && matches_a_tail(pattern, value, '/');
    snprintf(other, sizeof other, "%.*s:%" PRIu32, LONGEST_VALUE, value, gw_line(finding));
    return matches_a_tail(pattern, value, '/') || matches_a_tail(pattern, other, '/');
}

bool gwi_is_suppressed(gw_status finding) {
    char values[KEYS][LONGEST_VALUE];
    for (key k = 0; k < KEYS; k++)
        value_of(finding, k, values[k]);
    bool matches = true;
    for (size_t at = 0; at < known_size;) {
        key k = (key)known[at++];
        if (k == KEYS && matches)
            return true;
        matches = k == KEYS || (matches && term_matches(known + at, k, values[k], finding));
        at += k == KEYS ? 0 : strlen(known + at) + 1;
    }
    return false;
}

/* An editor may have left the last line without its end. */
FILE *gwi_open_new_suppressions(const char *path) {
    int file = gwi_open_line_file(path);
    return file < 0 ? NULL : fdopen(file, "a");
}

/* The folders above a file's own differ between checkouts. */
static const char *portable(key of, const char *path) {
    const char *last = strrchr(path, '/');
    if (!last || *path != '/' || of < SOURCE_FILE)
        return path;
    const char *before = of == MODULE ? last : memrchr(path, '/', (size_t)(last - path));
    return (before ? before : last) + 1;
}

static void write_pattern(FILE *file, key of, char *value) {
    char *rest = value;
    for (char *line = of == CALLER || of == WHY ? strsep(&rest, "\n") : value; line;) {
        for (const char *at = portable(of, line); *at; at++)
            fputc(gwi_is_identifier(*at) || strchr("-.:/", *at) ? *at : '?', file);
        line = of == CALLER ? strsep(&rest, "\n") : NULL;
        fputs(line ? "<" : of == WHY ? "*" : "", file);
    }
}

/* Without its place, a line would also hide another bug that breaks the same rule. One place may
 * build many programs, so a build has its error too. */
void gwi_write_suppression(FILE *file, gw_status finding) {
    const char *separator = "";
    bool has_rule = gw_get(finding, GW_FIELD_RULE, NULL, 0) > 0;
    for (key k = 0; k < KEYS; k++) {
        char value[LONGEST_VALUE];
        value_of(finding, k, value);
        if (!*value || k == FUNCTION || (k == STATUS && has_rule) ||
            (k == WHY && gw_class_of(finding) != GW_CLASS_BUILD))
            continue;
        fprintf(file, "%s%s=", separator, key_names[k]);
        write_pattern(file, k, value);
        if (k == SOURCE_FILE && gw_line(finding))
            fprintf(file, ":%" PRIu32, gw_line(finding));
        separator = " ";
    }
    fputc('\n', file);
}

static gw_status refuse(const char *path, size_t number, const char *term, const char *problem) {
    return gwi_broke(GWI_RULE_SUPPRESSION, "%s, line %zu: `%.80s` %s", path, number, term, problem);
}

static gw_status read_line(const char *path, size_t number, char *line) {
    unsigned keys = 0;
    char *end = known + known_size;
    for (char *at = line; *(at += strspn(at, SPACE ",;")) && *at != '#';) {
        char *term = at;
        size_t length = strcspn(term, SPACE "=:");
        key k = 0;
        while (k < KEYS &&
               (strlen(key_names[k]) != length || strncasecmp(term, key_names[k], length) != 0))
            k++;
        at += length + strspn(at + length, SPACE);
        if (k == KEYS || (*at != '=' && *at != ':'))
            return refuse(path, number, term, "does not start with a key and `=`");
        at += 1 + strspn(at + 1, SPACE);
        const char *quote = *at == '"' ? "\"" : *at == '\'' ? "'" : "";
        at += strlen(quote);
        length = strcspn(at, *quote ? quote : SPACE ",;");
        if (*quote && !at[length])
            return refuse(path, number, term, "has no closing quote");
        if (length == 0 || keys >> k & 1)
            return refuse(path, number, term,
                          length ? "repeats a key of its line" : "has no value");
        keys |= 1u << k;
        *end++ = (char)k;
        end = mempcpy(end, at, length);
        *end++ = '\0';
        at += length + strlen(quote);
    }
    if (keys)
        *end++ = KEYS;
    known_size = (size_t)(end - known);
    return gw_ok();
}

static gw_status unreadable(const char *path, const char *reason, const char *fix) {
    return gwi_fix(
        gwi_broke(GWI_RULE_SUPPRESSION, "%s cannot be read as suppressions: %s", path, reason),
        "%s", fix);
}

static gw_status no_memory(void) {
    return gwi_fail(GW_OUT_OF_MEMORY, "the host has no memory for the suppressions");
}

static gw_status read_into(char *text, const char *path) {
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
    int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (error)
        return unreadable(path, strerror(error),
                          "check its path, or make one with --gen-suppressions");
    if (size > LARGEST_FILE)
        return unreadable(path, "it has more than 1 MiB", "join its lines with `*` patterns");
    if (memchr(text, '\0', size))
        return unreadable(path, "it has NUL bytes, as UTF-16 has", "save it as UTF-8");
    char *grown = realloc(known, known_size + size + 1);
    if (!grown)
        return no_memory();
    known = grown;
    gw_status status = gw_ok();
    char *line = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    for (size_t number = 1; *line && !gw_failed(status); number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        status = read_line(path, number, line);
        line = next;
    }
    return status;
}

gw_status gwi_read_suppressions(const char *path) {
    char *text = calloc(LARGEST_FILE + 1, 1);
    gw_status status = text ? read_into(text, path) : no_memory();
    free(text);
    return status;
}
