/* Generated from catalog/ by `./dev generate`. Do not edit. */
{"CUDNN_STATUS_NOT_SUPPORTED*", LIST("cudnnBackendFinalize", "cudnnBackendGetAttribute", "cudnnGet*WorkspaceSize", "cudnnGetConvolution*Algorithm")},
{"CUBLAS_STATUS_NOT_SUPPORTED", LIST("cublasLtMatmulAlgoGetHeuristic", "cublasLtMatmulAlgoCheck", "cublasLtMatmulAlgoInit")},
{"CUBLAS_STATUS_INVALID_VALUE", LIST("cublasLtMatmulAlgoCheck")},
{"CUBLAS_STATUS_ARCH_MISMATCH", LIST("cublasLtMatmulAlgoCheck")},
{"CUSPARSE_STATUS_ZERO_PIVOT", LIST("cusparseX*_zeroPivot")},
{"CUSPARSE_STATUS_INSUFFICIENT_RESOURCES", LIST("cusparseSpGEMM_workEstimation")},
