/* Failures of NVRTC and nvJitLink, by their logs and their options. */
#include "base/numbers.h"
#include "catalog/codes.h"
#include "error/log.h"
#include "error/text.h"
#include "rules/build_fix.h"
#include "rules/diagnostic.h"
#include "vendor/build_log.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/rules/rules.h"
#include "watch/modules.h"
#include "watch/peek.h"

#include <stdio.h>
#include <stdlib.h>

#define BESIDE(table, call, function)                                                              \
    ((table).function = (__typeof__((table).function))gwi_function_beside(call, #function))

enum {
    LONGEST_OPTION = 512,
    LONGEST_LINE = 1024,
    MOST_ARCHITECTURES = 64
};

typedef struct options {
    char all[4 * LONGEST_OPTION], architecture[2 * LONGEST_OPTION];
} options;

/* Both libraries take their count second, and the strings third. */
static void read_options(const gwi_library_call *call, options *out) {
    gwi_text text = gwi_text_in(out->all, sizeof out->all);
    const char *const *list = gwi_pointer_of(call, 2), *address;
    char option[LONGEST_OPTION];
    bool value_follows = false;
    *out->architecture = '\0';
    for (int i = 0; i < (int)gwi_word_of(call, 1) && gwi_peek(&address, list + i, sizeof address) &&
                    gwi_peek_text(option, address, sizeof option);
         i++) {
        gwi_putf(&text, "%s%s", i ? " " : "", option);
        if (value_follows || gwi_matches_any(option, GWI_PATTERNS("-arch=*", "-*-architecture=*")))
            snprintf(out->architecture, sizeof out->architecture, "%s",
                     value_follows ? option : strchr(option, '=') + 1);
        value_follows = gwi_matches_any(option, GWI_PATTERNS("-arch", "-*-architecture"));
    }
    gwi_finish(&text);
}

static void blame_architecture(gw_status failure, const char *architecture) {
    gw_set(gwi_apply_rule(failure, GWI_RULE_COMPILER_ARCHITECTURE), GW_FIELD_WHY,
           "the options ask for the architecture `%s`, which this release does not have",
           architecture);
}

static void list_architectures(gw_status failure, const gwi_library_call *call, gwi_nvrtc *nvrtc) {
    int major, minor, count, numbers[MOST_ARCHITECTURES];
    if (!BESIDE(*nvrtc, call, nvrtcVersion) || !BESIDE(*nvrtc, call, nvrtcGetNumSupportedArchs) ||
        !BESIDE(*nvrtc, call, nvrtcGetSupportedArchs) || nvrtc->nvrtcVersion(&major, &minor) != 0 ||
        nvrtc->nvrtcGetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(numbers) != 0)
        return;
    char list[16 * MOST_ARCHITECTURES];
    gwi_text text = gwi_text_in(list, sizeof list);
    for (int i = 0; i < count; i++)
        gwi_putf(&text, "%ssm_%d", i ? ", " : "", numbers[i]);
    gwi_finish(&text);
    gwi_add_why(failure, "NVRTC %d.%d has %s", major, minor, list);
}

/* The program may have freed its source, but NVRTC's log quotes the line, two spaces in. */
static void explain_source(gw_status failure, const char *given, const char *log) {
    char name[LONGEST_OPTION] = "the source", text[LONGEST_LINE + LONGEST_OPTION] = "";
    size_t length;
    const char *first = gwi_first_error(log, &length);
    gwi_diagnostic found;
    bool has_place = first && gwi_read_diagnostic(first, &found);
    if (has_place)
        gwi_copy_slice(found.file, name, sizeof name);
    if (has_place && found.quote.length > 2) {
        gwi_text quoted = gwi_text_in(text, sizeof text);
        if (found.line > 1)
            gwi_putf(&quoted, "#line %" PRIu64 "\n", found.line);
        gwi_put_bytes(&quoted, found.quote.start + 2, found.quote.length - 2);
        gwi_finish(&quoted);
    }
    gwi_source source = {first && !has_place ? NULL : name, text, .is_watched = true};
    gwi_explain_build(failure, &source, given, log);
}

static void explain_nvrtc(gw_status failure, const gwi_library_call *call) {
    gwi_nvrtc nvrtc;
    options given;
    char *log =
        BESIDE(nvrtc, call, nvrtcGetProgramLogSize) && BESIDE(nvrtc, call, nvrtcGetProgramLog)
            ? gwi_nvrtc_log(&nvrtc, gwi_pointer_of(call, 0))
            : NULL;
    if (!log)
        return;
    read_options(call, &given);
    explain_source(failure, given.all, log);
    if (gwi_rule_fits(GWI_RULE_NVRTC_BUILTINS, failure) && strstr(log, "libnvrtc-builtins")) {
        gwi_apply_rule(failure, GWI_RULE_NVRTC_BUILTINS);
    } else if (gwi_rule_fits(GWI_RULE_COMPILER_ARCHITECTURE, failure)) {
        gwi_fix(gwi_set_rule(failure, GWI_RULE_BUILD_OPTION),
                "mend or remove that option, since NVRTC has fewer than nvcc; pass each option in "
                "a string of its own");
        if (*given.architecture && strstr(log, "invalid value for --gpu-architecture")) {
            blame_architecture(failure, given.architecture);
            list_architectures(failure, call, &nvrtc);
        }
    }
    free(log);
}

static void explain_link(gw_status failure, const char *log) {
    char error[LONGEST_LINE];
    gwi_slice first;
    first.start = gwi_first_error(log, &first.length);
    gwi_copy_slice(first.start ? first : (gwi_slice){log, strcspn(log, "\n")}, error, sizeof error);
    gw_set(gw_set_log(failure, log), GW_FIELD_WHY, "%s", error);
    const char *fix = gwi_fix_for_linking(failure, error);
    if (failure.code == GWI_NVJITLINK_ERROR_UNRECOGNIZED_OPTION) {
        gwi_set_rule(failure, GWI_RULE_BUILD_OPTION);
    } else if (strstr(error, "no such file")) {
        gwi_fix(failure, "pass the path of a file that exists; a relative one starts at the "
                         "program's working directory");
    } else if (gwi_rule_fits(GWI_RULE_PTX_NEWER_THAN_LINKER, failure) &&
               strstr(error, "Unsupported .version")) {
        gwi_apply_rule(failure, GWI_RULE_PTX_NEWER_THAN_LINKER);
    } else if (gwi_rule_fits(GWI_RULE_BUILD_ERROR, failure) &&
               (fix || failure.code != GWI_NVJITLINK_ERROR_INTERNAL)) {
        gwi_apply_rule(failure, GWI_RULE_BUILD_ERROR);
        if (strstr(error, ".target is higher"))
            fix = "raise `-arch` to the PTX's `.target`, or compile the PTX for that `-arch`";
        if (fix)
            gwi_fix(failure, "%s", fix);
    }
}

/* A failed nvJitLinkCreate gives a handle too, which has the log. */
static void explain_nvjitlink(gw_status failure, const gwi_library_call *call) {
    gwi_nvjitlink linker;
    options given = {"", ""};
    void *handle = gwi_pointer_of(call, 0), *word;
    if (gwi_calls(call, GWI_PATTERNS("*Create"))) {
        read_options(call, &given);
        if (gw_class_of(failure) == GW_CLASS_BUILD || !gwi_peek(&handle, handle, sizeof handle))
            handle = NULL;
    }
    char *log = gwi_peek(&word, handle, sizeof word) &&
                        BESIDE(linker, call, nvJitLinkGetErrorLogSize) &&
                        BESIDE(linker, call, nvJitLinkGetErrorLog)
                    ? gwi_nvjitlink_log(&linker, handle)
                    : NULL;
    gw_set_fact(failure, "options", *given.all ? given.all : NULL);
    if (log && *log)
        explain_link(failure, log);
    if (failure.code == GWI_NVJITLINK_ERROR_MISSING_ARCH)
        gwi_add_why(gwi_set_rule(failure, GWI_RULE_COMPILER_ARCHITECTURE),
                    "no option names an architecture");
    else if (gwi_rule_fits(GWI_RULE_COMPILER_ARCHITECTURE, failure) && *given.architecture)
        blame_architecture(failure, given.architecture);
    free(log);
}

bool gwi_explain_compiler(gw_status failure, const gwi_library_call *call) {
    bool compiles = gwi_calls(call, GWI_PATTERNS("nvrtcCompileProgram"));
    bool links = gwi_calls(call, GWI_PATTERNS("nvJitLinkCreate", "nvJitLinkAdd*", "*LinkComplete"));
    if (gwi_calls(call, GWI_PATTERNS("nvJitLinkCreate")) && (uint32_t)gwi_word_of(call, 1) == 0)
        gwi_fix(failure, "pass at least the option that names an architecture, as `-arch=sm_80`");
    if ((!compiles && !links) || gwi_never_compiled(failure))
        return false;
    (compiles ? explain_nvrtc : explain_nvjitlink)(failure, call);
    gwi_module module; /* another copy may be what is wanted */
    if (!gwi_has_rule(failure, GWI_RULE_BUILD_ERROR) &&
        gwi_module_at(gwi_stub_of(call)->real, &module))
        gw_set_fact(failure, "library", module.name);
    return gw_get(failure, GW_FIELD_RULE, NULL, 0) > 0;
}
