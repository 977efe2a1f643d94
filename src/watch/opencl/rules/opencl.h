/* What the rules of the OpenCL API share. Each calls arguments by the specification's names. Its
 * status shows only in a warning, since the record of a call that fails gets the driver's. Only the
 * watcher has these, so they use Khronos's headers. */
#ifndef GWI_WATCH_OPENCL_RULES_OPENCL_H
#define GWI_WATCH_OPENCL_RULES_OPENCL_H

#include "rules/rule.h"

#include <CL/cl.h>

/* For a rule whose status depends on the call. */
#define gwi_cl_broke(code, ...) gwi_broke_as(GW_API_OPENCL, code, __VA_ARGS__)

typedef struct gwi_cl_words {
    char text[256];
} gwi_cl_words;

/* A query's name, a channel order or type, or a memory object's type; or else the number. */
gwi_cl_words gwi_cl_name(uint64_t value);

/* The C type of a query's answer, or NULL if it is not one of OpenCL 3.0. */
const char *gwi_cl_answer_type(uint64_t query);

/* The function that answers it, or NULL. */
const char *gwi_cl_answerer(uint64_t query);

/* Such as "CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR". */
gwi_cl_words gwi_cl_memory_flags(cl_mem_flags flags);

gwi_cl_words gwi_cl_triple(const size_t values[3]);

static inline bool gwi_has_several_bits(uint64_t bits) {
    return (bits & (bits - 1)) != 0;
}

#endif
