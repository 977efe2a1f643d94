/* What is known of each buffer, sub-buffer and SVM allocation. One lock protects all that changes.
 * It is never held during a call of the driver, whose callbacks take it. */
#ifndef GWI_WATCH_OPENCL_GUARDED_H
#define GWI_WATCH_OPENCL_GUARDED_H

#include "watch/opencl/call.h"

/* What lies below the guards. */
extern cl_icd_dispatch gwi_cl_driver;
#define DRIVER (&gwi_cl_driver)

enum {
    GWI_CL_PAD = 4096, /* the guard bytes at each side, and the period of their marks */
    GWI_CL_MOST_USES = 4,
    GWI_CL_STORAGE = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    GWI_CL_INDIRECT = UINT16_MAX /* in place of an argument: a pointer that is stored in SVM */
};

typedef enum gwi_cl_guard_kind {
    GWI_CL_NO_GUARDS,
    GWI_CL_PAGES, /* that fault, where kernels run on the host's memory */
    GWI_CL_BYTES  /* that are read back after a launch */
} gwi_cl_guard_kind;

typedef enum gwi_cl_memory_origin {
    GWI_CL_OF_BUFFER,
    GWI_CL_OF_SUB_BUFFER,
    GWI_CL_OF_HOST_POINTER,
    GWI_CL_OF_SVM,
    GWI_CL_OF_IMAGE /* that was made from a buffer */
} gwi_cl_memory_origin;

/* The bytes that an argument stands for, within what the guards surround. */
typedef struct gwi_cl_view {
    uint64_t offset, size;
    gwi_ref made_at;
    gwi_cl_memory_origin origin;
} gwi_cl_view;

/* A launch's use of one argument. */
typedef struct gwi_cl_use {
    gwi_ref site, kernel, declaration;
    uint16_t argument;
    bool may_write, is_unordered;
    uint64_t global[3], first_item;
    gwi_cl_view view;
    const void *queue, *handle; /* the second is the kernel's */
    uint64_t flight;
} gwi_cl_use;

/* Those that may have done what the guards show, the earliest first. */
typedef struct gwi_cl_uses {
    uint8_t count;
    bool has_lost_some;
    gwi_cl_use list[GWI_CL_MOST_USES];
} gwi_cl_uses;

/* Offsets from the start: of the lowest byte before it, and after the highest past the end. */
typedef struct gwi_cl_reach {
    int64_t before, past; /* 0 for none */
} gwi_cl_reach;

typedef struct gwi_cl_range {
    char *start, *end;
} gwi_cl_range;

typedef struct gwi_cl_map {
    const void *pointer;
    gwi_cl_view view; /* `made_at` is the map's */
    bool writes;
    uint64_t repeats; /* of a loop that maps and never unmaps */
    struct gwi_cl_map *next;
} gwi_cl_map;

/* The pages that fault during a close look although they hold data. */
typedef enum gwi_cl_trap {
    GWI_CL_NO_TRAP,
    GWI_CL_FIRST_TOUCH, /* all, until one is used; then the edges */
    GWI_CL_FIRST_WRITE, /* all, for writes */
    GWI_CL_EDGES        /* the first and the last, where they also hold guard bytes */
} gwi_cl_trap;

typedef struct gwi_cl_guarded {
    gwi_cl_range all; /* with the guards, for pages and SVM; the key of gwi_cl_guarded_at */
    cl_mem handle;    /* NULL for SVM */
    cl_context context;
    cl_mem_flags flags;          /* as the program has given them */
    struct gwi_cl_guarded *root; /* itself, or what it is a part of */
    gwi_cl_view view;
    char *start; /* of pages, SVM or the program's own memory */
    gwi_cl_guard_kind guards;
    uint32_t references, salt;
    bool has_property_list;

    /* What is released with it: the padded buffer, a sub-buffer's parent, or the driver's SVM. */
    cl_mem held;
    void *allocation;
    struct gwi_cl_guarded *next, **link; /* among all SVM, and then among what is to be released */

    /* The rest is a root's. */
    bool was_written, has_alias, host_had_it;
    gwi_cl_map *maps;
    gwi_cl_uses uses;
    gwi_cl_reach read, written;

    /* With pages. `open` does not fault, and grows beyond `data` in an overrun. */
    gwi_cl_range data, open;
    gwi_cl_trap trap;
    bool is_in_look, has_missed_reads, trap_has_sprung, is_read_in_look;
    uint32_t steps[2], stray_steps; /* taken in this look: at each edge, and outside */
    struct gwi_cl_guarded *next_used, **link_used;

    /* With bytes. An epoch ends when something may have changed the marks. */
    atomic_uint holding_parts;
    uint32_t epoch, damaged_epoch, failed_epoch, readback_count;
    bool has_marks;
    bool is_shared;        /* by launches that may run in any order */
    const void *marked_on; /* the in-order queue that is to write the marks */
} gwi_cl_guarded;

void gwi_cl_lock_guarded(void);
void gwi_cl_unlock_guarded(void);
bool gwi_cl_holds_guarded(void);

/* Each gives one reference, or NULL. */
gwi_cl_guarded *gwi_cl_new_root(cl_context context, cl_mem_flags flags, uint64_t size,
                                gwi_cl_memory_origin origin);
gwi_cl_guarded *gwi_cl_new_part(gwi_cl_guarded *whole, uint64_t offset, uint64_t size,
                                gwi_cl_memory_origin origin);
gwi_cl_guarded *gwi_cl_find_guarded(cl_mem handle);
gwi_cl_guarded *gwi_cl_find_guarded_svm(const void *inside);

bool gwi_cl_list_guarded(gwi_cl_guarded *it);
void gwi_cl_unlist_guarded(gwi_cl_guarded *it);

/* It takes NULL. It may run in a driver's callback, so the driver's own objects are left over. */
void gwi_cl_drop_guarded(gwi_cl_guarded *it);
void gwi_cl_release_leftovers(void);

/* These need the lock. */
gwi_cl_guarded *gwi_cl_guarded_at(const void *address);
gwi_cl_guarded *gwi_cl_first_svm(void);
void gwi_cl_add_use(gwi_cl_uses *uses, const gwi_cl_use *use);

static inline bool gwi_cl_is_within(gwi_cl_range range, const char *address) {
    return (uintptr_t)address - (uintptr_t)range.start < (uintptr_t)(range.end - range.start);
}

static inline bool gwi_cl_views_meet(gwi_cl_view one, gwi_cl_view other) {
    return one.offset < other.offset + other.size && other.offset < one.offset + one.size;
}

static inline bool gwi_cl_is_fine_grained(const gwi_cl_guarded *root) {
    return root->view.origin == GWI_CL_OF_SVM && root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
}

static inline void gwi_cl_distrust_marks(gwi_cl_guarded *root) {
    root->epoch++;
    root->has_marks = false;
    root->marked_on = NULL;
}

#endif
