#include "device/source.h"

#include "device/backend.h"
#include "rules/rule.h"

#include <stdio.h>
#include <string.h>

#define HEADER_NAME "gpuwhy/kernel.h"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const char header[] = {
#include "kernel_h.inc"
};

/* The length of `#include <gpuwhy/kernel.h>` at the start of a line, or 0. */
static size_t directive_length(const char *line) {
    const char *at = line + strspn(line, " \t");
    if (*at++ != '#')
        return 0;
    at += strspn(at, " \t");
    if (strncmp(at, "include", strlen("include")) != 0)
        return 0;
    at += strlen("include");
    at += strspn(at, " \t");
    bool named = strncmp(at, "<" HEADER_NAME ">", sizeof HEADER_NAME + 1) == 0 ||
                 strncmp(at, "\"" HEADER_NAME "\"", sizeof HEADER_NAME + 1) == 0;
    return named ? (size_t)(at - line) + sizeof HEADER_NAME + 1 : 0;
}

/* OpenCL cannot be handed a header along with clBuildProgram. */
static bool blank_includes(char *text) {
    bool found = false;
    for (char *line = text; *line; line += strspn(line, "\r\n")) {
        size_t length = directive_length(line);
        memset(line, ' ', length);
        found = found || length > 0;
        line += strcspn(line, "\r\n");
    }
    return found;
}

/* The name stands in a string literal. */
static void make_harmless(char *name) {
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || strchr("\"\\?", *name))
            *name = '_';
    }
}

/* To NVRTC a carriage return alone ends no line, so that a comment would swallow the rest. */
static void end_lines_with_feeds(char *text) {
    for (char *at = text; (at = strchr(at, '\r')); at++) {
        if (at[1] != '\n')
            *at = '\n';
    }
}

/* Its first zero byte would end it, and what is left may well build. */
static gw_status check_encoding(const char *name, const char *text) {
    if (strncmp(text, "\xFF\xFE", 2) != 0 && strncmp(text, "\xFE\xFF", 2) != 0)
        return gw_ok();
    return gwi_broke(GWI_RULE_SOURCE_ENCODING, "%s starts with the byte order mark of UTF-16",
                     name);
}

gw_status gwi_keep_source(const char *name, const char *text, gwi_source *kept, char **whole) {
    GWI_TRY(check_encoding(name, text));
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    char *own_name = strdup(name), *own_text = strdup(text);
    *kept = (gwi_source){.name = own_name, .text = own_text};
    if (!own_name || !own_text)
        return gwi_no_host_memory("a program's source", strlen(text));
    make_harmless(own_name);
    end_lines_with_feeds(own_text);
    kept->has_header = blank_includes(own_text);
    const char *before = kept->has_header ? header : "";
    kept->lines_before = 2;
    for (const char *at = before; *at; at++)
        kept->lines_before += *at == '\n';
    if (asprintf(whole, "#line 1 \"" HEADER_NAME "\"\n%s#line 1 \"%s\"\n%s\n", before, own_name,
                 own_text) >= 0)
        return gw_ok();
    *whole = NULL;
    return gwi_no_host_memory("a program's source", strlen(text));
}
