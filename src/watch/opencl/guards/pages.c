#include "watch/opencl/guards/pages.h"

#include "base/numbers.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/steps.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    GUARD = 64 << 20,       /* of addresses, which take no memory */
    SMALL_GUARD = 64 << 10, /* for SVM, and under `ulimit -v` */
    MOST_LIVE = 8192,       /* each takes two or three of a process's 65,530 mappings */
    MOST_SPARE = 256,
    MOST_SPARE_BYTES = 128 << 20,
    READ_WRITE = PROT_READ | PROT_WRITE
};

/* Fresh pages cost a fault each, which malloc would have spared the program. The latest is last. */
static struct spare { gwi_cl_range all, data; } spares[MOST_SPARE];
static size_t spare_count, spare_bytes;
static atomic_uint live;

size_t gwi_cl_page_size(void) {
    return getauxval(AT_PAGESZ);
}

char *gwi_cl_page_of(const char *address) {
    return (char *)address - (uintptr_t)address % gwi_cl_page_size();
}

static size_t length_of(gwi_cl_range range) {
    return (size_t)(range.end - range.start);
}

static size_t rounded_up(size_t size, size_t unit) {
    return gwi_divide_up(size, unit) * unit;
}

void gwi_cl_protect(gwi_cl_range range, int protection) {
    mprotect(range.start, length_of(range), protection);
}

static void mark(gwi_cl_guarded *it, char *start, char *end) {
    gwi_cl_mark_bytes(it, start, (size_t)(end - start), start - it->start);
}

static void mark_edges(gwi_cl_guarded *it) {
    mark(it, it->data.start, it->start);
    mark(it, it->start + it->view.size, it->data.end);
}

/* The start must be aligned, so the end cannot always meet a guard. The odd bytes then get the last
 * page to themselves, where a close look can follow each access to them. */
static size_t bytes_before_last_page(const gwi_cl_guarded *it, size_t alignment) {
    size_t size = it->view.size;
    return gwi_cl_can_step() && !gwi_cl_is_fine_grained(it) ? size - size % alignment
                                                            : rounded_up(size, alignment);
}

static size_t bytes_before_start(const gwi_cl_guarded *it, size_t alignment) {
    return -bytes_before_last_page(it, alignment) % gwi_cl_page_size();
}

static size_t data_length(const gwi_cl_guarded *it, size_t alignment) {
    return rounded_up(bytes_before_start(it, alignment) + it->view.size, gwi_cl_page_size());
}

static void lay_out(gwi_cl_guarded *it, size_t alignment) {
    it->guards = GWI_CL_PAGES;
    it->open = it->data;
    it->start = it->data.start + bytes_before_start(it, alignment);
    mark_edges(it);
}

static struct spare take_spare(size_t index) {
    struct spare taken = spares[index];
    memmove(spares + index, spares + index + 1, (--spare_count - index) * sizeof *spares);
    spare_bytes -= length_of(taken.data);
    return taken;
}

static bool reuse(gwi_cl_guarded *it, size_t length) {
    gwi_cl_lock_guarded();
    size_t after = spare_count;
    while (after > 0 && length_of(spares[after - 1].data) != length)
        after--;
    if (after > 0) {
        struct spare taken = take_spare(after - 1);
        it->all = taken.all;
        it->data = taken.data;
    }
    gwi_cl_unlock_guarded();
    return after > 0;
}

