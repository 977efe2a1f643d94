/* Paths, and the small files and variables in which a system describes itself. A function that
 * takes `first` and `second` joins them into one path. */
#ifndef GWI_BASE_FILES_H
#define GWI_BASE_FILES_H

#include "base/string_list.h"

#include <glob.h>
#include <limits.h>
#include <stdint.h>

/* Copies a text into an array, and cuts what does not fit. */
#define GWI_KEEP(array, text) gwi_keep(array, sizeof(array), text, SIZE_MAX)
void gwi_keep(char *kept, size_t capacity, const char *text, size_t most);

/* The two joined, or an empty path if that is too long. */
typedef struct gwi_path {
    char text[PATH_MAX];
} gwi_path;
gwi_path gwi_join(const char *first, const char *second);

bool gwi_exists(const char *first, const char *second);

/* The start of the file, ended by NUL. If it cannot be read, false, errno and an empty text. */
bool gwi_read_file(const char *first, const char *second, char *text, size_t capacity);

/* The sorted paths that fit `pattern` after `folder`, which is taken literally. Use globfree. */
glob_t gwi_glob(const char *folder, const char *pattern);

/* The entries of a variable such as PATH. An empty entry is the working folder. */
gwi_strings gwi_paths_in(const char *variable, const char *separators);

/* The file that a shell would run, past any links, or NULL. Free it. The callback may be NULL. */
char *gwi_find_program(const char *name, void (*before_reading)(const char *folder));

/* The variable, unless it is unset or empty. */
const char *gwi_variable_value(const char *name);

#endif
