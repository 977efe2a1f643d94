/* Strings one after another, each with its NUL, as <argz.h> and <envz.h> take them. */
#ifndef GWI_BASE_STRING_LIST_H
#define GWI_BASE_STRING_LIST_H

#include <argz.h>
#include <stdbool.h>
#include <string.h>

/* It starts as zeros. Free `text`. */
typedef struct gwi_strings {
    char *text;
    size_t size;
} gwi_strings;

#define GWI_EACH_STRING(it, strings)                                                               \
    for (const char *(it) = NULL; ((it) = argz_next((strings).text, (strings).size, it));)

static inline bool gwi_has_string(gwi_strings strings, const char *wanted) {
    GWI_EACH_STRING(it, strings) {
        if (strcmp(it, wanted) == 0)
            return true;
    }
    return false;
}

/* These leave out what it has already. */
static inline void gwi_add_string(gwi_strings *strings, const char *added) {
    if (!gwi_has_string(*strings, added))
        argz_add(&strings->text, &strings->size, added);
}

static inline void gwi_add_strings(gwi_strings *strings, gwi_strings added) {
    GWI_EACH_STRING(it, added) {
        gwi_add_string(strings, it);
    }
}

#endif
