/* A test double for the libraries that check their arguments only once they have a GPU. It is built
 * once for each. It refuses what the reference BLAS and LAPACK do, and what the vendors document,
 * and computes nothing. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nccl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool fits(int rows, int columns, int leading) {
    return rows >= 0 && columns >= 0 && leading >= rows && leading >= 1;
}

static inline bool fits_as(cublasOperation_t how, int rows, int columns, int leading) {
    return how <= CUBLAS_OP_C &&
           (how ? fits(columns, rows, leading) : fits(rows, columns, leading));
}

#define DEMAND(condition) return (condition) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE

#if defined(DOUBLE_OF_cublas)
cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    DEMAND(*handle = (cublasHandle_t)handle);
}

cublasStatus_t cublasSgemm(cublasHandle_t h, cublasOperation_t ta, cublasOperation_t tb, int m,
                           int n, int k, const float *alpha, const float *a, int lda,
                           const float *b, int ldb, const float *beta, float *c, int ldc) {
    DEMAND(fits_as(ta, m, k, lda) && fits_as(tb, k, n, ldb) && fits(m, n, ldc));
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t h, cublasOperation_t ta,
                                         cublasOperation_t tb, int m, int n, int k,
                                         const float *alpha, const float *a, int lda, long long sa,
                                         const float *b, int ldb, long long sb, const float *beta,
                                         float *c, int ldc, long long sc, int count) {
    return cublasSgemm(h, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

cublasStatus_t cublasSgemv(cublasHandle_t h, cublasOperation_t t, int m, int n, const float *alpha,
                           const float *a, int lda, const float *x, int incx, const float *beta,
                           float *y, int incy) {
    DEMAND(fits(m, n, lda) && incx && incy);
}

cublasStatus_t cublasSsyrk(cublasHandle_t h, cublasFillMode_t fill, cublasOperation_t t, int n,
                           int k, const float *alpha, const float *a, int lda, const float *beta,
                           float *c, int ldc) {
    DEMAND(fits_as(t, n, k, lda) && fits(n, n, ldc));
}

cublasStatus_t cublasStrsm(cublasHandle_t h, cublasSideMode_t side, cublasFillMode_t fill,
                           cublasOperation_t t, cublasDiagType_t diagonal, int m, int n,
                           const float *alpha, const float *a, int lda, float *b, int ldb) {
    DEMAND(fits(side == CUBLAS_SIDE_LEFT ? m : n, 0, lda) && fits(m, n, ldb));
}

#elif defined(DOUBLE_OF_cublasLt)
enum {
    TYPE = CUBLASLT_MATRIX_LAYOUT_TYPE,
    ROWS = CUBLASLT_MATRIX_LAYOUT_ROWS,
    COLS = CUBLASLT_MATRIX_LAYOUT_COLS,
    LD = CUBLASLT_MATRIX_LAYOUT_LD
};

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    DEMAND(*handle = (cublasLtHandle_t)handle);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *made, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
    DEMAND(*made = calloc(1, sizeof **made));
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *made) {
    DEMAND(*made = calloc(1, sizeof **made));
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *made, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
    *made = malloc(sizeof **made);
    **made =
        (cublasLtMatrixLayoutOpaque_t){{[TYPE] = type, [ROWS] = rows, [COLS] = cols, [LD] = ld}};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                void *value, size_t size, size_t *written) {
    DEMAND(size == (attribute < ROWS ? 4 : 8) && memcpy(value, &layout->data[attribute], size));
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t h, cublasLtMatmulDesc_t product,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int most,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int *count) {
    if (d->data[TYPE] != a->data[TYPE])
        return CUBLAS_STATUS_NOT_SUPPORTED;
    DEMAND(d->data[LD] >= d->data[ROWS]);
}

#elif defined(DOUBLE_OF_cusolver)
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
    *handle = (cusolverDnHandle_t)handle;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSgetrf(cusolverDnHandle_t h, int m, int n, float *a, int lda,
                                  float *work, int *pivots, int *info) {
    return fits(m, n, lda) ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}

cusolverStatus_t cusolverDnSpotrf(cusolverDnHandle_t h, cublasFillMode_t fill, int n, float *a,
                                  int lda, float *work, int size, int *info) {
    return fits(n, n, lda) ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}

#elif defined(DOUBLE_OF_cufft)
cufftResult cufftPlanMany(cufftHandle *plan, int rank, int *n, int *in, int in_step, int in_apart,
                          int *out, int out_step, int out_apart, cufftType type, int batch) {
    if (rank < 1 || rank > 3)
        return CUFFT_INVALID_VALUE;
    bool is_right = batch >= 1;
    for (int i = 0; is_right && i < rank; i++)
        is_right = n[i] >= 1;
    return is_right ? CUFFT_SUCCESS : CUFFT_INVALID_SIZE;
}

cufftResult cufftPlan1d(cufftHandle *plan, int nx, cufftType type, int batch) {
    return cufftPlanMany(plan, 1, &nx, NULL, 1, 0, NULL, 1, 0, type, batch);
}

#elif defined(DOUBLE_OF_cudnn)
/* A search that succeeds leaves a message. A refusal leaves none, and has cuDNN 8's number. */
static const char *message = "";

int cudnnBackendFinalize(void *descriptor) {
    message = "an engine was passed over";
    return 0;
}

int cudnnSetConvolutionGroupCount(void *descriptor, int count) {
    return count > 0 ? 0 : 3;
}

void cudnnGetLastErrorString(char *out, size_t capacity) {
    strncpy(out, message, capacity);
    message = "";
}

#elif defined(DOUBLE_OF_nccl)
ncclResult_t ncclCommInitRank(ncclComm_t *comm, int count, ncclUniqueId id, int rank) {
    return rank >= 0 && rank < count ? ncclSuccess : ncclInvalidArgument;
}
#endif
