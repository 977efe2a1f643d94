/* Makes SVM with guards. The program gets a pointer into a larger allocation. */
#ifndef GWI_WATCH_OPENCL_GUARDS_SVM_H
#define GWI_WATCH_OPENCL_GUARDS_SVM_H

#include "watch/opencl/guards/guarded.h"

void gwi_cl_install_svm(cl_icd_dispatch *table);

#endif
