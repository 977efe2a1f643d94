/* Compiles a kernel with NVRTC, and draws numbers from cuRAND's host generator. With the argument
 * `careless` it leaves out some of its checks and its clean-up. */
#include <curand.h>
#include <nvrtc.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool is_careless;

static bool compile(void) {
    nvrtcProgram program = NULL;
    size_t size = 0;
    if (nvrtcCreateProgram(&program, "__global__ void idle() {}", "idle.cu", 0, NULL, NULL) != 0)
        return false;
    bool is_good = nvrtcCompileProgram(program, 0, NULL) == 0;
    if (!is_good && is_careless)
        return false;
    is_good = is_good && nvrtcGetPTXSize(program, &size) == 0;
    nvrtcDestroyProgram(&program);
    return is_good && printf("%s\n", size > 1 ? "compiled" : "empty") > 0;
}

static bool draw(void) {
    curandGenerator_t generator = NULL;
    float numbers[2] = {0};
    if (curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT) != 0 && !is_careless)
        return false;
    bool is_good = curandGenerateNormal(generator, numbers, 2, 10, 1) == 0 || is_careless;
    curandDestroyGenerator(generator);
    return is_good && printf("%f\n", (double)numbers[0]) > 0;
}

int main(int count, char **words) {
    is_careless = strcmp(words[count - 1], "careless") == 0;
    return !(compile() && draw());
}
