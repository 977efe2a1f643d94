#include "watch/opencl/inject.h"

#include "base/numbers.h"
#include "error/amend.h"
#include "inject/calls.h"
#include "rules/memory.h"
#include "watch/opencl/facts.h"
#include "watch/opencl/holders.h"

bool gwi_cl_injects;

/* With the failure that a correct program is likeliest to meet there. */
static void announce_site(const char *name) {
    static const cl_int likeliest[] = {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES,
                                       CL_OUT_OF_HOST_MEMORY};
    const gwi_known_call *call = gwi_find_call(name);
    for (size_t i = 0; call && i < GWI_COUNT(likeliest); i++) {
        if (gwi_can_return(call, gw_entry_by_code(GW_API_OPENCL, likeliest[i])->name)) {
            gwi_report_site(name, (size_t)(call - gwi_known_calls), GW_API_OPENCL, likeliest[i]);
            return;
        }
    }
}

cl_int gwi_cl_inject(const char *call) {
    if (gwi_run->orders.learns_sites)
        announce_site(call);
    gw_status failure = gwi_inject(&gwi_run->orders.plan, call);
    if (gw_failed(failure))
        gwi_report(gw_set(failure, GW_FIELD_CALL, "%s", call), GWI_ERROR);
    return failure.code;
}

/* As on a device that is really this small, the program may free memory and try again. */
static cl_int refuse(const char *call, uint64_t size, gw_status failure) {
    gwi_attempt attempt = gwi_cl_attempt(call, size);
    if (gwi_has_rule(failure, GWI_RULE_MEMORY_LIMIT))
        gwi_cl_add_holders(failure, NULL);
    if (gw_failed(failure))
        gwi_report_attempt(gw_set(failure, GW_FIELD_CALL, "%s", call), GWI_ERROR, &attempt);
    return failure.code;
}

static gw_status check_limit(cl_context context, uint64_t size, uint64_t used) {
    uint64_t real = gwi_cl_context_number(context, CL_DEVICE_GLOBAL_MEM_SIZE);
    gwi_budget budget = {GW_API_OPENCL, NULL, used, gwi_limited_memory(real)};
    if (budget.limit == real || size <= gwi_bytes_left(budget))
        return gw_ok();
    if (size <= budget.limit)
        return gwi_over_budget(budget, size);
    gw_status status = gwi_check_buffer_size(size, budget.limit);
    return gwi_add_why(gw_set_fact(status, "injected", "--memory-limit"),
                       "--memory-limit has set that limit");
}

cl_int gwi_cl_refuse_bytes(const char *call, cl_context context, uint64_t size) {
    gwi_cl_object found;
    if (!gwi_cl_find(context, &found) || found.references == 0 || found.kind != GWI_CL_CONTEXT)
        return 0;
    return refuse(call, size, check_limit(context, size, gwi_cl_bytes_in_use()));
}

/* Only the driver knows what an image takes, so the object is made first. */
cl_int gwi_cl_refuse_object(const char *call, const void *memory) {
    gwi_cl_object made;
    if (!gwi_cl_find(memory, &made) || made.size == 0 || !made.context)
        return 0;
    gw_status status = check_limit(made.context, made.size, gwi_cl_bytes_in_use() - made.size);
    if (!gw_failed(status))
        return 0;
    gwi_cl_release(memory);
    CL->clReleaseMemObject((cl_mem)memory);
    bool of_buffer = strstr(call, "Buffer") != NULL;
    return refuse(call, made.size,
                  of_buffer ? status
                            : gwi_recode(status, GW_API_OPENCL, CL_MEM_OBJECT_ALLOCATION_FAILURE));
}

/* After clGetDeviceInfo. */
void gwi_cl_limit_answer(cl_device_id device, cl_device_info query, void *value) {
    cl_ulong answer;
    if (!gwi_cl_injects || !value ||
        (query != CL_DEVICE_GLOBAL_MEM_SIZE && query != CL_DEVICE_MAX_MEM_ALLOC_SIZE))
        return;
    memcpy(&answer, value, sizeof answer);
    answer = gwi_min(answer,
                     gwi_limited_memory(gwi_cl_device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE)));
    memcpy(value, &answer, sizeof answer);
}
