/* The names of kernels, by the handles that launch them. All of this is thread-safe. */
#ifndef GWI_WATCH_LIBRARIES_KERNELS_H
#define GWI_WATCH_LIBRARIES_KERNELS_H

#include "watch/protocol.h"

/* The name lasts as long as the handle. A framework registers tens of thousands, and launches few.
 */
void gwi_register_kernel(const void *handle, const char *name);

void gwi_name_kernel(const void *handle, gwi_ref name);

/* 0 if it is not known. */
gwi_ref gwi_name_of_kernel(const void *handle);

#endif
