/* Where the dynamic loader looks for this process's libraries. */
#ifndef GWI_BINARY_LIBRARY_SEARCH_H
#define GWI_BINARY_LIBRARY_SEARCH_H

#include "base/string_list.h"

/* The paths in /etc/ld.so.cache under `root`. */
gwi_strings gwi_cached_libraries(const char *root);

gwi_strings gwi_loaders_folders(void);

/* The loader passes over such a library. */
bool gwi_has_other_word_size(const char *file);

#endif
