#include "rules/build_options.h"

#include "base/files.h"
#include "base/near.h"
#include "base/numbers.h"
#include "rules/rule.h"

#include <string.h>

#define SPACE " \t\r\n"

static const char *const shared_options[] = {"-cl-denorms-are-zero",
                                             "-cl-no-signed-zeros",
                                             "-cl-unsafe-math-optimizations",
                                             "-cl-finite-math-only",
                                             "-cl-fast-relaxed-math",
                                             "-cl-no-subgroup-ifp",
                                             NULL};
static const char *const compiler_options[] = {"-cl-single-precision-constant",
                                               "-cl-fp32-correctly-rounded-divide-sqrt",
                                               "-cl-opt-disable",
                                               "-cl-strict-aliasing",
                                               "-cl-uniform-work-group-size",
                                               "-cl-mad-enable",
                                               "-cl-kernel-arg-info",
                                               "-cl-std=CL1.1",
                                               "-cl-std=CL1.2",
                                               "-cl-std=CL2.0",
                                               "-cl-std=CL3.0",
                                               "-cl-std=CL3.1",
                                               "-w",
                                               "-Werror",
                                               "-g",
                                               NULL};
static const char *const linker_options[] = {"-create-library", "-enable-link-options", NULL};

/* The nearest in the list, if it is nearer than *distance. */
static const char *nearest(const char *option, const char *const *list, size_t *distance,
                           const char *best) {
    for (; *list; list++) {
        /* The distance ignores case, which options do not. */
        size_t own = strcmp(option, *list) == 0 ? 0 : gwi_sum(gwi_edit_distance(option, *list), 1);
        best = own < *distance ? *list : best;
        *distance = gwi_min(own, *distance);
    }
    return best;
}

/* The option in the list that this one starts with, if a second seems to follow it. */
static const char *first_of_joined(const char *option, const char *const *list) {
    for (; *list; list++) {
        size_t length = strlen(*list);
        if (strncmp(option, *list, length) == 0 && option[length] && strchr("-,;", option[length]))
            return *list;
    }
    return NULL;
}

/* The option itself if OpenCL has it, or one that is spelled nearly so, or NULL. */
static const char *nearest_option(const char *option, bool linking) {
    /* The first that is too far, as `nearest` counts: 1 more than the edits for any other option.
     */
    size_t distance = gwi_near_limit(strlen(option)) + 2;
    const char *near = nearest(option, shared_options, &distance, NULL);
    return nearest(option, linking ? linker_options : compiler_options, &distance, near);
}

gw_status gwi_blame_option(gw_status failure, const char *option, bool linking) {
    const char *near = nearest_option(option, linking);
    gwi_set_rule(failure, GWI_RULE_BUILD_OPTION);
    gw_set(failure, GW_FIELD_WHY, "`%s` is no option of OpenCL's %s", option,
           linking ? "linker" : "compiler");
    if (*option == '=')
        return gwi_fix(failure, "write a definition without spaces around `=`, as in `-DNAME=4`");
    if (*option != '-')
        return gwi_fix(failure, "start each option with `-`, and put a path or a value that has "
                                "spaces in double quotes");
    const char *first = first_of_joined(option, shared_options);
    first = first ? first : first_of_joined(option, linking ? linker_options : compiler_options);
    if (first)
        return gwi_fix(
            failure, "separate the options by spaces alone: `%s` runs into what follows it", first);
    if (!linking && strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0)
        return gwi_fix(
            failure,
            "name a version that the device has, as in `-cl-std=CL1.2` or `-cl-std=CL3.0`");
    if (near && strlen(option) > strlen("-Werror")) /* any short one is near `-g` or `-w` */
        return gwi_fix(failure, "did you mean `%s`?", near);
    return gwi_fix(failure, "remove it, or pass it only to the vendor's driver that has it%s",
                   option[1] == 'O' ? "; kernels are optimised unless `-cl-opt-disable` is given"
                                    : "");
}

/* Reads the next option, and steps over it. */
static gwi_option next_option(const char **at) {
    gwi_option option;
    const char *start = *at + strspn(*at, SPACE), *end = start;
    for (bool quoted = false; *end && (quoted || !strchr(SPACE, *end)); end++)
        quoted ^= *end == '"';
    gwi_keep(option.text, sizeof option.text, start, (size_t)(end - start));
    *at = end;
    return option;
}

static bool takes_a_value(const char *option) {
    return option[0] == '-' && (option[1] == 'D' || option[1] == 'I');
}

static bool looks_standard(const char *option) {
    return strncmp(option, "-cl-", strlen("-cl-")) == 0;
}

gwi_option gwi_unfinished_option(const char *options) {
    gwi_option last = {""};
    for (gwi_option option; *(option = next_option(&options)).text;)
        last = option;
    return takes_a_value(last.text) && !last.text[2] ? last : (gwi_option){""};
}

gwi_option gwi_unknown_option(const char *options, bool linking, const char *log) {
    gwi_option likeliest = {""};
    bool log_names_a_known_one = false;
    for (gwi_option option; *(option = next_option(&options)).text;) {
        if (!linking && takes_a_value(option.text)) {
            if (!option.text[2])
                next_option(&options);
            continue;
        }
        const char *near = nearest_option(option.text, linking);
        bool is_known = near && strcmp(near, option.text) == 0;
        bool is_named = strstr(log, option.text) != NULL;
        if (is_named && !is_known)
            return option;
        log_names_a_known_one = log_names_a_known_one || (is_named && looks_standard(option.text));
        /* Drivers take options of their own, as rusticl does Clang's -O3. */
        if (!is_known &&
            (!*likeliest.text || (looks_standard(option.text) && !looks_standard(likeliest.text))))
            likeliest = option;
    }
    return log_names_a_known_one ? (gwi_option){""} : likeliest;
}
