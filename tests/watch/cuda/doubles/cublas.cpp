/* A test double of cuBLAS. Like the real one, it reaches the driver in a way that has no stub. */
#include <cuda.h>

extern "C" CUresult __wrap_cuCtxSynchronize();

extern "C" int cublasSscal_v2(void *, int, const float *, float *, int step) {
    enum {
        EXECUTION_FAILED = 13,
        NOT_SUPPORTED = 15
    };
    if (step != 1)
        return NOT_SUPPORTED;
    return __wrap_cuCtxSynchronize() == CUDA_SUCCESS ? 0 : EXECUTION_FAILED;
}
