/* Learns which memory a launch gets. */
#ifndef GWI_WATCH_OPENCL_GUARDS_LAUNCHES_H
#define GWI_WATCH_OPENCL_GUARDS_LAUNCHES_H

#include "watch/opencl/guards/guarded.h"

void gwi_cl_install_launches(cl_icd_dispatch *table);

#endif
