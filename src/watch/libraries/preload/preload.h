/* What the preloaded library tells the watcher, once a GPU library has made it load that. */
#ifndef GWI_WATCH_LIBRARIES_PRELOAD_H
#define GWI_WATCH_LIBRARIES_PRELOAD_H

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

/* gcc's AddressSanitizer refuses to start unless the first library's path has "libasan.so" in it.
 * That is to keep others from taking malloc, which this one does not. So LD_PRELOAD names a link.
 */
#define GWI_PRELOAD_FILE "libgpuwhy-preload.before-libasan.so"

/* The processors that stubs.c has code for, each with its oldest version of symbols. */
#if defined(__x86_64__) && defined(__LP64__)
#define GWI_HAS_STUBS 1
#define GWI_FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__) && defined(__LP64__)
#define GWI_HAS_STUBS 1
#define GWI_FIRST_GLIBC "GLIBC_2.17"
#else
#define GWI_HAS_STUBS 0
#define GWI_FIRST_GLIBC ""
#endif

#define GWI_EXPORTED __attribute__((visibility("default")))

typedef int gwi_describer(const void *address, Dl_info *info, void **more, int flags);

typedef struct gwi_loader_events {
    /* These have just been relocated, and none has run its constructors. The loader's lock is held.
     */
    void (*were_loaded)(const struct dl_phdr_info *modules, size_t count);

    /* `caller` is about to call dlopen for a GPU library. */
    void (*is_asked_for)(const char *name, int mode, const void *caller);

    /* dlerror is about to give `caller` this message, which names a GPU library. `opened` is what
     * dlopen was given last. No function of <dlfcn.h> may be called, since that would free the
     * message. */
    void (*was_refused)(const char *message, const char *opened, const void *caller);

    /* Answers as dladdr1 would if there were no stubs. */
    int (*describe)(const void *address, Dl_info *info, void **more, int flags,
                    gwi_describer *real);
} gwi_loader_events;

/* The watcher exports it. */
GWI_EXPORTED const gwi_loader_events *gpuwhy_watch_libraries(void);

/* The preloaded library's own path, as LD_PRELOAD has it. */
const char *gwi_preload_path(void);

/* As the C library's dlsym. The result goes into the pointer to a function at `pointer`. */
void gwi_real_dlsym(void *pointer, void *library, const char *name);

#endif
