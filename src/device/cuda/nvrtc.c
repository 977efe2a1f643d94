#include "device/cuda/nvrtc.h"

#include "device/backend.h"
#include "rules/rule.h"
#include "vendor/build_log.h"
#include "vendor/toolkit.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RTC ((const gwi_nvrtc *)gwi_nvrtc_library.table)
#define RTC_CALL(function, ...) GWI_CALL(GW_API_NVRTC, RTC, function, __VA_ARGS__)

enum {
    OLDEST_MAJOR = 11,
    MOST_ARCHITECTURES = 256
};

/* A driver loads what the NVRTC of its own major release makes, or of an older one. */
static gw_status load(int driver_version) {
    for (int major = driver_version / 1000; major >= OLDEST_MAJOR; major--) {
        char name[32];
        snprintf(name, sizeof name, "libnvrtc.so.%d%s", major, major == 11 ? ".2" : "");
        if (gwi_load_from_toolkit(&gwi_nvrtc_library, name, GWI_IN_ANY_TOOLKIT))
            return gwi_require_symbols(&gwi_nvrtc_library, GWI_COUNT_ROWS(GWI_NVRTC_FUNCTIONS));
    }
    gw_status status = gwi_broke(GWI_RULE_NVRTC_MISSING,
                                 "the driver is for CUDA %d, and no libnvrtc.so.%d or older can be "
                                 "loaded from the library path, CUDA_HOME, CUDA_PATH or "
                                 "/usr/local/cuda",
                                 driver_version / 1000, driver_version / 1000);
    return gwi_fix(status,
                   "install the NVRTC of CUDA %d, and set CUDA_HOME to its toolkit or add its "
                   "folder to LD_LIBRARY_PATH",
                   driver_version / 1000);
}

/* NVRTC opens this library by its name alone, and the toolkit's has no run path. So one from a
 * folder that the loader does not search would not find the file beside it. */
static void load_builtins(const gwi_cuda_code *code) {
    char library[PATH_MAX], file[PATH_MAX + 64];
    gwi_library_path(&gwi_nvrtc_library, library);
    snprintf(file, sizeof file, "%s/libnvrtc-builtins.so.%d.%d", dirname(library),
             code->nvrtc_major, code->nvrtc_minor);
    dlopen(file, RTLD_LAZY | RTLD_LOCAL);
}

/* The newest architecture that NVRTC has and the GPU runs. */
static gw_status choose_architecture(gwi_cuda_target target, const gwi_cuda_code *code,
                                     int *chosen) {
    int count = 0, known[MOST_ARCHITECTURES] = {0};
    GWI_TRY(RTC_CALL(nvrtcGetNumSupportedArchs, &count));
    if (count > MOST_ARCHITECTURES)
        return gwi_fail(GW_LIMIT_REACHED, "NVRTC lists %d architectures", count);
    GWI_TRY(RTC_CALL(nvrtcGetSupportedArchs, known));
    for (int i = 0; i < count && known[i] <= (int)target.compute_capability; i++)
        *chosen = known[i];
    if (*chosen != 0)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_NVRTC_ARCHITECTURE,
                  "the GPU is sm_%u, and NVRTC %d.%d builds only for sm_%d and newer",
                  target.compute_capability, code->nvrtc_major, code->nvrtc_minor, known[0]);
    return gwi_fix(status,
                   "load the NVRTC of an older CUDA release that has sm_%u, with LD_PRELOAD or by "
                   "linking it, or open this GPU's `opencl` device",
                   target.compute_capability);
}

static bool is_space(char c) {
    return c != '\0' && strchr(" \t\r\n", c);
}

/* Whether the word is an option's name alone, whose value NVRTC takes only after `=`. */
static bool needs_equals(const char *word, size_t length) {
    return length > 1 && *word == '-' && !strchr("DUI", word[1]) && !memchr(word, '=', length);
}

