/* The test double of libcudart, for what mistakes.cu calls. It takes the kernels from the file of
 * PTX that DOUBLE_PTX names, or else from their own fatbins, each at its launch. With
 * DOUBLE_CHECKS_LAUNCHES set it refuses a large block itself, as runtimes before CUDA 13 do.
 * With DOUBLE_NEVER_ENDS, a wait for the device hangs. */
#include "traced.h"

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <unistd.h>

namespace {

CUcontext context;
CUmodule module;
thread_local cudaError_t last_error;
thread_local cudaLaunchKernel_v7000_params configuration;

struct Registered {
    const char *name;
    const void *fatbin;
};

/* With a second argument, it registers that first. */
Registered registered(const void *kernel, Registered added = {}) {
    static auto &all = *new std::map<const void *, Registered>;
    static std::mutex guard;
    std::lock_guard<std::mutex> held(guard);
    return added.name ? all[kernel] = added : all.at(kernel);
}

/* Like the real one, it learns that the thread has no context from a call that fails. */
void start() {
    static std::once_flag initialised, loaded;
    std::call_once(initialised, [] {
        cuInit(0);
        cuDevicePrimaryCtxRetain(&context, 0);
    });
    CUdevice device;
    if (cuCtxGetDevice(&device) != CUDA_SUCCESS)
        cuCtxPushCurrent(context);
    std::call_once(loaded, [] {
        if (!std::getenv("DOUBLE_PTX"))
            return;
        std::stringstream ptx;
        ptx << std::ifstream(std::getenv("DOUBLE_PTX")).rdbuf();
        cuModuleLoadData(&module, ptx.str().c_str());
    });
}

cudaError_t runtime_call(CUpti_CallbackId id, const char *name, const void *arguments,
                         const std::function<int()> &body, const char *kernel = nullptr) {
    auto status =
        cudaError_t(traced({CUPTI_CB_DOMAIN_RUNTIME_API, id, name, arguments, kernel}, [&] {
            start();
            return body();
        }));
    last_error = status ? status : last_error;
    return status;
}

CUdeviceptr address_of(const void *pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

} // namespace

#define CALL(name, arguments, ...)                                                                 \
    runtime_call(CUPTI_RUNTIME_TRACE_CBID_##name##_v3020, #name, arguments,                        \
                 [&] { return int(__VA_ARGS__); })

cudaError_t cudaMalloc(void **pointer, size_t size) {
    cudaMalloc_v3020_params arguments{pointer, size};
    return CALL(cudaMalloc, &arguments, cuMemAlloc(reinterpret_cast<CUdeviceptr *>(pointer), size));
}

/* Like the real one, it calls the driver first, and makes a context only if that fails. */
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t) {
    auto *address = reinterpret_cast<CUdeviceptr *>(pointer);
    auto body = [&] {
        if (cuMemAlloc(address, size) == CUDA_SUCCESS)
            return CUDA_SUCCESS;
        start();
        return cuMemAlloc(address, size);
    };
    return cudaError_t(
        traced({CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaMallocAsync_v11020,
                __func__, nullptr, nullptr},
               body));
}

/* The double of the driver has no pinned memory, so this serves only a size that fails. */
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    cudaHostAlloc_v3020_params arguments{pointer, size, flags};
    CUdeviceptr address;
    return CALL(cudaHostAlloc, &arguments, cuMemAlloc(&address, size));
}

cudaError_t cudaFree(void *pointer) {
    cudaFree_v3020_params arguments{pointer};
    return CALL(cudaFree, &arguments, cuMemFree(address_of(pointer)));
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    cudaMemcpy_v3020_params arguments{to, from, size, kind};
    return CALL(cudaMemcpy, &arguments, cuMemcpyDtoH(to, address_of(from), size));
}

