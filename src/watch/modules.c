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
    gwi_module module = gwi_module_of(it);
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

/* GNU's table of hashes has no count. The last symbol ends the chain of the highest bucket. */
static size_t count_symbols(const gwi_module *module) {
    const uint32_t *old = dynamic_table(module, DT_HASH), *gnu = dynamic_table(module, DT_GNU_HASH);
    if (old || !gnu)
        return old ? old[1] : 0;
    const uint32_t *buckets = (const uint32_t *)((const uintptr_t *)(gnu + 4) + gnu[2]);
    uint32_t last = 0;
    for (uint32_t i = 0; i < gnu[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last >= gnu[1] && !(buckets[gnu[0] + last - gnu[1]] & 1))
        last++;
    return last + 1;
}

gwi_symbols gwi_symbols_of(const gwi_module *module) {
    return (gwi_symbols){(ElfW(Sym) *)dynamic_table(module, DT_SYMTAB), count_symbols(module),
                         dynamic_table(module, DT_STRTAB)};
}

/* The table may share its pages with code, which must stay executable. */
bool gwi_protect_symbols(const gwi_module *module, int more) {
    gwi_symbols symbols = gwi_symbols_of(module);
    uintptr_t start = (uintptr_t)symbols.list, end = (uintptr_t)(symbols.list + symbols.count);
    const ElfW(Phdr) *segment = gwi_segment_at(module, start);
    start -= start % getauxval(AT_PAGESZ);
    return segment && mprotect((void *)start, end - start,
                               more | PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                                   (segment->p_flags & PF_X ? PROT_EXEC : 0)) == 0;
}

/* Goes through the places where the loader has put the address of a symbol. */
typedef struct imports {
    const gwi_module *module;
    const ElfW(Sym) * symbols;
    const char *names;
    size_t table;
    const ElfW(Rela) * next, *end;

    const char *name;
    uintptr_t *slot;
    bool is_own;
} imports;

static imports imports_of(const gwi_module *module) {
    return (imports){module, dynamic_table(module, DT_SYMTAB), dynamic_table(module, DT_STRTAB),
                     .table = 0};
}

static bool next_import(imports *it) {
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    for (;;) {
        while (it->next < it->end) {
            const ElfW(Rela) *own = it->next++;
            const ElfW(Sym) *symbol = &it->symbols[ELF64_R_SYM(own->r_info)];
            it->name = it->names + symbol->st_name;
            it->slot = (uintptr_t *)(it->module->bias + own->r_offset);
            it->is_own = symbol->st_shndx != SHN_UNDEF;
            if (symbol->st_name)
                return true;
        }
        if (!it->symbols || !it->names || it->table == GWI_COUNT(tables))
            return false;
        const ElfW(Sxword) *tags = tables[it->table++];
        const ElfW(Rela) *list = dynamic_table(it->module, tags[0]);
        if (!list)
            continue;
        /* Those that come first only add the bias, and a large library has millions. */
        it->next = list + (tags[0] == DT_RELA ? dynamic_value(it->module, DT_RELACOUNT) : 0);
        it->end = list + dynamic_value(it->module, tags[1]) / sizeof *list;
    }
}

bool gwi_imports(const gwi_module *module, const char *function) {
    size_t length = strlen(function);
    for (imports it = imports_of(module); next_import(&it);) {
        if (!it.is_own && strncmp(it.name, function, length) == 0 &&
            (!it.name[length] || it.name[length] == '_'))
            return true;
    }
    return false;
}

/* The loader makes the whole pages of the RELRO segment read-only. */
static bool protect_sealed(const gwi_module *module, int protection) {
    const ElfW(Phdr) *relro = segment_of_type(module, PT_GNU_RELRO);
    uintptr_t size = getauxval(AT_PAGESZ), start = relro ? module->bias + relro->p_vaddr : 0;
    uintptr_t end = relro ? (start + relro->p_memsz) / size * size : 0;
    start -= start % size;
    return start == end || mprotect((void *)start, end - start, protection) == 0;
}

void gwi_redirect(const gwi_module *module, gwi_replacer *replacement_for) {
    bool is_open = false;
    for (imports it = imports_of(module); next_import(&it);) {
        uintptr_t address = (uintptr_t)it.slot % sizeof *it.slot ? 0 : *it.slot;
        uintptr_t replacement = address ? replacement_for(it.name, address) : 0;
        const ElfW(Phdr) *segment = replacement ? gwi_segment_at(module, (uintptr_t)it.slot) : NULL;
        if (!segment || (segment->p_flags & (PF_W | PF_X)) != PF_W)
            continue;
        if (!is_open && !(is_open = protect_sealed(module, PROT_READ | PROT_WRITE)))
            return;
        __atomic_store_n(it.slot, replacement, __ATOMIC_RELEASE);
    }
    if (is_open)
        protect_sealed(module, PROT_READ);
}

/* NOLINTEND(performance-no-int-to-ptr) */
