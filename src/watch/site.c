/* A crash leaves no stack to look at, so the site of every call is taken beforehand. Unwinding
 * takes microseconds, and is done once for each stack. It also shows where on the stack the return
 * addresses lie. A later call has the same stack if it finds the same words in those slots. If one
 * differs, that word leads on to another entry, so a wrapper may have any number of callers. */
#include "watch/site.h"

#include "error/text.h"
#include "watch/frames.h"
#include "watch/modules.h"
#include "watch/python/frames.h"
#include "watch/room.h"
#include "watch/unwind.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    MOST_FRAMES = 80,
    MOST_PYTHON_BYTES = 8 << 10,
    MOST_OWN_PYTHON_FRAMES = 4,
    SEARCHED_WORDS = 32,
    CALLERS = 8192,
    MOST_PROBES = 8,
    /* One step of a compiled PyTorch model launches from thousands of deep stacks. All of them must
     * fit, or each launch is unwound again. Only what is used takes memory. */
    PLACES = 1 << 15,
    ENTRY_WORDS = 1 << 20
};

typedef struct slot {
    const uintptr_t *address;
    uintptr_t word;
} slot;

typedef struct entry {
    uint64_t key;
    gwi_ref site;
    uint32_t count;
    slot slots[]; /* the innermost first: while they match, the next is on a live frame */
} entry;

struct gwi_known_sites {
    size_t count, used;
    entry *places[PLACES];
    uintptr_t entries[ENTRY_WORDS];
};

typedef struct stack {
    uintptr_t floor;  /* frames below it are gone when the site is next looked up */
    uintptr_t bottom; /* of the frame that is being passed */
    size_t depth, slot_count;
    uintptr_t returns[MOST_FRAMES];
    slot slots[MOST_FRAMES];
} stack;

static char program[PATH_MAX];
static uint64_t program_identity;
static gwi_module watcher;

/* A run may build another program under the same name, and that has other sites. */
static uint64_t identity_of(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? gwi_mix(file.st_ino, &file.st_ctim, sizeof file.st_ctim) : 0;
}

void gwi_prepare_sites(void) {
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        program_identity = identity_of(program);
    gwi_module_at((uintptr_t)gwi_prepare_sites, &watcher);
}

