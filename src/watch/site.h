/* Where a call is made: the calling thread's stack, in native code and in Python. */
#ifndef GWI_WATCH_SITE_H
#define GWI_WATCH_SITE_H

#include "watch/channel.h"

/* The stacks that one thread has had. */
typedef struct gwi_known_sites gwi_known_sites;

void gwi_prepare_sites(void);

/* `call` is a name that lasts, and `caller` is the hook's return address, or NULL. For a stack that
 * the thread has had before, this takes a few nanoseconds. Gives 0 if there is no room. */
gwi_ref gwi_site_here(gwi_known_sites **known, const char *call, const void *caller, gwi_need need);

/* A site of the one frame that made the call. Its time does not grow with the stack. */
gwi_ref gwi_site_of_caller(const char *call, const void *caller);

void gwi_forget_sites(gwi_known_sites *known);

static inline const char *gwi_frames_of_site(gwi_ref site) {
    return strchr(gwi_kept_text(site), '\0') + 1;
}

#endif
