/* A library that calls before main, or within dlopen, and waits for a thread that calls too. */
#include "stand_in.h"

#include <pthread.h>

static void *work(void *unused) {
    EXPECT(LAUNCH(NULL) == 0);
    FAIL(cublasSetAtomicsMode);
    return unused;
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    FAIL(cublasSetPointerMode_v2);
}
