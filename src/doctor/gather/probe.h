/* Runs work that may hang or crash, such as any call into a driver, in a child process. */
#ifndef GWI_DOCTOR_GATHER_PROBE_H
#define GWI_DOCTOR_GATHER_PROBE_H

#include <gpuwhy/status.h>

enum {
    GWI_PROBE_SECONDS = 20
};

/* Gives what `work` returns, or GW_PROBE_HUNG, GW_PROBE_CRASHED or GW_CANNOT_PROBE. What it wrote
 * to the `size` bytes at `facts` comes back in any case, except for the details of statuses. What
 * it prints is kept off the terminal. The caller has one thread, and has started no driver. */
gw_status gwi_probe(gw_status (*work)(void *facts), void *facts, size_t size, unsigned seconds);

/* Between these, a signal that would end the command ends the probe and all that it started, and
 * makes later probes fail at once. The second call lets it end the command. */
void gwi_hold_interruptions(void);
void gwi_allow_interruptions(void);

/* In `work`: names what it does next, such as "cuInit", for the record of a hang or a crash. */
void gwi_probe_step(const char *format, ...) GW_PRINTF_(1, 2);

#endif
