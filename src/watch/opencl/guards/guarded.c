#include "watch/opencl/guards/guarded.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

cl_icd_dispatch gwi_cl_driver;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static GWI_THREAD_LOCAL bool holds_guard;
static void *by_handle, *by_address;
static gwi_cl_guarded *first_svm;
static _Atomic(gwi_cl_guarded *) leftovers;

/* Another thread may have been changing the tables. */
static void after_fork(void) {
    if (pthread_mutex_trylock(&guard) != 0)
        by_handle = by_address = NULL;
    pthread_mutex_init(&guard, NULL);
    leftovers = first_svm = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

void gwi_cl_lock_guarded(void) {
    holds_guard = true;
    pthread_mutex_lock(&guard);
}

void gwi_cl_unlock_guarded(void) {
    pthread_mutex_unlock(&guard);
    holds_guard = false;
}

bool gwi_cl_holds_guarded(void) {
    return holds_guard;
}

gwi_cl_guarded *gwi_cl_new_root(cl_context context, cl_mem_flags flags, uint64_t size,
                                gwi_cl_memory_origin origin) {
    static atomic_uint count;
    gwi_cl_guarded *it = malloc(sizeof *it);
    if (it)
        *it = (gwi_cl_guarded){.context = context,
                               .flags = flags,
                               .root = it,
                               .view = {0, size, gwi_current_site(), origin},
                               .references = 1,
                               .salt = count++,
                               .epoch = 1};
    return it;
}

gwi_cl_guarded *gwi_cl_new_part(gwi_cl_guarded *whole, uint64_t offset, uint64_t size,
                                gwi_cl_memory_origin origin) {
    gwi_cl_guarded *it = gwi_cl_new_root(whole->context, whole->flags, size, origin);
    if (!it)
        return NULL;
    it->view.offset = whole->view.offset + offset;
    it->root = whole->root;
    gwi_cl_lock_guarded();
    it->root->references++;
    gwi_cl_unlock_guarded();
    return it;
}

static int compare_handles(const void *left, const void *right) {
    uintptr_t one = (uintptr_t)((const gwi_cl_guarded *)left)->handle,
              other = (uintptr_t)((const gwi_cl_guarded *)right)->handle;
    return (one > other) - (one < other);
}

/* Ranges that meet are equal. */
static int compare_ranges(const void *left, const void *right) {
    const gwi_cl_range *one = left, *other = right;
    return ((uintptr_t)one->start >= (uintptr_t)other->end) -
           ((uintptr_t)one->end <= (uintptr_t)other->start);
}

/* A driver may use a handle again before it has called the earlier object's destructor. */
static bool put_in(void **tree, gwi_cl_guarded *it, __compar_fn_t compare) {
    gwi_cl_guarded **entry = tsearch(it, tree, compare);
    if (entry)
        *entry = it;
    return entry != NULL;
}

static void take_out(void **tree, gwi_cl_guarded *it, __compar_fn_t compare) {
    gwi_cl_guarded **entry = tfind(it, tree, compare);
    if (entry && *entry == it)
        tdelete(it, tree, compare);
}

bool gwi_cl_list_guarded(gwi_cl_guarded *it) {
    gwi_cl_lock_guarded();
    bool has_room = (!it->handle || put_in(&by_handle, it, compare_handles)) &&
                    (!it->all.start || put_in(&by_address, it, compare_ranges));
    if (it->view.origin == GWI_CL_OF_SVM) {
        if ((it->next = first_svm))
            first_svm->link = &it->next;
        *(it->link = &first_svm) = it;
    }
    gwi_cl_unlock_guarded();
    return has_room;
}

void gwi_cl_unlist_guarded(gwi_cl_guarded *it) {
    gwi_cl_lock_guarded();
    if (it->handle)
        take_out(&by_handle, it, compare_handles);
    if (it->all.start)
        take_out(&by_address, it, compare_ranges);
    if (it->link && (*it->link = it->next))
        it->next->link = it->link;
    it->link = NULL;
    gwi_cl_unlock_guarded();
}

gwi_cl_guarded *gwi_cl_find_guarded(cl_mem handle) {
    static gwi_cl_guarded key;
    gwi_cl_lock_guarded();
    key.handle = handle;
    gwi_cl_guarded **entry = tfind(&key, &by_handle, compare_handles), *it = entry ? *entry : NULL;
    if (it)
        it->references++;
    gwi_cl_unlock_guarded();
    return it;
}

gwi_cl_guarded *gwi_cl_guarded_at(const void *address) {
    gwi_cl_guarded **entry = address ? tfind(&(gwi_cl_range){(char *)address, (char *)address + 1},
                                             &by_address, compare_ranges)
                                     : NULL;
    return entry ? *entry : NULL;
}

gwi_cl_guarded *gwi_cl_find_guarded_svm(const void *inside) {
    gwi_cl_lock_guarded();
    gwi_cl_guarded *it = gwi_cl_guarded_at(inside);
    it = it && !it->handle ? it : NULL;
    if (it)
        it->references++;
    gwi_cl_unlock_guarded();
    return it;
}

gwi_cl_guarded *gwi_cl_first_svm(void) {
    return first_svm;
}

void gwi_cl_drop_guarded(gwi_cl_guarded *it) {
    while (it) {
        gwi_cl_lock_guarded();
        bool is_last = --it->references == 0;
        gwi_cl_unlock_guarded();
        if (!is_last)
            return;
        for (gwi_cl_map *map; (map = it->maps); free(map))
            it->maps = map->next;
        gwi_cl_guarded *root = it->root == it ? NULL : it->root;
        if (root && it->held)
            root->holding_parts--;
        if (it->held || it->allocation) {
            it->next = leftovers;
            while (!atomic_compare_exchange_weak(&leftovers, &it->next, it))
                continue;
        } else {
            free(it);
        }
        it = root;
    }
}

void gwi_cl_release_leftovers(void) {
    while (leftovers) {
        for (gwi_cl_guarded *it = atomic_exchange(&leftovers, NULL), *next; it; it = next) {
            if (it->held) {
                DRIVER->clReleaseMemObject(it->held);
            } else {
                DRIVER->clSVMFree(it->context, it->allocation);
                DRIVER->clReleaseContext(it->context);
            }
            next = it->next;
            free(it);
        }
    }
}

void gwi_cl_add_use(gwi_cl_uses *uses, const gwi_cl_use *use) {
    gwi_cl_use *it = uses->list, *end = it + uses->count;
    while (it < end &&
           (it->site != use->site || it->kernel != use->kernel || it->argument != use->argument ||
            it->queue != use->queue || it->view.offset != use->view.offset))
        it++;
    if (it == uses->list + GWI_CL_MOST_USES) {
        memmove(uses->list, uses->list + 1, (GWI_CL_MOST_USES - 1) * sizeof *it);
        uses->has_lost_some = true;
        it--;
    } else if (it == end) {
        uses->count++;
    }
    *it = *use;
}
