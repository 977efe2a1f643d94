#include "error/call.h"

#include "base/ascii.h"

static const char *after_literal(const char *at) {
    char quote = *at++;
    for (; *at && *at != quote; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

static const char *after_token(const char *at) {
    if (*at == '"' || *at == '\'')
        return after_literal(at);
    if (!gwi_is_identifier(*at))
        return at + 1;
    bool number = gwi_is_digit(*at);
    while (gwi_is_identifier(*at) || (number && *at == '\'')) /* 1'000 opens no literal */
        at++;
    return at;
}

/* Passes one token, or all that a pair of parentheses holds. */
static const char *after_group(const char *at) {
    int depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
        at = after_token(at);
    } while (*at && depth > 0);
    return at;
}

size_t gwi_first_argument_length(const char *text) {
    const char *at = text;
    while (*at && *at != ',')
        at = after_group(at);
    return (size_t)(at - text);
}

const char *gwi_callee_name(const char *call, size_t *length) {
    const char *name = NULL;
    for (const char *at = call; *at; at = after_group(at)) {
        if (*at == '(' && *after_group(at) == '\0')
            return name;
        if (*at != ' ') {
            name = gwi_is_identifier(*at) ? at : NULL;
            *length = (size_t)(after_token(at) - at);
        }
    }
    return NULL;
}
