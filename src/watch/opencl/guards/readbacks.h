/* Guards for any device: marked bytes at both sides, which are read back after each launch that may
 * write there. The program's own commands never wait for that, except in their queue's order. */
#ifndef GWI_WATCH_OPENCL_READBACKS_H
#define GWI_WATCH_OPENCL_READBACKS_H

#include "watch/opencl/guards/launch.h"

cl_int gwi_cl_enqueue_with_readbacks(gwi_cl_launch *launch);

/* Reports the overruns of launches that are known to have ended, or of all. */
void gwi_cl_check_readbacks(bool have_all_ended);

#endif
