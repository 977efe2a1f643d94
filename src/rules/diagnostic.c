#include "rules/diagnostic.h"

#include "base/ascii.h"
#include "base/numbers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static gwi_slice slice_of(const char *text) {
    return (gwi_slice){text, strlen(text)};
}

static bool are_equal(gwi_slice left, gwi_slice right) {
    return left.start && right.start && left.length == right.length &&
           memcmp(left.start, right.start, left.length) == 0;
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static const char *after_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static const char *after_severity(const char *text) {
    const char *word = after(after(text, "fatal "), "catastrophic ");
    return after(word, "error: ") != word ? after(word, "error: ") : text;
}

/* Source is quoted above a caret. Newer Clang starts both lines with a margin, as in "  12 | ". */
static gwi_slice quote_below(const char *line) {
    gwi_slice quote = {0}, marks = {0};
    quote.start = gwi_source_line(line, 2, &quote.length);
    marks.start = gwi_source_line(line, 3, &marks.length);
    if (!marks.start || marks.start[strspn(marks.start, " \t|~")] != '^')
        return (gwi_slice){0};
    size_t margin = *after_blanks(marks.start) == '|' ? strcspn(marks.start, "|") + 1 : 0;
    margin = gwi_min(margin, quote.length);
    return (gwi_slice){quote.start + margin, quote.length - margin};
}

/*     FILE:LINE:COLUMN: error: MESSAGE        error: FILE:LINE:COLUMN: MESSAGE
 *     FILE(LINE): error: MESSAGE              "FILE", line LINE: error: MESSAGE */
bool gwi_read_diagnostic(const char *line, gwi_diagnostic *found) {
    const char *end = line + strcspn(line, "\r\n");
    const char *file = after(after_severity(line), "\"");
    for (const char *at = file; at < end; at++) {
        const char *digits = *at == ':' || *at == '(' ? at + 1 : after(at, "\", line ");
        if (digits == at || !gwi_is_digit(*digits))
            continue;
        char *rest;
        uint64_t number = strtoull(digits, &rest, 10);
        rest += *at == '(' && *rest == ')';
        if (*rest != ':')
            continue;
        /* PoCL puts the place of a macro between the column and the message. */
        const char *message = strstr(rest, ": ");
        message = message && message < end ? after_severity(message + 2) : end;
        *found =
            (gwi_diagnostic){.file = {file, (size_t)(at - file)},
                             .message = {message, (size_t)(end - message)},
                             .quote = quote_below(line),
                             .line = number,
                             .column = gwi_is_digit(rest[1]) ? strtoull(rest + 1, NULL, 10) : 0};
        return true;
    }
    return false;
}

/* Whether it is what a driver calls the text that it was given: Intel's the program's number,
 * NVIDIA's `<kernel>` or nothing, Mesa's `input.cl`, and PoCL's and AMD's a temporary file. */
static bool is_made_up(gwi_slice file) {
    static const char *const patterns[] = {"<kernel>", "<*source>", "input.cl", "*/tempfile*",
                                           "*/input/CompileSource"};
    char name[1024];
    gwi_copy_slice(file, name, sizeof name);
    for (size_t i = 0; i < GWI_COUNT(patterns); i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return name[strspn(name, "0123456789")] == '\0';
}

/* Blanks are left out, since tabs are quoted as spaces. */
static bool is_quoted(gwi_slice line, gwi_slice quote) {
    for (size_t i = 0, j = 0;; i++, j++) {
        i += strspn(line.start + i, " \t");
        j += strspn(quote.start + j, " \t");
        if (i >= line.length || j >= quote.length)
            return i >= line.length && j >= quote.length;
        if (line.start[i] != quote.start[j])
            return false;
    }
}

/* Whether the first name in the message's quotation marks stands at its column. */
static bool has_name_at_column(gwi_slice line, const gwi_diagnostic *found) {
    const char *mark = memchr(found->message.start, '\'', found->message.length);
    size_t length = 0;
    while (mark && gwi_is_identifier(mark[1 + length]))
        length++;
    return length > 0 && found->column > 0 && gwi_sum(found->column - 1, length) <= line.length &&
           memcmp(line.start + found->column - 1, mark + 1, length) == 0;
}

static bool is_confirmed(gwi_slice line, const gwi_diagnostic *found) {
    return found->quote.start ? is_quoted(line, found->quote) : has_name_at_column(line, found);
}

/* A line of the source, with the place that the #line directives above it give it. */
typedef struct cursor {
    gwi_slice text, file; /* no file until a directive names one */
    uint64_t line, line_in_text;
    size_t open_conditions;
    bool is_in_comment;
    bool is_doubtful; /* the latest directive may not have been compiled */
} cursor;

static void track_comments(cursor *at) {
    for (size_t i = 0; i + 1 < at->text.length; i++) {
        const char *pair = at->text.start + i;
        if (!at->is_in_comment && strncmp(pair, "//", 2) == 0)
            return;
        if (strncmp(pair, at->is_in_comment ? "*/" : "/*", 2) == 0) {
            at->is_in_comment = !at->is_in_comment;
            i++;
        }
    }
}

/* `#line 7 "name"`, or `# 7 "name"` as a preprocessor writes it. The number may be a macro. */
static void obey_directive(cursor *at) {
    const char *hash = after_blanks(at->text.start);
    if (*hash != '#' || at->is_in_comment)
        return;
    const char *word = after_blanks(hash + 1);
    at->open_conditions += after(word, "if") != word;
    at->open_conditions -= after(word, "endif") != word && at->open_conditions > 0;
    if (after(word, "line") == word && !gwi_is_digit(*word))
        return;
    const char *digits = after_blanks(after(word, "line"));
    at->is_doubtful = at->open_conditions > 0 || !gwi_is_digit(*digits);
    if (!gwi_is_digit(*digits))
        return;
    char *rest;
    at->line = strtoull(digits, &rest, 10);
    const char *name = after_blanks(rest);
    if (*name == '"')
        at->file = (gwi_slice){name + 1, strcspn(name + 1, "\"\r\n")};
}

static void advance(cursor *at) {
    at->line++;
    at->line_in_text++;
    obey_directive(at);
    track_comments(at);
    at->text.start = gwi_source_line(at->text.start, 2, &at->text.length);
}

/* #line can give several lines one place, a compiler may ignore it, and an included file has other
 * lines under the same numbers. So a line of the text may be the error's by its count from the top,
 * or by the directives above it. It is quoted if it is the only one that the log confirms, with its
 * quote or with a name at the column; or else if it is the only one that can be meant. Otherwise
 * the place has no text, since a wrong line would mislead. */
gwi_source_place gwi_place_in_source(const gwi_source *source, const gwi_diagnostic *found) {
    gwi_slice name = slice_of(source->name);
    bool is_named = are_equal(found->file, name);
    bool is_main = is_named || is_made_up(found->file);
    /* The text is named by a #line, so under another name that was ignored. */
    bool ignores_directives = source->lines_before > 0 && !is_named;
    uint64_t line_in_text = found->line - gwi_min(found->line, is_named ? 0 : source->lines_before);

    gwi_source_place confirmed = {0}, expected = {0};
    size_t confirmed_count = 0, expected_count = 0;
    bool has_doubt = false;
    cursor at = {.line = 1, .line_in_text = 1};
    at.text.start = gwi_source_line(source->text, 1, &at.text.length);
    for (; at.text.start; advance(&at)) {
        bool by_count = at.line_in_text == line_in_text && (is_main || found->quote.start);
        bool by_directives =
            at.line == found->line &&
            (at.file.start ? are_equal(at.file, found->file) : is_main && !ignores_directives);
        gwi_source_place here = {at.text, by_directives && at.file.start ? at.file : name,
                                 by_directives ? at.line : at.line_in_text};
        if ((by_count || by_directives) && is_confirmed(at.text, found)) {
            confirmed = here;
            confirmed_count++;
        }
        if (by_directives || (by_count && is_main && ignores_directives)) {
            expected = here;
            expected_count++;
        }
        has_doubt = has_doubt || at.is_doubtful;
    }
    if (confirmed_count == 1)
        return confirmed;
    if (expected_count == 1 && !has_doubt)
        return expected;
    bool is_in_text = is_main && (!ignores_directives || line_in_text > 0);
    return (gwi_source_place){.file = is_in_text ? name : found->file,
                              .line = is_in_text ? line_in_text : found->line};
}