static bool reserve(gwi_cl_guarded *it, size_t length) {
    struct rlimit limit;
    size_t guard =
        getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY ? GUARD : SMALL_GUARD;
    char *all = mmap(NULL, length + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        return false;
    if (mprotect(all + guard, length, READ_WRITE) != 0) {
        munmap(all, length + 2 * guard);
        return false;
    }
    it->data = (gwi_cl_range){all + guard, all + guard + length};
    it->all = (gwi_cl_range){all, it->data.end + guard};
    return true;
}

bool gwi_cl_take_pages(gwi_cl_guarded *it, size_t alignment) {
    size_t length = data_length(it, alignment);
    if (live >= MOST_LIVE || !(reuse(it, length) || reserve(it, length)))
        return false;
    live++;
    lay_out(it, alignment);
    return true;
}

void gwi_cl_give_back_pages(gwi_cl_guarded *it) {
    size_t length = length_of(it->data);
    live--;
    gwi_cl_lock_guarded();
    while (length <= MOST_SPARE_BYTES &&
           (spare_count == MOST_SPARE || spare_bytes + length > MOST_SPARE_BYTES)) {
        gwi_cl_range oldest = take_spare(0).all;
        munmap(oldest.start, length_of(oldest));
    }
    if (length <= MOST_SPARE_BYTES) {
        spares[spare_count++] = (struct spare){it->all, it->data};
        spare_bytes += length;
    } else {
        munmap(it->all.start, length_of(it->all));
    }
    it->guards = GWI_CL_NO_GUARDS;
    it->all = (gwi_cl_range){0};
    gwi_cl_unlock_guarded();
}

size_t gwi_cl_size_with_pages(size_t size) {
    return size + 2 * (size_t)SMALL_GUARD + 3 * gwi_cl_page_size();
}

bool gwi_cl_lay_out_svm(gwi_cl_guarded *it, size_t alignment) {
    if (live >= MOST_LIVE)
        return false;
    live++;
    it->all.start = gwi_cl_page_of((char *)it->allocation + gwi_cl_page_size() - 1);
    it->data.start = it->all.start + SMALL_GUARD;
    it->data.end = it->data.start + data_length(it, alignment);
    it->all.end = it->data.end + SMALL_GUARD;
    gwi_cl_protect((gwi_cl_range){it->all.start, it->data.start}, PROT_NONE);
    gwi_cl_protect((gwi_cl_range){it->data.end, it->all.end}, PROT_NONE);
    lay_out(it, alignment);
    return true;
}

void gwi_cl_lift_pages(gwi_cl_guarded *it) {
    live--;
    gwi_cl_lock_guarded();
    gwi_cl_protect(it->all, READ_WRITE);
    it->guards = GWI_CL_NO_GUARDS;
    gwi_cl_unlock_guarded();
}

char *gwi_cl_edge_page(const gwi_cl_guarded *it, int side) {
    if (side == 0)
        return it->start > it->data.start ? it->data.start : NULL;
    return it->start + it->view.size < it->data.end ? it->data.end - gwi_cl_page_size() : NULL;
}

void gwi_cl_set_trap(gwi_cl_guarded *it, gwi_cl_trap trap) {
    gwi_cl_range open = it->data;
    if (trap == GWI_CL_EDGES && gwi_cl_can_step()) {
        open.start += gwi_cl_edge_page(it, 0) ? gwi_cl_page_size() : 0;
        open.end -= gwi_cl_edge_page(it, 1) ? gwi_cl_page_size() : 0;
    }
    if (trap == GWI_CL_FIRST_TOUCH || trap == GWI_CL_FIRST_WRITE) {
        gwi_cl_protect(it->data, trap == GWI_CL_FIRST_TOUCH ? PROT_NONE : PROT_READ);
    } else if (it->trap != GWI_CL_NO_TRAP) { /* the edges stay closed, for other threads */
        gwi_cl_protect(open, READ_WRITE);
    } else {
        gwi_cl_protect((gwi_cl_range){it->data.start, open.start}, PROT_NONE);
        gwi_cl_protect((gwi_cl_range){open.end, it->data.end}, PROT_NONE);
    }
    it->trap = trap;
}

bool gwi_cl_open_guard(gwi_cl_guarded *it, char *page) {
    char *end = page + gwi_cl_page_size();
    bool is_before = page < it->open.start;
    gwi_cl_range more = {is_before ? page : it->open.end, is_before ? it->open.start : end};
    if (page == it->all.start || end == it->all.end ||
        mprotect(more.start, length_of(more), READ_WRITE) != 0)
        return false;
    mark(it, more.start, more.end);
    *(is_before ? &it->open.start : &it->open.end) = is_before ? page : end;
    return true;
}

static void close_again(gwi_cl_range range) {
    if (range.start == range.end)
        return;
    gwi_cl_protect(range, PROT_NONE);
    madvise(range.start, length_of(range), MADV_DONTNEED);
}

void gwi_cl_read_marks(gwi_cl_guarded *it) {
    char *end = it->start + it->view.size;
    gwi_cl_find_damage(it, it->open.start, (size_t)(it->start - it->open.start),
                       it->open.start - it->start, &it->written);
    gwi_cl_find_damage(it, end, (size_t)(it->open.end - end), end - it->start, &it->written);
    if (gwi_cl_has_reach(it->written))
        mark_edges(it);
    close_again((gwi_cl_range){it->open.start, it->data.start});
    close_again((gwi_cl_range){it->data.end, it->open.end});
    it->open = it->data;
}
