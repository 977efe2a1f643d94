#include "watch/libraries/inject.h"

#include "catalog/codes.h"
#include "watch/cuda/calls.h"
#include "watch/libraries/effects.h"
#include "watch/libraries/memory_limit.h"
#include "watch/report.h"

/* The API's usual failure, unless the catalogue lists this call's failures without it. */
static int32_t likeliest_failure(const gwi_stub *stub) {
    static const int32_t usual[GW_API_COUNT_][2] = {
#include "watch/libraries/usual_failures.inc"
    };
    gw_api api = stub->function->api;
    int32_t code = usual[api][!gwi_makes_an_object(stub->name.text)];
    const gwi_known_call *known = gwi_find_call(stub->name.text);
    if (!known || gwi_can_return(known, gw_entry_by_code(api, code)->name))
        return code;
    const char *last = strrchr(known->statuses, ' ');
    return gw_entry_by_name(last ? last + 1 : known->statuses)->code;
}

/* Symbols of one name, such as cudaMemcpy and cudaMemcpy_ptds, are counted together. */
static size_t counter_of(const gwi_stub *stub) {
    static atomic_ushort counters[GWI_MOST_STUBS]; /* a stub keeps its function for good */
    atomic_ushort *known = &counters[stub - gwi_stubs];
    if (*known == 0) {
        size_t first = 0;
        while (strcmp(gwi_name_of_function(&gwi_functions[first]).text, stub->name.text) != 0)
            first++;
        *known = (unsigned short)(GWI_MOST_KNOWN_CALLS - 1 - first);
    }
    return *known;
}

int32_t gwi_inject_into_library(gwi_cuda_thread *thread, const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    gw_api api = stub->function->api;
    gwi_cuda_arguments effect = gwi_effect_of(call);
    thread->stub_limits = effect.action == GWI_CUDA_ALLOCATE ||
                          stub->function->action == GWI_DOES_TELL_FREE_MEMORY ||
                          stub->function->action == GWI_DOES_TELL_PROPERTIES;
    if (gwi_prepares_a_launch(stub->function))
        return 0;
    if (gwi_run->orders.learns_sites)
        gwi_report_site(stub->name.text, counter_of(stub), api, likeliest_failure(stub));
    gw_status status = gwi_inject(&gwi_run->orders.plan, stub->name.text);
    bool allocates = effect.action == GWI_CUDA_ALLOCATE;
    if (gw_failed(status)) {
        if (allocates || effect.action == GWI_CUDA_ALLOCATE_ON_HOST)
            gw_set_fact_uint(status, "requested", effect.size);
        gwi_report(
            gw_set_fact(status, "kernel", effect.action == GWI_CUDA_LAUNCH ? effect.name : NULL),
            GWI_ERROR);
    } else if (allocates && *gwi_run->orders.memory_limit.text &&
               gw_failed(status = gwi_check_memory_limit(call, effect.size))) {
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
    if (!injected || thread->is_reported || thread->injected_last_error.api != stub->function->api)
        return real;
    if (!strstr(stub->name.text, "Peek"))
        thread->injected_last_error.code = 0;
    thread->is_reported = true;
    return injected;
}

/* The end of a context frees all that was made in it. If that is made to fail, what stays is not
 * the program's leak. */
static void count_objects(const gwi_library_call *call, int32_t code) {
    static atomic_int in_contexts;
    const gwi_stub *stub = gwi_stub_of(call);
    if (stub->function->action == GWI_DOES_END_CONTEXT) {
        gwi_count_objects(-atomic_exchange(&in_contexts, 0));
    } else if (code == 0) {
        int change = gwi_ends_an_object(stub->name.text) ? -(gwi_word_of(call, 0) != 0)
                                                         : gwi_makes_an_object(stub->name.text);
        in_contexts += gwi_is_driver_or_runtime(stub->function->api) ? change : 0;
        gwi_count_objects(change);
    }
}

int32_t gwi_amend_answer(gwi_cuda_thread *thread, const gwi_library_call *call, int32_t code) {
    const gwi_stub *stub = gwi_stub_of(call);
    if (stub->function->action == GWI_DOES_READ_LAST_ERROR)
        return tell_last_error(thread, stub, code);
    if (code == 0 && *gwi_run->orders.memory_limit.text)
        gwi_follow_memory(call);
    if (gwi_run->orders.sweeps)
        count_objects(call, code);
    return code;
}
