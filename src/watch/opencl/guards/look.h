/* A close look runs one launch alone, and waits for it. That allows what is too slow or unsafe
 * otherwise: copies with guards, and traps on the pages that hold data. */
#ifndef GWI_WATCH_OPENCL_LOOK_H
#define GWI_WATCH_OPENCL_LOOK_H

#include "watch/opencl/guards/launch.h"

/* Gives the launch to the driver, under a close look if it can have one. */
cl_int gwi_cl_launch_guarded(gwi_cl_launch *launch);

#endif
