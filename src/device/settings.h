/* The environment variables that a device reads when it is opened. */
#ifndef GWI_DEVICE_SETTINGS_H
#define GWI_DEVICE_SETTINGS_H

#include <gpuwhy/status.h>

#include "base/setting.h"

/* Reads a number of threads. Nothing gives 0. */
bool gwi_parse_threads(const char *value, size_t *threads);

gw_status gwi_memory_limit_setting(uint64_t memory, uint64_t *limit);
gw_status gwi_sync_setting(bool *on);

#endif
