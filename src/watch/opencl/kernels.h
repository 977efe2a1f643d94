/* What the layer keeps about a kernel. Setting arguments needs no lock, since OpenCL leaves that to
 * the program. */
#ifndef GWI_WATCH_OPENCL_KERNELS_H
#define GWI_WATCH_OPENCL_KERNELS_H

#include "watch/opencl/facts.h"
#include "watch/opencl/rules/kernels.h"
#include "watch/opencl/values.h"

typedef struct gwi_cl_argument {
    bool is_set, is_constant;
    gwi_cl_kind handle_kind; /* if its parameter takes a handle */
    cl_mem_object_type type; /* if that is memory */
    cl_uint access;
    gwi_ref name; /* of a parameter that takes a buffer */
    uint64_t local_size, svm_size;
    gwi_cl_value value;

    /* For the guards. */
    gwi_ref declaration;
    cl_bitfield qualifiers;
    cl_mem memory;
    const char *svm;
    uint64_t digest;

    gwi_cl_object object; /* as it was when it was set; without a handle if it is not known */
} gwi_cl_argument;

typedef struct gwi_cl_kernel {
    gwi_signature signature;
    gwi_ref name;
    cl_device_id measured_on;
    uint64_t own_local_memory, given_local_memory;
    atomic_uint_fast64_t checked_at; /* gwi_cl_release_count when all arguments were last alive */
    gwi_cl_argument arguments[];
} gwi_cl_kernel;

/* Passes only a kernel whose details are known. */
gw_status gwi_cl_need_kernel(gwi_cl_call *call, cl_kernel kernel, gwi_cl_object *found);

#endif
