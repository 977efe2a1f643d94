/* What a program's own types are, which no query tells. `type` is spelt as clGetKernelArgInfo does,
 * without a `*`. The driver must still have the program, as it does while one of its kernels lives;
 * Intel's tells nothing of a released one. Answers are remembered, and all of this is thread-safe.
 */
#ifndef GWI_WATCH_OPENCL_TYPE_SIZES_H
#define GWI_WATCH_OPENCL_TYPE_SIZES_H

#include <CL/cl.h>

typedef struct gwi_cl_type {
    size_t size;       /* 0 if it is not known */
    size_t float_size; /* 4 for float and its vectors, 8 for double and its, and otherwise 0 */
} gwi_cl_type;

/* Unless the type is built in, this builds the program's source once more. That build also answers
 * for the values that its kernels take. A program from a binary or from a link has no source. */
gwi_cl_type gwi_cl_find_type(cl_program program, const char *type);

static inline size_t gwi_cl_size_of_type(cl_program program, const char *type) {
    return gwi_cl_find_type(program, type).size;
}

/* Costs no build. It reads each typedef in the source, whatever #if it is under, and joins the
 * sizes of the built-in types that they lead to with `|`. */
gwi_cl_type gwi_cl_guess_type(cl_program program, const char *type);

#endif
