/* The objects that the program has made. The layer asks a driver only about those that it knows to
 * be alive, since a driver may die of any other handle. All of this is thread-safe. */
#ifndef GWI_WATCH_OPENCL_OBJECTS_H
#define GWI_WATCH_OPENCL_OBJECTS_H

#include "watch/opencl/rules/general.h"
#include "watch/protocol.h"

typedef struct gwi_cl_object {
    const void *handle;
    const char *maker;  /* the call */
    cl_context context; /* NULL for a device or a platform */
    void *parent;       /* a queue's device, an event's queue, a kernel's program */
    const char *kernel; /* a kernel's name, or that of the one that an event launched */
    void *details;      /* from malloc, and freed at the last release */
    const void *mapped; /* where a memory object's latest mapping starts */
    uint64_t size;      /* the bytes that a buffer allocated; a queue's local memory */
    uint64_t extent;    /* a buffer's or sub-buffer's bytes; the latest flight that an event ends */
    uint64_t serial;    /* tells apart objects that have had the same handle */
    uint32_t references; /* that the program holds */
    uint8_t kind;
    bool profiles; /* a queue, or an event's */
    bool runs_on_host,
        is_unordered; /* a queue; the second also an event that ends one flight alone */
    uint8_t mark;     /* an event was reported; memory has destructors; a gwi_cl_addition */
} gwi_cl_object;

/* With one reference. It takes the details, even if it has no room for the object. */
void gwi_cl_add(gwi_cl_object object);

/* The latest few thousand that were released are still found, with no references. */
bool gwi_cl_find(const void *handle, gwi_cl_object *found);

void gwi_cl_retain(const void *handle);
void gwi_cl_release(const void *handle);

/* Returns the mark that it had. */
uint8_t gwi_cl_mark(const void *handle, uint8_t mark);

void gwi_cl_note_map(cl_mem memory, const void *start);

/* A live memory object, other than `except`, whose latest mapping starts there; or NULL. */
cl_mem gwi_cl_mapped_at(const void *start, cl_mem except);

/* Changes whenever a memory object or a sampler gets its last release. */
uint64_t gwi_cl_release_count(void);

/* Of the live memory objects and SVM allocations. */
uint64_t gwi_cl_bytes_in_use(void);

/* Of the live objects of this kind whose context or parent is `owner`. SVM counts as memory. */
size_t gwi_cl_count(gwi_cl_kind kind, const void *owner, uint64_t *total_size);

/* Visits each live memory object and SVM allocation that takes memory in the context, or with NULL
 * in any. The visitor must call nothing of this file. */
typedef void gwi_cl_visitor(void *data, gwi_ref made_at, uint64_t size);
void gwi_cl_visit_memory(cl_context context, gwi_cl_visitor *visitor, void *data);

/* An extension's functions pass the layer by. Once the program has one, a handle that the layer
 * does not know may be good. */
void gwi_cl_expect_strangers(void);
bool gwi_cl_knows_all(void);

/* A copy that lasts, and has the same address for the same text. */
const char *gwi_cl_keep_name(const char *name);

typedef struct gwi_cl_allocation {
    uintptr_t start;
    size_t size;
} gwi_cl_allocation;

void gwi_cl_add_svm(cl_context context, void *start, size_t size);
void gwi_cl_remove_svm(const void *start);
bool gwi_cl_find_svm(const void *inside, gwi_cl_allocation *found);

#endif
