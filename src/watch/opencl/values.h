/* What --check-memory finds in the values that a kernel is given. */
#ifndef GWI_WATCH_OPENCL_VALUES_H
#define GWI_WATCH_OPENCL_VALUES_H

#include "watch/opencl/call.h"
#include "watch/opencl/type_sizes.h"

/* What is known of one parameter, so that setting it again costs little. */
typedef struct gwi_cl_value {
    gwi_cl_type type;
    bool is_guessed, is_found;
    size_t passed_size;
} gwi_cl_value;

/* For a value that breaks no other rule. It fails for a wrong size, and itself reports an integer
 * in place of a float. */
gw_status gwi_cl_check_value(const gwi_cl_call *call, const gwi_cl_object *kernel, cl_uint index,
                             size_t size, const void *value);

#endif
