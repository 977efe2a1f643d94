/* Generated from catalog/ by `./dev generate`. Do not edit. */
{"CUDNN_STATUS_NOT_SUPPORTED*", LIST("cudnnBackendFinalize", "cudnnBackendGetAttribute", "cudnnGet*WorkspaceSize", "cudnnGetConvolution*Algorithm")},
{"CUBLAS_STATUS_NOT_SUPPORTED", LIST("cublasLtMatmulAlgoGetHeuristic", "cublasLtMatmulAlgoCheck", "cublasLtMatmulAlgoInit")},
{"CUSPARSE_STATUS_ZERO_PIVOT", LIST("cusparseX*_zeroPivot")},
{"CUSPARSE_STATUS_INSUFFICIENT_RESOURCES", LIST("cusparseSpGEMM_workEstimation")},
