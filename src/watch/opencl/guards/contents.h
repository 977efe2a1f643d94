/* Follows the transfers and maps, to know which buffers were never written and which are mapped. */
#ifndef GWI_WATCH_OPENCL_CONTENTS_H
#define GWI_WATCH_OPENCL_CONTENTS_H

#include "watch/opencl/guards/guarded.h"

void gwi_cl_install_contents(cl_icd_dispatch *table);

/* Whether commands are known to have been queued in the order that they need. */
bool gwi_cl_knows_order(void);

/* A program that uses no kernel is trying transfers, and does not care what they carry. */
void gwi_cl_note_use_of_a_kernel(void);

#endif
