/* The library that `gpuwhy run` preloads into every process. It defines no GPU function, and does
 * nothing until a GPU library is loaded or asked for. Then it loads the watcher. */
#include "watch/libraries/preload/preload.h"

#include "watch/libraries/files.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define WATCHER "libgpuwhy-watch.so"

static _Atomic(const gwi_loader_events *) watcher;

/* Another library's constructor may call these before this one's has run. */
static struct {
    void *(*dlopen)(const char *, int);
    char *(*dlerror)(void);
    int (*dladdr)(const void *, Dl_info *);
} next;

static void find(void *pointer, void *library, const char *name) {
    *(void **)pointer = dlsym(library, name);
}

static void find_next(void) {
    if (next.dladdr)
        return;
    find(&next.dlopen, RTLD_NEXT, "dlopen");
    find(&next.dlerror, RTLD_NEXT, "dlerror");
    find(&next.dladdr, RTLD_NEXT, "dladdr");
}

const char *gwi_preload_path(void) {
    Dl_info own;
    find_next();
    return next.dladdr(&next, &own) ? own.dli_fname : "";
}

static const gwi_loader_events *load_watcher(void) {
    if (watcher)
        return watcher;
    const char *own = gwi_preload_path();
    char path[PATH_MAX + sizeof WATCHER];
    memcpy(mempcpy(path, own, strnlen(own, (size_t)(basename(own) - own) % PATH_MAX)), WATCHER,
           sizeof WATCHER);
    const gwi_loader_events *(*start)(void) = NULL;
    void *library = next.dlopen(path, RTLD_NOW);
    if (library)
        find(&start, library, "gpuwhy_watch_libraries");
    if (start)
        return watcher = start();
    next.dlerror();
    return NULL;
}

typedef struct search {
    unsigned long long added, known; /* the loader's count of additions, now and the last time */
    size_t count, skipped;
    bool has_watched;
    struct dl_phdr_info *list;
} search;

static int count_module(struct dl_phdr_info *module, size_t size, void *data) {
    (void)size;
    search *it = data;
    it->added = module->dlpi_adds;
    it->count++;
    return it->added == it->known;
}

static int take_module(struct dl_phdr_info *module, size_t size, void *data) {
    (void)size;
    search *it = data;
    if (it->skipped > 0) {
        it->skipped--;
        return 0;
    }
    it->has_watched = it->has_watched || gwi_watched_file_at(basename(module->dlpi_name));
    if (it->list)
        *it->list++ = *module;
    return 0;
}

/* New modules are the last in the loader's list. If some have gone again, a few older ones pass for
 * new, which does no harm. */
static void look_at_new_modules(void) {
    static unsigned long long known;
    search all = {.known = known};
    if (!environ || dl_iterate_phdr(count_module, &all) != 0) /* libc has started, or not yet */
        return;
    size_t count = all.added - known < all.count ? (size_t)(all.added - known) : all.count;
    known = all.added;
    search recent = {.skipped = all.count - count};
    dl_iterate_phdr(take_module, &recent);
    if (!recent.has_watched)
        return;
    size_t size = count * sizeof(struct dl_phdr_info);
    void *list = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (list == MAP_FAILED)
        return;
    dl_iterate_phdr(take_module, &(search){.skipped = all.count - count, .list = list});
    if (load_watcher())
        watcher->were_loaded(list, count);
    munmap(list, size);
}

/* The start-up code of every shared library calls this, for gprof, if any module defines it. That
 * comes after all that one dlopen loads has been relocated, and before its constructors. A program
 * that is built for gprof has its own, and then only the libraries that it starts with are seen. */
EXPORTED void __gmon_start__(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
__attribute__((constructor)) static void start(void) {
    int saved_errno = errno;
    find_next();
    look_at_new_modules();
    errno = saved_errno;
}

void __gmon_start__(void) { /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
    int saved_errno = errno;
    look_at_new_modules();
    errno = saved_errno;
}

__attribute__((noinline)) static void announce(const char *name, int mode, const void *caller) {
    int saved_errno = errno;
    find_next();
    if (name && !(mode & RTLD_NOLOAD) && gwi_watched_file_at(basename(name)) && load_watcher())
        watcher->is_asked_for(name, mode, caller);
    errno = saved_errno;
}

/* The real one searches its caller's RUNPATH, so this must end in a jump, which the build sees to.
 */
EXPORTED void *dlopen(const char *name, int mode) {
    announce(name, mode, __builtin_return_address(0));
    return next.dlopen(name, mode);
}

static bool names_a_watched_library(const char *message) {
    while ((message = strstr(message, "lib")) && !gwi_watched_file_at(message))
        message++;
    return message != NULL;
}

EXPORTED char *dlerror(void) {
    static char *first; /* loading the watcher frees the loader's own copy */
    find_next();
    char *message = next.dlerror();
    if (!message || !names_a_watched_library(message))
        return message;
    int saved_errno = errno;
    char *copy = watcher ? NULL : strdup(message);
    if (copy)
        message = first = copy;
    if (watcher || (copy && load_watcher()))
        watcher->was_refused(message, __builtin_return_address(0));
    errno = saved_errno;
    return message;
}

EXPORTED int dladdr(const void *address, Dl_info *info) {
    find_next();
    return watcher ? watcher->describe(address, info, next.dladdr) : next.dladdr(address, info);
}
