#include "watch/cuda/caller.h"

#include "watch/frames.h"
#include "watch/modules.h"
#include "watch/unwind.h"

#include <stdatomic.h>
#include <string.h>

enum {
    MOST_FRAMES = 64
};

static gwi_module driver;

void gwi_find_cuda_driver_code(uintptr_t function) {
    gwi_module_at(function, &driver);
}

typedef struct search {
    gwi_cuda_caller found;
    int frames;
    bool was_in_driver;
} search;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data) {
    search *it = data;
    uintptr_t address = _Unwind_GetIP(context);
    bool is_in_driver = gwi_segment_at(&driver, address) != NULL;
    it->found.driver_frames += is_in_driver;
    if (is_in_driver || it->was_in_driver)
        it->found.address = is_in_driver ? 0 : address;
    it->was_in_driver = is_in_driver;
    return ++it->frames < MOST_FRAMES ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

gwi_cuda_caller gwi_find_cuda_caller(void) {
    search it = {0};
    gwi_walk_stack(take_frame, &it);
    return it.found;
}

/* A program's AddressSanitizer would stop memmem at the first gap between two of its constants. */
__attribute__((no_sanitize("address"))) static bool contains(const volatile char *bytes,
                                                             size_t size, const char *mark) {
    for (size_t at = 0, matched = 0; at < size; at++) {
        matched = bytes[at] == mark[matched] ? matched + 1 : bytes[at] == mark[0];
        if (!mark[matched])
            return true;
    }
    return false;
}

/* Each copy of the runtime has the names of its statuses, for cudaGetErrorName. */
static bool has_static_runtime(const gwi_module *module) {
    static const char mark[] = "cudaErrorInsufficientDriver";
    static atomic_uintptr_t latest; /* a module's segments, with the answer in the lowest bit */
    uintptr_t known = latest;
    if (known >> 1 == (uintptr_t)module->segments >> 1)
        return known & 1;
    bool has = false;
    for (const ElfW(Phdr) *it = module->segments;
         !has && it < module->segments + module->segment_count; it++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const void *start = (const void *)(module->bias + it->p_vaddr);
        has = it->p_type == PT_LOAD && (it->p_flags & (PF_R | PF_W)) == PF_R &&
              contains(start, it->p_filesz, mark);
    }
    latest = (uintptr_t)module->segments | has;
    return has;
}

/* An installed library is not searched, since it may be vast. Nearly all use the runtime. */
bool gwi_is_cuda_runtime(gwi_cuda_caller caller, const char *function) {
    gwi_module module;
    if (!gwi_module_at(caller.address, &module))
        return false;
    if (strstr(basename(module.name), "libcudart"))
        return true;
    gwi_frame_kind code =
        gwi_code_of(&(gwi_frame){.kind = *module.name ? 'N' : 'E', .path = module.name});
    return code == GWI_LIBRARY ||
           (code != GWI_PLUMBING && !gwi_imports(&module, function) && has_static_runtime(&module));
}
