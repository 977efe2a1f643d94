#include "watch/opencl/rules/kernels.h"

#include "base/numbers.h"
#include "error/amend.h"
#include "error/text.h"

#include <stdio.h>
#include <string.h>

#define broke(rule, ...)                                                                           \
    gw_set_fact_uint(gwi_kernel_broke(rule, GW_API_OPENCL, signature->kernel, __VA_ARGS__),        \
                     "argument", index)
#define ARGUMENT gwi_name_argument(signature, index).text

static GW_COLD_ gw_status past_the_last(const gwi_signature *signature, size_t index) {
    size_t count = signature->count;
    gw_status status =
        broke(GWI_RULE_ARGUMENT_INDEX, "arg_index is %zu, but it has %zu parameter%s", index, count,
              gwi_plural(count));
    if (count == 0)
        return gwi_fix(status, "set no argument, or add the parameter to the kernel");
    return gwi_fix(gwi_over_limit(status, index, count - 1),
                   "use an index from 0 to %zu; the last is %s", count - 1,
                   gwi_name_argument(signature, count - 1).text);
}

gw_status gwi_cl_check_argument_index(const gwi_signature *signature, size_t index) {
    return index < signature->count ? gw_ok() : past_the_last(signature, index);
}

static GW_COLD_ gw_status misfit(const gwi_signature *signature, size_t index, size_t size,
                                 bool has_value) {
    const gwi_parameter *wanted = &signature->parameters[index];
    if (wanted->kind == GWI_LOCAL && has_value)
        return broke(GWI_RULE_ARGUMENT_LOCAL_VALUE, "%s is local memory, and arg_value is not NULL",
                     ARGUMENT);
    if (wanted->kind == GWI_LOCAL)
        return gwi_check_argument(signature, index, GWI_LOCAL, size);
    if (wanted->is_handle && size != sizeof(cl_mem))
        return gwi_fix(gwi_over_limit(broke(GWI_RULE_ARGUMENT_SIZE,
                                            "%s takes a handle of %zu bytes, and arg_size is %zu",
                                            ARGUMENT, sizeof(cl_mem), size),
                                      size, sizeof(cl_mem)),
                       has_value
                           ? "pass sizeof(%s) and the address of the handle, whatever the size "
                             "of its data; compare the index with the kernel's parameters"
                           : "pass sizeof(%s) and the address of the handle; for scratch "
                             "memory, make the parameter `local`",
                       strstr(wanted->declaration, "sampler_t") ? "cl_sampler" : "cl_mem");
    if (!has_value)
        return broke(GWI_RULE_ARGUMENT_NULL, "%s takes a value, and arg_value is NULL", ARGUMENT);
    gw_status status = gwi_check_argument(signature, index, GWI_VALUE, size);
    int type_length = (int)strcspn(wanted->declaration, " ");
    bool of_three = type_length > 0 && wanted->declaration[type_length - 1] == '3';
    return gwi_fix(status, "pass a cl_%.*s and its size, which is %zu%s", type_length,
                   wanted->declaration, wanted->size,
                   of_three ? ": a vector of 3 takes as much as one of 4" : "");
}

gw_status gwi_cl_check_argument(const gwi_signature *signature, size_t index, size_t size,
                                bool has_value) {
    if (index >= signature->count)
        return past_the_last(signature, index);
    const gwi_parameter *wanted = &signature->parameters[index];
    size_t wanted_size = wanted->is_handle ? sizeof(cl_mem) : wanted->size;
    bool fits = wanted->kind == GWI_LOCAL ? !has_value && size > 0
                                          : (wanted_size == 0 || size == wanted_size) &&
                                                (has_value || wanted->kind != GWI_VALUE);
    return fits ? gw_ok() : misfit(signature, index, size, has_value);
}

gw_status gwi_cl_refused_size(const gwi_signature *signature, size_t index, size_t size) {
    return gwi_fix(
        broke(GWI_RULE_ARGUMENT_SIZE, "arg_size is %zu, and the driver has another size for %s",
              size, ARGUMENT),
        "pass the size of the parameter's type: sizeof(cl_mem) for a buffer; in a struct, "
        "use the cl_ types and the kernel's alignment");
}

gw_status gwi_cl_wrong_size_of_type(const gwi_signature *signature, size_t index, size_t size,
                                    size_t wanted, bool may_be_struct) {
    gw_status status = broke(GWI_RULE_ARGUMENT_SIZE, "%s takes %zu byte%s, and was given %zu",
                             ARGUMENT, wanted, gwi_plural(wanted), size);
    return gwi_fix(
        gwi_over_limit(status, size, wanted), "give the host's type the kernel's %zu byte%s: %s",
        wanted, gwi_plural(wanted),
        may_be_struct
            ? "if it is a struct, use the same members in the same order, with the cl_ types; a "
              "float3 takes 16 bytes, and each member is aligned to its size"
            : "see which type the typedef names with this build's options");
}

