#include "watch/opencl/rules/general.h"

#include "base/numbers.h"
#include "error/text.h"

#include <string.h>

static const struct {
    const char *type, *maker, *retainer;
    cl_int code;
} kinds[GWI_CL_KINDS] = {
    {"cl_platform_id", "clGetPlatformIDs", "", CL_INVALID_PLATFORM},
    {"cl_device_id", "clGetDeviceIDs", "clRetainDevice", CL_INVALID_DEVICE},
    {"cl_context", "clCreateContext", "clRetainContext", CL_INVALID_CONTEXT},
    {"cl_command_queue", "clCreateCommandQueueWithProperties", "clRetainCommandQueue",
     CL_INVALID_COMMAND_QUEUE},
    {"cl_mem", "clCreateBuffer or clCreateImage", "clRetainMemObject", CL_INVALID_MEM_OBJECT},
    {"cl_sampler", "clCreateSamplerWithProperties", "clRetainSampler", CL_INVALID_SAMPLER},
    {"cl_program", "clCreateProgramWithSource", "clRetainProgram", CL_INVALID_PROGRAM},
    {"cl_kernel", "clCreateKernel", "clRetainKernel", CL_INVALID_KERNEL},
    {"cl_event", "a command that was enqueued", "clRetainEvent", CL_INVALID_EVENT},
};

bool gwi_cl_blames_kind(cl_int code, gwi_cl_kind kind) {
    return code == kinds[kind].code || (kind == GWI_CL_EVENT && code == CL_INVALID_EVENT_WAIT_LIST);
}

bool gwi_cl_blames_a_handle(cl_int code) {
    for (gwi_cl_kind kind = 0; kind < GWI_CL_KINDS; kind++) {
        if (gwi_cl_blames_kind(code, kind))
            return true;
    }
    return code == CL_INVALID_ARG_VALUE || code == CL_INVALID_DEVICE_QUEUE;
}

gw_status gwi_cl_null_handle(const char *role, gwi_cl_kind kind) {
    return gwi_fix(gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_NULL,
                                "%s is NULL, and must be a %s", role, kinds[kind].type),
                   "set it from %s before this call", kinds[kind].maker);
}

gw_status gwi_cl_null_release(const char *role, gwi_cl_kind kind) {
    return gwi_fix(gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_NULL,
                                "%s is NULL, so there is nothing to release; unlike free, OpenCL "
                                "does not take NULL, and a driver may crash on it",
                                role),
                   "release the %s only if it was made: put `if (%s)` before the call",
                   kinds[kind].type, role);
}

gw_status gwi_cl_blame_maker(gw_status status, const char *maker, cl_int code) {
    const gw_entry *entry = gw_entry_by_code(GW_API_OPENCL, code);
    char fix[512];
    if (!maker)
        return status;
    gwi_add_why(status, "an earlier %s failed%s%s, and may have left it so", maker,
                entry ? " with " : "", entry ? entry->name : "");
    gw_get(status, GW_FIELD_FIX, fix, sizeof fix);
    return gwi_fix(status, "test the status of that %s before using its result; or else %s", maker,
                   fix);
}

gw_status gwi_cl_wrong_handle(const char *role, gwi_cl_kind kind, gwi_cl_kind actual) {
    return gwi_fix(gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_TYPE,
                                "%s is a %s, and must be a %s", role, kinds[actual].type,
                                kinds[kind].type),
                   "pass the %s there; a cast or a `void *` has hidden this from the compiler",
                   kinds[kind].type);
}

gw_status gwi_cl_released_handle(const char *role, gwi_cl_kind kind, const char *maker) {
    return gwi_fix(gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_RELEASED,
                                "%s is a %s from %s that has already been released, as often as it "
                                "was made and retained",
                                role, kinds[kind].type, maker),
                   "release it once, after its last use, or call %s for each further owner",
                   kinds[kind].retainer);
}

gw_status gwi_cl_unknown_handle(const char *role, gwi_cl_kind kind, const void *handle) {
    return gwi_fix(
        gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_UNKNOWN,
                     "%s is %p, which is no live %s that a call in this process has made", role,
                     handle, kinds[kind].type),
        "pass a result of %s; look for a variable that was never set, or for the address "
        "of the handle in place of the handle%s",
        kinds[kind].maker,
        kind == GWI_CL_MEMORY ? "; the host's own array must first be copied into a buffer" : "");
}

