/* What a program's or a library's file has to do with OpenCL or CUDA. */
#ifndef GWI_BINARY_GPU_FILES_H
#define GWI_BINARY_GPU_FILES_H

#include "base/string_list.h"

/* The first path whose last part starts with `stem`, or NULL. */
const char *gwi_library_in(gwi_strings libraries, const char *stem);

/* A wheel's copy has a name such as libOpenCL-a5a9c2e2.so.1. */
static inline const char *gwi_opencl_loader_in(gwi_strings libraries) {
    return gwi_library_in(libraries, "libOpenCL");
}

/* The answer is kept for each path. */
bool gwi_is_opencl_driver(const char *path);
const char *gwi_opencl_driver_in(gwi_strings libraries);

/* Whether the program takes OpenCL's functions from a library that is not a loader. */
bool gwi_calls_opencl_directly(const char *program);

/* The title of a library such as cuRAND that is linked into it, or NULL. For a stripped file it is
 * a guess. */
const char *gwi_static_library_in(const char *program);

/* What the program's own code calls. A library that it links may need more. */
typedef struct gwi_needs {
    bool opencl, cuda;
    bool has_cuda_library; /* such as cuRAND, which can fail without any driver being asked */
    int cuda_major;        /* of its runtime, or 0 */
} gwi_needs;

gwi_needs gwi_needs_of(const char *program);

#endif
