#include "watch/frames.h"

#include "base/patterns.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* These two are the names of modules. */
static const char *const interpreters[] = {"python", "python[23]", "python[23].[0-9]*",
                                           "libpython[23]*", NULL};
static const char *const plumbing[] = {
    "libgpuwhy-*", "libOpenCL[.-]*", "libcuda.so*",    "libcudart*",      "libcupti*",
    "libc.so*",    "libc-2*",        "libpthread*",    "ld-linux*",       "lib?san.so*",
    "libffi[.-]*", "_ctypes.*",      "_cffi_backend*", "libjnidispatch*", NULL};

/* A binding that is not listed counts as a library, whose failures show if the process fails. */
static const char *const bindings[] = {"*/libgpuwhy.so*", "*/pyopencl/*", "<*pyopencl*>",
                                       "*/pytools/*",     "*/pycuda/*",   "*/cuda/bindings/*",
                                       "*/libJOCL*",      "*/liblwjgl*",  NULL};

/* Where packages go. */
static const char *const installed[] = {"/usr/lib*",
                                        "/lib/*",
                                        "/lib64/*",
                                        "/usr/include/*",
                                        "/usr/local/lib*",
                                        "/usr/local/include/*",
                                        "/usr/local/cuda*",
                                        "/opt/rocm*",
                                        "/opt/intel/*",
                                        "/opt/nvidia/*",
                                        "/opt/hpcx*",
                                        "/opt/amazon/*",
                                        "/nix/store/*",
                                        "*/opt/spack/*",
                                        "*/site-packages/*",
                                        "*/dist-packages/*",
                                        "*/lib/python[23]*",
                                        "*/.cargo/registry/*",
                                        "/rustc/*",
                                        "<*>",
                                        NULL};

/* The names of vendors' libraries, wherever they were built or unpacked. */
static const char *const vendors[] = {
    "libnccl*",      "librccl*",      "libcublas*",    "libcudnn*",    "libcufft*",
    "libcurand*",    "libcusolver*",  "libcusparse*",  "libcutensor*", "libcufile*",
    "libnvshmem*",   "libnvinfer*",   "libtorch*",     "libc10*",      "libnvrtc*",
    "libnvJitLink*", "libamdhip*",    "libhipblas*",   "librocblas*",  "librocfft*",
    "librocrand*",   "librocsolver*", "librocsparse*", "libMIOpen*",   NULL};

/* Wrappers in headers. */
static const char *const wrappers[] = {"*/CL/*.hpp",
                                       "*/opencl.hpp",
                                       "*/cl2.hpp",
                                       "*/cl.hpp",
                                       "*/boost/compute/*",
                                       "*/include/c++/*",
                                       "*/targets/*/include/*",
                                       "*/include/cuda*",
                                       "*/include/crt/*",
                                       "*/thrust/*",
                                       "*/cub/*",
                                       "*.stub.c",
                                       "*/include/cccl/*",
                                       NULL};

bool gwi_next_frame(gwi_frame *frame) {
    if (!*frame->next)
        return false;
    frame->kind = *frame->next;
    frame->head = frame->next + 1;
    frame->path = strchr(frame->next, '\0') + 1;
    frame->next = strchr(frame->path, '\0') + 1;
    return true;
}

static bool lies_among_packages(const char *path) {
    static const char *const typed_in[] = {"<string>", "<stdin>", "<python-input-*>",
                                           "<ipython-input-*>", NULL};
    return gwi_matches_any(path, installed) && !gwi_matches_any(path, typed_in);
}

/* An environment may have any name. */
static bool lies_in_conda(const char *module) {
    char mark[PATH_MAX];
    const char *folder = strstr(module, "/lib/");
    return folder &&
           snprintf(mark, sizeof mark, "%.*s/conda-meta", (int)(folder - module), module) > 0 &&
           access(mark, F_OK) == 0;
}

bool gwi_is_installed_module(const char *path) {
    return lies_among_packages(path) || gwi_matches_any(basename(path), vendors) ||
           lies_in_conda(path);
}

bool gwi_is_installed_source(const char *path) {
    return lies_among_packages(path) || gwi_matches_any(path, wrappers);
}

gwi_frame_kind gwi_code_of(const gwi_frame *frame) {
    const char *name = basename(frame->path);
    if (frame->kind != 'P' && gwi_matches_any(name, interpreters))
        return GWI_INTERPRETER;
    if (frame->kind == 'E') /* an installed program is still the one that the user watches */
        return GWI_OWN_CODE;
    if (frame->kind == 'N' && gwi_matches_any(name, plumbing))
        return GWI_PLUMBING;
    if (gwi_matches_any(frame->path, bindings))
        return GWI_BINDING;
    bool is_installed = frame->kind == 'P' ? lies_among_packages(frame->path)
                                           : gwi_is_installed_module(frame->path);
    return is_installed ? GWI_LIBRARY : GWI_OWN_CODE;
}

/* Goes through the frames from the innermost outwards, with Python's in the interpreter's place. */
typedef struct walk {
    gwi_frame native, python, *at;
    bool in_python;
} walk;

static walk walk_of(const char *frames) {
    return (walk){.native.next = frames, .python.next = frames};
}

static bool step(walk *it, gwi_frame_kind *code) {
    for (;;) {
        it->in_python = it->in_python && *it->python.next == 'P';
        it->at = it->in_python ? &it->python : &it->native;
        if (!gwi_next_frame(it->at))
            return false;
        if (it->at->kind == 'P' && !it->in_python)
            continue;
        *code = gwi_code_of(it->at);
        it->in_python = it->in_python || *code == GWI_INTERPRETER;
        if (*code > GWI_INTERPRETER)
            return true;
    }
}

gwi_caller gwi_caller_of(const char *frames) {
    walk it = walk_of(frames);
    bool is_bound = false;
    gwi_frame_kind code;
    while (step(&it, &code)) {
        if (code == GWI_LIBRARY)
            return GWI_A_LIBRARY;
        if (code == GWI_OWN_CODE)
            return is_bound ? GWI_A_BINDING : it.at->kind == 'N' ? GWI_A_PLUG_IN : GWI_THE_PROGRAM;
        is_bound = true;
    }
    return is_bound ? GWI_A_BINDING : GWI_THE_PROGRAM;
}

/* Stops at the frame that called the plug-in or the binding. */
static bool find_origin(walk *it) {
    const char *inner = NULL;
    for (gwi_frame_kind code; step(it, &code);) {
        if (!inner)
            inner = it->at->path;
        else if (code != GWI_BINDING && strcmp(it->at->path, inner) != 0)
            return true;
    }
    return false;
}

bool gwi_have_one_origin(const char *frames, const char *others) {
    walk one = walk_of(frames), other = walk_of(others);
    bool found = find_origin(&one);
    if (found != find_origin(&other))
        return false;
    for (gwi_frame_kind code; found;) {
        if (strcmp(one.at->head, other.at->head) != 0 || strcmp(one.at->path, other.at->path) != 0)
            return false;
        found = step(&one, &code) && step(&other, &code); /* a deep stack is cut short */
    }
    return true;
}

bool gwi_find_own_python_frame(const char *frames, gwi_frame *found) {
    for (*found = (gwi_frame){.next = frames}; gwi_next_frame(found) && found->kind == 'P';) {
        if (gwi_code_of(found) == GWI_OWN_CODE)
            return true;
    }
    return false;
}