gw_status gwi_cl_failed_handle(const char *role, gwi_cl_kind kind, const char *maker, cl_int code) {
    const gw_entry *entry = gw_entry_by_code(GW_API_OPENCL, code);
    return gwi_fix(gwi_cl_broke(kinds[kind].code, GWI_RULE_HANDLE_FAILED,
                                "%s is what %s returned when it failed%s%s", role, maker,
                                entry ? " with " : "", entry ? entry->name : ""),
                   "test the status of that %s: this driver gives a handle that is not NULL "
                   "even when it fails",
                   maker);
}

gw_status gwi_cl_check_context(const char *role, cl_context context, const char *other_role,
                               cl_context other) {
    if (!context || !other || context == other)
        return gw_ok();
    return gwi_broke(GWI_RULE_SAME_CONTEXT, "%s and %s belong to different contexts, %p and %p",
                     role, other_role, (void *)context, (void *)other);
}

gw_status gwi_cl_check_given(const char *role, bool given, const char *wanted) {
    if (given)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_POINTER_NULL, "%s is NULL", role), "pass %s as %s", wanted,
                   role);
}

gw_status gwi_cl_check_nonzero(const char *role, uint64_t value) {
    if (value != 0)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_SIZE_ZERO, "%s is 0, and must be at least 1", role),
                   "skip this call when there is nothing to do, or find why %s came out as zero",
                   role);
}

gw_status gwi_cl_unreadable(const char *role, const void *pointer, uint64_t size) {
    gw_status status = gwi_broke(GWI_RULE_POINTER_UNREADABLE,
                                 "%s is %p, and the %" PRIu64 " byte%s there cannot all be read",
                                 role, pointer, size, gwi_plural(size));
    if ((uintptr_t)pointer < 1 << 20)
        return gwi_fix(status,
                       "pass the address of a variable as %s: %ju looks like the value itself",
                       role, (uintmax_t)(uintptr_t)pointer);
    return gwi_fix(status, "point %s at live memory of at least %" PRIu64 " byte%s", role, size,
                   gwi_plural(size));
}

gw_status gwi_cl_read_only(const char *role, const void *pointer) {
    return gwi_fix(
        gwi_broke(GWI_RULE_POINTER_READ_ONLY,
                  "%s is %p, which is among the program's constants, and this call writes there",
                  role, pointer),
        "pass writable memory as %s, not a `const` array or a string literal; to send that data to "
        "the device, use a call such as clEnqueueWriteBuffer",
        role);
}

gw_status gwi_cl_check_list(cl_int code, const char *count_role, cl_uint count,
                            const char *list_role, const void *list, bool required) {
    if (count > 0 ? list != NULL : !list && !required)
        return gw_ok();
    gw_status status = gwi_cl_broke(code, GWI_RULE_LIST_COUNT, "%s is %u, and %s is %sNULL",
                                    count_role, count, list_role, list ? "not " : "");
    if (required)
        return gwi_fix(status, "pass at least one entry in %s, and their number as %s", list_role,
                       count_role);
    return gwi_fix(status, "pass the number of entries as %s; for an empty list, pass 0 and NULL%s",
                   count_role,
                   list && code == CL_INVALID_EVENT_WAIT_LIST
                       ? "; the command's own event goes last, after the list"
                       : "");
}

gw_status gwi_cl_check_answer_list(const char *list_role, cl_uint entries, const void *list,
                                   const char *count_role, const void *count) {
    if (list ? entries > 0 : count != NULL)
        return gw_ok();
    gw_status status =
        list ? gwi_broke(GWI_RULE_ANSWER_LIST, "num_entries is 0, and %s is not NULL", list_role)
             : gwi_broke(GWI_RULE_ANSWER_LIST, "%s and %s are both NULL", list_role, count_role);
    return gwi_fix(status,
                   "ask for the number with 0, NULL and %s; then pass an array of that "
                   "length as %s, with the length as num_entries",
                   count_role, list_role);
}

