/* Reading the small files in which a system describes itself. */
#ifndef GWI_DOCTOR_GATHER_FILES_H
#define GWI_DOCTOR_GATHER_FILES_H

#include <gpuwhy/base.h>

#include <glob.h>
#include <limits.h>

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

/* The variable, unless it is unset or empty. */
const char *gwi_variable_value(const char *name);

#endif
