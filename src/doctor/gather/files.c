#include "doctor/gather/files.h"

#include "error/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void gwi_keep(char *kept, size_t capacity, const char *text, size_t most) {
    gwi_text out = gwi_text_in(kept, capacity);
    gwi_put_bytes(&out, text, strnlen(text, most));
    gwi_finish(&out);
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
    char whole[2 * PATH_MAX];
    gwi_text text = gwi_text_in(whole, sizeof whole);
    for (; *folder; folder++)
        gwi_putf(&text, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    gwi_put(&text, pattern);
    glob_t found = {0};
    if (gwi_finish(&text) < sizeof whole)
        glob(whole, 0, NULL, &found);
    return found;
}

const char *gwi_variable_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
