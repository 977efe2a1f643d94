/* Reads the names and types of a kernel's parameters from its source. PTX has only their sizes. */
#include "device/cuda/parts.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "error/text.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

enum {
    ADDRESS_SIZE = 8
};

/* Its end is past the comment or string that starts here, or else here. */
static char *end_of_prose(char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    if (*at != '"')
        return at;
    char *end = at + 1 + strcspn(at + 1, "\"\n");
    return end + (*end == '"');
}

static void blank_prose(char *text) {
    while (*text) {
        char *end = end_of_prose(text);
        memset(text, ' ', (size_t)(end - text));
        text = end > text ? end : text + 1;
    }
}

static const char *find_word(const char *start, const char *end, const char *word) {
    size_t length = strlen(word);
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), word, length)); at++) {
        if ((at == start || !gwi_is_identifier(at[-1])) && !gwi_is_identifier(at[length]))
            return at;
    }
    return NULL;
}

/* The comma or bracket that ends a parameter, or else what shows that this is none. */
static const char *end_of_parameter(const char *at) {
    for (int depth = 0; !strchr("#{;", *at); at++) {
        if (depth == 0 && (*at == ',' || *at == ')'))
            break;
        depth += (strchr("(<[", *at) != NULL) - (strchr(")>]", *at) != NULL);
    }
    return at;
}

static gwi_kind kind_of(const char *start, const char *end) {
    static const char *const numbers[] = {"long",    "double",   "size_t", "ptrdiff_t",
                                          "int64_t", "uint64_t", "gw_i64", "gw_u64"};
    size_t length = (size_t)(end - start);
    if (strcspn(start, "<(=&") < length)
        return GWI_ANY;
    if (strcspn(start, "*[") < length)
        return GWI_ADDRESS;
    for (size_t i = 0; i < GWI_COUNT(numbers); i++) {
        if (find_word(start, end, numbers[i]))
            return GWI_VALUE;
    }
    return GWI_ANY;
}

static bool declare(gwi_parameter *parameter, const char *start, const char *end) {
    gwi_text text = gwi_text_in(parameter->declaration, sizeof parameter->declaration);
    for (const char *word = start + strspn(start, SPACE); word < end; word += strspn(word, SPACE)) {
        size_t length = strcspn(word, SPACE);
        length = word + length < end ? length : (size_t)(end - word);
        if (find_word(word, word + length, "GW_GLOBAL") != word || length > strlen("GW_GLOBAL"))
            gwi_putf(&text, "%s%.*s", text.length ? " " : "", (int)length, word);
        word += length;
    }
    parameter->kind = parameter->size == ADDRESS_SIZE ? kind_of(start, end) : GWI_VALUE;
    return gwi_finish(&text) > 0 &&
           (parameter->size == ADDRESS_SIZE || kind_of(start, end) != GWI_ADDRESS);
}

static bool declare_as(gwi_parameter *parameter, const char *text) {
    return declare(parameter, text, strchr(text, '\0'));
}

/* Whether a definition's parameters start after this bracket, and fit those that have sizes. */
static bool read_list(const char *at, gwi_parameter *parameters, size_t count) {
    size_t i = 0;
    do {
        const char *start = at + 1;
        at = end_of_parameter(start);
        bool checks = find_word(start, at, "GW_INDEX_CHECKS") != NULL;
        if (i + checks >= count ||
            !(checks ? declare_as(&parameters[i], "gw_u32* gw_report_") &&
                           declare_as(&parameters[i + 1], "gw_u32 gw_launch_")
                     : declare(&parameters[i], start, at)))
            return false;
        i += 1 + (size_t)checks;
    } while (*at == ',');
    return i == count && *at == ')' && at[1 + strspn(at + 1, SPACE)] == '{';
}

static bool is_marked_as_kernel(const char *text, const char *name) {
    const char *start = name;
    while (start > text && !strchr(";{}", start[-1]))
        start--;
    return find_word(start, name, "__global__") || find_word(start, name, "GW_KERNEL");
}

/* The opening bracket of the only definition that fits, or NULL. */
static const char *only_definition(const char *text, const char *name, gwi_parameter *scratch,
                                   size_t count) {
    const char *end = strchr(text, '\0'), *found = NULL;
    for (const char *at = text; (at = find_word(at, end, name)); at += strlen(name)) {
        const char *bracket = at + strlen(name) + strspn(at + strlen(name), SPACE);
        if (*bracket != '(' || !is_marked_as_kernel(text, at) ||
            !read_list(bracket, scratch, count))
            continue;
        if (found)
            return NULL;
        found = bracket;
    }
    return found;
}

gw_status gwi_read_declarations(gw_kernel *kernel) {
    gwi_signature *signature = &kernel->signature;
    char *text = strdup(kernel->program->source.text);
    if (!text)
        return gwi_no_host_memory("a program's source", strlen(kernel->program->source.text));
    blank_prose(text);
    const char *colon = strrchr(kernel->name, ':');
    const char *list = only_definition(text, colon ? colon + 1 : kernel->name,
                                       signature->parameters, signature->count);
    if (list)
        read_list(list, signature->parameters, signature->count);
    for (size_t i = 0; !list && i < signature->count; i++)
        signature->parameters[i] = (gwi_parameter){.size = signature->parameters[i].size};
    free(text);
    return gw_ok();
}
