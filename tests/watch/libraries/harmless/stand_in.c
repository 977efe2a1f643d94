#include "stand_in.h"

#include <errno.h>

#define SETTER(name)                                                                               \
    int name(void *handle, int status) {                                                           \
        (void)handle;                                                                              \
        errno++;                                                                                   \
        return status;                                                                             \
    }
SETTER(cublasSetMathMode)
SETTER(cublasSetAtomicsMode)
SETTER(cublasSetPointerMode_v2)
SETTER(cublasSetSmCountTarget)
SETTER(cublasSetFutureMode)

int cublasSetStream_v2(void *handle, int (*work)(void)) {
    return handle && work ? work() : 0;
}

int cublasSgemm_v2(void *handle, int transa, int transb, int m, int n, int k, void *alpha, void *a,
                   int lda, void *b, int ldb, void *beta, int (*work)(void), int ldc) {
    EXPECT(transa == 1 && transb == 2 && m == 3 && n == 4 && k == 5 && lda == 8 && ldb == 10);
    EXPECT(!alpha && !a && !b && !beta && ldc == 13);
    return handle && work ? work() : 0;
}

setter *own_address(void) {
    return cublasSetMathMode;
}