gw_status gwi_cl_integer_for_float(const gwi_signature *signature, size_t index, size_t float_size,
                                   int part, int64_t integer) {
    bool is_double = float_size == sizeof(cl_double);
    char where[32] = "", seen[32] = "NaN";
    if (part >= 0)
        snprintf(where, sizeof where, " in component %d", part);
    /* By integers, since the program may flush denormals to zero, or have a decimal comma. */
    uint64_t digits = (uint64_t)integer * (is_double ? 4940656 : 1401298);
    int exponent = is_double ? -328 : -49;
    for (; integer > 0 && digits >= 9995; exponent++)
        digits /= 10;
    digits = (digits + 5) / 10;
    if (integer > 0)
        snprintf(seen, sizeof seen, "%u.%02ue%d", (unsigned)digits / 100, (unsigned)digits % 100,
                 exponent + 1);
    gw_status status = gwi_broke(GWI_RULE_ARGUMENT_INTEGER_FOR_FLOAT,
                                 "%s was likely given an integer: it has the bits of %" PRId64
                                 "%s, which the kernel reads as %s",
                                 ARGUMENT, integer, where, seen);
    return gwi_fix(gw_set_fact_uint(gwi_cl_in_kernel(status, signature->kernel), "argument", index),
                   "pass %s, such as %" PRId64
                   ".0%s, since clSetKernelArg copies bytes and converts "
                   "nothing; if the type is right, compare the index with the kernel's parameters",
                   part >= 0 ? (is_double ? "a vector of cl_double" : "a vector of cl_float")
                             : (is_double ? "a cl_double" : "a cl_float"),
                   integer, is_double ? "" : "f");
}

gw_status gwi_cl_handle_for_its_address(const gwi_signature *signature, size_t index) {
    return broke(GWI_RULE_ARGUMENT_ADDRESS,
                 "arg_value for %s is the handle itself, and must be its address", ARGUMENT);
}

/* The status where a cl_mem was expected. */
static gw_status no_such_memory(gw_status failure) {
    return gwi_recode(failure, GW_API_OPENCL, CL_INVALID_MEM_OBJECT);
}

gw_status gwi_cl_svm_for_a_handle(const gwi_signature *signature, size_t index) {
    return gwi_fix(
        no_such_memory(broke(GWI_RULE_ARGUMENT_KIND,
                             "%s was given a pointer from clSVMAlloc, and this call takes a cl_mem",
                             ARGUMENT)),
        "pass the pointer itself to clSetKernelArgSVMPointer");
}

gw_status gwi_cl_check_memory_argument(const gwi_signature *signature, size_t index,
                                       cl_mem_object_type wanted, cl_uint access,
                                       cl_mem_object_type type, cl_mem_flags flags) {
    if (type != wanted)
        return gwi_fix(
            no_such_memory(broke(GWI_RULE_ARGUMENT_KIND, "%s takes a %s, and was given a %s",
                                 ARGUMENT, gwi_cl_name(wanted).text, gwi_cl_name(type).text)),
            "pass a %s there, and compare the index with the kernel's parameters",
            gwi_cl_name(wanted).text);
    cl_mem_flags clash = flags & (access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? CL_MEM_WRITE_ONLY
                                  : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_READ_ONLY
                                                                              : 0);
    if (clash == 0 || type == CL_MEM_OBJECT_BUFFER || type == CL_MEM_OBJECT_PIPE)
        return gw_ok();
    return broke(GWI_RULE_ARGUMENT_ACCESS, "%s is `%s`, and the image was created with %s",
                 ARGUMENT, clash == CL_MEM_WRITE_ONLY ? "read_only" : "write_only",
                 gwi_cl_memory_flags(clash).text);
}

gw_status gwi_cl_check_svm_argument(const gwi_signature *signature, size_t index) {
    GWI_TRY(gwi_cl_check_argument_index(signature, index));
    gwi_kind kind = signature->parameters[index].kind;
    if (kind == GWI_ANY || kind == GWI_BUFFER)
        return gw_ok();
    return gwi_fix(
        broke(GWI_RULE_ARGUMENT_KIND,
              "%s is no pointer to global or constant memory, and was given an SVM pointer",
              ARGUMENT),
        "set it with clSetKernelArg, and compare the index with the kernel's parameters");
}

gw_status gwi_cl_check_constant_size(const gwi_signature *signature, size_t index, uint64_t size,
                                     uint64_t limit) {
    if (limit == 0 || size <= limit)
        return gw_ok();
    gw_status status =
        broke(GWI_RULE_ARGUMENT_CONSTANT_SIZE,
              "%s is `constant`, and its buffer of %" PRIu64 " bytes exceeds the limit of %" PRIu64
              " (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)",
              ARGUMENT, size, limit);
    return gwi_over_limit(status, size, limit);
}

