#ifndef GWI_WATCH_OPENCL_HOLDERS_H
#define GWI_WATCH_OPENCL_HOLDERS_H

#include "watch/opencl/objects.h"

/* Whether the call was out of memory, or the command whose failure it has noticed. */
bool gwi_cl_lacked_memory(gw_status status);

/* Gives a record of a lack of memory the sites that hold the context's, or with NULL all. */
gw_status gwi_cl_add_holders(gw_status status, cl_context context);

#endif
