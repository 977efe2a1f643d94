/* The library that `gpuwhy run` preloads into every process. It defines no GPU function, and does
 * nothing until a GPU library is loaded or asked for. Then it loads the watcher. */
#include "watch/libraries/preload/preload.h"

#include "watch/libraries/files.h"
#include "watch/modules.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define WATCHER "libgpuwhy-watch.so"

static _Atomic(const gwi_loader_events *) watcher;
static bool hears_of_modules; /* unless the program has its own __gmon_start__ */

GWI_EXPORTED void __gmon_start__(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

static struct {
    void *(*dlopen)(const char *, int);
    char *(*dlerror)(void);
    int (*dladdr)(const void *, Dl_info *);
    int (*dladdr1)(const void *, Dl_info *, void **, int);
} next;

#pragma weak dlvsym /* or a program that has musl for its C library could not start */

/* A tool that wraps dlsym makes RTLD_NEXT count from itself, which would lead back here. */
void gwi_real_dlsym(void *pointer, void *library, const char *name) {
    static void *(*real)(void *, const char *);
    if (!real && dlvsym)
        *(void **)&real = dlvsym(RTLD_NEXT, "dlsym", GWI_FIRST_GLIBC);
    *(void **)pointer = (real ? real : dlsym)(library, name);
}

/* Another library's constructor may need these before this one's has run. */
static void find_next(void) {
    if (next.dladdr)
        return;
    void (*first)(void);
    gwi_real_dlsym(&next.dladdr1, RTLD_NEXT, "dladdr1");
    gwi_real_dlsym(&first, RTLD_DEFAULT, "__gmon_start__");
    hears_of_modules = first == __gmon_start__;
    gwi_real_dlsym(&next.dlopen, RTLD_NEXT, "dlopen");
    gwi_real_dlsym(&next.dlerror, RTLD_NEXT, "dlerror");
    gwi_real_dlsym(&next.dladdr, RTLD_NEXT, "dladdr");
    if (!next.dladdr1) /* musl has none */
        next.dlerror();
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
    size_t folder = (size_t)(basename(own) - own);
    char path[folder + sizeof WATCHER];
    memcpy(mempcpy(path, own, folder), WATCHER, sizeof WATCHER);
    const gwi_loader_events *(*start)(void) = NULL;
    void *library = next.dlopen(path, RTLD_NOW);
    if (library)
        gwi_real_dlsym(&start, library, "gpuwhy_watch_libraries");
    if (start)
        watcher = start();
    else
        next.dlerror();
    return watcher;
}

typedef struct search {
    unsigned long long added, known; /* the loader's count of additions, now and the last time */
    size_t count, skipped;
    uintptr_t caller;
    bool has_caller, has_watched;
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
    const char *file = basename(module->dlpi_name);
    it->has_watched |= gwi_watched_file_at(file) || (watcher && gwi_gpu_library_at(file));
    gwi_module own = gwi_module_of(module);
    it->has_caller = it->has_caller || gwi_segment_at(&own, it->caller);
    if (it->list)
        *it->list++ = *module;
    return --it->count == 0;
}

/* New modules are the last in the loader's list. If some have gone again, a few older ones pass for
 * new, which does no harm. Unless the caller is one of them, they are another thread's, which may
 * still be relocating them. */
static void look_at_new_modules(uintptr_t caller) {
    static atomic_ullong known;
    search all = {.known = known};
    bool has_libc_started = known || __environ;
    if (!has_libc_started || dl_iterate_phdr(count_module, &all) != 0)
        return;
    size_t count = all.added - known < all.count ? (size_t)(all.added - known) : all.count;
    search recent = {.count = count, .skipped = all.count - count, .caller = caller}, kept = recent;
    dl_iterate_phdr(take_module, &recent);
    if (!recent.has_caller)
        return;
    known = all.added;
    find_next();
    if (!recent.has_watched)
        return;
    size_t size = count * sizeof(struct dl_phdr_info);
    void *list = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (list == MAP_FAILED)
        return;
    kept.list = list;
    dl_iterate_phdr(take_module, &kept);
    if (load_watcher())
        watcher->were_loaded(list, count - kept.count);
    munmap(list, size);
}

/* The start-up code of every shared library calls this, for gprof, if any module defines it. That
 * comes after all that one dlopen loads has been relocated, and before its constructors. A program
 * that is built for gprof has its own, and then only the libraries that it starts with are seen. */
void __gmon_start__(void) { /* NOLINT(bugprone-res*,cert-*) */
    int saved_errno = errno;
    look_at_new_modules((uintptr_t)__builtin_return_address(0));
    errno = saved_errno;
}

__attribute__((constructor)) static void start(void) {
    int saved_errno = errno;
    look_at_new_modules((uintptr_t)start);
    errno = saved_errno;
}

static void rewrite_dladdr(void) {
    Dl_info libc;
    if (!next.dladdr1 || !next.dladdr(*(void **)&next.dladdr1, &libc))
        return;
    const ElfW(Ehdr) *header = libc.dli_fbase;
    gwi_module module = {libc.dli_fname, (uintptr_t)header,
                         (const ElfW(Phdr) *)((char *)header + header->e_phoff), header->e_phnum};
    gwi_symbols symbols = gwi_symbols_of(&module);
    bool can_write = gwi_protect_symbols(&module, PROT_WRITE);
    for (ElfW(Sym) *it = symbols.list; can_write && it < symbols.list + symbols.count; it++) {
        uintptr_t address = module.bias + it->st_value;
        if (address == (uintptr_t)next.dladdr || address == (uintptr_t)next.dladdr1)
            it->st_value =
                (address == (uintptr_t)next.dladdr ? (uintptr_t)dladdr : (uintptr_t)dladdr1) -
                module.bias;
    }
    gwi_protect_symbols(&module, 0);
}

/* Only this library's dladdr knows the stubs. Python's ctypes and a deeply bound plug-in would find
 * the C library's own, so for them its table of symbols has to lead here. */
static void keep_dladdr_in_front(const char *name, int mode) {
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    if ((mode & RTLD_DEEPBIND || strstr(name, "libdl.so") || strstr(name, "libc.so")) &&
        !atomic_flag_test_and_set(&is_done))
        rewrite_dladdr();
}

/* The loader's message names a missing library, and not the file that needs it. Threads may garble
 * this, which costs only that detail. */
static volatile char last_opened[PATH_MAX];

static void remember(const char *name) {
    for (size_t i = 0; i < sizeof last_opened - 1 && (last_opened[i] = name[i]); i++)
        continue;
}

__attribute__((noinline)) static void announce(const char *name, int mode, const void *caller) {
    int saved_errno = errno;
    find_next();
    remember(name ? name : "");
    keep_dladdr_in_front(name ? name : "", mode);
    if (name && hears_of_modules && !(mode & RTLD_NOLOAD) && gwi_gpu_library_at(basename(name)) &&
        load_watcher())
        watcher->is_asked_for(name, mode, caller);
    errno = saved_errno;
}

/* The real one searches its caller's RUNPATH, so this must end in a jump, which the build sees to.
 */
GWI_EXPORTED void *dlopen(const char *name, int mode) {
    announce(name, mode, __builtin_return_address(0));
    return next.dlopen(name, mode);
}

static bool names_a_gpu_library(const char *message) {
    while ((message = strstr(message, "lib")) && !gwi_gpu_library_at(message))
        message++;
    return message != NULL;
}

GWI_EXPORTED char *dlerror(void) {
    static char *first; /* loading the watcher frees the loader's own copy */
    find_next();
    char *message = next.dlerror();
    if (!message || !names_a_gpu_library(message))
        return message;
    int saved_errno = errno;
    char *copy = watcher ? NULL : strdup(message);
    if (copy)
        message = first = copy;
    if (watcher || (copy && load_watcher()))
        watcher->was_refused(message, (const char *)last_opened, __builtin_return_address(0));
    errno = saved_errno;
    return message;
}

GWI_EXPORTED int dladdr1(const void *address, Dl_info *info, void **more, int flags) {
    find_next();
    return watcher ? watcher->describe(address, info, more, flags, next.dladdr1)
                   : next.dladdr1(address, info, more, flags);
}

GWI_EXPORTED int dladdr(const void *address, Dl_info *info) {
    find_next();
    return watcher ? dladdr1(address, info, NULL, 0) : next.dladdr(address, info);
}
