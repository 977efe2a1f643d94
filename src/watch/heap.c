/* The word before a block holds its size, but any data may look like that word. So it only raises a
 * suspicion. The proof is a walk from block to block over a whole arena, which must end exactly at
 * the arena's end. Large blocks have mappings of their own, and those that are found must add up to
 * malloc's own totals. Another allocator's memory passes neither test.
 *
 * The walk takes no lock, so another thread may spoil it. Two walks must therefore agree. */
#include "watch/heap.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "watch/modules.h"
#include "watch/peek.h"
#include "watch/room.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined __GLIBC__ && defined __LP64__
#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

enum {
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    FLAGS = 7,
    ALIGNMENT = 16,
    SMALLEST_PAGE = 4096,
    THREAD_HEAP = 64 << 20, /* its largest size, and its alignment */
    WINDOW = 16384,
    NEIGHBOURS = 4,
    TRIES = 4,
    CALLS_FOR_A_READ = 16,
    READS_FOR_A_SEARCH = 1024 /* with fewer, none is begun */
};

typedef struct header {
    size_t previous_size, size;
} header;

/* The system calls that are left for searches, without and with a suspicion. A pointer into the
 * middle of a block raises none, so it gets a few milliseconds, and then what later calls earn. */
static atomic_long reads_left[2] = {[false] = 2048, [true] = 1 << 16};

typedef struct search {
    uintptr_t pointer, window_start;
    size_t window_size;
    long reads_left;
    unsigned char window[WINDOW];
} search;

static void *as_pointer(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static bool read_at(search *it, void *to, uintptr_t from, size_t size) {
    return it->reads_left-- > 0 && gwi_peek(to, as_pointer(from), size);
}

/* The end of the block that has the pointer, or 0. */
static uintptr_t walk(search *it, uintptr_t at, uintptr_t end) {
    uintptr_t found = 0;
    it->window_size = 0;
    for (uintptr_t before = 0; at < end;) {
        header here;
        if (at - it->window_start >= it->window_size) {
            it->window_start = at;
            it->window_size = gwi_min(WINDOW, end - at);
            if (!read_at(it, it->window, at, it->window_size))
                return 0;
        }
        memcpy(&here, it->window + (at - it->window_start), sizeof here);
        size_t size = here.size & ~(size_t)FLAGS;
        /* A block also has the first word of the next header. */
        if (before && here.size & PREVIOUS_IN_USE && it->pointer >= before + sizeof here &&
            it->pointer < at + sizeof here.size)
            found = at + sizeof here.size;
        if (here.size == PREVIOUS_IN_USE && at + sizeof here == end) /* ends a full heap */
            break;
        if (size == 0 || size % ALIGNMENT != 0 || size > end - at || here.size & IS_MAPPED ||
            !(before || here.size & PREVIOUS_IN_USE))
            return 0;
        before = at;
        at += size;
    }
    return found;
}

/* A thread's heap starts with this, and an arena's first heap then has the arena. The sizes of both
 * depend on glibc's version, so each place is tried for the first block. */
static uintptr_t search_thread_heap(search *it, bool *is_one) {
    struct {
        uintptr_t arena, previous;
        size_t size, usable_size, rest[508];
    } heap;
    uintptr_t start = it->pointer / THREAD_HEAP * THREAD_HEAP, found = 0;
    *is_one = read_at(it, &heap, start, sizeof heap) && heap.arena > THREAD_HEAP &&
              heap.arena % THREAD_HEAP - 32 <= 32 && heap.previous % THREAD_HEAP == 0 &&
              heap.size % SMALLEST_PAGE == 0 && it->pointer - start < heap.size &&
              heap.size <= heap.usable_size && heap.usable_size <= THREAD_HEAP;
    for (size_t i = 0; *is_one && !found && i < (heap.previous ? 6 : GWI_COUNT(heap.rest));
         i += 2) {
        if (heap.rest[i + 1] & PREVIOUS_IN_USE && heap.rest[i + 1] > sizeof(header))
            found = walk(it, start + (4 + i) * sizeof(size_t), start + heap.size);
    }
    return found;
}

typedef struct census {
    uintptr_t at, found;
    size_t count, bytes;
} census;

/* A block may go on into the next mapping. A page that is not in memory has had no header written,
 * or else is swapped out, and then the totals differ. */
static void count_mapped_blocks(search *it, census *all, uintptr_t start, uintptr_t end) {
    size_t page = (size_t)getpagesize();
    for (all->at = all->at > start ? all->at : start; all->at < end && it->reads_left-- > 0;) {
        uintptr_t first = all->at, last = gwi_min(end, first + WINDOW * page);
        if (mincore(as_pointer(first), last - first, it->window) != 0)
            all->at = last;
        while (all->at < last) {
            header here;
            bool is_block = it->window[(all->at - first) / page] & 1 &&
                            read_at(it, &here, all->at, sizeof here) && here.previous_size == 0 &&
                            here.size % page == IS_MAPPED && here.size > page &&
                            here.size >> 47 == 0;
            size_t size = is_block ? here.size - IS_MAPPED : page;
            if (is_block && it->pointer - all->at < size)
                all->found = all->at + size;
            all->count += is_block;
            all->bytes += is_block ? size : 0;
            all->at += size;
        }
    }
}

/* The next mapping that is private, writable and of no file. */
static bool next_mapping(search *it, FILE *maps, uintptr_t range[2], bool *is_main_heap) {
    for (char line[256]; it->reads_left-- > 0 && fgets(line, sizeof line, maps);) {
        int name = 0;
        // NOLINTNEXTLINE(cert-err34-c): the kernel wrote them
        if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " rw%*cp %*x 00:00 0 %n", &range[0], &range[1],
                   &name) == 2 &&
            name > 0) {
            *is_main_heap = strcmp(line + name, "[heap]\n") == 0;
            if (*is_main_heap || line[name] == '\0' || strncmp(line + name, "[anon:", 6) == 0)
                return true;
        }
    }
    return false;
}

