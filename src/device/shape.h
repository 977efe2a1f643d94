#ifndef GWI_DEVICE_SHAPE_H
#define GWI_DEVICE_SHAPE_H

#include "rules/launch.h"

/* Checks a launch's sizes. First it fills in local sizes that are all 0: with those that the kernel
 * requires, or else by its own choice on CUDA, whose driver does not choose. */
gw_status gwi_settle_shape(const gwi_kernel_limits *kernel, gw_shape *shape);

#endif
