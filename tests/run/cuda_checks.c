/* Checks a call of the CUDA runtime, which is linked statically, or of a CUDA library. */
#include <cuda_runtime_api.h>
#include <curand.h>
#include <nvrtc.h>

#include <gpuwhy/gpuwhy.h>

#include <string.h>

int main(int argc, char **argv) {
    const char *action = argc > 1 ? argv[1] : "";
    if (strcmp(action, "runtime") == 0) {
        void *block;
        GW_CHECK(cudaMalloc(&block, 4));
    } else if (strcmp(action, "curand") == 0) {
        curandGenerator_t generator;
        float normals[3];
        GW_MUST(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
        GW_CHECK(curandGenerateNormal(generator, normals, 3, 0, 1));
    } else if (strcmp(action, "nvrtc") == 0) {
        nvrtcProgram program;
        const char *source = "__global__ void k() { missing = 1; }";
        GW_MUST(nvrtcCreateProgram(&program, source, "k.cu", 0, NULL, NULL));
        GW_CHECK(GW_BUILD(program, nvrtcCompileProgram(program, 0, NULL)));
    }
    return 0;
}