static uintptr_t end_of_block(search *it) {
    bool is_thread_heap, is_main_heap;
    uintptr_t found = search_thread_heap(it, &is_thread_heap), range[2];
    FILE *maps = is_thread_heap ? NULL : fopen("/proc/self/maps", "re");
    if (!maps)
        return found;
    uintptr_t main_start = 0;
    while (!main_start && next_mapping(it, maps, range, &is_main_heap))
        main_start = is_main_heap ? range[0] : 0;
    if (main_start && it->pointer >= main_start && it->pointer < (uintptr_t)sbrk(0)) {
        found = walk(it, main_start, (uintptr_t)sbrk(0));
    } else {
        struct mallinfo2 totals = mallinfo2();
        census all = {0};
        rewind(maps);
        while (totals.hblks > 0 && (all.found || all.at <= it->pointer) &&
               next_mapping(it, maps, range, &is_main_heap)) {
            if (!is_main_heap)
                count_mapped_blocks(it, &all, range[0], range[1]);
        }
        if (all.count == (size_t)totals.hblks && all.bytes == (size_t)totals.hblkhd)
            found = all.found;
    }
    fclose(maps);
    return found;
}

/* What the word before the pointer says that its block holds, or 0 if it is no size. */
static size_t claimed_room(uintptr_t pointer) {
    size_t word;
    /* The page before may have gone since it was last read. */
    if (pointer % ALIGNMENT != 0 || !(pointer % SMALLEST_PAGE ? gwi_peek_again : gwi_peek)(
                                        &word, as_pointer(pointer - sizeof word), sizeof word))
        return 0;
    size_t size = word & ~(size_t)FLAGS;
    if (size < 2 * sizeof(header) || size % ALIGNMENT != 0 || size >> 40 != 0)
        return 0;
    if (word & IS_MAPPED)
        return (pointer + size) % SMALLEST_PAGE == sizeof(header) ? size - sizeof(header) : 0;
    return size - sizeof word;
}

/* Small integers in an array often look like one size, and seldom like several in a row. The last
 * block of a heap, and a mapped one, ends with a page. */
static bool is_followed_by_blocks(uintptr_t pointer, size_t room) {
    uintptr_t at = (pointer + room) / ALIGNMENT * ALIGNMENT;
    for (int i = 0; i < NEIGHBOURS && at % SMALLEST_PAGE != 0; i++) {
        header next;
        if (!gwi_peek(&next, as_pointer(at), sizeof next))
            return false;
        size_t size = next.size & ~(size_t)FLAGS;
        if (size % ALIGNMENT != 0 || next.size & IS_MAPPED ||
            (i == 0 && !(next.size & PREVIOUS_IN_USE)))
            return false;
        if (size == 0)
            return (at + sizeof next) % SMALLEST_PAGE == 0;
        at += size;
    }
    return true;
}

static bool is_on_stack_or_static(uintptr_t pointer) {
    gwi_range stack = gwi_own_stack();
    gwi_module module;
    return pointer - stack.start < stack.size || gwi_module_at(pointer, &module);
}

bool gwi_outruns_heap_block(const void *bytes, size_t size, size_t *room) {
    static atomic_uint_fast64_t searched[256];
    static atomic_uint calls;
    uintptr_t pointer = (uintptr_t)bytes, end = 0;
    size_t claimed = claimed_room(pointer);
    if (claimed >= size)
        return false;
    if (claimed && !is_followed_by_blocks(pointer, claimed))
        claimed = 0;
    atomic_long *allowance = &reads_left[claimed > 0];
    if (calls++ % CALLS_FOR_A_READ == 0)
        ++*allowance;
    uint64_t key = gwi_hash(gwi_hash(claimed, &bytes, sizeof bytes), &size, sizeof size);
    long allowed = *allowance;
    if (allowed < READS_FOR_A_SEARCH || searched[key % GWI_COUNT(searched)] == key ||
        is_on_stack_or_static(pointer))
        return false;
    int saved_errno = errno;
    search it = {.pointer = pointer};
    bool outruns = false;
    for (int i = 0; i < TRIES && !outruns; i++) {
        it.reads_left = end ? allowed : *allowance; /* a second walk is worth a debt */
        long before = it.reads_left;
        uintptr_t again = end_of_block(&it);
        *allowance -= before - it.reads_left;
        if (again ? again - pointer >= size : !claimed && !end)
            break;
        outruns = again && again == end;
        end = again ? again : end;
    }
    searched[key % GWI_COUNT(searched)] = key;
    *room = end - pointer;
    errno = saved_errno;
    return outruns;
}
#else
bool gwi_outruns_heap_block(const void *bytes, size_t size, size_t *room) {
    (void)bytes, (void)size, (void)room;
    return false;
}
#endif