cudaError_t cudaSetDevice(int ordinal) {
    cudaSetDevice_v3020_params arguments{ordinal};
    CUdevice device;
    return CALL(cudaSetDevice, &arguments, cuDeviceGet(&device, ordinal));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return runtime_call(CUPTI_RUNTIME_TRACE_CBID_cudaStreamCreateWithFlags_v5000, __func__, nullptr,
                        [&] { return cuStreamCreate(stream, flags); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    cudaStreamSynchronize_v3020_params arguments{stream};
    return CALL(cudaStreamSynchronize, &arguments, cuStreamSynchronize(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t) {
    return cudaError_t(
        traced({CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020,
                __func__, nullptr, nullptr},
               [] { return cudaErrorNotReady; }));
}

cudaError_t cudaDeviceSynchronize() {
    while (std::getenv("DOUBLE_NEVER_ENDS"))
        pause();
    return CALL(cudaDeviceSynchronize, nullptr, cuCtxSynchronize());
}

/* Only a sweep's count of objects needs these three. */
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *made, cudaGraph_t, unsigned long long) {
    *made = reinterpret_cast<cudaGraphExec_t>(made);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) {
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total) {
    cudaMemGetInfo_v3020_params arguments{free_bytes, total};
    return CALL(cudaMemGetInfo, &arguments, cuMemGetInfo(free_bytes, total));
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    *properties = {};
    return cudaError_t(cuDeviceTotalMem(&properties->totalGlobalMem, device));
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *host_function) {
    return cudaError_t(cuModuleGetFunction(function, module, registered(host_function).name));
}

cudaError_t cudaGetLastError() {
    cudaError_t status = CALL(cudaGetLastError, nullptr, last_error);
    last_error = cudaSuccess;
    return status;
}

/* What CUPTI finds in the place of a status is part of a pointer. */
const char *cudaGetErrorName(cudaError_t status) {
    traced({CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorName_v6050, __func__,
            nullptr, nullptr},
           [] { return 0x5a5a5a5a; });
    return status == cudaErrorInsufficientDriver ? "cudaErrorInsufficientDriver" : "a name";
}

/* What nvcc's own code calls. */
extern "C" {

/* The wrapper's second word points to the fatbin. */
void **__cudaRegisterFatBinary(void *wrapper) {
    return static_cast<void **>(wrapper) + 1;
}

void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}

char __cudaInitModule(void **) {
    return 1;
}

void __cudaRegisterFunction(void **fatbin, const char *host_function, char *, const char *name, int,
                            uint3 *, uint3 *, dim3 *, dim3 *, int *) {
    registered(host_function, {name, *fatbin});
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, CUstream stream) {
    configuration = {nullptr, grid, block, nullptr, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream) {
    *grid = configuration.gridDim;
    *block = configuration.blockDim;
    *shared = configuration.sharedMem;
    *static_cast<CUstream *>(stream) = configuration.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *host_function) {
    CUfunction function = nullptr;
    if (module)
        cudaGetFuncBySymbol(&function, host_function);
    *kernel = function ? function : host_function;
    registered(*kernel, registered(host_function));
    return cudaSuccess;
}

static cudaError_t launch(bool is_public, const void *kernel, dim3 grid, dim3 block, void **values,
                          size_t shared, CUstream stream) {
    const char *name = registered(kernel).name;
    bool checks = std::getenv("DOUBLE_CHECKS_LAUNCHES");
    auto body = [&]() -> int {
        if (checks && block.x > 1024)
            return cudaErrorInvalidConfiguration;
        CUfunction function;
        CUmodule own = module;
        CUresult status = own ? CUDA_SUCCESS : cuModuleLoadData(&own, registered(kernel).fatbin);
        status = status ? status : cuModuleGetFunction(&function, own, name);
        return status ? status
                      : cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                       unsigned(shared), stream, values, nullptr);
    };
    cudaLaunchKernel_v7000_params arguments{kernel, grid, block, values, shared, stream};
    return checks || is_public ? runtime_call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                                              "cudaLaunchKernel", &arguments, body, name)
                               : runtime_call(CUPTI_RUNTIME_TRACE_CBID___cudaLaunchKernel_v13000,
                                              "__cudaLaunchKernel", nullptr, body, name);
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **values,
                               size_t shared, CUstream stream) {
    return launch(false, kernel, grid, block, values, shared, stream);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **values,
                             size_t shared, CUstream stream) {
    return launch(true, kernel, grid, block, values, shared, stream);
}
}
