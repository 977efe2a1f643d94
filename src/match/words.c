#include "match/words.h"

#include "base/ascii.h"
#include "base/numbers.h"

#include <string.h>

#define SPACES " \t\r\n"
#define MINUS_SIGN "\xE2\x88\x92"
#define NO_BREAK_SPACE "\xC2\xA0"
#define EN_DASH "\xE2\x80\x93"

/* The length of a terminal's control sequence, also as logs and pagers spell it out, or 0. */
static size_t colour_code_at(const char *text) {
    static const char *const starts[] = {"\033[",  "^[[",    "\\033[",  "#033[",
                                         "\\x1b[", "\\x1B[", "\\u001b["};
    for (size_t i = 0; i < GWI_COUNT(starts); i++) {
        size_t length = strlen(starts[i]);
        if (strncmp(text, starts[i], length) == 0) {
            length += strspn(text + length, "0123456789;");
            return length + gwi_is_alnum(text[length]);
        }
    }
    return 0;
}

void gwi_clean(const char *text, char *out, size_t capacity) {
    size_t length = 0;
    while (*text && length + 1 < capacity) {
        if (gwi_is_alnum(*text) || (length > 0 && *text >= ' ' && *text < '\\' && *text != '#')) {
            out[length++] = *text++;
            continue;
        }
        size_t colour = colour_code_at(text);
        if (colour) {
            text += colour;
        } else if (strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0 ||
                   strncmp(text, EN_DASH, strlen(EN_DASH)) == 0) {
            out[length++] = '-';
            text += strlen(MINUS_SIGN);
        } else if (strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
            if (length > 0)
                out[length++] = ' ';
            text += strlen(NO_BREAK_SPACE);
        } else if (length == 0 && strchr(SPACES, *text)) {
            text++;
        } else {
            out[length++] = *text++;
        }
    }
    while (length > 0 && strchr(SPACES, out[length - 1]))
        length--;
    out[length] = '\0';
}

void gwi_split(const char *text, bool keep_identifiers, char *out, size_t capacity) {
    size_t length = 0;
    out[length++] = ' ';
    for (const char *at = text; *at && length + 3 < capacity; at++) {
        bool inside = keep_identifiers ? gwi_is_identifier(*at) : gwi_is_alnum(*at);
        bool hump = !keep_identifiers && at > text && gwi_is_upper(*at) && !gwi_is_upper(at[-1]);
        if ((!inside || hump) && out[length - 1] != ' ')
            out[length++] = ' ';
        if (inside)
            out[length++] = gwi_lower(*at);
    }
    if (out[length - 1] != ' ')
        out[length++] = ' ';
    out[length] = '\0';
}

void gwi_squeeze(const char *text, char *out, size_t capacity) {
    size_t length = 0;
    for (; *text && length + 1 < capacity; text++) {
        if (gwi_is_alnum(*text))
            out[length++] = gwi_lower(*text);
    }
    out[length] = '\0';
}

size_t gwi_count_words(const char *words) {
    size_t count = 0;
    for (const char *at = words + 1; *at; at++)
        count += *at == ' ';
    return count;
}