gw_status gwi_cl_check_entries(const char *role, cl_uint entries, uint64_t needed, const char *of) {
    if (entries >= needed)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_ANSWER_LIST_LENGTH, "%s is %u, and the number of %s is %" PRIu64, role,
                  entries, of, needed);
    return gwi_fix(gwi_over_limit(status, entries, needed),
                   "pass an array of %" PRIu64 " %s, and that number as %s", needed,
                   needed == 1 ? "entry" : "entries", role);
}

gw_status gwi_cl_check_callback(bool has_callback, const void *user_data) {
    if (has_callback || !user_data)
        return gw_ok();
    return gwi_broke(GWI_RULE_CALLBACK_DATA, "pfn_notify is NULL, and user_data is not NULL");
}

gw_status gwi_cl_check_choice(const char *role, uint64_t value, bool valid, const char *allowed) {
    if (valid)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_UNKNOWN_VALUE, "%s is %s, which this call does not take",
                                 role, gwi_cl_name(value).text);
    return gwi_fix(status, "pass %s as %s", allowed, role);
}

gw_status gwi_cl_check_properties(const uint64_t *pairs, const cl_uint *known) {
    for (size_t i = 0; pairs[i] != 0; i += 2) {
        for (size_t before = 0; before < i; before += 2) {
            if (pairs[before] == pairs[i])
                return gwi_broke(GWI_RULE_PROPERTY_REPEATED,
                                 "properties[%zu] and properties[%zu] are both %s", before, i,
                                 gwi_cl_name(pairs[i]).text);
        }
        const cl_uint *name = known;
        while (*name != 0 && *name != pairs[i])
            name++;
        if (*name != 0)
            continue;
        char names[512];
        gwi_text text = gwi_text_in(names, sizeof names);
        for (name = known; *name != 0; name++)
            gwi_putf(&text, "%s%s", name == known ? "" : ", ", gwi_cl_name(*name).text);
        gwi_finish(&text);
        return gwi_fix(
            gwi_broke(GWI_RULE_PROPERTY_NAME,
                      "properties[%zu] is %s, which is no property of this call in "
                      "core OpenCL",
                      i, gwi_cl_name(pairs[i]).text),
            "write pairs of a name and a value, and end them with 0; core OpenCL has %s, "
            "and any other needs an extension of the device",
            *names ? names : "no name here");
    }
    return gw_ok();
}

gw_status gwi_cl_check_support(bool supported, const char *feature, const char *capability) {
    if (supported)
        return gw_ok();
    return gwi_fix(
        gwi_broke(GWI_RULE_DEVICE_FEATURE, "the device does not have %s (%s)", feature, capability),
        "ask clGetDeviceInfo for %s first, and do without or choose another device", capability);
}

gw_status gwi_cl_check_answer_size(cl_uint query, size_t given, size_t needed) {
    if (given >= needed)
        return gw_ok();
    const char *type = gwi_cl_answer_type(query);
    gw_status status =
        gwi_broke(GWI_RULE_QUERY_SIZE,
                  "param_value_size is %zu byte%s, and the answer to %s%s%s%s needs %zu byte%s",
                  given, gwi_plural(given), gwi_cl_name(query).text, type ? " (" : "",
                  type ? type : "", type ? ")" : "", needed, gwi_plural(needed));
    gwi_over_limit(status, given, needed);
    if (type && !strchr(type, '['))
        return gwi_fix(status, "declare the variable as %s, and pass its size", type);
    return gwi_fix(status,
                   "ask for the size first, with 0, NULL and param_value_size_ret; then "
                   "pass that many bytes, here %zu",
                   needed);
}

gw_status gwi_cl_check_answerer(const char *function, cl_uint query) {
    const char *answerer = gwi_cl_answerer(query);
    /* Khronos gives no extension a lower number. */
    GWI_TRY(gwi_cl_check_choice("param_name", query, query >= CL_PLATFORM_PROFILE,
                                "the name of a query"));
    if (!answerer || strcmp(answerer, function) == 0)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_QUERY_FUNCTION, "%s is a query of %s, not of %s",
                             gwi_cl_name(query).text, answerer, function),
                   "ask %s for it, or pass one of the names that %s takes", answerer, function);
}

gw_status gwi_cl_unanswered(cl_uint query) {
    return gwi_broke(GWI_RULE_QUERY_UNKNOWN, "the driver has no answer to the query %s here",
                     gwi_cl_name(query).text);
}
