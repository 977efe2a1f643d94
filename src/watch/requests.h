/* Tells the command what this process has looked for in vain, and whether it got a GPU after all.
 * None of this takes a lock: two threads that race may lose a request. */
#ifndef GWI_WATCH_REQUESTS_H
#define GWI_WATCH_REQUESTS_H

#include "watch/held.h"

#define GWI_EACH_REQUEST(it)                                                                       \
    for (gwi_request * (it) = gwi_followed_process()->facts.loading.requests,                      \
                       *end = (it) + GWI_MOST_REQUESTS;                                            \
         (it) < end; (it)++)

/* For one that this thread is making. It sets the time and `is_incidental`. */
void gwi_add_request(gwi_request request);

/* For every failure. It keeps those that found no GPU. */
void gwi_note_if_search(gw_status failure, const gwi_attempt *attempt, gwi_ref site, gwi_ref note);

/* The note of a call that found no GPU, if this process has made only incidental ones; or 0. */
gwi_ref gwi_incidental_search(void);

/* PyTorch has answered a question from what that call found. It counts if the user's line asked. */
void gwi_note_question(gwi_ref note);

/* For a launch, an allocation or a context on a GPU. It is cheap after the first. */
void gwi_note_gpu_use(void);

/* For a context that OpenCL has made on a CPU. */
void gwi_note_cpu_use(void);

#endif
