/* Programs, and finding their kernels. */
#include "device/program.h"

#include "device/device.h"
#include "device/history.h"
#include "device/list.h"
#include "device/source.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

static void unload(void *object) {
    gw_program *program = object;
    program->device->backend->unload(program);
}

void gw_program_free(gw_program *program) {
    if (!program)
        return;
    gw_device *device = program->device;
    if (program->handle)
        gwi_clean_up(device, unload, program);
    pthread_mutex_lock(&device->lock);
    gwi_forget_program(&device->history, program);
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < program->kernel_count; i++) {
        gw_kernel *kernel = &program->kernels[i];
        free((char *)kernel->name);
        free((char *)kernel->symbol);
        free(kernel->signature.parameters);
        free(kernel->values);
    }
    free(program->kernels);
    free((char *)program->source.name);
    free((char *)program->source.text);
    free(program->whole_text);
    free(program->options);
    if (!program->internal)
        gwi_let_go(device);
    free(program);
}

static gw_status build(gw_program *program, const char *name, const char *source,
                       const char *options) {
    gw_device *device = program->device;
    GWI_TRY(gwi_keep_source(name, source, &program->source, &program->whole_text));
    program->options = strdup(options);
    if (!program->options)
        return gwi_no_host_memory("the build options", strlen(options));
    GWI_TRY(gwi_enter_context(device));
    gw_status status = device->backend->build(program);
    gwi_leave_context(device);
    /* Loading the code can bring an earlier kernel's fault to light. */
    if (gwi_poisons(status) && !gw_failed(gwi_begin(device)))
        gwi_end(device, status);
    return status;
}

gw_status gwi_build_internal(gw_device *device, const char *name, const char *source,
                             const char *options, gw_program **program) {
    if (!device->backend->build)
        return gwi_say_what_is_missing(gwi_broke(GWI_RULE_NO_COMPILER,
                                                 "%s is plain host memory, and builds no kernels",
                                                 device->listing.id));
    gw_program *made = calloc(1, sizeof *made);
    if (!made)
        return gwi_no_host_memory("a program", sizeof *made);
    made->device = device;
    made->internal = true;
    gw_status status = build(made, name && *name ? name : "source", source, options ? options : "");
    if (gw_failed(status)) {
        gw_program_free(made);
        gw_set_last(status);
    } else {
        *program = made;
    }
    return status;
}

gw_status gw_program_build(gw_device *device, const char *name, const char *source,
                           const char *options, gw_program **program) {
    if (!program)
        return gwi_null(__func__, "program");
    *program = NULL;
    if (!device || !source)
        return gwi_null(__func__, device ? "source" : "device");
    GWI_TRY(gwi_injected_function(__func__));
    gw_status status = gwi_build_internal(device, name, source, options, program);
    if (*program) {
        (*program)->internal = false;
        gwi_hold(device);
    }
    return status;
}

/* Overloaded CUDA kernels share a name, and are told apart by their mangled symbols. */
static gw_kernel *find(gw_program *program, const char *name, size_t *matches) {
    gw_kernel *found = NULL;
    for (size_t i = 0; i < program->kernel_count; i++) {
        gw_kernel *kernel = &program->kernels[i];
        if (strcmp(kernel->symbol, name) == 0)
            return kernel;
        if (strcmp(kernel->name, name) == 0)
            found = ++*matches == 1 ? kernel : NULL;
    }
    return found;
}

static GW_COLD_ gw_status not_found(const gw_program *program, const char *name, size_t matches) {
    size_t count = program->kernel_count;
    const char **names = calloc(count + 1, sizeof *names);
    if (!names)
        return gwi_no_host_memory("the kernels' names", (count + 1) * sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = matches ? program->kernels[i].symbol : program->kernels[i].name;
    gw_status status =
        gwi_no_such_kernel(program->device->backend->api, program->source.name, name, names, count);
    free(names);
    if (matches)
        gwi_add_why(status, "%zu of these are C++ functions named `%s`", matches, name);
    return status;
}

gw_status gw_program_kernel(gw_program *program, const char *name, gw_kernel **kernel) {
    if (!kernel)
        return gwi_null(__func__, "kernel");
    *kernel = NULL;
    if (!program || !name)
        return gwi_null(__func__, program ? "name" : "program");
    size_t matches = 0;
    gw_kernel *found = find(program, name, &matches);
    if (!found)
        return not_found(program, name, matches);
    gw_device *device = program->device;
    GWI_TRY(gwi_begin_function(__func__, device));
    GWI_TRY(gwi_end(device, found->handle ? gw_ok() : device->backend->prepare(found)));
    *kernel = found;
    return gw_ok();
}
