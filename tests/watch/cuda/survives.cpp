/* Failures that may have been survived. Each argument names a step, or is the exit status. */
#include "framework.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <thread>

static void launch_an_assertion() {
    CUmodule module;
    CUfunction function;
    cuModuleLoadData(&module, ".version 7.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry check() {\ncall.uni __assertfail, ();\nret;\n}\n");
    cuModuleGetFunction(&function, module, "check");
    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

int main(int argc, char **argv) {
    void *memory;
    cudaMalloc(&memory, 4);
    for (int i = 1; i < argc; i++) {
        std::string step = argv[i];
        if (step == "start")
            start_framework();
        else if (step == "allocate")
            allocate_too_much();
        else if (step == "read")
            read_result();
        else if (step == "assert")
            launch_an_assertion();
        else if (step == "wait")
            cuCtxSynchronize();
        else if (step == "scale") /* by the library that the next argument names */
            reinterpret_cast<bool (*)()>(dlsym(dlopen(argv[++i], RTLD_NOW), "scale"))();
        else if (step == "halve")
            for (size_t size = size_t(1) << 34; cudaMalloc(&memory, size) != cudaSuccess;)
                size /= 32;
        else if (step == "new_thread")
            std::thread([&] { cudaMallocAsync(&memory, 4, nullptr); }).join();
        else
            return int(std::strtol(argv[i], nullptr, 10));
    }
}
