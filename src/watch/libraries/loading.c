/* dlopen's result is not seen. So each request counts as unmet until a library of its kind loads.
 */
#include "watch/libraries/loading.h"

#include "watch/cuda/thread.h"
#include "watch/libraries/files.h"
#include "watch/modules.h"
#include "watch/requests.h"

enum {
    HASH_LENGTH = 8
};

/* Up to ".so", and without the hash that a wheel's copy has. */
static size_t stem_length(const char *file) {
    size_t length = strcspn(file, "."), bare = length - HASH_LENGTH - 1;
    bool has_hash = length > HASH_LENGTH && file[bare] == '-' &&
                    strspn(file + bare + 1, "0123456789abcdef") == HASH_LENGTH;
    return has_hash ? bare : length;
}

static bool is_of_kind(gwi_ref kept, const char *path) {
    const char *one = basename(gwi_kept_text(kept)), *other = basename(path);
    size_t length = stem_length(one);
    return kept && length == stem_length(other) && strncmp(one, other, length) == 0;
}

static bool is_the_driver(const char *path) {
    const gwi_watched_file *file = gwi_watched_file_at(basename(path));
    return file && file->api == GW_API_CUDA;
}

static void meet_requests_with(gwi_ref library) {
    const char *path = gwi_kept_text(library);
    GWI_EACH_REQUEST(it) {
        if (is_of_kind(it->name, path) && is_the_driver(path))
            it->driver = library;
        else if (is_of_kind(it->name, path))
            *it = (gwi_request){0};
    }
}

static bool is_still_there(const struct gwi_loaded_library *library) {
    gwi_module module;
    return library->path && gwi_module_at(library->address, &module) &&
           strcmp(module.name, gwi_kept_text(library->path)) == 0;
}

static gwi_ref loaded_like(const char *path) {
    const struct gwi_loaded_library *all = gwi_followed_process()->facts.loading.libraries;
    for (size_t i = 0; i < GWI_MOST_LIBRARIES; i++) {
        if (is_of_kind(all[i].path, path) && is_still_there(&all[i]))
            return all[i].path;
    }
    return 0;
}

static void add_library(const struct dl_phdr_info *module) {
    struct gwi_loaded_library *all = gwi_followed_process()->facts.loading.libraries, *place = NULL;
    gwi_ref path = gwi_keep_name(module->dlpi_name);
    for (size_t i = GWI_MOST_LIBRARIES; i-- > 0;) {
        if (all[i].path == path || !is_still_there(&all[i]))
            (place = &all[i])->path = 0;
    }
    if (place)
        *place = (struct gwi_loaded_library){path, module->dlpi_addr};
    meet_requests_with(path);
}

void gwi_note_loaded(const struct dl_phdr_info *modules, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (gwi_gpu_library_at(basename(modules[i].dlpi_name)))
            add_library(&modules[i]);
    }
}

/* A watched library opens the driver also for work on the host, and the hook sees the call that
 * fails for lack of it. The driver's parts are optional, and the watcher's requests are its own. */
static bool is_beside_the_point(const char *name, const char *caller) {
    const gwi_cuda_thread *thread = gwi_this_thread.cuda;
    bool is_part = strstr(name, "libnvidia-") || strstr(name, "libcudadebugger");
    return (thread && thread->muted) || (is_part && gwi_gpu_library_at(basename(caller))) ||
           (is_the_driver(name) && gwi_watched_file_at(basename(caller)));
}

/* Of several names that one place tries, the first is the one that it wants most. */
static void add(const char *name, const char *opened, const char *refusal, const void *caller) {
    gwi_module module = {.name = ""};
    gwi_module_at((uintptr_t)caller, &module);
    if (is_beside_the_point(name, module.name))
        return;
    gwi_ref site = gwi_site_here(&gwi_this_thread.sites, "", NULL, GWI_WANTED);
    GWI_EACH_REQUEST(it) {
        if (it->site == site && is_of_kind(it->name, name)) {
            it->at = gwi_now();
            return;
        }
    }
    gwi_add_request((gwi_request){.site = site,
                                  .name = gwi_keep_name(name),
                                  .opened = gwi_keep_name(opened),
                                  .caller = gwi_keep_name(module.name),
                                  .refusal = refusal ? gwi_keep_name(refusal) : 0});
    gwi_await_exception();
}

/* If it has such a library and this name fails all the same, dlerror tells. */
void gwi_note_request(const char *name, const void *caller) {
    gwi_ref library = loaded_like(name);
    if (!library || is_the_driver(name))
        add(name, name, NULL, caller);
    if (library)
        meet_requests_with(library);
}

/* The message starts with the file that is at fault. A failure of dlsym has one too. */
void gwi_note_refusal(const char *message, const char *opened, const void *caller) {
    char name[PATH_MAX];
    const char *reason = strstr(message, ": ");
    snprintf(name, sizeof name, "%.*s", reason ? (int)(reason - message) : 0, message);
    if (!reason || !gwi_gpu_library_at(basename(name)) ||
        ((strstr(reason, "undefined symbol") || is_the_driver(name)) && loaded_like(name)))
        return;
    bool is_known = false;
    GWI_EACH_REQUEST(it) {
        if (!is_of_kind(it->name, name) || !is_of_kind(it->opened, opened))
            continue;
        is_known = true;
        if (!it->refusal && strcmp(gwi_kept_text(it->opened), opened) == 0)
            it->refusal = gwi_keep_name(message);
    }
    if (!is_known || !gwi_gpu_library_at(basename(opened)))
        add(name, opened, message, caller);
}
