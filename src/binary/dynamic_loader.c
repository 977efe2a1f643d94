#include "binary/dynamic_loader.h"

#include "binary/loading/linked_file.h"
#include "binary/loading/system_loader.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* What it printed, or NULL. With `links`, it also looks for each symbol that is bound at once. Only
 * glibc's loader is known to take these variables, and not to start the program. */
static FILE *trace(gwi_invocation it, const char *file, const char *preloaded, bool links) {
    gwi_linked_file *program = it.program ? gwi_read_linked_file(it.program) : NULL;
    const char *interpreter = program ? program->interpreter : NULL;
    char *preload = NULL;
    int output = gwi_is_glibcs_loader(interpreter) ? memfd_create("trace", MFD_CLOEXEC) : -1;
    if (output >= 0 && asprintf(&preload, "LD_PRELOAD=%s", preloaded) >= 0) {
        const char *changes[] = {"LD_TRACE_LOADED_OBJECTS=1",
                                 links ? "LD_WARN=1" : "LD_WARN",
                                 "LD_DEBUG",
                                 "LD_VERBOSE",
                                 preload,
                                 NULL};
        gwi_run_command(
            (gwi_command){(const char *[]){interpreter, file, NULL}, it, changes, .file = output});
        free(preload);
    }
    gwi_free_linked_file(program);
    return output >= 0 && lseek(output, 0, SEEK_SET) == 0 ? fdopen(output, "r") : NULL;
}

/* As /proc spells it. A relative path starts in the process's folder. */
static bool resolve(gwi_invocation it, const char *path, size_t length, char real[PATH_MAX]) {
    char whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%.*s", *path == '/' ? "" : it.folder, (int)length, path);
    return realpath(whole, real);
}

static bool lacks_version(const char *line) {
    return strstr(line, ": version `") && strstr(line, "' not found");
}

/* Its lines are "\tNAME => PATH (ADDRESS)", "\tPATH (ADDRESS)" and "\tNAME => not found". */
bool gwi_list_libraries(gwi_invocation it, gwi_strings *libraries) {
    char line[2 * PATH_MAX], real[PATH_MAX];
    FILE *output = trace(it, it.program, gwi_variable_in(it, "LD_PRELOAD"), false);
    bool has_listed = false, lacks_one = false;
    while (output && fgets(line, sizeof line, output)) {
        const char *arrow = strstr(line, " => "), *path = arrow ? arrow + 4 : line + 1;
        const char *end = *line == '\t' ? strstr(path, " (0x") : NULL;
        lacks_one = lacks_one || lacks_version(line) || (arrow && !end);
        if (!end || !resolve(it, path, (size_t)(end - path), real))
            continue;
        has_listed = true;
        gwi_add_string(libraries, real);
    }
    if (output)
        fclose(output);
    return has_listed && !lacks_one;
}

/* A complaint ends in "(required by FILE)" or "\t(FILE)". */
static bool is_about(gwi_invocation it, const char *line, gwi_strings files) {
    const char *start = lacks_version(line)                  ? " (required by "
                        : strstr(line, "undefined symbol: ") ? "\t("
                                                             : NULL;
    const char *file = start ? strstr(line, start) : NULL;
    char real[PATH_MAX];
    return file && (file += strlen(start), *file) && resolve(it, file, strlen(file) - 1, real) &&
           gwi_has_string(files, real);
}

char *gwi_complaint_about(gwi_invocation it, const char *driver, gwi_strings loaded,
                          gwi_strings needed) {
    gwi_strings others = {0};
    GWI_EACH_STRING(path, loaded) {
        if (strcmp(path, driver) != 0 && !strpbrk(path, " :"))
            gwi_add_string(&others, path);
    }
    argz_stringify(others.text, others.size, ':');
    FILE *output = others.text ? trace(it, driver, others.text, true) : NULL;
    free(others.text);
    char line[4 * PATH_MAX], *found = NULL;
    size_t length = strlen(driver);
    while (output && !found && fgets(line, sizeof line, output)) {
        line[strcspn(line, "\n")] = '\0';
        bool names_driver = strncmp(line, driver, length) == 0 && line[length] == ':';
        if (is_about(it, line, needed))
            found = strdup(names_driver ? line + length + 2 : line);
    }
    if (output)
        fclose(output);
    return found;
}
