#include "rules/build_fix.h"

#include "base/ascii.h"
#include "base/files.h"
#include "base/numbers.h"
#include "rules/rule.h"

#include <fnmatch.h>
#include <string.h>

static bool has_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

#define HAS_ANY(text, ...) has_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_the_other_language(bool for_cuda, const char *line) {
    if (for_cuda)
        return HAS_ANY(line, "__kernel ", "kernel void ", "__global ", "get_global_id(");
    return HAS_ANY(line, "__global__", "__device__", "__shared__", "__syncthreads", "threadIdx.",
                   "blockIdx.", "blockDim.", "gridDim.", "extern \"C\"");
}

static bool is_a_path(const char *text) {
    const char *ending = strrchr(text, '.');
    return ending && !strpbrk(text, "\n;(") &&
           (strcmp(ending, ".cl") == 0 || strcmp(ending, ".cu") == 0);
}

/* The name in quotes that the compiler does not know, or NULL. */
static const char *unknown_name(const char *message, int *length) {
    const char *name = strpbrk(message, "'\"");
    if (!name || !HAS_ANY(message, "undeclared identifier", "is undefined", "unknown type name",
                          "implicit declaration"))
        return NULL;
    name++;
    *length = 0;
    while (gwi_is_identifier(name[*length]))
        ++*length;
    return name;
}

static bool looks_like_a_macro(const char *name, int length) {
    return gwi_is_upper(*name) && strcspn(name, "abcdefghijklmnopqrstuvwxyz") >= (size_t)length;
}

/* Such as a no-break space from a web page. Comments and literals may hold any. */
static const char *stray_byte(const char *line) {
    if (*line == '*' || strstr(line, "*/"))
        return NULL;
    for (; *line && !strchr("/\"'", *line); line++) {
        if ((unsigned char)*line > '~' || (*line < ' ' && !strchr("\t\v\f", *line)))
            return line;
    }
    return NULL;
}

/* What C allows and OpenCL C does not, in Clang's words, which most drivers' compilers have. */
static const char *fix_for_opencl_c(const char *message) {
    static const char library[] = "kernels have no C library: allocate a buffer or local memory on "
                                  "the host, and copy or clear with a loop";
    static const char half[] =
        "compute in `float`, with `vload_half` and `vstore_half`; or, on a device that has "
        "cl_khr_fp16, add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`";
    static const char fixed_width[] =
        "use OpenCL C's own integers: `char`, `short`, `int` and `long` have 8, 16, 32 and 64 "
        "bits, as have `uchar`, `ushort`, `uint` and `ulong`";
    static const struct {
        const char *words, *fix;
    } known[] = {
        {"*pointer arguments to kernel functions must*",
         "write `global` before the parameter's type for a buffer, or `local` for scratch memory"},
        {"*changes address space*",
         "give both pointers the same address space, as in `global float *`; a parameter or "
         "variable without one points to private memory"},
        {"*variable length arrays*",
         "give the array a constant size, as with `-DSIZE=64`; or make it a `local` parameter, "
         "whose size is set with the arguments"},
        {"*program scope variable*",
         "declare it `constant` and give it a value; for one that changes, pass a buffer"},
        {"*non-kernel function variable*",
         "declare it in the kernel's outermost block, and pass a pointer to this function"},
        {"*to '*atom*_*'*", "atomics take a `global` or `local` pointer to an integer; for a "
                            "float, loop on `atomic_cmpxchg` with `as_uint`"},
        {"*call to '*' is ambiguous*",
         "cast the arguments to one type that the function takes, as in `sqrt((float)n)`, and "
         "write constants as `2.0f`"},
        {"*'double*requires*fp64*",
         "use `float`, or a device that has cl_khr_fp64 (CL_DEVICE_DOUBLE_FP_CONFIG)"},
        {"*type '*half*' is not allowed*", half},
        {"*'half*requires*fp16*", half},
        {"*unknown type name '*int[1368]*_t'*", fixed_width},
        {"*undeclared identifier '*int[1368]*_t'*", fixed_width},
        {"*between *vector type*",
         "convert with a function, as in `convert_float4(v)`: vectors take no casts"},
        {"*cannot be used as the type of a kernel parameter*",
         "pass a type of fixed size: `int` or `uchar` for a `bool`, `ulong` for a `size_t`"},
        {"*unknown type name 'cl_*",
         "leave the prefix out: `cl_float` is the host's name for a kernel's `float`"},
        {"*'[mc]alloc'*", library},
        {"*'memcpy'*", library},
        {"*'memset'*", library},
    };
    for (size_t i = 0; i < GWI_COUNT(known); i++) {
        if (fnmatch(known[i].words, message, 0) == 0)
            return known[i].fix;
    }
    return NULL;
}

