#include "binary/library_search.h"

#include "base/files.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

/* In each of its formats, the cache holds every path as a string that NUL ends. */
gwi_strings gwi_cached_libraries(const char *root) {
    FILE *cache = fopen(gwi_join(root, "/etc/ld.so.cache").text, "re");
    gwi_strings paths = {0};
    char *string = NULL;
    size_t capacity = 0;
    while (cache && getdelim(&string, &capacity, '\0', cache) > 0) {
        if (*string == '/')
            argz_add(&paths.text, &paths.size, string);
    }
    free(string);
    if (cache)
        fclose(cache);
    return paths;
}

gwi_strings gwi_loaders_folders(void) {
    void *self = dlopen(NULL, RTLD_LAZY);
    gwi_strings folders = {0};
    Dl_serinfo size;
    Dl_serinfo *told = dlinfo(self, RTLD_DI_SERINFOSIZE, &size) ? NULL : malloc(size.dls_size);
    if (!told)
        return folders;
    *told = size;
    const Dl_serpath *each = told->dls_serpath;
    unsigned count = dlinfo(self, RTLD_DI_SERINFO, told) == 0 ? told->dls_cnt : 0;
    for (unsigned i = 0; i < count; i++)
        gwi_add_string(&folders, each[i].dls_name);
    free(told);
    return folders;
}

bool gwi_has_other_word_size(const char *file) {
    char head[EI_NIDENT] = "";
    gwi_read_file(file, "", head, sizeof head);
    return strncmp(head, ELFMAG, SELFMAG) == 0 &&
           head[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
}
