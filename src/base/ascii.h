/* Letters and digits, whatever the program's locale: <ctype.h> follows it. */
#ifndef GWI_BASE_ASCII_H
#define GWI_BASE_ASCII_H

#include <stdbool.h>

static inline bool gwi_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool gwi_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool gwi_is_alnum(char c) {
    return gwi_is_digit(c) || gwi_is_upper(c) || (c >= 'a' && c <= 'z');
}

static inline bool gwi_is_identifier(char c) {
    return gwi_is_alnum(c) || c == '_';
}

static inline char gwi_lower(char c) {
    return (char)(gwi_is_upper(c) ? c - 'A' + 'a' : c);
}

static inline bool gwi_same_but_case(const char *left, const char *right) {
    for (; *left && gwi_lower(*left) == gwi_lower(*right); left++)
        right++;
    return *left == *right;
}

#endif
