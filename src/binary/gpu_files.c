#include "binary/gpu_files.h"

#include "base/files.h"
#include "base/numbers.h"
#include "binary/code/device_code.h"
#include "binary/elf_file.h"
#include "binary/loading/gpu_library.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

const char *gwi_static_library_in(const char *program) {
    static const char *const names[] = {"cublas",   "cudnn", "cufft", "curand",   "cusolver",
                                        "cusparse", "nccl",  "nvrtc", "nvJitLink"};
    gwi_elf *elf = gwi_open_elf(program);
    bool is_stripped = !gwi_elf_has_function(elf, GWI_INTERNAL, "*");
    const char *title = NULL;
    for (size_t i = 0; !title && i < GWI_COUNT(names); i++) {
        gwi_path file = gwi_join(gwi_join("lib", names[i]).text, ".so");
        const gwi_gpu_library *library = gwi_gpu_library_named(file.text);
        /* Each of them opens the driver, and none names its own shared file. */
        if (is_stripped ? mentions(elf, names[i]) && mentions(elf, "libcuda.so") &&
                              !mentions(elf, file.text)
                        : gwi_elf_has_function(elf, GWI_INTERNAL, library->symbols[0]))
            title = library->title;
    }
    gwi_close_elf(elf);
    return title;
}

static bool is_the_runtimes(const char *function) {
    return strstr(function, "cudart") || strncmp(function + strspn(function, "_"), "cuda", 4) == 0;
}

/* nvcc links the runtime into every program, so it counts only with kernels or with calls. */
static bool uses_static_runtime(gwi_elf *elf, const gwi_device_code *code) {
    return code->uses_cuda_runtime &&
           (code->modules.count > 0 || gwi_elf_calls(elf, "cuda[A-Z]*", is_the_runtimes));
}

static gwi_device_code code_in(const char *program) {
    gwi_device_code code = {0};
    int file = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        (void)gwi_read_device_code(file, program, &code);
        close(file);
    }
    return code;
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
    gwi_device_code code = elf ? code_in(program) : (gwi_device_code){0};
    gwi_needs needs = {.opencl = imports(elf, "libOpenCL*", "cl[A-Z]*")};
    if (imports(elf, "libcudart.so*", "cuda[A-Z]*") ||
        imports(elf, "libcudart.so*", "__cudaRegisterFunction") ||
        uses_static_runtime(elf, &code)) {
        needs.cuda = true;
        needs.cuda_major = code.toolkit / 1000;
    } else {
        needs.cuda = imports(elf, "libcuda.so*", "cu[A-Z]*");
    }
    needs.has_cuda_library = needs.cuda && has_cuda_library(elf);
    gwi_free_device_code(&code);
    gwi_close_elf(elf);
    return needs;
}
