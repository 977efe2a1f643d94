/* Runs work that may hang or crash, such as any call into a driver, in a child process. */
#ifndef GWI_DOCTOR_GATHER_PROBE_H
#define GWI_DOCTOR_GATHER_PROBE_H

#include <gpuwhy/status.h>

#include "base/child.h"

/* Gives what `work` returns, or GW_PROBE_HUNG, GW_PROBE_CRASHED or GW_CANNOT_PROBE. What it wrote
 * to the `size` bytes at `facts` comes back in any case, except for the details of statuses. What
 * it prints is kept off the terminal. The caller has one thread, and has started no driver. */
gw_status gwi_probe(gw_status (*work)(void *facts), void *facts, size_t size, unsigned seconds);

/* In `work`: names what it does next, such as "cuInit", for the record of a hang or a crash. */
void gwi_probe_step(const char *format, ...) GW_PRINTF_(1, 2);

#endif
