/* Tells `gpuwhy run` of a watched process's failures, each with the calling thread's stack. All of
 * this is thread-safe, leaves errno alone, waits for no lock that the program can hold, and runs
 * none of its code. */
#ifndef GWI_WATCH_REPORT_H
#define GWI_WATCH_REPORT_H

#include "inject/calls.h"
#include "watch/held.h"
#include "watch/orders.h"

/* A hook calls this when it loads. */
void gwi_start_watching(void);

/* The program uses this API, and a hook is there to see it. */
static inline void gwi_note_watched(gw_api api) {
    if (!(GWI_LOAD(gwi_run->watched_apis) >> api & 1))
        gwi_run->watched_apis |= 1u << api;
}

/* A failure that is shown whoever made the call, and whatever follows. A repeat is only counted. */
void gwi_report(gw_status status, gwi_severity severity);

/* The same for the call of an earlier site, whose name the record gets. */
void gwi_report_at(gw_status status, gwi_severity severity, gwi_ref site);

/* A failure that may turn out to have been survived. */
void gwi_report_attempt(gw_status status, gwi_severity severity, const gwi_attempt *attempt);

/* The status needs its call, which this thread is in. It is shown if the process dies in it. */
void gwi_suspect(gw_status status);

/* For a sweep, which learns the places of calls. Each name has a counter of its own: those of
 * gwi_known_calls have their rows. */
void gwi_report_site(const char *call, size_t counter, gw_api api, int32_t code);

#endif