gw_status gwi_cl_in_kernel(gw_status status, const char *kernel) {
    char why[1024];
    if (!gw_failed(status) || gw_get(status, GW_FIELD_WHY, why, sizeof why) == 0)
        return status;
    gw_set(status, GW_FIELD_WHY, "kernel \"%s\": %s", kernel, why);
    return gw_set_fact(status, "kernel", kernel);
}

gw_status gwi_cl_in_argument(gw_status status, const gwi_signature *signature, size_t index) {
    char why[1024];
    if (!gw_failed(status) || gw_get(status, GW_FIELD_WHY, why, sizeof why) == 0)
        return status;
    gw_set(status, GW_FIELD_WHY, "kernel \"%s\", %s: %s", signature->kernel, ARGUMENT, why);
    return gw_set_fact_uint(gw_set_fact(status, "kernel", signature->kernel), "argument", index);
}

gw_status gwi_cl_unset_arguments(const gwi_signature *signature, const size_t *unset, size_t count,
                                 size_t total) {
    char names[2048];
    gwi_text text = gwi_text_in(names, sizeof names);
    for (size_t i = 0; i < count; i++)
        gwi_putf(&text, "%s%s", i ? ", " : "", gwi_name_argument(signature, unset[i]).text);
    if (total > count)
        gwi_putf(&text, " and %zu more", total - count);
    gwi_finish(&text);
    size_t index = unset[0];
    bool has_local = false;
    for (size_t i = 0; i < count; i++)
        has_local = has_local || signature->parameters[unset[i]].kind == GWI_LOCAL;
    return gwi_fix(
        broke(GWI_RULE_ARGUMENT_UNSET, "%s %s never set", names, total > 1 ? "were" : "was"),
        "set %s with clSetKernelArg before this launch, and test that call's status%s",
        total > 1 ? "each" : ARGUMENT,
        has_local ? "; local memory takes its size in bytes, and NULL" : "");
}

gw_status gwi_cl_check_size_type(const char *kernel, size_t first, uint64_t limit) {
    uint64_t low = first & UINT32_MAX, high = (uint64_t)first >> 32;
    if (low == 0 || high == 0 || low > limit || high > limit)
        return gw_ok();
    return gwi_kernel_broke(GWI_RULE_LAUNCH_SIZE_TYPE, GW_API_OPENCL, kernel,
                            "local_work_size[0] = %zu exceeds the limit of %" PRIu64
                            ", and has the bytes of the two ints %" PRIu64 " and %" PRIu64,
                            first, limit, low, high);
}

gw_status gwi_cl_no_global_size(const char *kernel) {
    return gwi_kernel_broke(GWI_RULE_LAUNCH_NO_GLOBAL_SIZE, GW_API_OPENCL, kernel,
                            "global_work_size is NULL, so there is no work-item to run");
}

gw_status gwi_cl_no_local_size(const char *kernel, const size_t required[3]) {
    return gwi_fix(
        gwi_kernel_broke(GWI_RULE_LAUNCH_REQUIRED_SIZE, GW_API_OPENCL, kernel,
                         "local_work_size is NULL, but its reqd_work_group_size requires %s",
                         gwi_cl_triple(required).text),
        "pass %s as local_work_size, with global sizes that are multiples of it",
        gwi_cl_triple(required).text);
}

gw_status gwi_cl_fix_task(gw_status failure, const size_t required[3]) {
    return gwi_fix(failure,
                   "a task is one work-item: call clEnqueueNDRangeKernel, with %s as both sizes",
                   gwi_cl_triple(required).text);
}

gw_status gwi_cl_zero_local_size(const char *kernel) {
    return gwi_fix(gwi_kernel_broke(GWI_RULE_LAUNCH_EMPTY_GROUP, GW_API_OPENCL, kernel,
                                    "local_work_size[0] = 0, and must be at least 1"),
                   "pass NULL as local_work_size to let the driver choose");
}

gw_status gwi_cl_check_global_offset(const char *kernel, cl_uint dimensions, const size_t *offset,
                                     const size_t *global) {
    for (cl_uint d = 0; d < dimensions; d++) {
        if (offset[d] > SIZE_MAX - global[d])
            return gwi_kernel_broke(GWI_RULE_LAUNCH_OFFSET, GW_API_OPENCL, kernel,
                                    "global_work_offset[%u] = %zu and global_work_size[%u] = "
                                    "%zu overflow size_t together",
                                    d, offset[d], d, global[d]);
    }
    return gw_ok();
}