/* x86-64 keeps it at the frame's top, and Arm at either end, where it may be signed. */
__attribute__((no_sanitize("address", "thread"))) static slot
find_slot(uintptr_t bottom, uintptr_t top, uintptr_t address) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const volatile uintptr_t *low = (uintptr_t *)bottom, *high = (uintptr_t *)top - 1;
    for (size_t i = 0; i < 2 * SEARCHED_WORDS && (i == 0 || low + i / 2 <= high); i++) {
        const volatile uintptr_t *at = i % 2 ? low + i / 2 : high - i / 2;
        if ((*at ^ address) << 16 == 0)
            return (slot){(const uintptr_t *)at, *at};
    }
    return (slot){0};
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data) {
    stack *taken = data;
    uintptr_t address = _Unwind_GetIP(context), bottom = taken->bottom;
    taken->bottom = _Unwind_GetCFA(context);
    if (address == 0 || bottom == 0 || (taken->slot_count == 0 && taken->bottom <= taken->floor))
        return _URC_NO_REASON;
    taken->slots[taken->slot_count++] = find_slot(bottom, taken->bottom, address);
    if (!gwi_segment_at(&watcher, address))
        taken->returns[taken->depth++] = address;
    return taken->slot_count < MOST_FRAMES ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

/* A frame that does not fit is left out. */
GW_PRINTF_(3, 4) static void put_frame(gwi_text *text, const char *path, const char *head, ...) {
    char spelled[512];
    va_list arguments;
    va_start(arguments, head);
    vsnprintf(spelled, sizeof spelled, head, arguments);
    va_end(arguments);
    if (text->length + strlen(spelled) + strlen(path) + 4 > GWI_MOST_FRAME_BYTES)
        return;
    gwi_put_bytes(text, spelled, strlen(spelled) + 1);
    gwi_put_bytes(text, path, strlen(path) + 1);
}

/* Of the libraries' frames, only those up to the first that is no binding's can matter. */
static void put_python_frames(gwi_text *text) {
    char frames[MOST_PYTHON_BYTES + 1];
    frames[gwi_python_frames(frames, MOST_PYTHON_BYTES)] = '\0';
    size_t own = 0;
    bool past_bindings = false;
    for (gwi_frame it = {.next = frames}; own < MOST_OWN_PYTHON_FRAMES && gwi_next_frame(&it);) {
        gwi_frame_kind code = gwi_code_of(&it);
        own += code == GWI_OWN_CODE;
        if (code == GWI_OWN_CODE || !past_bindings)
            put_frame(text, it.path, "P%s", it.head);
        past_bindings = past_bindings || code > GWI_BINDING;
    }
}

/* Returns what tells these files from others of their names. */
static uint64_t put_native_frames(gwi_text *text, const stack *taken) {
    char path[2 * PATH_MAX];
    uint64_t identity = program_identity;
    gwi_module module, previous = {0};
    gwi_frame_kind code = GWI_PLUMBING;
    bool has_interpreter = false;
    for (const uintptr_t *it = taken->returns; it < taken->returns + taken->depth; it++) {
        /* A return address is just past the call, and may belong to the next line. */
        if (!gwi_module_at(*it - 1, &module))
            continue;
        char kind = *module.name ? 'N' : 'E';
        if (module.name != previous.name) {
            const char *name = *module.name ? module.name : program;
            size_t length = *name != '/' && getcwd(path, PATH_MAX) ? strlen(path) : 0;
            snprintf(path + length, sizeof path - length, "%s%s", length ? "/" : "", name);
            code = gwi_code_of(&(gwi_frame){.kind = kind, .path = path});
            identity += code == GWI_OWN_CODE && kind == 'N' ? identity_of(path) : 0;
            previous = module;
        }
        if (code != GWI_INTERPRETER || !has_interpreter)
            put_frame(text, path, "%c%" PRIxPTR, kind, *it - 1 - module.bias);
        has_interpreter = has_interpreter || code == GWI_INTERPRETER;
    }
    return identity;
}

static gwi_ref keep(const char *call, const stack *taken, gwi_need need) {
    char spelled[GWI_MOST_FRAME_BYTES];
    gwi_text text = gwi_text_in(spelled, sizeof spelled);
    gwi_put_bytes(&text, call, strlen(call) + 1);
    if (taken->floor) /* or else only the caller is wanted */
        put_python_frames(&text);
    uint64_t identity = put_native_frames(&text, taken);
    return gwi_keep_text(spelled, text.length, identity, need);
}

static entry **place_of(gwi_known_sites *known, uint64_t key) {
    size_t index = key >> 32;
    while (known->places[index % PLACES] && known->places[index % PLACES]->key != key)
        index++;
    return &known->places[index % PLACES];
}

static void remember(gwi_known_sites *known, uint64_t key, gwi_ref site, const stack *taken) {
    size_t words = (sizeof(entry) + taken->slot_count * sizeof(slot)) / sizeof(uintptr_t);
    if (known->count >= PLACES / 2 || known->used + words > ENTRY_WORDS) {
        memset(known, 0, offsetof(gwi_known_sites, entries));
        return;
    }
    entry *made = (entry *)&known->entries[known->used];
    *made = (entry){.key = key, .site = site};
    for (const slot *it = taken->slots; it < taken->slots + taken->slot_count; it++) {
        if (it->address)
            made->slots[made->count++] = *it;
    }
    *place_of(known, key) = made;
    known->used += words;
    known->count++;
}

__attribute__((noinline)) static gwi_ref learn(gwi_known_sites **known, uint64_t key,
                                               uintptr_t floor, const char *call, gwi_need need) {
    int saved_errno = errno;
    stack taken = {.floor = floor};
    gwi_walk_stack(take_frame, &taken);
    gwi_ref site = keep(call, &taken, need);
    if (!*known) {
        void *made = mmap(NULL, sizeof **known, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        *known = made == MAP_FAILED ? NULL : made;
    }
    if (*known)
        remember(*known, key, site, &taken);
    errno = saved_errno;
    return site;
}

static uint64_t mixed(uint64_t key, uintptr_t word) {
    key = (key ^ word) * 0x9E3779B97F4A7C15u;
    return key ^ key >> 29;
}

__attribute__((noinline, no_sanitize("address", "thread"))) gwi_ref
gwi_site_here(gwi_known_sites **known, const char *call, const void *caller, gwi_need need) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = mixed(gwi_python_mark() + need, here ^ gwi_left_stack_at << 16);
    key = mixed(mixed(key, (uintptr_t)call), (uintptr_t)caller);
    for (const entry *found; *known && (found = *place_of(*known, key));) {
        const slot *it = found->slots, *end = it + found->count;
        while (it < end && *it->address == it->word)
            it++;
        if (it == end)
            return found->site;
        key = mixed(key + (uintptr_t)it->address, *it->address);
    }
    return learn(known, key, here, call, need);
}

__attribute__((noinline)) static gwi_ref learn_caller(const char *call, const void *caller) {
    int saved_errno = errno;
    gwi_ref site =
        keep(call, &(stack){.depth = 1, .returns = {(uintptr_t)caller}}, GWI_NICE_TO_HAVE);
    errno = saved_errno;
    return site;
}

gwi_ref gwi_site_of_caller(const char *call, const void *caller) {
    static atomic_ullong callers[CALLERS]; /* half of a key, and a site */
    uint64_t key = mixed(mixed(0, (uintptr_t)call), (uintptr_t)caller);
    for (size_t i = 0; i < MOST_PROBES; i++) {
        atomic_ullong *place = &callers[(key + i) % CALLERS];
        uint64_t known = atomic_load_explicit(place, memory_order_acquire);
        if (known && known >> 32 != key >> 32)
            continue;
        if (!known)
            *place = known = key >> 32 << 32 |
                             (gwi_lacks_room() ? (gwi_ref)GWI_WITH_ROOM(learn_caller, call, caller)
                                               : learn_caller(call, caller));
        return (gwi_ref)known;
    }
    return 0;
}

void gwi_forget_sites(gwi_known_sites *known) {
    if (known)
        munmap(known, sizeof *known);
}
