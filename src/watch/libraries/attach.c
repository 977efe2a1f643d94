/* The library's own table of symbols, in memory, gets the stubs' addresses. So every later lookup
 * finds a stub: a lazy call, another module's relocation, and dlsym. Only the modules that were
 * loaded with it have looked already, and their slots are rewritten. */
#include "watch/libraries/attach.h"

#include "base/numbers.h"
#include "watch/channel.h"
#include "watch/libraries/arguments.h"
#include "watch/libraries/files.h"
#include "watch/modules.h"

#include <sys/mman.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

static size_t stubs_in_use;       /* some of which may be free again */
static uintptr_t lowest, highest; /* of the functions that have just got stubs */
static gwi_ref paths[GW_API_COUNT_];

const char *gwi_path_of_attached(gw_api api) {
    return paths[api] ? gwi_kept_text(paths[api]) : NULL;
}

/* A library that has just been loaded at `bias` has taken the place of any that was there. */
static void free_stubs_of_unloaded(uintptr_t bias) {
    uintptr_t living = bias;
    for (gwi_stub *it = gwi_stubs; it < gwi_stubs + stubs_in_use; it++) {
        gwi_module module;
        if (it->real && it->bias != bias &&
            (it->bias == living || (gwi_module_at(it->real, &module) && module.bias == it->bias)))
            living = it->bias;
        else
            it->real = 0;
    }
}

/* A stub keeps its function for good, since sites are remembered by the address of its name. */
static gwi_stub *free_stub_from(gwi_stub *it, const gwi_function *function) {
    while (it < gwi_stubs + stubs_in_use && (it->real || it->function != function))
        it++;
    if (it == gwi_stubs + GWI_MOST_STUBS)
        return NULL;
    stubs_in_use += it == gwi_stubs + stubs_in_use;
    return it;
}

static bool is_function(const ElfW(Sym) * symbol) {
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

static bool has_stubs(const gwi_module *module, gwi_symbols symbols) {
    for (size_t i = 0; i < symbols.count; i++) {
        if (is_function(&symbols.list[i]) && gwi_stub_at(module->bias + symbols.list[i].st_value))
            return true;
    }
    return false;
}

static void give_stubs(const gwi_module *module, gw_api api) {
    gwi_symbols symbols = gwi_symbols_of(module);
    if (has_stubs(module, symbols))
        return;
    if (gwi_can_find_modules())
        free_stubs_of_unloaded(module->bias);
    paths[api] = gwi_keep_name(module->name);
    bool can_write = gwi_protect_symbols(module, PROT_WRITE);
    gwi_stub *stub = gwi_stubs;
    for (ElfW(Sym) *it = symbols.list; can_write && it < symbols.list + symbols.count; it++) {
        const gwi_function *function =
            is_function(it) ? gwi_function_of_symbol(symbols.names + it->st_name) : NULL;
        if (!function || function->api != api)
            continue;
        if (!(stub = free_stub_from(stub, function)))
            break;
        *stub = (gwi_stub){module->bias + it->st_value, module->bias, function,
                           .name = gwi_name_of_function(function)};
        gwi_measure_parameters(stub);
        lowest = gwi_min(lowest, stub->real);
        highest = stub->real > highest ? stub->real : highest;
        __atomic_store_n(&it->st_value, gwi_address_of_stub(stub) - module->bias, __ATOMIC_RELEASE);
    }
    if (!can_write || !stub)
        gwi_run->blind_libraries |= 1u << api;
    gwi_protect_symbols(module, 0);
}

static uintptr_t stub_for(const char *symbol, uintptr_t address) {
    const gwi_function *function =
        address >= lowest && address <= highest ? gwi_function_of_symbol(symbol) : NULL;
    for (const gwi_stub *it = gwi_stubs; function && it < gwi_stubs + stubs_in_use; it++) {
        if (it->real == address && it->function == function)
            return gwi_address_of_stub(it);
    }
    return 0;
}

void gwi_attach_to(const struct dl_phdr_info *modules, size_t count) {
    lowest = UINTPTR_MAX;
    highest = 0;
    for (size_t i = 0; i < count; i++) {
        const gwi_watched_file *file = gwi_watched_file_at(basename(modules[i].dlpi_name));
        gwi_module module = gwi_module_of(&modules[i]);
        if (file)
            give_stubs(&module, file->api);
    }
    for (size_t i = 0; highest && i < count; i++) {
        gwi_module module = gwi_module_of(&modules[i]);
        gwi_redirect(&module, stub_for);
    }
}

/* Programs find a library's folder by asking where one of its functions is. */
int gwi_describe_address(const void *address, Dl_info *info, void **more, int flags,
                         gwi_describer *real) {
    const gwi_stub *stub = gwi_stub_at((uintptr_t)address);
    uintptr_t code = stub && stub->real ? stub->real : (uintptr_t)address;
    int found = real((const void *)code, info, more, flags);
    gwi_module module;
    if (!found || !gwi_watched_file_at(basename(info->dli_fname)) || !gwi_module_at(code, &module))
        return found;
    gwi_symbols symbols = gwi_symbols_of(&module);
    for (ElfW(Sym) *it = symbols.list; it < symbols.list + symbols.count; it++) {
        const gwi_stub *own = gwi_stub_at(module.bias + it->st_value);
        if (!own || (stub ? own != stub : code - own->real >= it->st_size))
            continue;
        info->dli_sname = symbols.names + it->st_name;
        info->dli_saddr = (void *)(stub ? (uintptr_t)address : own->real);
        if (flags == RTLD_DL_SYMENT)
            *more = it;
    }
    return found;
}

gwi_any_function *gwi_function_in(const gwi_module *module, const char *symbol) {
    gwi_symbols symbols = gwi_symbols_of(module);
    for (const ElfW(Sym) *it = symbols.list; it < symbols.list + symbols.count; it++) {
        if (!is_function(it) || strcmp(symbols.names + it->st_name, symbol) != 0)
            continue;
        const gwi_stub *stub = gwi_stub_at(module->bias + it->st_value);
        return (gwi_any_function *)(stub ? stub->real : module->bias + it->st_value);
    }
    return NULL;
}

gwi_any_function *gwi_function_beside(const gwi_library_call *call, const char *symbol) {
    gwi_module module;
    return gwi_module_at(gwi_stub_of(call)->real, &module) ? gwi_function_in(&module, symbol)
                                                           : NULL;
}

/* NOLINTEND(performance-no-int-to-ptr) */
