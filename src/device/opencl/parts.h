/* What the files of the OpenCL back end share. backend.h says what each function does. */
#ifndef GWI_OPENCL_PARTS_H
#define GWI_OPENCL_PARTS_H

#include "device/backend.h"
#include "vendor/opencl.h"

/* Filled once the back end has been asked for its devices. */
#define CL ((const gwi_opencl *)gwi_opencl_library.table)
#define CL_CALL(function, ...) GWI_CALL(GW_API_OPENCL, CL, function, __VA_ARGS__)
#define CL_CODE(function, ...) GWI_CODE(CL, function, __VA_ARGS__)

/* For a function that returns an object, and its status in the last argument. */
#define CL_MAKE(made, function, ...)                                                               \
    GWI_UNLESS_INJECTED(#function, __extension__({                                                 \
                            cl_int code_ = 0;                                                      \
                            (made) = CL->function(__VA_ARGS__, &code_);                            \
                            gwi_called(GW_API_OPENCL, code_, #function);                           \
                        }))

/* For one of the clGet...Info functions, whose last three arguments follow from the variable. */
#define CL_ASK(variable, function, ...)                                                            \
    CL_CALL(function, __VA_ARGS__, sizeof(__typeof__(variable)), &(variable), NULL)

gw_status gwi_opencl_discover(gwi_listings *found);
gw_status gwi_opencl_identify(void **context, void *queue, gwi_listing *listing);

gw_status gwi_opencl_build(gw_program *program);
void gwi_opencl_unload(gw_program *program);
gw_status gwi_opencl_prepare(gw_kernel *kernel);
gw_status gwi_opencl_set_arg(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg);
gw_status gwi_opencl_launch(gw_kernel *kernel, const gw_shape *shape, size_t local_bytes);

/* No query gives the size of a struct or a typedef. These find it for a prepared kernel, at the
 * cost of a build: for one parameter, or for all that the driver may not check itself. */
void gwi_opencl_find_size(gw_kernel *kernel, size_t index);
void gwi_opencl_find_unchecked_sizes(gw_kernel *kernel);

#endif
