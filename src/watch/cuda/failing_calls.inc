/* Generated from catalog/ by `./dev generate`. Do not edit. */
#define GWI_CUDA_FAILING_CALLS(X) \
    X(cuCtxSynchronize, , 17, WAIT) \
    X(cuCtxSynchronize, _v2, 800, WAIT) \
    X(cuDeviceTotalMem, _v2, 259, TOTAL_MEMORY) \
    X(cuEventSynchronize, , 121, WAIT) \
    X(cuMemAlloc, _v2, 243, ALLOCATION) \
    X(cuMemAllocManaged, , 371, MANAGED_ALLOCATION) \
    X(cuMemAllocPitch, _v2, 244, ALLOCATION) \
    X(cuMemGetInfo, _v2, 242, FREE_MEMORY) \
    X(cuStreamSynchronize, , 126, WAIT) \
    X(cuStreamSynchronize, _ptsz, 440, WAIT)
