/* Questions about a program's or a library's file, answered by libelf. */
#ifndef GWI_BINARY_ELF_FILE_H
#define GWI_BINARY_ELF_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Elf gwi_elf;

/* NULL if it is no ELF file. The others take NULL, and find nothing. */
gwi_elf *gwi_open_elf(const char *path);
void gwi_close_elf(gwi_elf *elf);

/* The first library that it needs itself and that fits the shell pattern, or NULL. */
const char *gwi_elf_needs(gwi_elf *elf, const char *pattern);

typedef enum gwi_symbol_kind {
    GWI_IMPORTED,
    GWI_EXPORTED,
    GWI_INTERNAL /* a stripped file has none */
} gwi_symbol_kind;

bool gwi_elf_has_function(gwi_elf *elf, gwi_symbol_kind kind, const char *pattern);

/* Whether a function that is not the library's calls one that fits `pattern`. It needs internal
 * symbols, and reads only the code of x86-64. */
bool gwi_elf_calls(gwi_elf *elf, const char *pattern, bool (*is_the_librarys)(const char *name));

/* The text after the first `words` anywhere in the file, cut to fit. False if there are none. */
bool gwi_elf_find(gwi_elf *elf, const char *words, char *after, size_t capacity);

#endif
