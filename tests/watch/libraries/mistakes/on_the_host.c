/* Calls that the real libraries refuse without a GPU. */
#include "cases.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>

static float numbers[64];
static int places[64];

static curandGenerator_t generator(curandRngType_t type) {
    curandGenerator_t made;
    curandCreateGeneratorHost(&made, type);
    return made;
}

static int in_curand(const char *wanted) {
    curandGenerator_t pseudo = generator(CURAND_RNG_PSEUDO_XORWOW);
    curandGenerator_t quasi = generator(CURAND_RNG_QUASI_SOBOL32);
    curandSetQuasiRandomGeneratorDimensions(quasi, 5);
    curandSetQuasiRandomGeneratorDimensions(quasi, 3);
    CASE("odd") MISTAKE(curandGenerateLogNormal(pseudo, numbers, 9, 0, 1));
    CASE("single") MISTAKE(curandGenerateNormal(pseudo, numbers, 1, 0, 1));
    CASE("odd_quasi") MISTAKE(curandGenerateNormal(quasi, numbers, 7, 0, 1));
    CASE("odd_after_quasi") {
        curandDestroyGenerator(quasi);
        MISTAKE(curandGenerateNormal(generator(CURAND_RNG_PSEUDO_XORWOW), numbers, 7, 0, 1));
    }
    CASE("odd_among_many") {
        for (int i = 0; i < 200; i++)
            curandSetQuasiRandomGeneratorDimensions(quasi = generator(CURAND_RNG_QUASI_SOBOL32), 3);
        MISTAKE(curandGenerateNormal(quasi, numbers, 7, 0, 1));
    }
    CASE("dimensions") MISTAKE(curandSetQuasiRandomGeneratorDimensions(quasi, 50000));
    CASE("seed_quasi") MISTAKE(curandSetPseudoRandomGeneratorSeed(quasi, 1));
    CASE("dimensions_pseudo") MISTAKE(curandSetQuasiRandomGeneratorDimensions(pseudo, 2));
    CASE("offset") MISTAKE(curandSetGeneratorOffset(generator(CURAND_RNG_PSEUDO_MT19937), 4));
    CASE("long") MISTAKE(curandGenerateLongLong(pseudo, (void *)numbers, 4));
    CASE("short") MISTAKE(curandGenerate(generator(CURAND_RNG_QUASI_SOBOL64), (void *)numbers, 4));
    CASE("null_generator") MISTAKE(curandGenerateUniform(NULL, numbers, 4));
    CASE("lambda") MISTAKE(curandGeneratePoisson(pseudo, (void *)numbers, 4, -2.5));
    return 0;
}

static void print_message(void) {
    char message[256];
    cudnnGetLastErrorString(message, sizeof message);
    printf("[%s]\n", message);
}

static int in_cudnn(const char *wanted) {
    const cudnnDataType_t real = CUDNN_DATA_FLOAT;
    cudnnTensorDescriptor_t tensor;
    cudnnConvolutionDescriptor_t conv;
    cudnnBackendDescriptor_t backend;
    cudnnCreateTensorDescriptor(&tensor);
    cudnnCreateConvolutionDescriptor(&conv);
    int sizes[] = {2, 3, 0, 4}, strides[] = {48, 16, 4, 1};
    CASE("no_channels") MISTAKE(cudnnSetTensor4dDescriptor(tensor, 0, real, 8, 0, 32, 32));
    CASE("no_height") MISTAKE(cudnnSetTensorNdDescriptor(tensor, real, 4, sizes, strides));
    CASE("stride") MISTAKE(cudnnSetConvolution2dDescriptor(conv, 0, 0, 0, 1, 1, 1, 0, real));
    CASE("padding") MISTAKE(cudnnSetConvolution2dDescriptor(conv, 0, -1, 1, 1, 1, 1, 0, real));
    CASE("null_tensor") MISTAKE(cudnnSetTensor4dDescriptor(NULL, 0, real, 1, 1, 1, 1));
    CASE("groups") MISTAKE(cudnnSetConvolutionGroupCount(conv, 0));
    CASE("descriptor_type") MISTAKE(cudnnBackendCreateDescriptor(9999, &backend));
    CASE("messages") {
        cudnnSetConvolutionGroupCount(conv, 0);
        print_message();
        print_message();
        cudnnSetTensor4dDescriptor(tensor, 0, real, 0, 1, 1, 1);
        cudnnSetTensor4dDescriptor(tensor, 0, real, 1, 1, 1, 1);
        cudnnSetStream(NULL, NULL); /* it leaves no message of its own */
        print_message();
        cudnnSetConvolutionGroupCount(conv, 0);
        cudnnSetTensorNdDescriptor(tensor, real, 4, sizes, strides);
        print_message();
        cudnnSetConvolutionGroupCount(conv, 0);
        cudnnGetLastErrorString(NULL, 0);
        print_message();
    }
    return 0;
}