/* What nvcc allows and NVRTC does not. */
static const char *fix_for_nvrtc(const char *message) {
    if (fnmatch("*open source file \"cuda[_/]*", message, 0) == 0)
        return "add the toolkit's headers to the options, as `-I/usr/local/cuda/include`, and "
               "those under `cuda/` with its `cccl` folder: NVRTC searches no folder by itself";
    if (fnmatch("identifier \"*int[1368]*_t\" is undefined*", message, 0) == 0)
        return "define the type, as in `typedef unsigned int uint32_t;`, or take it from "
               "<cuda/std/cstdint>: NVRTC has no <stdint.h>";
    if (strstr(message, "host functions are not allowed"))
        return "mark the function `__device__` or `__global__`, or pass `-default-device`";
    return NULL;
}

/* Such as sqrtf. OpenCL C has one name for all types. */
static bool is_math_for_floats(const char *name, int length) {
    static const char *const stems[] = {"sqrt",  "rsqrt", "pow",  "exp",   "exp2", "log",   "log2",
                                        "log10", "sin",   "cos",  "tan",   "asin", "acos",  "atan",
                                        "atan2", "tanh",  "fabs", "floor", "ceil", "round", "fmin",
                                        "fmax",  "fmod",  "fma",  NULL};
    for (const char *const *stem = stems; *stem; stem++) {
        if (strlen(*stem) + 1 == (size_t)length && strncmp(name, *stem, strlen(*stem)) == 0)
            return name[length - 1] == 'f';
    }
    return false;
}

static gw_status fix_language(gw_status failure, const gwi_source *source, bool for_cuda) {
    if (source->is_watched && for_cuda)
        return gwi_fix(failure, "this line is OpenCL C; in CUDA C++ write `__global__` for kernel, "
                                "leave `global` out, and write blockIdx.x * blockDim.x + "
                                "threadIdx.x for get_global_id(0)");
    if (source->is_watched)
        return gwi_fix(failure,
                       "this line is CUDA C++; in OpenCL C write `kernel` for __global__, `local` "
                       "for __shared__, get_local_id(0) for threadIdx.x, get_group_id(0) for "
                       "blockIdx.x, get_local_size(0) for blockDim.x, and "
                       "barrier(CLK_LOCAL_MEM_FENCE) for __syncthreads()");
    return gwi_fix(failure,
                   "this line is %s, and the device builds %s: open `%s` instead, or write the "
                   "kernel for both with <gpuwhy/kernel.h>",
                   for_cuda ? "OpenCL C" : "CUDA C++", for_cuda ? "CUDA C++" : "OpenCL C",
                   for_cuda ? "opencl" : "cuda");
}

/* The first habit that fits wins, so a mistake that spoils the whole source comes before one in a
 * line: `__global__` in OpenCL C is the wrong language, and not an undefined macro. */
