/* Calls that the libraries refuse only once they have a GPU. They run on doubles, and in the GPU
 * kit. The case `correct` makes no mistake. */
#include "cases.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nccl.h>

/* No call gets as far as reading a matrix. */
static float x[64];
static const float one = 1;

static int in_cublas(const char *wanted) {
    const cublasOperation_t plain = CUBLAS_OP_N, turned = CUBLAS_OP_T;
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    cublasHandle_t h;
    if (cublasCreate(&h))
        return -1;
    CASE("correct") return cublasSgemm(h, plain, plain, 0, 0, 2, &one, x, 1, x, 2, &one, x, 1);
    CASE("row_major") MISTAKE(cublasSgemm(h, plain, plain, 6, 4, 2, &one, x, 2, x, 4, &one, x, 4));
    CASE("turned") MISTAKE(cublasSgemm(h, plain, turned, 2, 6, 4, &one, x, 2, x, 5, &one, x, 2));
    CASE("negative") MISTAKE(cublasSgemm(h, plain, plain, 2, -2, 2, &one, x, 2, x, 2, &one, x, 2));
    CASE("letter") MISTAKE(cublasSgemm(h, 'N', 'N', 2, 2, 2, &one, x, 2, x, 2, &one, x, 2));
    CASE("gemv") MISTAKE(cublasSgemv(h, turned, 6, 2, &one, x, 3, x, 1, &one, x, 1));
    CASE("increment") MISTAKE(cublasSgemv(h, plain, 2, 2, &one, x, 2, x, -1, &one, x, 0));
    CASE("syrk") MISTAKE(cublasSsyrk(h, lower, turned, 2, 6, &one, x, 3, &one, x, 2));
    CASE("trsm")
    MISTAKE(cublasStrsm(h, CUBLAS_SIDE_RIGHT, lower, plain, 0, 2, 6, &one, x, 2, x, 2));
#define BATCH 6, 4, 2, &one, x, 6, 12, x, 2, 8, &one, x, 5, 24, 2
    CASE("batched") MISTAKE(cublasSgemmStridedBatched(h, plain, plain, BATCH));
    return 0;
}

static int in_cublaslt(const char *wanted) {
    cublasLtHandle_t h;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t good, bad;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t result;
    int count;
    if (cublasLtCreate(&h))
        return -1;
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatrixLayoutCreate(&good, CUDA_R_32F, 8, 8, 8);
    CASE("layout") cublasLtMatrixLayoutCreate(&bad, CUDA_R_32F, 8, 8, 4);
    else cublasLtMatrixLayoutCreate(&bad, CUDA_R_8U, 8, 8, 8);
#define SEARCH h, product, good, good, bad, bad, preference, 1, &result, &count
    CASE("layout") MISTAKE(cublasLtMatmulAlgoGetHeuristic(SEARCH));
    CASE("search") cublasLtMatmulAlgoGetHeuristic(SEARCH);
    return 0;
}

static int in_cusolver(const char *wanted) {
    cusolverDnHandle_t h;
    int size;
    if (cusolverDnCreate(&h))
        return -1;
    CASE("getrf") MISTAKE(cusolverDnSgetrf(h, 6, 2, x, 2, x, NULL, &size));
    CASE("potrf") MISTAKE(cusolverDnSpotrf(h, CUBLAS_FILL_MODE_LOWER, 6, x, 4, x, 64, &size));
    return 0;
}

static int in_others(const char *wanted) {
    cufftHandle plan;
    int sizes[] = {4, 4, 4, 4}, empty[] = {4, 0};
    CASE("fft_batch") MISTAKE(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
    CASE("fft_size") MISTAKE(cufftPlanMany(&plan, 2, empty, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    CASE("fft_rank") MISTAKE(cufftPlanMany(&plan, 4, sizes, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    ncclComm_t comm;
    CASE("rank") MISTAKE(ncclCommInitRank(&comm, 2, (ncclUniqueId){{0}}, 2));
    return 0;
}

static int make(const char *wanted) {
    int status = in_cublas(wanted);
    status = status ? status : in_cublaslt(wanted);
    status = status ? status : in_cusolver(wanted);
    return status ? status : in_others(wanted);
}
