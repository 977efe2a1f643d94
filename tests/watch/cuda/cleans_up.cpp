/* It frees what it made, or after a failure leaves that to a reset of the device. */
#include <cuda_runtime_api.h>

int main() {
    void *memory;
    cudaGraphExec_t graph;
    bool has_failed = cudaMalloc(&memory, 4) || cudaGraphInstantiate(&graph, nullptr, 0) ||
                      cudaGraphExecDestroy(graph) || cudaFree(memory);
    return cudaDeviceReset() || has_failed;
}
