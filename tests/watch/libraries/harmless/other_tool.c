/* Another tool's library, for LD_PRELOAD or LD_AUDIT. A macro says what it wraps. */
#include "stand_in.h"

#include <dlfcn.h>
#include <link.h>

#if defined(WRAPS_THE_FUNCTION)
int cublasSetMathMode(void *handle, int status) {
    puts("wrapped");
    return ((setter *)dlsym(RTLD_NEXT, "cublasSetMathMode"))(handle, status);
}

#elif defined(WRAPS_MALLOC)
void *__libc_malloc(size_t size);
static __thread volatile size_t allocated;

void *malloc(size_t size) {
    allocated += size;
    return __libc_malloc(size);
}

#elif defined(WRAPS_DLOPEN)
void *dlopen(const char *name, int mode) {
    printf("loading %s\n", name);
    return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(name, mode);
}

#elif defined(WRAPS_DLSYM) /* as tools do that share a GPU; RTLD_NEXT then counts from here */
void *dlsym(void *library, const char *name) {
    void *real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    real = real ? real : dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    void *volatile found = ((void *(*)(void *, const char *))real)(library, name);
    return found;
}

#else
unsigned la_version(unsigned version) {
    return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
    return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                       unsigned *flags, const char *name) {
    return symbol->st_value;
}
#endif
