/* The rules for a program's state and its options. rules/program.h explains a compiler's log. */
#ifndef GWI_WATCH_OPENCL_RULES_PROGRAMS_H
#define GWI_WATCH_OPENCL_RULES_PROGRAMS_H

#include "watch/opencl/rules/opencl.h"

typedef struct gwi_cl_build {
    cl_build_status status;
    cl_program_binary_type type;
} gwi_cl_build;

gw_status gwi_cl_check_executable(const char *role, gwi_cl_build build);
gw_status gwi_cl_check_linkable(const char *role, gwi_cl_build build);
gw_status gwi_cl_check_rebuild(gwi_cl_build build, size_t live_kernels);
gw_status gwi_cl_check_has_source(const char *maker);

/* Fails with the option that gwi_unknown_option finds. */
gw_status gwi_cl_check_options(const char *options, bool linking, const char *log);

/* Fails if it is a -D or an -I without its value, which PoCL dies of. */
gw_status gwi_cl_check_last_option(const char *options);

/* `start` is the first bytes of the binary: at least four, and then a 0. */
gw_status gwi_cl_bad_binary(cl_uint index, size_t length, const unsigned char *start);
gw_status gwi_cl_no_room_for_binary(size_t index, const void *entry);
gw_status gwi_cl_check_il(size_t length, const unsigned char start[4]);
gw_status gwi_cl_check_built_in(const char *wanted, const char *known);

/* `code` is the driver's, which alone knows the module's constants. */
gw_status gwi_cl_check_specialization(const char *maker, cl_int code, cl_uint id, size_t size);
gw_status gwi_cl_no_argument_info(const char *kernel);

/* Adds to a failure, if the source is empty or was cut to the size of a pointer. */
gw_status gwi_cl_blame_short_source(gw_status failure, const char *text);

#endif
