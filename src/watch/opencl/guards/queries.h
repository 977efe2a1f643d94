/* Answers clGetMemObjectInfo as if there were no guards. */
#ifndef GWI_WATCH_OPENCL_GUARDS_QUERIES_H
#define GWI_WATCH_OPENCL_GUARDS_QUERIES_H

#include "watch/opencl/guards/guarded.h"

void gwi_cl_install_queries(cl_icd_dispatch *table);

#endif
