/* What the back ends share. */
#include "device/backend.h"

#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

gw_status gwi_no_host_memory(const char *purpose, size_t size) {
    return gw_set_requested(gwi_fail(GW_OUT_OF_MEMORY, "the host has no memory for %s", purpose),
                            size);
}

gw_status gwi_foreign_handle(const char *role, const char *maker) {
    return gwi_fix(gwi_broke_as(GW_API_GPUWHY, GW_DIFFERENT_DEVICES, GWI_RULE_SAME_CONTEXT,
                                "%s belongs to another context than the device's", role),
                   "make it with `%s` in the device's context, or adopt the context that it has",
                   maker);
}

gw_status gwi_require_symbols(const gwi_library *library, size_t count) {
    const char *lacking = gwi_lacking_symbol(library, count);
    if (!lacking)
        return gw_ok();
    char path[PATH_MAX];
    gwi_library_path(library, path);
    return gwi_broke(GWI_RULE_LIBRARY_TOO_OLD, "%s lacks the function %s", path, lacking);
}

void gwi_name_device(gwi_listing *listing) {
    listing->info.id = listing->id;
    listing->info.name = listing->name;
    listing->info.driver = listing->driver;
}

gw_status gwi_add_listing(gwi_listings *found, const gwi_listing *listing) {
    size_t size = (found->count + 1) * sizeof *listing;
    gwi_listing *grown = realloc(found->devices, size);
    if (!grown)
        return gwi_no_host_memory("the list of devices", size);
    found->devices = grown;
    grown[found->count++] = *listing;
    return gw_ok();
}

gw_status gwi_add_kernel(gw_program *program, const char *name, size_t name_length,
                         const char *symbol, size_t symbol_length) {
    size_t count = program->kernel_count;
    if ((count & (count - 1)) == 0) { /* the room doubles at each power of two */
        size_t size = (count ? 2 * count : 1) * sizeof(gw_kernel);
        gw_kernel *grown = realloc(program->kernels, size);
        if (!grown)
            return gwi_no_host_memory("a program's kernels", size);
        program->kernels = grown;
    }
    gw_kernel *kernel = &program->kernels[program->kernel_count++];
    *kernel = (gw_kernel){.program = program,
                          .name = strndup(name, name_length),
                          .symbol = strndup(symbol, symbol_length)};
    gw_device *device = program->device;
    kernel->limits = (gwi_kernel_limits){
        .api = device->backend->api, .name = kernel->name, .device = &device->listing.info};
    kernel->signature = (gwi_signature){.api = device->backend->api, .kernel = kernel->name};
    if (!kernel->name || !kernel->symbol)
        return gwi_no_host_memory("a kernel's name", symbol_length + 1);
    return gw_ok();
}

gw_status gwi_set_parameter_count(gw_kernel *kernel, size_t count) {
    free(kernel->signature.parameters);
    free(kernel->values);
    kernel->signature.count = count;
    kernel->signature.parameters = calloc(count + 1, sizeof(gwi_parameter));
    kernel->values = calloc(count + 1, sizeof(void *));
    if (!kernel->signature.parameters || !kernel->values)
        return gwi_no_host_memory("a kernel's parameters", (count + 1) * sizeof(gwi_parameter));
    return gw_ok();
}