/* NVRTC takes each option as a string of its own, together with its value and without quotes. */
static int split_options(char *text, const char **options) {
    int count = 0;
    char *out = text;
    for (const char *at = text + strspn(text, " \t\r\n"); *at;) {
        const char *option = options[count++] = out;
        for (bool quoted = false; *at; at++) {
            const char *next = at + strspn(at, " \t\r\n");
            bool gap = !quoted && is_space(*at);
            if (gap && (*next == '-' || *next == '\0')) {
                at = next;
                break;
            }
            quoted ^= *at == '"';
            if (gap && needs_equals(option, (size_t)(out - option))) {
                *out++ = '=';
                at = next - 1;
            } else if (*at != '"') {
                *out++ = *at;
            }
        }
        *out++ = '\0';
    }
    return count;
}

/* nvcc finds cuda_fp16.h and its kin by itself, and NVRTC does not. */
static bool include_option(const char *folder, char option[PATH_MAX]) {
    char library[PATH_MAX];
    gwi_library_path(&gwi_nvrtc_library, library);
    const char *slash = strrchr(library, '/');
    return slash &&
           snprintf(option, PATH_MAX, "-I%.*s/../%s", (int)(slash - library), library, folder) <
               PATH_MAX &&
           access(option + strlen("-I"), F_OK) == 0;
}

static gw_status compile(nvrtcProgram program, const char *architecture, const char *options) {
    size_t length = strlen(options);
    char *text = strdup(options), toolkit[PATH_MAX], cccl[PATH_MAX];
    const char **all = calloc(length / 2 + 5, sizeof *all);
    gw_status status;
    if (text && all) {
        all[0] = architecture;
        all[1] = "-lineinfo"; /* it costs no speed, and lets compute-sanitizer name the line */
        int count = 2 + split_options(text, all + 2);
        if (include_option("include", toolkit))
            all[count++] = toolkit;
        if (include_option("include/cccl", cccl))
            all[count++] = cccl;
        status = RTC_CALL(nvrtcCompileProgram, program, count, all);
    } else {
        status = gwi_no_host_memory("the build options", length);
    }
    free(text);
    free(all);
    return status;
}

static gw_status fetch(nvrtcProgram program, bool as_cubin, char **bytes) {
    size_t size = 0;
    GWI_TRY(as_cubin ? RTC_CALL(nvrtcGetCUBINSize, program, &size)
                     : RTC_CALL(nvrtcGetPTXSize, program, &size));
    if (size == 0)
        return gw_ok();
    *bytes = calloc(size + 1, 1);
    if (!*bytes)
        return gwi_no_host_memory("the compiled code", size);
    return as_cubin ? RTC_CALL(nvrtcGetCUBIN, program, *bytes)
                    : RTC_CALL(nvrtcGetPTX, program, *bytes);
}

static gw_status fetch_both(nvrtcProgram program, gwi_cuda_code *code) {
    GWI_TRY(fetch(program, false, &code->ptx));
    if (!code->ptx)
        return gwi_fail(GW_INVALID_ARGUMENT, "with these options NVRTC makes no PTX to launch");
    return fetch(program, true, &code->cubin);
}

gw_status gwi_nvrtc_compile(gwi_cuda_target target, const gwi_source *source, const char *text,
                            const char *options, gwi_cuda_code *code) {
    int chosen = 0;
    GWI_TRY(load(target.driver_version));
    GWI_TRY(RTC_CALL(nvrtcVersion, &code->nvrtc_major, &code->nvrtc_minor));
    load_builtins(code);
    GWI_TRY(choose_architecture(target, code, &chosen));
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
             chosen == (int)target.compute_capability ? "sm" : "compute", chosen);

    nvrtcProgram program = NULL;
    GWI_TRY(RTC_CALL(nvrtcCreateProgram, &program, text, source->name, 0, NULL, NULL));
    gw_status status = compile(program, architecture, options);
    if (gw_failed(status)) {
        char *log = gwi_was_injected(status) ? NULL : gwi_nvrtc_log(RTC, program);
        gwi_explain_build(status, source, options, log);
        free(log);
    } else {
        status = fetch_both(program, code);
    }
    GWI_CODE(RTC, nvrtcDestroyProgram, &program);
    return status;
}
