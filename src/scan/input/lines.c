#include "scan/input/lines.h"

#include "match/knowledge.h"
#include "match/words.h"

#include <stdlib.h>
#include <string.h>

const char *gwi_line_end(const char *from, const char *to) {
    const char *feed = memchr(from, '\n', (size_t)(to - from));
    to = feed ? feed : to;
    const char *carriage = memchr(from, '\r', (size_t)(to - from));
    return carriage ? carriage : to;
}

const char *gwi_line_start(const char *from, const char *to) {
    const char *feed = memrchr(from, '\n', (size_t)(to - from));
    from = feed ? feed + 1 : from;
    const char *carriage = memrchr(from, '\r', (size_t)(to - from));
    return carriage ? carriage + 1 : from;
}

const char *gwi_lines_before(const gwi_spot *spot, size_t count) {
    const char *start = spot->start;
    while (count-- > 0 && start > spot->first) {
        while (start > spot->first && (start[-1] == '\n' || start[-1] == '\r'))
            start--;
        start = gwi_line_start(spot->first, start);
    }
    return start;
}

/* What an escape in a quoted string stands for, or 0. Characters past ASCII stay escaped. */
static char unescaped(const char *at, const char *end, size_t *size) {
    *size = 2;
    if (at[1] == 'n' || at[1] == 'r')
        return '\n';
    if (at[1] == 't')
        return ' ';
    if (at[1] && strchr("\"'\\/", at[1]))
        return at[1];
    if (end - at < 6 || memcmp(at, "\\u00", 4) != 0)
        return 0;
    *size = 6;
    long code = strtol((char[]){at[4], at[5], '\0'}, NULL, 16);
    return (char)(code < 0x80 && code > 0 ? code : 0);
}

/* In "C:\new\report.cu" a backslash escapes nothing. */
static bool has_escapes(const char *from, const char *to) {
    const char *slash = memchr(from, '\\', (size_t)(to - from));
    return slash && slash + 1 < to &&
           (slash == from || slash[-1] != ':' || slash[1] == '\\' ||
            (slash - from > 2 && slash[-3] > '\''));
}

/* Printable ASCII, without anything that could start an escape or a colour code. */
static bool is_plain(const char *from, const char *to) {
    size_t length = (size_t)(to - from);
    uint64_t unprintable = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, from + at, sizeof word);
        unprintable |= (word | (word - 0x2020202020202020u)) & 0x8080808080808080u;
    }
    for (; at < length; at++)
        unprintable |= (signed char)from[at] < ' ';
    return !unprintable && !memchr(from, '\\', length) && !memchr(from, '^', length) &&
           !memchr(from, '#', length);
}

static void load(gwi_lines *lines) {
    const char *at = lines->raw = lines->next;
    const char *most = lines->last - at > GWI_MAX_LINE ? at + GWI_MAX_LINE : lines->last;
    const char *end = gwi_line_end(at, most);
    lines->next = end + (end < most);

    lines->rest = 0;
    if (is_plain(at, end)) {
        while (end > at && end[-1] == ' ')
            end--;
        lines->length = (size_t)(end - at);
        gwi_copy_slice((gwi_slice){at, lines->length}, lines->text, sizeof lines->text);
        return;
    }

    char plain[GWI_MAX_LINE + 1];
    size_t length = 0;
    bool escapes = has_escapes(at, end);
    for (size_t size; at < end; at += size) {
        char meant = (char)(escapes && *at == '\\' && at + 1 < end ? unescaped(at, end, &size) : 0);
        size = meant ? size : 1;
        plain[length++] = (char)(meant ? meant : *at && *at != '\t' ? *at : ' ');
    }
    plain[length] = '\0';

    size_t indent = strspn(plain, " ");
    memset(lines->text, ' ', indent);
    gwi_clean(plain + indent, lines->text + indent, sizeof lines->text - indent);
    lines->length = strlen(lines->text);
}

void gwi_start_lines(gwi_lines *lines, const char *start, const char *last) {
    lines->raw = lines->next = start;
    lines->last = last;
    lines->whole = lines->body = lines->rest = lines->length = 0;
    lines->text[0] = '\0';
}

/* Or all that is left of a collector's JSON after the program's line. */
static bool is_empty(const char *body) {
    return body[strspn(body, " ")] == '\0' || strncmp(body, "\",", 2) == 0 ||
           strncmp(body, "\"}", 2) == 0;
}

bool gwi_next_line(gwi_lines *lines, const char *limit) {
    do {
        while (lines->rest >= lines->length) {
            if (lines->next >= limit)
                return false;
            load(lines);
        }
        char *line = lines->text + lines->rest;
        size_t length = strcspn(line, "\n");
        line[length] = '\0';
        lines->whole = lines->body = lines->rest;
        lines->rest += length + 1;
        if (gwi_match_in(&gwi_shape_prefix, line, length, 0))
            lines->body += gwi_matched().length;
    } while (is_empty(gwi_line_body(lines)));
    return true;
}
