/* The layer builds with -cl-kernel-arg-info, without which drivers keep no names or types of
 * parameters. The program's own queries are answered as if it had not. */
#ifndef GWI_WATCH_OPENCL_ADDED_OPTION_H
#define GWI_WATCH_OPENCL_ADDED_OPTION_H

#include <CL/cl.h>

/* The mark of a program and of its kernels. Drivers may treat NULL and other options differently.
 */
typedef enum gwi_cl_addition {
    GWI_CL_NOT_ADDED,
    GWI_CL_ADDED_TO_NULL,
    GWI_CL_ADDED_TO_OPTIONS
} gwi_cl_addition;

/* Both texts joined, from malloc; or NULL if the options cannot be read or are too long. */
char *gwi_cl_read_options(const char *before, const char *options);

/* The options to build with, from malloc, or NULL to keep the program's. */
char *gwi_cl_with_added_option(cl_program program, const char *options);

#endif
