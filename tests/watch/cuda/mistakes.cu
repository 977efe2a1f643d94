/* Mistakes that need a GPU, or the doubles. Without an argument it lists each case with the rule
 * that must explain it. A case prints the line of its mistake, and then the runtime's last error.
 */
#include <cuda.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

__global__ void fill(int *data) {
    data[threadIdx.x % 4] = 1;
}

__global__ void __launch_bounds__(128) bounded(int *data) {
    data[0] = 2;
}

__global__ void check_label(int label) {
    assert(label < 10);
}

namespace image {
template <int offset>
__global__ void stray(int *data) {
    data[offset] = 3;
}
} // namespace image

static int *data, result[8];

#define MISTAKE(...) (std::printf("%d\n", __LINE__), __VA_ARGS__)

static void allocate() {
    cudaMalloc(&data, 4 * sizeof(int));
}

static void probe() {
    CUdeviceptr start;
    cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CUdeviceptr(result));
}

static void probe_and_work() {
    int *own;
    cudaMalloc(&own, sizeof result);
    probe();
    for (int i = 0; i < 20; i++)
        fill<<<1, 4>>>(own);
    cudaGetErrorName(cudaStreamQuery(nullptr));
    cudaDeviceSynchronize();
    cudaFree(own);
}

static void correct() {
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back(probe_and_work);
    for (std::thread &thread : threads)
        thread.join();
}

static void large_block() {
    MISTAKE(fill<<<3, 2000>>>(data));
}

static void bounded_block() {
    MISTAKE(bounded<<<1, 256>>>(data));
}

/* As every launch was before CUDA 13. */
static void bounded_by_address() {
    void *values[] = {&data};
    MISTAKE(cudaLaunchKernel(reinterpret_cast<void *>(bounded), 1, 256, values, 0, nullptr));
}

static void deep_block() {
    MISTAKE(fill<<<1, dim3(1, 1, 128)>>>(data));
}

static void empty_grid() {
    for (int i = 0; i < 5; i++)
        MISTAKE(fill<<<0, 32>>>(data));
}

static void tall_grid() {
    MISTAKE(fill<<<dim3(1, 70000), 32>>>(data));
}

static void no_opt_in() {
    MISTAKE(fill<<<1, 32, 50000>>>(data));
}

static void huge_tile() {
    MISTAKE(fill<<<1, 32, 1 << 20>>>(data));
}

static void huge_allocation() {
    MISTAKE(cudaMalloc(&data, size_t(1) << 42));
}

static void huge_pinned_allocation() {
    MISTAKE(cudaHostAlloc(&data, size_t(1) << 50, cudaHostAllocDefault));
}

static void long_copy() {
    MISTAKE(cudaMemcpy(result, data + 1, sizeof result, cudaMemcpyDeviceToHost));
}

static void inner_free() {
    MISTAKE(cudaFree(data + 1));
}

/* The probe comes between the failure and the cudaGetLastError that repeats it. */
static void wrong_device() {
    MISTAKE(cudaSetDevice(99));
    probe();
}

static void mangled_name() {
    CUmodule module;
    CUfunction function;
    cuModuleLoadData(&module, ".version 7.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry _Z4blurv() {\nret;\n}\n");
    MISTAKE(cuModuleGetFunction(&function, module, "blur"));
}

static void launch_stray() {
    std::fprintf(stderr, "stray at %d\n", __LINE__), image::stray<1 << 28><<<1, 1>>>(nullptr);
}

static void fault() {
    bounded<<<1, 1>>>(data);
    cudaMemcpy(result, data, sizeof(int), cudaMemcpyDeviceToHost);
    fill<<<1, 4>>>(data);
    fill<<<1, 4>>>(data);
    launch_stray();
    MISTAKE(cudaDeviceSynchronize());
    cudaMalloc(&data, 4);
    fill<<<1, 4>>>(data);
}

static void fault_in_one_stream() {
    cudaStream_t good;
    cudaStreamCreateWithFlags(&good, cudaStreamNonBlocking);
    fill<<<1, 4, 0, good>>>(data);
    cudaStreamSynchronize(good);
    launch_stray();
    MISTAKE(cudaStreamSynchronize(nullptr));
}

static void failed_assert() {
    check_label<<<1, 1>>>(12);
    MISTAKE(cudaDeviceSynchronize());
}

#define CASE(name, rule)                                                                           \
    { #name, rule, name }

static const struct {
    const char *name, *rule;
    void (*run)();
} cases[] = {
    CASE(correct, "none"),
    CASE(large_block, "launch-group-limit"),
    CASE(bounded_block, "launch-group-limit"),
    CASE(bounded_by_address, "launch-group-limit"),
    CASE(deep_block, "launch-group-side-limit"),
    CASE(empty_grid, "launch-empty"),
    CASE(tall_grid, "launch-grid-limit"),
    CASE(no_opt_in, "launch-shared-opt-in"),
    CASE(huge_tile, "launch-local-memory"),
    CASE(huge_allocation, "cuda-out-of-memory"),
    CASE(huge_pinned_allocation, "cuda-host-memory"),
    CASE(long_copy, "buffer-range"),
    CASE(inner_free, "cuda-free-pointer"),
    CASE(wrong_device, "cuda-device-ordinal"),
    CASE(mangled_name, "cuda-kernel-name"),
    CASE(fault, "earlier-launch"),
    CASE(fault_in_one_stream, "earlier-launch"),
    CASE(failed_assert, "earlier-launch"),
};

/* With a second argument, the mistake is the call that starts CUDA. */
int main(int argc, char **argv) {
    for (const auto &it : cases) {
        if (argc == 1)
            std::printf("%s %s\n", it.name, it.rule);
        if (argc == 1 || std::strcmp(argv[1], it.name) != 0)
            continue;
        if (argc == 2)
            allocate();
        it.run();
        std::printf("last error %d\n", cudaGetLastError());
    }
}
