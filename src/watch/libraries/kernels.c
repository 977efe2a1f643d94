#include "watch/libraries/kernels.h"

#include "watch/channel.h"
#include "watch/peek.h"

enum {
    PLACE_BITS = 17,
    MOST_PROBES = 32,
    LONGEST_NAME = 2048
};

#define IS_KEPT (1ull << 63)

typedef struct kernel {
    atomic_uintptr_t handle;
    atomic_ullong name; /* the program's text, or IS_KEPT and a gwi_ref */
} kernel;

static kernel kernels[1 << PLACE_BITS];

/* NULL if it is not there, or if there is no room to add it. */
static kernel *place_of(const void *handle, bool adds) {
    uintptr_t key = (uintptr_t)handle, first = key * 0x9E3779B97F4A7C15u >> (64 - PLACE_BITS);
    for (size_t i = 0; key && i < MOST_PROBES; i++) {
        kernel *it = &kernels[(first + i) % (1 << PLACE_BITS)];
        uintptr_t known = 0;
        if (adds ? atomic_compare_exchange_strong(&it->handle, &known, key) : !(known = it->handle))
            return adds ? it : NULL;
        if (known == key)
            return it;
    }
    return NULL;
}

void gwi_register_kernel(const void *handle, const char *name) {
    kernel *it = place_of(handle, true);
    if (it)
        it->name = (uintptr_t)name;
}

void gwi_name_kernel(const void *handle, gwi_ref name) {
    kernel *it = place_of(handle, true);
    if (it)
        it->name = IS_KEPT | name;
}

__attribute__((noinline)) static uint64_t keep(uint64_t text) {
    char name[LONGEST_NAME];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    bool is_there = gwi_peek_text(name, (const char *)text, sizeof name);
    return IS_KEPT | (is_there ? gwi_keep_name(name) : 0);
}

gwi_ref gwi_name_of_kernel(const void *handle) {
    kernel *it = place_of(handle, false);
    uint64_t name = it ? it->name : 0;
    if (name && !(name & IS_KEPT))
        it->name = name = keep(name);
    return (gwi_ref)name;
}
