/* What the log and CUPTI have told of the call that a thread is in. */
#ifndef GWI_WATCH_CUDA_THREAD_H
#define GWI_WATCH_CUDA_THREAD_H

#include "watch/cuda/call.h"
#include "watch/thread.h"

#include <stdlib.h>

enum {
    GWI_CUDA_TEXT = 1024,
    GWI_CUDA_CODES = 1000
};

typedef struct gwi_cuda_thread {
    bool muted;                      /* the calls are the watcher's own */
    unsigned depth;                  /* of calls that CUPTI has announced */
    gwi_outer_call outer;            /* what the thread was in before the outermost */
    uint64_t launches;               /* of the process, when the outermost call began */
    uint32_t context;                /* then */
    bool noted_launch;               /* since then */
    bool injected;                   /* since then, a call was made to fail, which has its record */
    int32_t last_code;               /* of the last failure that was dealt with */
    bool dealt_with[GWI_CUDA_CODES]; /* for each code, whether it has been the last */
    int32_t unclosed;                /* the last code, until its closing line has come */
    uint64_t logged_for;             /* tells the callers of the driver apart */
    char logged[GWI_CUDA_TEXT];      /* reasons that no failure has taken yet */

    /* The driver's failure inside a call of the runtime, or else its code is 0. */
    gwi_cuda_call inner;
    bool inner_probed;
    char inner_reason[GWI_CUDA_TEXT], inner_name[GWI_CUDA_TEXT];
} gwi_cuda_thread;

/* NULL if memory has run out. */
static inline gwi_cuda_thread *gwi_this_cuda_thread(void) {
    if (!gwi_this_thread.cuda) {
        gwi_this_thread.cuda = calloc(1, sizeof(gwi_cuda_thread));
        gwi_clean_up_at_thread_end();
    }
    return gwi_this_thread.cuda;
}

#endif