gw_status gwi_fix_build(gw_status failure, const gwi_source *source, gwi_build_error error) {
    bool for_cuda = failure.api == GW_API_NVRTC;
    /* Clang's guess at a name is no evidence of the habit that goes with that name. */
    char message[512];
    const char *guess = strstr(error.message, "; did you mean");
    gwi_keep(message, sizeof message, error.message,
             guess ? (size_t)(guess - error.message) : SIZE_MAX);
    error.message = message;
    int length = 0;
    const char *name = unknown_name(error.message, &length);
    const char *stray = stray_byte(error.line);
    /* Intel's driver and rusticl find the C library's headers, and fail in glibc's `bits`. */
    if (fnmatch("/usr/include/*", error.file, 0) == 0 &&
        (strstr(error.message, "'bits/") || strstr(error.file, "/bits/")))
        return gwi_fix(failure, "remove the `#include` that leads to this header: it is for the "
                                "host, and kernels are built without the C or C++ library");
    if (for_cuda && fix_for_nvrtc(error.message))
        return gwi_fix(failure, "%s", fix_for_nvrtc(error.message));
    if (HAS_ANY(error.message, "file not found", "open source file"))
        return gwi_fix(failure, "add the header's folder to the options, as `-I FOLDER`%s",
                       strchr(error.line, '<')
                           ? "; if it is one of the C or C++ library, remove the line, since "
                             "kernels are built without those"
                           : "");
    if (is_a_path(source->text))
        return gwi_fix(failure, "read that file, and pass its text: the source is only its name");
    if (is_the_other_language(for_cuda, error.line))
        return fix_language(failure, source, for_cuda);
    if (!source->has_header && !source->is_watched &&
        HAS_ANY(error.line, "GW_KERNEL", "GW_FUNCTION"))
        return gwi_fix(failure, "start %s with `#include <gpuwhy/kernel.h>`", source->name);
    if (name && strstr(name, "gw_report_") == name)
        return gwi_fix(failure, "add GW_INDEX_CHECKS to this function's parameters, and "
                                "gw_arg_index_checks() to the launch's arguments");
    if (name && looks_like_a_macro(name, length))
        return gwi_fix(failure,
                       "define %.*s, in %s or as `-D%.*s=VALUE` in the options, or mend its "
                       "spelling in line %" PRIu64,
                       length, name, error.file, length, name, error.number);
    if (stray)
        return gwi_fix(failure,
                       "type line %" PRIu64 " of %s again: at byte %td it has 0x%02X, which is no "
                       "printable ASCII%s",
                       error.number, error.file, stray - error.line + 1, (unsigned char)*stray,
                       source->is_watched && !for_cuda
                           ? "; if that is past the file's end, end the text with "
                             "a 0 byte or pass its length"
                           : "");
    if (!for_cuda && name && is_math_for_floats(name, length))
        return gwi_fix(failure, "write `%.*s`, which takes floats too", length - 1, name);
    if (!for_cuda && fix_for_opencl_c(error.message))
        return gwi_fix(failure, "%s", fix_for_opencl_c(error.message));
    if (!*error.line) /* it may be in a header of the driver's, and follow from a macro */
        return failure;
    return gwi_fix(failure,
                   "repair line %" PRIu64 " of %s first, since later errors often follow from it",
                   error.number, error.file);
}

bool gwi_refuses_options(const char *line) {
    return HAS_ANY(line, "Invalid build option", "Unrecognized build option",
                   "Unrecognized link option", "unknown argument", "command line argument",
                   "Couldn't create Clang invocation") ||
           fnmatch("*error*: * option*", line, 0) == 0;
}

const char *gwi_fix_for_linking(gw_status failure, const char *line) {
    if (HAS_ANY(line, "multiply defined", "was already defined", "duplicate symbol",
                "Multiple definition"))
        return "keep one definition among the linked objects; a function in a header that several "
               "include needs `static`";
    if (HAS_ANY(line, "Recursion detected", "Unsupported recursive call"))
        return "write that function with a loop: OpenCL C has no recursion";
    if (!HAS_ANY(line, "Cannot find symbol", "Symbols not found", "Unresolved extern",
                 "undefined symbol", "undefined hidden symbol", "undefined reference",
                 "Undefined reference"))
        return NULL;
    /* OpenCL C's built-in functions have mangled or reserved names. */
    if (failure.api == GW_API_OPENCL && fnmatch("*[ `'\"]_[_Z]*", line, 0) == 0)
        return "if that function is your own and only declared, give it a body; if it is a "
               "built-in one, this driver lacks it: avoid it, or update the driver";
    return "give the function that is only declared a body, or link the object that has it; one "
           "that is `inline` needs `static` too";
}
