#include "watch/libraries/memory_limit.h"

#include "watch/libraries/attach.h"
#include "watch/libraries/effects.h"
#include "watch/orders.h"

#include <search.h>
#include <stdlib.h>

enum {
    MOST_DEVICES = 64,
    /* Where cudaDeviceProp has totalGlobalMem: after the name, a UUID, a LUID and its mask. HIP's
     * has been the same since ROCm 6. Before, it came right after the name. */
    TOTAL_IN_PROPERTIES = 288,
    TOTAL_IN_OLD_HIP = 256
};

typedef struct allocation {
    uint64_t handle, size;
    unsigned device;
} allocation;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;
static atomic_ullong allocated[MOST_DEVICES];

static gwi_any_function *of_its_api(const gwi_library_call *call, const char *drivers,
                                    const char *runtimes, const char *hips) {
    gw_api api = gwi_stub_of(call)->function->api;
    return gwi_function_beside(call, api == GW_API_CUDA  ? drivers
                                     : api == GW_API_HIP ? hips
                                                         : runtimes);
}

static unsigned current_device(const gwi_library_call *call) {
    int (*ask)(int *) =
        (int (*)(int *))of_its_api(call, "cuCtxGetDevice", "cudaGetDevice", "hipGetDevice");
    int device = 0;
    return ask && ask(&device) == 0 ? (unsigned)device % MOST_DEVICES : 0;
}

/* What is in use stays in use, whoever holds it, as it would on the smaller card. */
static gwi_budget budget_of(const gwi_library_call *call, size_t free_bytes, size_t total) {
    uint64_t used = total - free_bytes, own = allocated[current_device(call)];
    return (gwi_budget){gwi_stub_of(call)->function->api, NULL, own > used ? own : used,
                        gwi_limited_memory(total)};
}

gw_status gwi_check_memory_limit(const gwi_library_call *call, uint64_t size) {
    int (*ask)(size_t *, size_t *) = (int (*)(size_t *, size_t *))of_its_api(
        call, "cuMemGetInfo_v2", "cudaMemGetInfo", "hipMemGetInfo");
    size_t free_bytes, total;
    if (!ask || ask(&free_bytes, &total) != 0)
        free_bytes = total = SIZE_MAX;
    /* A pool may serve the call from memory that the device counts as used. */
    bool has_pool = strstr(gwi_stub_of(call)->name.text, "Async");
    gwi_budget budget = budget_of(call, has_pool ? total : free_bytes, total);
    return budget.limit < total && size > gwi_bytes_left(budget) ? gwi_over_budget(budget, size)
                                                                 : gw_ok();
}

static int by_handle(const void *left, const void *right) {
    uint64_t one = ((const allocation *)left)->handle, other = ((const allocation *)right)->handle;
    return (one > other) - (one < other);
}

/* With a size of 0, it only forgets what the handle had. */
static void note(allocation made) {
    pthread_mutex_lock(&guard);
    allocation **found = tfind(&made, &allocations, by_handle), *it = found ? *found : NULL;
    if (it) {
        allocated[it->device] -= it->size;
        tdelete(it, &allocations, by_handle);
        free(it);
    }
    if (made.size > 0 && (it = malloc(sizeof *it))) {
        *it = made;
        if (tsearch(it, &allocations, by_handle))
            allocated[it->device] += it->size;
        else
            free(it);
    }
    pthread_mutex_unlock(&guard);
}

static void forget_all(void) {
    pthread_mutex_lock(&guard);
    tdestroy(allocations, free);
    allocations = NULL;
    for (size_t i = 0; i < MOST_DEVICES; i++)
        allocated[i] = 0;
    pthread_mutex_unlock(&guard);
}

void gwi_follow_memory(const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    const gwi_function *function = stub->function;
    gwi_cuda_arguments effect = gwi_effect_of(call);
    size_t *first = gwi_pointer_of(call, 0), *second = gwi_pointer_of(call, 1);
    if (!gwi_is_driver_or_runtime(function->api))
        return;
    if (effect.action == GWI_CUDA_END_CONTEXT) {
        forget_all();
    } else if (!first) {
        return;
    } else if (effect.action == GWI_CUDA_ALLOCATE) {
        note((allocation){*first, effect.size, current_device(call)});
    } else if (gwi_ends_an_object(stub->name.text)) {
        note((allocation){.handle = gwi_word_of(call, 0)});
    } else if (function->action == GWI_DOES_TELL_FREE_MEMORY && second) {
        gwi_budget budget = budget_of(call, *first, *second);
        *first = gwi_bytes_left(budget);
        *second = budget.limit;
    } else if (function->action == GWI_DOES_TELL_TOTAL_MEMORY) {
        *first = gwi_limited_memory(*first);
    } else if (function->action == GWI_DOES_TELL_PROPERTIES) {
        bool is_old = function->api == GW_API_HIP && !strstr(function->symbol, "R06");
        first += (is_old ? TOTAL_IN_OLD_HIP : TOTAL_IN_PROPERTIES) / sizeof *first;
        *first = gwi_limited_memory(*first);
    }
}
