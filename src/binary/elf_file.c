#include "binary/elf_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_CALLEES = 2048,
    CALL = 0xE8, /* each is followed by the distance from the next instruction, in four bytes */
    JUMP = 0xE9
};

gwi_elf *gwi_open_elf(const char *path) {
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(file);
    return elf;
}

void gwi_close_elf(gwi_elf *elf) {
    elf_end(elf);
}

/* A section of entries that have names. */
typedef struct table {
    Elf *elf;
    Elf_Data *data; /* NULL if there is none */
    size_t names;
} table;

static table table_of(Elf *elf, Elf64_Word type) {
    GElf_Shdr header;
    for (Elf_Scn *it = NULL; elf && (it = elf_nextscn(elf, it));) {
        if (gelf_getshdr(it, &header) && header.sh_type == type)
            return (table){elf, elf_getdata(it, NULL), header.sh_link};
    }
    return (table){0};
}

static const char *name_at(table in, size_t offset) {
    const char *name = elf_strptr(in.elf, in.names, offset);
    return name ? name : "";
}

static const char *find_dynamic(Elf *elf, Elf64_Sxword tag, const char *pattern) {
    table entries = table_of(elf, SHT_DYNAMIC);
    GElf_Dyn it;
    for (int i = 0; entries.data && gelf_getdyn(entries.data, i, &it); i++) {
        if (it.d_tag == tag && fnmatch(pattern, name_at(entries, it.d_un.d_val), 0) == 0)
            return name_at(entries, it.d_un.d_val);
    }
    return NULL;
}

const char *gwi_elf_needs(gwi_elf *elf, const char *pattern) {
    return find_dynamic(elf, DT_NEEDED, pattern);
}

/* Returns its name, or NULL after the last. */
static const char *next_function(table in, int *index, const char *pattern, GElf_Sym *found) {
    while (in.data && gelf_getsym(in.data, (*index)++, found)) {
        const char *name = name_at(in, found->st_name);
        if (GELF_ST_TYPE(found->st_info) == STT_FUNC && fnmatch(pattern, name, 0) == 0)
            return name;
    }
    return NULL;
}

bool gwi_elf_has_function(gwi_elf *elf, gwi_symbol_kind kind, const char *pattern) {
    table functions = table_of(elf, kind == GWI_INTERNAL ? SHT_SYMTAB : SHT_DYNSYM);
    GElf_Sym it;
    for (int i = 0; next_function(functions, &i, pattern, &it);) {
        if ((it.st_shndx == SHN_UNDEF) == (kind == GWI_IMPORTED))
            return true;
    }
    return false;
}

static const unsigned char *code_of(Elf *elf, const GElf_Sym *function) {
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(elf, function->st_shndx);
    const Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    uint64_t offset = data ? function->st_value - header.sh_addr : 0;
    bool is_inside =
        data && data->d_buf && offset <= data->d_size && function->st_size <= data->d_size - offset;
    return is_inside ? (const unsigned char *)data->d_buf + offset : NULL;
}

static bool calls_one_of(Elf *elf, const GElf_Sym *caller, const uint64_t *callees, size_t count) {
    const unsigned char *code = code_of(elf, caller);
    int32_t distance;
    for (size_t next = 1 + sizeof distance; code && next <= caller->st_size; next++) {
        const unsigned char *at = code + next - sizeof distance;
        memcpy(&distance, at, sizeof distance);
        for (size_t i = 0; (at[-1] == CALL || at[-1] == JUMP) && i < count; i++) {
            if (caller->st_value + next + (uint64_t)(int64_t)distance == callees[i])
                return true;
        }
    }
    return false;
}

bool gwi_elf_calls(gwi_elf *elf, const char *pattern, bool (*is_the_librarys)(const char *name)) {
    table functions = table_of(elf, SHT_SYMTAB);
    GElf_Ehdr header;
    if (!functions.data || !gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64)
        return false;
    uint64_t callees[MOST_CALLEES];
    size_t count = 0;
    GElf_Sym it;
    const char *name;
    for (int i = 0; count < MOST_CALLEES && (name = next_function(functions, &i, pattern, &it));) {
        if (is_the_librarys(name))
            callees[count++] = it.st_value;
    }
    for (int i = 0; count > 0 && (name = next_function(functions, &i, "*", &it));) {
        if (!is_the_librarys(name) && calls_one_of(elf, &it, callees, count))
            return true;
    }
    return false;
}

bool gwi_elf_find(gwi_elf *elf, const char *words, char *after, size_t capacity) {
    size_t size = 0, length = strlen(words);
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    const char *at = bytes ? memmem(bytes, size, words, length) : NULL;
    size_t left = at ? size - (size_t)(at - bytes) - length : 0;
    if (at)
        snprintf(after, capacity, "%.*s", (int)(left < capacity ? left : capacity), at + length);
    return at;
}
