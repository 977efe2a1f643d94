#include "watch/cuda/inject.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"
#include "watch/cuda/driver.h"
#include "watch/report.h"

typedef enum kind {
    ALLOCATION,
    MANAGED_ALLOCATION, /* it may pass the device's memory */
    WAIT,
    FREE_MEMORY,
    TOTAL_MEMORY
} kind;

#define ROW(name, suffix, id, kind) {#name, id, kind},
static const struct row {
    const char *name;
    uint32_t id;
    kind kind;
} rows[] = {GWI_CUDA_FAILING_CALLS(ROW){NULL, 0, WAIT}};

static bool limits_memory(void) {
    return gwi_limited_memory(UINT64_MAX) < UINT64_MAX;
}

/* What is in use stays in use, whoever holds it, as it would on the smaller card. */
static void shrink(size_t *free_bytes, size_t *total) {
    size_t used = *total - *free_bytes;
    *total = gwi_limited_memory(*total);
    *free_bytes = *total - gwi_min(used, *total);
}

static bool passes_the_limit(void) {
    size_t free_bytes, total;
    return limits_memory() && gwi_ask_cuda_memory(&free_bytes, &total) &&
           total - free_bytes > gwi_limited_memory(total);
}

static void undo_allocation(const gwi_cupti_allocation *allocation) {
    CUdeviceptr *address = allocation->result;
    gwi_free_cuda_memory(*address);
    *address = 0;
}

static gw_status over_the_limit(const char *call, uint64_t size) {
    size_t free_bytes = 0, total = 0;
    gwi_ask_cuda_memory(&free_bytes, &total);
    shrink(&free_bytes, &total);
    gw_status status = gwi_broke_as(
        GW_API_CUDA, gw_entry_by_name("CUDA_ERROR_OUT_OF_MEMORY")->code, GWI_RULE_MEMORY_LIMIT,
        "the call asked for %s, and %s are free of the %s that --memory-limit allows",
        gwi_size(size).text, gwi_size(free_bytes).text, gwi_size(total).text);
    gw_set_fact_uint(gw_set_fact_uint(status, "free", free_bytes), "limit", total);
    gw_set_fact_uint(gw_set_fact(status, "injected", "--memory-limit"), "used", total - free_bytes);
    return gwi_fix(gw_set(status, GW_FIELD_CALL, "%s", call),
                   "make the program work in less memory, or raise the limit");
}

static void shrink_answer(kind asked, const gwi_cupti_sizes *answer) {
    if (asked == FREE_MEMORY && answer->first && answer->second)
        shrink(answer->first, answer->second);
    else if (asked == TOTAL_MEMORY && answer->first)
        *answer->first = gwi_limited_memory(*answer->first);
}

bool gwi_inject_into_cuda(uint32_t id, const gwi_cupti_call *call, uint64_t size) {
    const struct row *row = rows;
    while (row->name && row->id != id)
        row++;
    if (!row->name || !call->result)
        return false;
    gw_status status = gwi_inject(gwi_shared_plan(), row->name);
    if (*call->result != 0) /* a real failure counts as a call, and is never hidden */
        return false;
    shrink_answer(row->kind, call->arguments);
    bool is_injected = gw_failed(status);
    if (!is_injected && (row->kind != ALLOCATION || !passes_the_limit()))
        return false;
    if (row->kind == ALLOCATION || row->kind == MANAGED_ALLOCATION) {
        undo_allocation(call->arguments);
        status = is_injected ? status : over_the_limit(row->name, size);
        gw_set_fact_uint(status, "requested", size);
    }
    *(int *)call->result = status.code;
    if (is_injected)
        gwi_report(status, GWI_ERROR);
    else /* as on a card that is really this small, the program may free memory and try again */
        gwi_report_attempt(
            status, GWI_ERROR,
            &(gwi_attempt){.call = row->name, .purpose = GWI_ALLOCATION, .size = size});
    return true;
}

void gwi_cannot_inject_into_cuda(void) {
    const gwi_plan *plan = gwi_shared_plan();
    const char *wish = limits_memory() ? "--memory-limit" : NULL;
    for (const gwi_injection *it = plan->list; it < plan->list + plan->count; it++)
        wish = it->api == GW_API_CUDA ? it->spec : wish;
    if (!wish)
        return;
    gw_status status =
        gwi_broke(GWI_RULE_NEEDS_CUPTI,
                  "`%s` has no effect on CUDA in this process, since CUPTI is not "
                  "installed, is turned off, did not start, or was left to another user of it",
                  wish);
    gwi_fix(gw_set(status, GW_FIELD_WHAT, "CUDA's calls cannot be made to fail"),
            "set GPUWHY_CUPTI to 1 or to the path of libcupti.so, and run no profiler");
    gwi_report(gw_set(status, GW_FIELD_CALL, "cuptiSubscribe"), GWI_WARNING);
}
