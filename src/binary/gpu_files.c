#include "binary/gpu_files.h"

#include "base/numbers.h"
#include "binary/elf_file.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const char *gwi_library_in(gwi_strings libraries, const char *stem) {
    GWI_EACH_STRING(path, libraries) {
        if (strncmp(basename(path), stem, strlen(stem)) == 0)
            return path;
    }
    return NULL;
}

static bool mentions(gwi_elf *elf, const char *words) {
    return gwi_elf_find(elf, words, NULL, 0);
}

/* A loader exports the same functions, and so do libraries that only pass calls on to one. */
static bool reads_as_driver(const char *path) {
    if (strncmp(basename(path), "libOpenCL", strlen("libOpenCL")) == 0)
        return false;
    gwi_elf *elf = gwi_open_elf(path);
    bool is = gwi_elf_has_function(elf, GWI_EXPORTED, "clGetExtensionFunctionAddress") &&
              mentions(elf, "clIcdGetPlatformIDsKHR") && !mentions(elf, "OCL_ICD_VENDORS");
    gwi_close_elf(elf);
    return is;
}

static int by_text(const void *left, const void *right) {
    return strcmp(left, right);
}

bool gwi_is_opencl_driver(const char *path) {
    static void *drivers, *others;
    if (tfind(path, &drivers, by_text))
        return true;
    if (tfind(path, &others, by_text))
        return false;
    bool is = reads_as_driver(path);
    char *kept = strdup(path);
    if (kept)
        tsearch(kept, is ? &drivers : &others, by_text);
    return is;
}

const char *gwi_opencl_driver_in(gwi_strings libraries) {
    GWI_EACH_STRING(path, libraries) {
        if (gwi_is_opencl_driver(path))
            return path;
    }
    return NULL;
}

/* They may be linked statically, and the file stripped, so any mention counts. */
static bool has_cuda_library(gwi_elf *elf) {
    static const char *const names[] = {
        "cublas",   "cudnn",     "cufft",  "curand",  "cusolver",      "cusparse",
        "cutensor", "cudss",     "cufile", "libnccl", "ncclComm",      "libnpp",
        "nvrtc",    "nvJitLink", "nvjpeg", "nvinfer", "nvPTXCompiler", "libnvvm"};
    bool has = false;
    for (size_t i = 0; !has && i < GWI_COUNT(names); i++)
        has = mentions(elf, names[i]);
    return has;
}

static bool is_the_runtimes(const char *function) {
    return strstr(function, "cudart") || strncmp(function + strspn(function, "_"), "cuda", 4) == 0;
}

/* nvcc links the runtime into every program, and registers an empty module for each. A kernel has a
 * stub on the host, and a section of its own in the cubin. */
static bool uses_static_runtime(gwi_elf *elf) {
    if (!gwi_elf_has_function(elf, GWI_INTERNAL, "__cudaRegisterFatBinary"))
        return mentions(elf, ".nvFatBinSegment") && mentions(elf, "libcuda.so.1") &&
               mentions(elf, ".nv.info._Z");
    return gwi_elf_has_function(elf, GWI_INTERNAL, "*__device_stub_*") ||
           gwi_elf_calls(elf, "cuda[A-Z]*", is_the_runtimes);
}

static int number_after(gwi_elf *elf, const char *words) {
    char digits[3];
    return gwi_elf_find(elf, words, digits, sizeof digits) ? (int)strtol(digits, NULL, 10) : 0;
}

static bool imports(gwi_elf *elf, const char *library, const char *functions) {
    return gwi_elf_needs(elf, library) && gwi_elf_has_function(elf, GWI_IMPORTED, functions);
}

bool gwi_calls_opencl_directly(const char *program) {
    gwi_elf *elf = gwi_open_elf(program);
    bool does = !gwi_elf_needs(elf, "libOpenCL*") &&
                gwi_elf_has_function(elf, GWI_IMPORTED, "clGetPlatformIDs");
    gwi_close_elf(elf);
    return does;
}

gwi_needs gwi_needs_of(const char *program) {
    gwi_elf *elf = gwi_open_elf(program);
    gwi_needs needs = {.opencl = imports(elf, "libOpenCL*", "cl[A-Z]*")};
    if (imports(elf, "libcudart.so*", "cuda[A-Z]*") ||
        imports(elf, "libcudart.so*", "__cudaRegisterFunction")) {
        needs.cuda = true;
        needs.cuda_major = number_after(elf, "libcudart.so.");
        needs.finds_driver_alone = gwi_elf_has_runpath(elf);
    } else if (uses_static_runtime(elf)) {
        needs.cuda = true;
        needs.cuda_major = number_after(elf, "Build cuda_"); /* nvcc's note in each cubin */
    } else {
        needs.cuda = imports(elf, "libcuda.so*", "cu[A-Z]*");
    }
    needs.has_cuda_library = needs.cuda && has_cuda_library(elf);
    gwi_close_elf(elf);
    return needs;
}