static int in_cusparse(const char *wanted) {
    const cusparseIndexType_t narrow = CUSPARSE_INDEX_32I;
    const cusparseOrder_t by_rows = CUSPARSE_ORDER_ROW, by_columns = CUSPARSE_ORDER_COL;
    cusparseDnMatDescr_t dense;
    cusparseSpMatDescr_t sparse;
    cusparseSpVecDescr_t vector;
    void *at = places;
    CASE("negative") MISTAKE(cusparseCreateDnMat(&dense, 2, -3, 2, at, 0, by_columns));
    CASE("ld_columns") MISTAKE(cusparseCreateDnMat(&dense, 6, 2, 2, at, 0, by_columns));
    CASE("ld_rows") MISTAKE(cusparseCreateDnMat(&dense, 2, 6, 4, at, 0, by_rows));
    CASE("order") MISTAKE(cusparseCreateDnMat(&dense, 6, 6, 6, at, 0, 0));
    CASE("nnz") MISTAKE(cusparseCreateCoo(&sparse, 2, 3, 7, at, at, at, narrow, 0, 0));
    CASE("nnz_vector") MISTAKE(cusparseCreateSpVec(&vector, 3, 4, at, at, narrow, 0, 0));
    CASE("null_matrix") MISTAKE(cusparseCreateDnMat(NULL, 2, 2, 2, at, 0, by_rows));
    return 0;
}

static int in_others(const char *wanted) {
    size_t size;
    CASE("null_cublas") MISTAKE(cublasSetStream(NULL, NULL));
    CASE("null_layout") MISTAKE(cublasLtMatrixLayoutSetAttribute(NULL, 1, places, sizeof(int)));
    cublasLtMatrixLayout_t layout;
    CASE("attribute_size") {
        cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 2, 2, 2);
        MISTAKE(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_LD, places, 4));
    }
    CASE("attribute_unknown") {
        cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 2, 2, 2);
        MISTAKE(cublasLtMatrixLayoutSetAttribute(layout, 999, places, 4));
    }
    CASE("null_cusolver") MISTAKE(cusolverDnSetStream(NULL, NULL));
    CASE("null_plan") MISTAKE(cufftPlan1d(NULL, 8, CUFFT_C2C, 1));
    CASE("null_comm") MISTAKE(ncclAllReduce(numbers, numbers, 1, ncclFloat, ncclSum, NULL, NULL));
    CASE("null_version") MISTAKE(cudaRuntimeGetVersion(NULL));
    CASE("increment") MISTAKE(cublasSetVector(4, sizeof(float), numbers, 0, numbers, 1));
    CASE("fft_rank")
    MISTAKE(cufftMakePlanMany(0, 4, places, 0, 1, 0, 0, 1, 0, CUFFT_C2C, 1, &size));
    CASE("group") MISTAKE(ncclGroupEnd());
    CASE("after_group") {
        ncclGroupEnd();
        MISTAKE(ncclGetVersion(NULL)); /* it leaves no message of its own */
    }
    return 0;
}

static int starts(const char *wanted) {
    void *handle = NULL;
    CASE("start_cublas") MISTAKE(cublasCreate((cublasHandle_t *)&handle));
    CASE("start_cublaslt") MISTAKE(cublasLtCreate((cublasLtHandle_t *)&handle));
    CASE("start_copy") MISTAKE(cublasSetVector(4, sizeof(float), numbers, 1, numbers, 1));
    CASE("start_cudnn") MISTAKE(cudnnCreate((cudnnHandle_t *)&handle));
    CASE("start_cufft") MISTAKE(cufftPlan1d(places, 8, CUFFT_C2C, 1));
    CASE("start_curand") MISTAKE(curandCreateGenerator((curandGenerator_t *)&handle, 100));
    CASE("start_cusolver") MISTAKE(cusolverDnCreate((cusolverDnHandle_t *)&handle));
    CASE("start_cusparse") MISTAKE(cusparseCreate((cusparseHandle_t *)&handle));
    CASE("start_nccl") MISTAKE(ncclCommInitAll((ncclComm_t *)&handle, 1, NULL));
    return 0;
}

static int make(const char *wanted) {
    int status = starts(wanted);
    status = status ? status : in_curand(wanted);
    status = status ? status : in_cusparse(wanted);
    status = status ? status : in_others(wanted);
    return status ? status : in_cudnn(wanted);
}
