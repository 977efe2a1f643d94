/* loads HOW FILE...: it links no GPU library. */
#include "stand_in.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **files;

static void *load(const char *file, int mode) {
    void *library = dlopen(file, mode);
    if (!library)
        puts(dlerror());
    EXPECT(library && !dlerror());
    return library;
}

static void plug_in(int mode) {
    EXPECT(((int (*)(void))dlsym(load(files[0], mode), "main"))() == 0);
}

static void local(void) {
    plug_in(RTLD_LAZY);
}

static void global(void) {
    plug_in(RTLD_NOW | RTLD_GLOBAL);
}

static void deep(void) {
    plug_in(RTLD_NOW | RTLD_DEEPBIND);
}

static void library_first(void) {
    load(files[1], RTLD_NOW);
    plug_in(RTLD_NOW);
}

static void by_name(void) {
    FAIL((setter *)dlsym(load(files[0], RTLD_LAZY), "cublasSetMathMode"));
}

static void by_version(void) {
    FAIL((setter *)dlvsym(load(files[0], RTLD_LAZY), "cublasSetMathMode", "libcublas.so.13"));
}

static void two_copies(void) {
    setter *first = (setter *)dlsym(load(files[0], RTLD_NOW), "cublasSetMathMode");
    void *other = load(files[1], RTLD_NOW);
    EXPECT(first != (setter *)dlsym(other, "cublasSetMathMode"));
    FAIL((setter *)dlsym(other, "cublasSetAtomicsMode"));
    dlclose(other);
    load(files[1], RTLD_NOW);
    FAIL(first);
}

/* More often than there are stubs for. */
static void reloads(void) {
    for (int i = 0; i < 3000; i++) {
        void *library = load(files[i % 2], RTLD_NOW);
        EXPECT(((setter *)dlsym(library, "cublasSetAtomicsMode"))(HANDLE, 0) == 0);
        EXPECT(dlclose(library) == 0 && !dlopen(files[i % 2], RTLD_NOW | RTLD_NOLOAD));
    }
    by_name();
}

static void errors(void) {
    for (int i = 0; i < 2; i++) {
        EXPECT(!dlopen("libcublas.so.0", RTLD_NOW));
        puts(dlerror());
        EXPECT(!dlerror());
        void *library = load(files[0], RTLD_NOW);
        setter *function = (setter *)dlsym(library, "cublasSetMathMode");
        EXPECT(!dlsym(library, "cublasMissing"));
        FAIL(function);
        puts(dlerror());
    }
}

static void *on_thread(void *function) {
    ((void (*)(void))function)();
    return NULL;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    EXPECT(pthread_create(&thread, &attributes, on_thread, (void *)by_name) == 0);
    pthread_join(thread, NULL);
}

static void load_while_cancelled(void) {
    pthread_cancel(pthread_self());
    by_name();
}

static void cancelled(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, on_thread, (void *)load_while_cancelled);
    EXPECT(pthread_join(thread, &result) == 0 && result != PTHREAD_CANCELED);
}

static atomic_bool has_forked_enough;

static void keep_loading(void) {
    while (!has_forked_enough)
        dlclose(load(files[1], RTLD_NOW));
}

/* glibc itself does not let such a child load anything. */
static void forks(void) {
    pthread_t thread;
    setter *function = (setter *)dlsym(load(files[0], RTLD_NOW), "cublasSetMathMode");
    pthread_create(&thread, NULL, on_thread, (void *)keep_loading);
    for (int i = 0, status; i < 20; i++) {
        if (fork() == 0)
            _exit(function(HANDLE, INVALID_VALUE));
        EXPECT(wait(&status) > 0 && WEXITSTATUS(status) == INVALID_VALUE);
    }
    has_forked_enough = 1;
    pthread_join(thread, NULL);
}

static void no_environment(void) {
    char **before = environ;
    environ = NULL;
    void *library = load(files[0], RTLD_NOW);
    environ = before;
    FAIL((setter *)dlsym(library, "cublasSetMathMode"));
}

static void nothing_of_a_gpu(void) {
    load("libm.so.6", RTLD_NOW);
    EXPECT(!dlopen("libmissing.so", RTLD_NOW) && dlerror());
    EXPECT(!dlsym(RTLD_DEFAULT, "cudaMalloc") && !dlsym(RTLD_DEFAULT, "cuInit"));
    char line[PATH_MAX];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        EXPECT(!strstr(line, "gpuwhy-watch"));
}

int main(int count, char **words) {
#define WAY(name)                                                                                  \
    { #name, name }
    const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(local),          WAY(global),          WAY(deep),       WAY(library_first),
                WAY(by_name),        WAY(by_version),      WAY(two_copies), WAY(reloads),
                WAY(errors),         WAY(small_stack),     WAY(cancelled),  WAY(forks),
                WAY(no_environment), WAY(nothing_of_a_gpu)};
    files = words + 2;
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(words[1], ways[i].name) == 0)
            return ways[i].run(), 0;
    }
    return 2;
}
