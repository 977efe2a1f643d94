/* The rules for the arguments of gw_launch that a driver's own calls do not have. */
#ifndef GWI_DEVICE_ARGUMENTS_H
#define GWI_DEVICE_ARGUMENTS_H

#include "device/objects.h"

GW_COLD_ gw_status gwi_wrong_argument_count(const gwi_signature *signature, size_t given);

/* Whether the kernel has GW_INDEX_CHECKS here, as far as its parameters' names are known. */
gw_status gwi_check_place_of_checks(const gwi_signature *signature, size_t index);

/* The failure for one that is not set, holds NULL, or is a buffer of another device. */
GW_COLD_ gw_status gwi_refuse_argument(const gw_kernel *kernel, size_t index, gw_arg arg);

#endif
