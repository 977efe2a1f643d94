#include "watch/libraries/inject.h"

#include "base/patterns.h"
#include "catalog/codes.h"
#include "watch/cuda/calls.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/effects.h"
#include "watch/report.h"

enum {
    /* Where cudaDeviceProp has totalGlobalMem: after the name, a UUID, a LUID and its mask. HIP's
     * has been the same since ROCm 6. Before, it came right after the name. */
    TOTAL_IN_PROPERTIES = 288,
    TOTAL_IN_OLD_HIP = 256
};

static bool makes_something(const gwi_stub *stub) {
    static const char *const makers[] = {"*Create*",   "*Alloc",        "*Alloc[A-Z]*",  "*Malloc*",
                                         "cufftPlan*", "ncclCommInit*", "cuModuleLoad*", NULL};
    return gwi_matches_any(stub->name.text, makers);
}

static bool ends_something(const gwi_stub *stub) {
    static const char *const enders[] = {
        "*Destroy*",     "*Free",          "*Free[A-Z]*", "cuMemRelease",
        "ncclCommAbort", "cuModuleUnload", NULL};
    return gwi_matches_any(stub->name.text, enders);
}

/* The catalogue has the very failures of some calls. */
static int32_t likeliest_failure(const gwi_stub *stub) {
    static const int32_t usual[GW_API_COUNT_][2] = {
#include "watch/libraries/usual_failures.inc"
    };
    gw_api api = stub->function->api;
    int32_t code = usual[api][!makes_something(stub)];
    const gwi_known_call *known = gwi_find_call(stub->name.text);
    if (!known || gwi_can_return(known, gw_entry_by_code(api, code)->name))
        return code;
    const char *last = strrchr(known->statuses, ' ');
    return gw_entry_by_name(last ? last + 1 : known->statuses)->code;
}

/* Symbols of one name, such as cudaMemcpy and cudaMemcpy_ptds, are counted together. */
static void announce_site(const gwi_stub *stub) {
    const gwi_function *first = gwi_functions;
    while (first->name_length != stub->function->name_length ||
           strcmp(gwi_name_of_function(first).text, stub->name.text) != 0)
        first++;
    gwi_report_site(stub->name.text, GWI_MOST_KNOWN_CALLS - 1 - (size_t)(first - gwi_functions),
                    stub->function->api, likeliest_failure(stub));
}

/* What is in use stays in use, whoever holds it, as it would on the smaller card. */
static gwi_budget budget_of(gw_api api, size_t free_bytes, size_t total) {
    return (gwi_budget){api, NULL, total - free_bytes, gwi_limited_memory(total)};
}

static gw_status check_limit(const gwi_library_call *call, uint64_t size) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    int (*ask)(size_t *, size_t *) = (int (*)(size_t *, size_t *))gwi_function_beside(
        call, api == GW_API_CUDA  ? "cuMemGetInfo_v2"
              : api == GW_API_HIP ? "hipMemGetInfo"
                                  : "cudaMemGetInfo");
    size_t free_bytes, total;
    if (!ask || ask(&free_bytes, &total) != 0)
        return gw_ok();
    /* A pool may serve the call from memory that already counts as used. */
    gwi_budget budget =
        budget_of(api, strstr(stub->name.text, "Async") ? total : free_bytes, total);
    return budget.limit < total && size > gwi_bytes_left(budget) ? gwi_over_budget(budget, size)
                                                                 : gw_ok();
}

int32_t gwi_inject_into_library(gwi_cuda_thread *thread, const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    gwi_cuda_arguments effect = gwi_effect_of(call);
    thread->stub_injects = api == GW_API_CUDA;
    thread->stub_limits = gwi_is_driver_or_runtime(api);
    if (gwi_run->orders.learns_sites)
        announce_site(stub);
    gw_status status = gwi_inject(&gwi_run->orders.plan, stub->name.text);
    bool allocates = effect.action == GWI_CUDA_ALLOCATE;
    if (gw_failed(status)) {
        if (allocates || effect.action == GWI_CUDA_ALLOCATE_ON_HOST)
            gw_set_fact_uint(status, "requested", effect.size);
        gwi_report(
            gw_set_fact(status, "kernel", effect.action == GWI_CUDA_LAUNCH ? effect.name : NULL),
            GWI_ERROR);
    } else if (allocates && *gwi_run->orders.memory_limit.text &&
               gw_failed(status = check_limit(call, effect.size))) {
        /* As on a card that is really this small, the program may free memory and try again. */
        gwi_report_attempt(gw_set(status, GW_FIELD_CALL, "%s", stub->name.text), GWI_ERROR,
                           &(gwi_attempt){.call = stub->name.text,
                                          .purpose = GWI_ALLOCATION,
                                          .size = effect.size});
    }
    if (gw_failed(status) && (api == GW_API_CUDART || api == GW_API_HIP) &&
        effect.action != GWI_CUDA_READ_LAST_ERROR) {
        thread->injected_last_error.api = api;
        thread->injected_last_error.code = status.code;
    }
    thread->is_reported = gw_failed(status);
    return status.code;
}

/* A launch with <<< >>> returns nothing, so programs learn of its failure only in this way. */
static int32_t tell_last_error(gwi_cuda_thread *thread, const gwi_stub *stub, int32_t real) {
    int32_t injected = thread->injected_last_error.code;
    if (thread->injected_last_error.api != stub->function->api)
        return real;
    if (!strstr(stub->name.text, "Peek"))
        thread->injected_last_error.code = 0;
    return real ? real : injected;
}

static void shrink_answer(const gwi_library_call *call) {
    const gwi_function *function = gwi_stub_of(call)->function;
    size_t *first = gwi_pointer_of(call, 0), *second = gwi_pointer_of(call, 1);
    if (function->action == GWI_DOES_TELL_FREE_MEMORY && first && second) {
        gwi_budget budget = budget_of(function->api, *first, *second);
        *first = gwi_bytes_left(budget);
        *second = budget.limit;
    } else if (function->action == GWI_DOES_TELL_TOTAL_MEMORY && first) {
        *first = gwi_limited_memory(*first);
    } else if (function->action == GWI_DOES_TELL_PROPERTIES && first) {
        bool is_old = function->api == GW_API_HIP && !strstr(function->symbol, "R06");
        first += (is_old ? TOTAL_IN_OLD_HIP : TOTAL_IN_PROPERTIES) / sizeof *first;
        *first = gwi_limited_memory(*first);
    }
}

int32_t gwi_amend_answer(gwi_cuda_thread *thread, const gwi_library_call *call, int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    if (stub->function->action == GWI_DOES_READ_LAST_ERROR)
        return tell_last_error(thread, stub, code);
    if (code == 0 && *gwi_run->orders.memory_limit.text)
        shrink_answer(call);
    if (code == 0 && gwi_run->orders.sweeps)
        gwi_count_objects(ends_something(stub) ? -(gwi_word_of(call, 0) != 0)
                                               : makes_something(stub));
    return code;
}
