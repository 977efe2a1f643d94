/* Uses the driver's own functions, as Triton, CuPy and JAX do. It prints each status. The argument
 * is the size of a block, and the second kernel faults. A second argument names a kernel to look
 * up. SCALES_WITH names a build of falls_back.cpp, which is used before the wait. */
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <initializer_list>

/* Only this one makes the double load the watcher. */
extern "C" CUresult __wrap_cuInit(unsigned flags);

static const char ptx[] =
    ".version 7.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry idle() {\nret;\n}\n"
    ".visible .entry stray() {\n.reg .b64 %rd<2>;\n.reg .b32 %r<2>;\n"
    "mov.u64 %rd1, 64;\nmov.u32 %r1, 1;\nst.global.u32 [%rd1], %r1;\nret;\n}\n";

int main(int argc, char **argv) {
    CUcontext context;
    CUmodule module;
    CUdeviceptr memory;
    __wrap_cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent(context);
    cuModuleLoadData(&module, ptx);
    std::printf("%d", cuMemAlloc(&memory, 10 << 20));
    if (CUfunction kernel; argc > 2)
        return cuModuleGetFunction(&kernel, module, argv[2]);
    for (const char *name : {"idle", "stray"}) {
        CUfunction kernel;
        cuModuleGetFunction(&kernel, module, name);
        auto block = unsigned(std::atoi(argv[1]));
        std::printf(" %d",
                    cuLaunchKernel(kernel, 2, 1, 1, block, 1, 1, 0, nullptr, nullptr, nullptr));
    }
    if (const char *library = std::getenv("SCALES_WITH"))
        reinterpret_cast<bool (*)()>(dlsym(dlopen(library, RTLD_NOW), "scale"))();
    std::printf(" %d\n", cuCtxSynchronize());
}
