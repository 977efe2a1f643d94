/* --memory-limit for the calls that come through stubs. The thread must be muted. */
#ifndef GWI_WATCH_LIBRARIES_MEMORY_LIMIT_H
#define GWI_WATCH_LIBRARIES_MEMORY_LIMIT_H

#include <gpuwhy/status.h>

#include "watch/libraries/stubs.h"

/* Before an allocation of device memory. */
gw_status gwi_check_memory_limit(const gwi_library_call *call, uint64_t size);

/* After any call that has succeeded: counts what it took or gave back, or shrinks its answer. */
void gwi_follow_memory(const gwi_library_call *call);

#endif
