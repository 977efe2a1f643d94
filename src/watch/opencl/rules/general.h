/* The rules for handles, pointers, lists and queries, which most calls have. */
#ifndef GWI_WATCH_OPENCL_RULES_GENERAL_H
#define GWI_WATCH_OPENCL_RULES_GENERAL_H

#include "watch/opencl/rules/opencl.h"

typedef enum gwi_cl_kind {
    GWI_CL_PLATFORM,
    GWI_CL_DEVICE,
    GWI_CL_CONTEXT,
    GWI_CL_QUEUE,
    GWI_CL_MEMORY,
    GWI_CL_SAMPLER,
    GWI_CL_PROGRAM,
    GWI_CL_KERNEL,
    GWI_CL_EVENT,
    GWI_CL_KINDS
} gwi_cl_kind;

/* Whether it is one of the statuses for a bad handle. */
bool gwi_cl_blames_a_handle(cl_int code);
bool gwi_cl_blames_kind(cl_int code, gwi_cl_kind kind);

/* `role` names the argument. */
gw_status gwi_cl_null_handle(const char *role, gwi_cl_kind kind);
gw_status gwi_cl_null_release(const char *role, gwi_cl_kind kind);
gw_status gwi_cl_wrong_handle(const char *role, gwi_cl_kind kind, gwi_cl_kind actual);
gw_status gwi_cl_released_handle(const char *role, gwi_cl_kind kind, const char *maker);
gw_status gwi_cl_unknown_handle(const char *role, gwi_cl_kind kind, const void *handle);
gw_status gwi_cl_failed_handle(const char *role, gwi_cl_kind kind, const char *maker, cl_int code);

/* Adds the last call that failed to make such a handle, unless `maker` is NULL. */
gw_status gwi_cl_blame_maker(gw_status status, const char *maker, cl_int code);

/* A context that is NULL is not known, and passes. */
gw_status gwi_cl_check_context(const char *role, cl_context context, const char *other_role,
                               cl_context other);

/* `wanted` is what to pass, such as "the address of the host's memory". */
gw_status gwi_cl_check_given(const char *role, bool given, const char *wanted);
gw_status gwi_cl_check_nonzero(const char *role, uint64_t value);
gw_status gwi_cl_unreadable(const char *role, const void *pointer, uint64_t size);
gw_status gwi_cl_read_only(const char *role, const void *pointer);

/* Both or neither; and if the list is `required`, both. */
gw_status gwi_cl_check_list(cl_int code, const char *count_role, cl_uint count,
                            const char *list_role, const void *list, bool required);

/* For a call that fills an array, or says how long it would be. */
gw_status gwi_cl_check_answer_list(const char *list_role, cl_uint entries, const void *list,
                                   const char *count_role, const void *count);
gw_status gwi_cl_check_entries(const char *role, cl_uint entries, uint64_t needed, const char *of);

gw_status gwi_cl_check_callback(bool has_callback, const void *user_data);

/* `allowed` lists what the argument takes. */
gw_status gwi_cl_check_choice(const char *role, uint64_t value, bool valid, const char *allowed);

/* Pairs of a name and a value, ended by 0. `known` is ended by 0 too. */
gw_status gwi_cl_check_properties(const uint64_t *pairs, const cl_uint *known);

/* `capability` is the query that says so. */
gw_status gwi_cl_check_support(bool supported, const char *feature, const char *capability);

gw_status gwi_cl_check_answer_size(cl_uint query, size_t given, size_t needed);
gw_status gwi_cl_check_answerer(const char *function, cl_uint query);
gw_status gwi_cl_unanswered(cl_uint query);

#endif
