#include "base/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void gwi_keep(char *kept, size_t capacity, const char *text, size_t most) {
    snprintf(kept, capacity, "%.*s", (int)strnlen(text, most < capacity ? most : capacity), text);
}

gwi_path gwi_join(const char *first, const char *second) {
    gwi_path path;
    if (snprintf(path.text, sizeof path.text, "%s%s", first, second) >= (int)sizeof path.text)
        *path.text = '\0';
    return path;
}

bool gwi_exists(const char *first, const char *second) {
    return access(gwi_join(first, second).text, F_OK) == 0;
}

bool gwi_read_file(const char *first, const char *second, char *text, size_t capacity) {
    int file = open(gwi_join(first, second).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t length = 0;
    ssize_t got = -1;
    while (file >= 0 && (got = read(file, text + length, capacity - 1 - length)) > 0)
        length += (size_t)got;
    text[length] = '\0';
    if (file >= 0)
        close(file);
    return got == 0;
}

glob_t gwi_glob(const char *folder, const char *pattern) {
    glob_t found = {0};
    char *whole = malloc(2 * strlen(folder) + strlen(pattern) + 1), *end = whole;
    if (!whole)
        return found;
    for (; *folder; *end++ = *folder++) {
        if (strchr("*?[\\", *folder))
            *end++ = '\\';
    }
    memcpy(end, pattern, strlen(pattern) + 1);
    glob(whole, 0, NULL, &found);
    free(whole);
    return found;
}

gwi_strings gwi_paths_in(const char *variable, const char *separators) {
    gwi_strings folders = {0};
    for (const char *at = gwi_variable_value(variable); at;) {
        char folder[PATH_MAX];
        size_t length = strcspn(at, separators);
        gwi_keep(folder, sizeof folder, at, length);
        gwi_add_string(&folders, length ? folder : ".");
        at = at[length] ? at + length + 1 : NULL;
    }
    return folders;
}

char *gwi_find_program(const char *name, void (*before_reading)(const char *folder)) {
    if (strchr(name, '/'))
        return realpath(name, NULL);
    gwi_strings folders = gwi_paths_in("PATH", ":");
    char *found = NULL;
    GWI_EACH_STRING(folder, folders) {
        if (before_reading)
            before_reading(folder);
        gwi_path path = gwi_join(gwi_join(folder, "/").text, name);
        if (access(path.text, X_OK) == 0 && (found = realpath(path.text, NULL)))
            break;
    }
    free(folders.text);
    return found;
}

const char *gwi_variable_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
