/* Allocates and waits, and prints what each call gave. With an argument it uses a pool, and
 * first takes and frees one more block. */
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>

int main(int argc, char **) {
    const size_t mebibyte = 1 << 20;
    for (int i = 1 - argc; i < 3; i++) {
        void *memory = nullptr;
        int status = argc > 1 ? cudaMallocAsync(&memory, 10 * mebibyte, nullptr)
                              : cudaMalloc(&memory, 10 * mebibyte);
        std::printf("allocation %d %s\n", status, memory ? "memory" : "null");
        if (i < 0)
            cudaFree(memory);
    }
    std::printf("last %d\n", cudaGetLastError());
    std::printf("stream %d\n", cuStreamSynchronize(nullptr));
    std::printf("device %d\n", cudaDeviceSynchronize());
    size_t free_bytes, total;
    cudaDeviceProp device;
    cudaMemGetInfo(&free_bytes, &total);
    cudaGetDeviceProperties(&device, 0);
    std::printf("used %zu of %zu and %zu\n", (total - free_bytes) / mebibyte, total / mebibyte,
                device.totalGlobalMem / mebibyte);
}
