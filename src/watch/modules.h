/* The program and its loaded libraries. None of this takes the loader's lock, which the program may
 * hold, and which the child of a fork may have inherited locked. */
#ifndef GWI_WATCH_MODULES_H
#define GWI_WATCH_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct gwi_module {
    const char *name; /* as it was loaded; empty for the program */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
} gwi_module;

static inline gwi_module gwi_module_of(const struct dl_phdr_info *it) {
    return (gwi_module){it->dlpi_name, it->dlpi_addr, it->dlpi_phdr, it->dlpi_phnum};
}

/* Comes before the others. */
void gwi_prepare_modules(void);

/* Whether the unwinder and gwi_module_at can be used. A build for a glibc before 2.35 needs that
 * lock for them after all, and so does without them after a fork. */
bool gwi_can_find_modules(void);

bool gwi_module_at(uintptr_t address, gwi_module *found);

/* The segment that holds the address, or NULL. */
const ElfW(Phdr) * gwi_segment_at(const gwi_module *module, uintptr_t address);

/* Whether it links a function of this name, with or without a suffix such as _v2. Stripping does
 * not change the answer. */
bool gwi_imports(const gwi_module *module, const char *function);

/* Makes its calls through the loader's slots go elsewhere. The replacer gets each symbol with the
 * address that the module has for it, and returns the new one, or 0. */
typedef uintptr_t gwi_replacer(const char *symbol, uintptr_t address);
void gwi_redirect(const gwi_module *module, gwi_replacer *replacement_for);

/* What the loader looks in. */
typedef struct gwi_symbols {
    ElfW(Sym) * list;
    size_t count;
    const char *names;
} gwi_symbols;

gwi_symbols gwi_symbols_of(const gwi_module *module);

/* Gives their pages the protection that they were loaded with, and `more`. */
bool gwi_protect_symbols(const gwi_module *module, int more);

#endif
