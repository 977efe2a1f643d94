#include "binary/symbols.h"

#include "vendor/library.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    DEEPEST_NESTING = 64,
    MOST_OPEN = 32 /* each holds memory and descriptors, and a suite may run thousands */
};

typedef struct opened {
    struct stat file;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
} opened;

/* A run may build another program under the same name. */
static bool is_unchanged(const struct stat *old, const struct stat *now) {
    return old->st_dev == now->st_dev && old->st_ino == now->st_ino &&
           old->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           old->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static Dwfl_Module *open_module(const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    static opened all[MOST_OPEN];
    static size_t oldest;
    struct stat file;
    if (stat(path, &file) != 0)
        return NULL;
    for (opened *it = all; it < all + MOST_OPEN; it++) {
        if (it->session && is_unchanged(&it->file, &file))
            return it->module;
    }
    opened *made = &all[oldest++ % MOST_OPEN];
    dwfl_end(made->session);
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers */
    *made = (opened){.file = file, .session = dwfl_begin(&callbacks)};
    if (made->session) {
        made->module = dwfl_report_elf(made->session, path, path, -1, 0, true);
        dwfl_report_end(made->session, NULL, NULL);
    }
    return made->module;
}

/* libstdc++ is not linked: the doctor's probes are forks of the command, and a driver that brings a
 * newer copy of its own would find the system's loaded already. */
char *gwi_demangle(const char *symbol) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    static const char *const symbols[] = {"__cxa_demangle", NULL};
    static gwi_library cxx = {.stem = "libstdc++.so", .symbols = symbols, .table = &demangle};
    bool can = strncmp(symbol, "_Z", 2) == 0 && gwi_load(&cxx, "libstdc++.so.6") && demangle;
    return can ? demangle(symbol, NULL, NULL, NULL) : NULL;
}

static void name_by_symbol(Dwfl_Module *module, uint64_t address, gwi_place *place) {
    const char *symbol = dwfl_module_addrname(module, address);
    char *plain = symbol ? gwi_demangle(symbol) : NULL;
    snprintf(place->function, sizeof place->function, "%s", plain ? plain : symbol ? symbol : "");
    free(plain);
}

/* libdw's own search needs .debug_aranges, which clang leaves out. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit) {
    Dwarf_Die split;
    uint8_t type;
    for (Dwarf_CU *it = NULL; dwarf_get_units(dwarf, it, &it, NULL, &type, unit, &split) == 0;) {
        if (dwarf_haspc(unit, address) > 0)
            return true;
    }
    return false;
}

/* Adds the functions that hold the address, the outermost first. */
static size_t find_functions(Dwarf_Die *parent, uint64_t address, Dwarf_Die *found, size_t room) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end && room > 0;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        size_t count = 0;
        if (dwarf_haspc(&child, address) > 0 && is_function)
            found[count++] = child;
        /* Namespaces hold functions, and gcc nests a lambda's class in the function around it. */
        count += find_functions(&child, address, found + count, room - 1);
        if (count > 0)
            return count;
    }
    return 0;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static void set_file(gwi_place *place, Dwarf_Die *unit, const char *file, Dwarf_Word line) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    bool joined = file && *file != '/' && folder && *folder == '/';
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", joined ? folder : "", joined ? "/" : "",
             file ? file : "");
    if (!strstr(path, "./") || !realpath(path, place->file))
        memcpy(place->file, path, sizeof path);
    place->line = (uint32_t)line;
}

static size_t places_in_unit(Dwarf_Die *unit, uint64_t address, gwi_place *places,
                             size_t capacity) {
    int line = 0;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    Dwarf_Files *files;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return 1;
    set_file(places, unit, dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)line);
    Dwarf_Die functions[DEEPEST_NESTING];
    size_t depth = find_functions(unit, address, functions, DEEPEST_NESTING), count = 1;
    for (; depth > 0; depth--, count++) {
        Dwarf_Die *function = &functions[depth - 1];
        const char *name = dwarf_diename(function);
        snprintf(places[count - 1].function, sizeof places->function, "%s", name ? name : "");
        if (depth == 1 || count == capacity)
            break;
        places[count] = (gwi_place){.module = places->module, .address = address};
        set_file(&places[count], unit,
                 dwarf_filesrc(files, number_in(function, DW_AT_call_file), NULL, NULL),
                 number_in(function, DW_AT_call_line));
    }
    return count;
}

size_t gwi_places_at(const char *path, uint64_t address, gwi_place *places, size_t capacity) {
    *places = (gwi_place){.module = path, .address = address};
    Dwfl_Module *module = open_module(path);
    if (!module)
        return 1;
    name_by_symbol(module, address, places);
    Dwarf_Addr bias;
    Dwarf_Die unit;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    if (!dwarf || !find_unit(dwarf, address - bias, &unit))
        return 1;
    return places_in_unit(&unit, address - bias, places, capacity);
}
