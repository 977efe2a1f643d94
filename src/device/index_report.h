/* The host's half of kernel.h's index check. All need gwi_begin. */
#ifndef GWI_DEVICE_INDEX_REPORT_H
#define GWI_DEVICE_INDEX_REPORT_H

#include "device/objects.h"

/* Before a launch that checks: leaves device->index_report ready for it. */
gw_status gwi_ready_index_report(gw_device *device);

/* What the next launch, of the kernel in this slot of the history, is known by in the report. */
uint32_t gwi_launch_number(const gwi_history *history, size_t slot);

/* After a wait: GW_INDEX_OUT_OF_BOUNDS if a kernel has recorded a bad index. */
gw_status gwi_take_index_report(gw_device *device);

#endif
