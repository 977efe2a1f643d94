/* A test double with cuBLAS's file name. Unlike the real one, it calls back and returns any status.
 */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    INVALID_VALUE = 7
};

/* Each returns `status`, and adds one to errno. */
typedef int setter(void *handle, int status);
setter cublasSetMathMode, cublasSetAtomicsMode, cublasSetPointerMode_v2, cublasSetSmCountTarget,
    cublasSetFutureMode; /* which is in no table */

/* The first is a quick call, and the second stands for a launch. Both return what `work` does. */
int cublasSetStream_v2(void *handle, int (*work)(void));
int cublasSgemm_v2(void *handle, int transa, int transb, int m, int n, int k, void *alpha, void *a,
                   int lda, void *b, int ldb, void *beta, int (*work)(void), int ldc);

/* The address that the library itself has for cublasSetMathMode. */
setter *own_address(void);

#ifdef __cplusplus
}
#endif

#define HANDLE ((void *)"handle")
#define LAUNCH(work) cublasSgemm_v2(HANDLE, 1, 2, 3, 4, 5, 0, 0, 8, 0, 10, 0, work, 13)
#define EXPECT(truth) ((truth) ? (void)0 : (printf("line %d: %s\n", __LINE__, #truth), exit(3)))
#define FAIL(function) EXPECT((function)(HANDLE, INVALID_VALUE) == INVALID_VALUE)

#endif
