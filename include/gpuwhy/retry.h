/* Recovery from out-of-memory: reclaim in steps of rising cost, and try again after each. */
#ifndef GPUWHY_RETRY_H
#define GPUWHY_RETRY_H

#include "dispatch.h"

/* Makes the call and stores its status. While that is out-of-memory, or one of the codes that may
 * follow the call, it runs the next reclaim step and makes the call again:
 *     GW_RETRY(status, cudaMalloc(&p, bytes), cudaErrorDevicesUnavailable);
 * After the last step the record says what was tried. A status that poisons the context is never
 * retried, and neither is a call inside a reclaimer. No handler is called. A failure that is
 * retried is not left behind for cudaGetLastError or hipGetLastError, on Linux.
 *
 * A built-in step may meet a failure itself. A fault of earlier work, or an invalid state such as a
 * lost capture, ends the retries and becomes the cause of the status. Any other failure is named in
 * the record's list of steps, and is left as gw_last() if the call then succeeds. */
#define GW_RETRY(status, ...) GW_RETRY_(status, GW_TYPED_, #__VA_ARGS__, __VA_ARGS__, 0)
#define GW_RETRY_CL(status, ...) GW_RETRY_(status, GW_OPENCL_, #__VA_ARGS__, __VA_ARGS__, 0)
#define GW_RETRY_CL_RET(status, error, ...)                                                        \
    GW_RETRY_ERRCODE_(status, error, #__VA_ARGS__, __VA_ARGS__, 0)

/* Frees what it can, and returns the number of bytes, or 0 if it does not know. It runs on the
 * failing thread with no lock held, so it may run on several threads at once. It may return or
 * throw as a handler may. */
typedef size_t (*gw_reclaimer_function)(gw_status failure, void *user);

/* The costs of the two built-in steps. A step of lower cost runs earlier.
 *
 * With a current CUDA context, the first step waits for the NULL stream and this thread's default
 * stream. It does not wait for the whole context, because that would invalidate every graph
 * capture. Without a context, or while this thread's default stream is captured, it waits 1 ms.
 * The second step trims the host's heap, and with a CUDA context also the driver's pool. */
enum {
    GW_COST_WAIT = 100, /* wait for pending work: with CUDA, that of the default streams */
    GW_COST_TRIM = 200  /* give the unused memory of the driver's pool back */
};

/* Adds a step, for the whole process. Its name is copied, and appears in records. At most 32 can be
 * added. Adding the same function and `user` again changes its name and cost. */
GW_EXPORT_ gw_status gw_add_reclaimer(const char *name, unsigned cost,
                                      gw_reclaimer_function function, void *user);

/* Removes a step, and returns whether it was there. Unless it is called from a reclaimer, it waits
 * until no thread is running that step, so that `user` can then be freed. */
GW_EXPORT_ bool gw_remove_reclaimer(gw_reclaimer_function function, void *user);

typedef struct gw_retry_ {
    uint32_t steps;
    gw_status last;     /* the thread's last status after a recovery */
    uint64_t state[80]; /* the library's; set when the first step runs */
} gw_retry_;

/* Runs the next step if one is due, and returns whether to call again. 0 ends `listed`. */
GW_EXPORT_ GW_COLD_ bool gw_retry_again_(gw_retry_ *retry, gw_status status,
                                         const long long *listed);

/* The runtimes keep a failure until it is read, so the check of the next launch would report one
 * that was recovered. Only the caller's own code can reach a runtime that is linked statically. */
#if defined(__GNUC__) && defined(__ELF__) && !defined(__CUDA_ARCH__) &&                            \
    !defined(__HIP_DEVICE_COMPILE__)
static unsigned gw_cuda_last_error_(void) __attribute__((weakref("cudaGetLastError")));
static unsigned gw_hip_last_error_(void) __attribute__((weakref("hipGetLastError")));

GW_INLINE_ void gw_clear_runtime_error_(gw_status retried) {
    if (retried.api == GW_API_CUDART && gw_cuda_last_error_)
        gw_cuda_last_error_();
    if (retried.api == GW_API_HIP && gw_hip_last_error_)
        gw_hip_last_error_();
}
#else
GW_INLINE_ void gw_clear_runtime_error_(gw_status retried) {
    (void)retried;
}
#endif

#define GW_RETRY_ERRCODE_(status, error, text, call, ...)                                          \
    GW_RETRY_(status, GW_OPENCL_, text, ((void)(call), error), __VA_ARGS__)

#define GW_RETRY_(status, form, text, call, ...)                                                   \
    do {                                                                                           \
        const long long gw_listed_[] = {__VA_ARGS__};                                              \
        gw_retry_ gw_retrying_;                                                                    \
        gw_status gw_attempt_;                                                                     \
        gw_retrying_.steps = 0;                                                                    \
        gw_retrying_.last = gw_last();                                                             \
        for (;;) {                                                                                 \
            gw_attempt_ = form(GW_LISTED_, text, call);                                            \
            if ((gw_attempt_.code == 0 && gw_retrying_.steps == 0) ||                              \
                !gw_retry_again_(&gw_retrying_, gw_attempt_, gw_listed_))                          \
                break;                                                                             \
            gw_clear_runtime_error_(gw_attempt_);                                                  \
        }                                                                                          \
        (status) = gw_attempt_;                                                                    \
    } while (0)

#endif
