/* The names of the shared libraries that are watched. */
#ifndef GWI_WATCH_LIBRARIES_FILES_H
#define GWI_WATCH_LIBRARIES_FILES_H

#include <gpuwhy/codes.h>

#include <stdbool.h>
#include <string.h>

typedef struct gwi_watched_file {
    char stem[24];
    gw_api api;
} gwi_watched_file;

/* The library that the text starts with, as in libcudnn.so.9, libcudnn_ops.so.9, or a wheel's
 * libcudnn-1f2e3d4c.so.9. NULL for any other. */
static inline const gwi_watched_file *gwi_watched_file_at(const char *text) {
    static const gwi_watched_file files[] = {
#include "watch/libraries/files.inc"
        {"", GW_API_GPUWHY}};
    for (const gwi_watched_file *it = files; *it->stem; it++) {
        size_t length = strlen(it->stem);
        if (strncmp(text, it->stem, length) == 0 && text[length] && strchr(".-_", text[length]))
            return it;
    }
    return NULL;
}

/* Whether it starts with any library of catalog/libraries.toml, of which only some are watched. */
static inline bool gwi_gpu_library_at(const char *text) {
    static const char names[][24] = {
#include "watch/libraries/names.inc"
        ""};
    for (size_t i = 0; *names[i]; i++) {
        size_t length = strcspn(names[i], "*");
        if (strncmp(text, names[i], length) == 0 &&
            (names[i][length] || text[length] == '.' || text[length] == '-'))
            return true;
    }
    return false;
}

#endif
