#include "watch/opencl/objects.h"

#include "watch/opencl/origins.h"
#include "watch/orders.h"
#include "watch/thread.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BUCKETS = 1024,
    REMEMBERED_RELEASES = 4096
};

typedef struct node {
    gwi_cl_object object;
    struct node *next;
    gwi_cl_origin origin;
} node;

typedef struct svm_node {
    gwi_cl_allocation range; /* first, since the tree compares these */
    cl_context context;
    gwi_cl_origin origin;
} svm_node;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static node *first_buckets[FIRST_BUCKETS], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, node_count;
static uint64_t serials;
static struct {
    const void *handle;
    uint64_t serial;
} released[REMEMBERED_RELEASES];
static size_t next_released;
static atomic_uint_fast64_t release_count, bytes_in_use;
static atomic_bool has_strangers;
static void *names, *allocations;

static volatile bool is_changing;

static void lock_to_read(void) {
    pthread_mutex_lock(&guard);
}

static void lock(void) {
    lock_to_read();
    is_changing = true;
    atomic_signal_fence(memory_order_seq_cst);
}

static void unlock(void) {
    atomic_signal_fence(memory_order_seq_cst);
    is_changing = false;
    pthread_mutex_unlock(&guard);
}

/* A fork does not wait for the lock: the program's own handlers could then wait for a thread that
 * waits here. So a child may find the tables half changed, and then does without them. */
