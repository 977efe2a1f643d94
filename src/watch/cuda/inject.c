#include "watch/cuda/inject.h"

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
static gwi_budget budget_of(size_t free_bytes, size_t total) {
    return (gwi_budget){GW_API_CUDA, NULL, total - free_bytes, gwi_limited_memory(total)};
}

/* Zeros if the driver does not answer. */
static gwi_budget ask_budget(void) {
    size_t free_bytes, total;
    bool answered = gwi_cuda_driver()->cuMemGetInfo(&free_bytes, &total) == 0;
    return answered ? budget_of(free_bytes, total) : budget_of(0, 0);
}

static bool is_over_the_limit(void) {
    gwi_budget budget = limits_memory() ? ask_budget() : budget_of(0, 0);
    return budget.used > budget.limit;
}

static void undo_allocation(const gwi_cupti_allocation *allocation) {
    CUdeviceptr *address = allocation->result;
    gwi_cuda_driver()->cuMemFree(*address);
    *address = 0;
}

static void shrink_answer(kind asked, const gwi_cupti_sizes *answer) {
    if (asked == FREE_MEMORY && answer->first && answer->second) {
        gwi_budget budget = budget_of(*answer->first, *answer->second);
        *answer->first = gwi_bytes_left(budget);
        *answer->second = budget.limit;
    } else if (asked == TOTAL_MEMORY && answer->first) {
        *answer->first = gwi_limited_memory(*answer->first);
    }
}

bool gwi_inject_into_cuda(uint32_t id, const gwi_cupti_call *call, uint64_t size, bool limits) {
    const struct row *row = rows;
    while (row->name && row->id != id)
        row++;
    if (!row->name || !call->result)
        return false;
    gw_status status = gwi_inject(&gwi_run->orders.plan, row->name);
    if (*call->result != 0) /* a real failure counts as a call, and is never hidden */
        return false;
    if (limits)
        shrink_answer(row->kind, call->arguments);
    bool is_injected = gw_failed(status);
    if (!is_injected && (row->kind != ALLOCATION || !limits || !is_over_the_limit()))
        return false;
    if (row->kind == ALLOCATION || row->kind == MANAGED_ALLOCATION) {
        undo_allocation(call->arguments);
        status = is_injected ? gw_set_fact_uint(status, "requested", size)
                             : gwi_over_budget(ask_budget(), size);
        gw_set(status, GW_FIELD_CALL, "%s", row->name);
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

void gwi_cannot_inject_into_cuda(bool is_called_directly, bool has_shared_runtime) {
    const gwi_plan *plan = &gwi_run->orders.plan;
    const char *wish = limits_memory() && !has_shared_runtime ? "--memory-limit" : NULL;
    for (const gwi_injection *it = plan->list; it < plan->list + plan->count; it++)
        wish = it->api == GW_API_CUDA ? it->spec : wish;
    if (!wish || is_called_directly)
        return;
    gw_status status =
        gwi_broke(GWI_RULE_NEEDS_CUPTI,
                  "`%s` has no effect on what the runtime asks of the driver in this process, "
                  "since CUPTI is not installed, is turned off, did not start, or was left to "
                  "another user of it",
                  wish);
    gw_set(status, GW_FIELD_WHAT, "CUDA's calls cannot be made to fail");
    gwi_report(gw_set(status, GW_FIELD_CALL, "cuptiSubscribe"), GWI_WARNING);
}
