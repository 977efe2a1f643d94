/* A sub-buffer has its neighbours where guards would be, and a host pointer has the program's other
 * data. During a close look the kernel gets a copy with guards in place of either. */
#ifndef GWI_WATCH_OPENCL_STAND_INS_H
#define GWI_WATCH_OPENCL_STAND_INS_H

#include "watch/opencl/guards/launch.h"

/* What would have to be copied. */
uint64_t gwi_cl_bytes_of_stand_ins(const gwi_cl_launch *launch);

/* Both need the quiet of quiet.h. The first gives whether there are any. */
bool gwi_cl_send_stand_ins(gwi_cl_launch *launch);
void gwi_cl_recall_stand_ins(gwi_cl_launch *launch, bool has_run);

#endif