static void after_fork(void) {
    gwi_cl_forget_stocks();
    if (is_changing) {
        is_changing = false;
        buckets = memset(first_buckets, 0, sizeof first_buckets);
        bucket_count = FIRST_BUCKETS;
        node_count = 0;
        names = allocations = NULL;
        has_strangers = true;
    }
    pthread_mutex_init(&guard, NULL);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

/* Where the handle's node is, or would be linked. */
static node **link_to(const void *handle) {
    node **link = &buckets[((uintptr_t)handle * 0x9E3779B97F4A7C15u >> 32) & (bucket_count - 1)];
    while (*link && (*link)->object.handle != handle)
        link = &(*link)->next;
    return link;
}

static void grow(void) {
    node **old = buckets, **grown = calloc(2 * bucket_count, sizeof(node *));
    if (!grown)
        return;
    buckets = grown;
    bucket_count *= 2;
    for (size_t i = 0; i < bucket_count / 2; i++) {
        for (node *it = old[i], *next; it; it = next) {
            next = it->next;
            it->next = NULL;
            *link_to(it->object.handle) = it;
        }
    }
    if (old != first_buckets)
        free(old);
}

/* `change` is 1 when the program gets its first reference, and -1 when it gives up its last. */
static void account(node *it, int change) {
    const gwi_cl_object *object = &it->object;
    if (gwi_run->orders.checks_memory && object->kind > GWI_CL_DEVICE) {
        uint64_t size = object->kind == GWI_CL_MEMORY ? object->size : 0;
        if (change > 0)
            gwi_cl_add_to_stock(&it->origin, size);
        else
            gwi_cl_take_from_stock(&it->origin, size);
    }
    if (object->kind > GWI_CL_DEVICE)
        gwi_count_objects(change);
    if (object->kind == GWI_CL_MEMORY)
        bytes_in_use += (uint64_t)change * object->size;
}

static uint64_t identify_kernel(const gwi_cl_object *kernel) {
    lock_to_read();
    node *program = *link_to(kernel->parent);
    node seen = program ? *program : (node){0};
    unlock();
    uint64_t identity = seen.origin.identity;
    if (!identity && seen.object.references > 0) {
        identity = gwi_cl_identity_of(kernel->parent, seen.object.serial);
        lock();
        program = *link_to(kernel->parent);
        if (program)
            gwi_cl_identify(&program->origin, identity);
        unlock();
    }
    return gwi_mix(gwi_mix(0, &identity, sizeof identity), &kernel->kernel, sizeof kernel->kernel);
}

void gwi_cl_add(gwi_cl_object object) {
    gwi_ref site = gwi_current_site();
    uint64_t identity = object.kind == GWI_CL_KERNEL && gwi_run->orders.checks_memory
                            ? identify_kernel(&object)
                            : 0;
    lock();
    if (node_count > bucket_count)
        grow();
    node **link = link_to(object.handle);
    if (!*link && (*link = calloc(1, sizeof(node))))
        node_count++;
    object.references = 1;
    object.serial = ++serials;
    node *it = *link;
    free(it ? it->object.details : object.details);
    if (it) {
        if (it->object.references > 0) /* it has ended unseen */
            account(it, -1);
        it->object = object;
        it->origin.site = site;
        it->origin.identity = identity;
        account(it, 1);
    } else {
        has_strangers = true;
    }
    unlock();
}

bool gwi_cl_find(const void *handle, gwi_cl_object *found) {
    lock_to_read();
    node *it = *link_to(handle);
    if (it)
        *found = it->object;
    if (it && it->origin.stock)
        gwi_cl_note_use(&it->origin, it->object.kind == GWI_CL_KERNEL);
    unlock();
    return it != NULL;
}

void gwi_cl_retain(const void *handle) {
    lock();
    node *it = *link_to(handle);
    if (it && it->object.references++ == 0)
        account(it, 1);
    unlock();
}

static void bury(node *it) {
    gwi_cl_object *object = &it->object;
    free(object->details);
    object->details = NULL;
    account(it, -1);
    if (object->kind == GWI_CL_MEMORY || object->kind == GWI_CL_SAMPLER)
        release_count++;
    size_t slot = next_released++ % REMEMBERED_RELEASES;
    node **link = link_to(released[slot].handle), *oldest = *link;
    bool is_due = oldest && oldest->object.serial == released[slot].serial &&
                  oldest->object.references == 0 && &oldest->object != object;
    released[slot].handle = object->handle;
    released[slot].serial = object->serial;
    if (!is_due)
        return;
    *link = oldest->next;
    node_count--;
    free(oldest);
}

void gwi_cl_release(const void *handle) {
    lock();
    node *it = *link_to(handle);
    if (it && it->object.references > 0 && --it->object.references == 0)
        bury(it);
    unlock();
}

uint8_t gwi_cl_mark(const void *handle, uint8_t mark) {
    lock();
    node *it = *link_to(handle);
    uint8_t before = it ? it->object.mark : 0;
    if (it)
        it->object.mark = mark;
    unlock();
    return before;
}

void gwi_cl_note_map(cl_mem memory, const void *start) {
    lock();
    node *it = *link_to(memory);
    if (it)
        it->object.mapped = start;
    unlock();
}

cl_mem gwi_cl_mapped_at(const void *start, cl_mem except) {
    const void *found = NULL;
    lock_to_read();
    for (size_t i = 0; start && i < bucket_count; i++) {
        for (const node *it = buckets[i]; it; it = it->next) {
            const gwi_cl_object *object = &it->object;
            if (object->mapped == start && object->references > 0 && object->handle != except)
                found = object->handle;
        }
    }
    unlock();
    return (cl_mem)found;
}

uint64_t gwi_cl_release_count(void) {
    return release_count;
}

uint64_t gwi_cl_bytes_in_use(void) {
    return bytes_in_use;
}

typedef struct visit {
    cl_context context;
    gwi_cl_visitor *visitor;
    void *data;
} visit;

static void visit_svm(const void *entry, VISIT order, void *data) {
    const svm_node *it = *(svm_node *const *)entry;
    const visit *own = data;
    if ((order == postorder || order == leaf) && (!own->context || it->context == own->context))
        own->visitor(own->data, it->origin.site, it->range.size);
}

typedef struct tally {
    size_t count;
    uint64_t bytes;
} tally;

static void add_to_tally(void *data, gwi_ref made_at, uint64_t size) {
    (void)made_at;
    tally *it = data;
    it->count++;
    it->bytes += size;
}

size_t gwi_cl_count(gwi_cl_kind kind, const void *owner, uint64_t *total_size) {
    tally all = {0};
    lock_to_read();
    for (size_t i = 0; i < bucket_count; i++) {
        for (const node *it = buckets[i]; it; it = it->next) {
            const gwi_cl_object *object = &it->object;
            if (object->kind == kind && object->references > 0 &&
                (object->context == owner || object->parent == owner))
                add_to_tally(&all, it->origin.site, object->size);
        }
    }
    if (kind == GWI_CL_MEMORY && owner)
        twalk_r(allocations, visit_svm, &(visit){(cl_context)owner, add_to_tally, &all});
    unlock();
    *total_size = all.bytes;
    return all.count;
}

void gwi_cl_visit_memory(cl_context context, gwi_cl_visitor *visitor, void *data) {
    lock_to_read();
    for (size_t i = 0; i < bucket_count; i++) {
        for (const node *it = buckets[i]; it; it = it->next) {
            const gwi_cl_object *object = &it->object;
            if (object->kind == GWI_CL_MEMORY && object->references > 0 && object->size > 0 &&
                (!context || object->context == context))
                visitor(data, it->origin.site, object->size);
        }
    }
    twalk_r(allocations, visit_svm, &(visit){context, visitor, data});
    unlock();
}

void gwi_cl_expect_strangers(void) {
    has_strangers = true;
}

bool gwi_cl_knows_all(void) {
    return !has_strangers;
}

static int by_text(const void *left, const void *right) {
    return strcmp(left, right);
}

const char *gwi_cl_keep_name(const char *name) {
    char *copy = strdup(name);
    lock();
    char **entry = copy ? tsearch(copy, &names, by_text) : NULL;
    const char *kept = entry ? *entry : "?";
    unlock();
    if (kept != copy)
        free(copy);
    return kept;
}

/* Ranges that meet are equal. */
static int by_range(const void *left, const void *right) {
    const gwi_cl_allocation *one = left, *other = right;
    if (one->start < other->start)
        return other->start - one->start >= one->size ? -1 : 0;
    return one->start - other->start >= other->size;
}

static void remove_meeting(const gwi_cl_allocation *range) {
    for (svm_node **entry; (entry = tfind(range, &allocations, by_range));) {
        svm_node *old = *entry;
        tdelete(old, &allocations, by_range);
        bytes_in_use -= old->range.size;
        gwi_cl_take_from_stock(&old->origin, old->range.size);
        gwi_count_objects(-1);
        free(old);
    }
}

void gwi_cl_add_svm(cl_context context, void *start, size_t size) {
    gwi_cl_allocation range = {(uintptr_t)start, size};
    gwi_ref site = gwi_current_site();
    svm_node *kept = malloc(sizeof *kept);
    lock();
    remove_meeting(&range);
    if (kept) {
        *kept = (svm_node){range, context, {.site = site}};
        if (gwi_run->orders.checks_memory)
            gwi_cl_add_to_stock(&kept->origin, size);
        bytes_in_use += size;
        gwi_count_objects(1);
    }
    if (!kept || !tsearch(kept, &allocations, by_range))
        has_strangers = true;
    unlock();
}

void gwi_cl_remove_svm(const void *start) {
    lock();
    remove_meeting(&(gwi_cl_allocation){(uintptr_t)start, 1});
    unlock();
}

bool gwi_cl_find_svm(const void *inside, gwi_cl_allocation *found) {
    lock_to_read();
    svm_node **entry = tfind(&(gwi_cl_allocation){(uintptr_t)inside, 1}, &allocations, by_range);
    if (entry)
        *found = (*entry)->range;
    if (entry && (*entry)->origin.stock)
        gwi_cl_note_use(&(*entry)->origin, false);
    unlock();
    return entry != NULL;
}
