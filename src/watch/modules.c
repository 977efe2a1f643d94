#include "watch/modules.h"

#include "base/numbers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

const ElfW(Phdr) * gwi_segment_at(const gwi_module *module, uintptr_t address) {
    for (const ElfW(Phdr) *it = module->segments; it < module->segments + module->segment_count;
         it++) {
        if (it->p_type == PT_LOAD && address - module->bias - it->p_vaddr < it->p_memsz)
            return it;
    }
    return NULL;
}

#if __GLIBC_PREREQ(2, 35)

void gwi_prepare_modules(void) {}

bool gwi_can_find_modules(void) {
    return true;
}

bool gwi_module_at(uintptr_t address, gwi_module *found) {
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return false;
    *found =
        (gwi_module){.name = object.dlfo_link_map->l_name, .bias = object.dlfo_link_map->l_addr};
    const ElfW(Ehdr) *header = object.dlfo_map_start;
    if (!*found->name) { /* its segments may lie apart, and then each has its own start */
        found->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        found->segment_count = getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= getauxval(AT_PAGESZ)) {
        found->segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
        found->segment_count = header->e_phnum;
    }
    return true;
}

#else

static bool has_forked;

static void note_fork(void) {
    has_forked = true;
}

void gwi_prepare_modules(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

bool gwi_can_find_modules(void) {
    return !has_forked;
}

static int holds(struct dl_phdr_info *it, size_t size, void *data) {
    (void)size;
    gwi_module *wanted = data;
    gwi_module module = {it->dlpi_name, it->dlpi_addr, it->dlpi_phdr, it->dlpi_phnum};
    if (!gwi_segment_at(&module, wanted->bias))
        return 0;
    *wanted = module;
    return 1;
}

bool gwi_module_at(uintptr_t address, gwi_module *found) {
    found->bias = address;
    return !has_forked && dl_iterate_phdr(holds, found);
}

#endif

static const ElfW(Phdr) * segment_of_type(const gwi_module *module, ElfW(Word) type) {
    for (size_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    }
    return NULL;
}

static uintptr_t dynamic_value(const gwi_module *module, ElfW(Sxword) tag) {
    const ElfW(Phdr) *dynamic = segment_of_type(module, PT_DYNAMIC);
    const ElfW(Dyn) *it = dynamic ? (const ElfW(Dyn) *)(module->bias + dynamic->p_vaddr) : NULL;
    while (it && it->d_tag != DT_NULL && it->d_tag != tag)
        it++;
    return it && it->d_tag == tag ? it->d_un.d_val : 0;
}

/* The loader adds the bias itself wherever the dynamic section is writable. */
static const void *dynamic_table(const gwi_module *module, ElfW(Sxword) tag) {
    uintptr_t value = dynamic_value(module, tag);
    return (const void *)(!value || gwi_segment_at(module, value) ? value : module->bias + value);
}

/* Where the loader has put the function's address, or NULL. */
static void **slot_of(const gwi_module *module, const char *function) {
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    size_t length = strlen(function);
    for (size_t t = 0; symbols && names && t < GWI_COUNT(tables); t++) {
        const ElfW(Rela) *list = dynamic_table(module, tables[t][0]);
        size_t count = list ? dynamic_value(module, tables[t][1]) / sizeof *list : 0;
        /* Those that come first only add the bias, and a large library has millions. */
        for (size_t i = t == 0 ? 0 : dynamic_value(module, DT_RELACOUNT); i < count; i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(list[i].r_info)];
            const char *name = names + symbol->st_name;
            if (symbol->st_shndx == SHN_UNDEF && strncmp(name, function, length) == 0 &&
                (name[length] == '\0' || name[length] == '_'))
                return (void **)(module->bias + list[i].r_offset);
        }
    }
    return NULL;
}

bool gwi_imports(const gwi_module *module, const char *function) {
    return slot_of(module, function) != NULL;
}

/* The loader makes the whole pages of the RELRO segment read-only. */
void gwi_redirect(const gwi_module *module, const char *function, void (*replacement)(void)) {
    void **slot = slot_of(module, function);
    const ElfW(Phdr) *segment = gwi_segment_at(module, (uintptr_t)slot);
    const ElfW(Phdr) *relro = segment_of_type(module, PT_GNU_RELRO);
    if (!slot || !segment || (segment->p_flags & (PF_W | PF_X)) != PF_W)
        return;
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot / size * size;
    uintptr_t start = relro ? module->bias + relro->p_vaddr : 0;
    bool is_sealed = relro && page + size > start && page + size <= start + relro->p_memsz;
    if (mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((uintptr_t *)slot, (uintptr_t)replacement, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect((void *)page, size, PROT_READ);
}

/* NOLINTEND(performance-no-int-to-ptr) */
