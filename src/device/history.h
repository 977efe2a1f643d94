/* The launches since the last good synchronisation. */
#ifndef GWI_DEVICE_HISTORY_H
#define GWI_DEVICE_HISTORY_H

#include "device/objects.h"

/* Where the kernel's launches are, or would be, counted. GWI_MOST_LAUNCHED if there is no room. */
size_t gwi_history_slot(const gwi_history *history, const gw_kernel *kernel);

void gwi_add_launch(gwi_history *history, const gw_kernel *kernel, size_t slot);
void gwi_forget_launches(gwi_history *history);

/* The names stay. */
void gwi_forget_program(gwi_history *history, const gw_program *program);

/* Adds the launches to a failure's reason and facts. */
void gwi_name_launches(const gwi_history *history, gw_status failure);

#endif
