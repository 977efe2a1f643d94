/* What the log, CUPTI and the stubs have told of the call that a thread is in. */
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
    bool muted;               /* the calls are the watcher's own */
    unsigned depth;           /* of calls that have been announced */
    gwi_outer_call outer;     /* what the thread was in before the outermost */
    uint64_t launches;        /* of the process, when the outermost call began */
    CUcontext context;        /* then */
    unsigned noted_launch_at; /* the depth of the latest call that has a noted launch in it */
    bool is_reported;         /* the outermost call's failure has its record */
    int32_t last_code;        /* of the last failure that was dealt with */
    bool dealt_with[GWI_CUDA_CODES]; /* for each code, whether it has been the last */
    int32_t unclosed;                /* the last code, until its closing line has come */
    uint64_t logged_for;             /* tells the callers of the driver apart */
    char logged[GWI_CUDA_TEXT];      /* reasons that no failure has taken yet */

    /* Of the outermost call, if that came through a stub. */
    uintptr_t stub_position; /* on the stack, or else 0 */
    const void *stub_caller;
    gw_api stub_api;
    bool stub_limits; /* it sees to --memory-limit, so CUPTI must not */

    /* What the program has yet to read, in the place of the library's own. */
    struct {
        gw_api api;
        int32_t code;
    } injected_last_error;
    char last_message[GWI_CUDA_TEXT];

    /* The failure of the driver or a runtime inside another call, or else its code is 0. */
    gwi_cuda_call inner;
    bool inner_probed;
    char inner_reason[GWI_CUDA_TEXT], inner_name[GWI_CUDA_TEXT], inner_function[64];
} gwi_cuda_thread;

/* Whether the outermost call is one of the driver's, and came through a stub. */
static inline bool gwi_is_in_drivers_stub(const gwi_cuda_thread *thread) {
    return thread->stub_position && thread->stub_api == GW_API_CUDA;
}

/* NULL if memory has run out. */
static inline gwi_cuda_thread *gwi_this_cuda_thread(void) {
    if (!gwi_this_thread.cuda) {
        gwi_this_thread.cuda = calloc(1, sizeof(gwi_cuda_thread));
        gwi_clean_up_at_thread_end();
    }
    return gwi_this_thread.cuda;
}

#endif
