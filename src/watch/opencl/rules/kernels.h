/* The rules for clSetKernelArg, and those for launches that only OpenCL's own calls can break. */
#ifndef GWI_WATCH_OPENCL_RULES_KERNELS_H
#define GWI_WATCH_OPENCL_RULES_KERNELS_H

#include "rules/arguments.h"
#include "watch/opencl/rules/opencl.h"

/* `index` may be past the last parameter. */
gw_status gwi_cl_check_argument(const gwi_signature *signature, size_t index, size_t size,
                                bool has_value);
gw_status gwi_cl_check_argument_index(const gwi_signature *signature, size_t index);

/* For a value of a type whose size no query tells, which the driver has refused. */
gw_status gwi_cl_refused_size(const gwi_signature *signature, size_t index, size_t size);

/* For a type of the program's own, whose size has been found out. */
gw_status gwi_cl_wrong_size_of_type(const gwi_signature *signature, size_t index, size_t size,
                                    size_t wanted, bool may_be_struct);

/* `part` is the vector's component that holds the integer, or -1 for a scalar. */
gw_status gwi_cl_integer_for_float(const gwi_signature *signature, size_t index, size_t float_size,
                                   int part, int64_t integer);

gw_status gwi_cl_handle_for_its_address(const gwi_signature *signature, size_t index);
gw_status gwi_cl_svm_for_a_handle(const gwi_signature *signature, size_t index);

/* `wanted` is a cl_mem_object_type, and `access` a cl_kernel_arg_access_qualifier. */
gw_status gwi_cl_check_memory_argument(const gwi_signature *signature, size_t index,
                                       cl_mem_object_type wanted, cl_uint access,
                                       cl_mem_object_type type, cl_mem_flags flags);
gw_status gwi_cl_check_svm_argument(const gwi_signature *signature, size_t index);

gw_status gwi_cl_check_constant_size(const gwi_signature *signature, size_t index, uint64_t size,
                                     uint64_t limit);

/* Add the kernel, or also the argument, to another rule's failure. */
gw_status gwi_cl_in_kernel(gw_status status, const char *kernel);
gw_status gwi_cl_in_argument(gw_status status, const gwi_signature *signature, size_t index);

/* `unset` lists the first `count` of `total` arguments that were never set. */
gw_status gwi_cl_unset_arguments(const gwi_signature *signature, const size_t *unset, size_t count,
                                 size_t total);

/* Fails if the first local size is two ints that would each be within the limit. */
gw_status gwi_cl_check_size_type(const char *kernel, size_t first, uint64_t limit);
gw_status gwi_cl_no_global_size(const char *kernel);
gw_status gwi_cl_no_local_size(const char *kernel, const size_t required[3]);
gw_status gwi_cl_fix_task(gw_status failure, const size_t required[3]);
gw_status gwi_cl_zero_local_size(const char *kernel);
gw_status gwi_cl_check_global_offset(const char *kernel, cl_uint dimensions, const size_t *offset,
                                     const size_t *global);

#endif
