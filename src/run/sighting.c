#include "run/sighting.h"

#include "base/files.h"
#include "binary/gpu_files.h"

#include <envz.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A fork of a watched process has the watcher too, and does not say so until it makes a call. */
#define MEMORY_OF_A_RUN "/memfd:gpuwhy-"

void gwi_free_sighting(gwi_sighting *it) {
    free(it->program);
    free(it->folder);
    free(it->environment.text);
    free(it->libraries.text);
}

static bool read_start(pid_t pid, gwi_sighting *seen) {
    return (seen->program = gwi_read_proc_link(pid, "exe")) &&
           (seen->folder = gwi_read_proc_link(pid, "cwd")) &&
           gwi_read_environment(pid, &seen->environment);
}

void gwi_look_at(gwi_sighting *it, bool replaces) {
    pid_t pid = it->process.pid;
    gwi_sighting seen = {0};
    gwi_proc after;
    if (it->program || read_start(pid, &seen)) {
        bool has_watcher = gwi_read_libraries(pid, it->program ? it->program : seen.program,
                                              MEMORY_OF_A_RUN, &seen.libraries);
        /* If it ended or executed another program meanwhile, what was read may be in part. And
         * what another user's process names must not be loaded with this one's rights. */
        bool is_alike = gwi_is_like_this_process(pid);
        bool is_same = gwi_read_proc(pid, &after) && after.image == it->process.image;
        bool is_sound = is_alike && is_same;
        if (is_same && !is_alike && gwi_library_in(seen.libraries, "libgpuwhy-watch"))
            it->has_watcher_in_sandbox = true;
        if (is_sound && !it->program) {
            stat(seen.program, &it->file);
            it->program = seen.program;
            it->folder = seen.folder;
            it->environment = seen.environment;
            seen = (gwi_sighting){.libraries = seen.libraries};
        }
        if (is_sound && (replaces || seen.libraries.size >= it->libraries.size)) {
            gwi_strings old = it->libraries;
            it->libraries = seen.libraries;
            seen.libraries = old;
        }
        it->has_watcher = it->has_watcher || has_watcher;
        it->has_hook = it->has_hook || (has_watcher && it->process.is_fork);
    }
    gwi_free_sighting(&seen);
}

void gwi_assume_started(gwi_sighting *it, const char *name) {
    if ((it->folder = strdup(".")) && (it->program = gwi_find_program(name, NULL)))
        stat(it->program, &it->file);
    argz_create(environ, &it->environment.text, &it->environment.size);
}

const char *gwi_variable_of(const gwi_sighting *it, const char *name) {
    return gwi_variable_in((gwi_invocation){.environment = it->environment}, name);
}

const char *gwi_file_of(const gwi_sighting *it) {
    struct stat now;
    bool is_same = it->program && stat(it->program, &now) == 0 && now.st_ino == it->file.st_ino &&
                   memcmp(&now.st_mtim, &it->file.st_mtim, sizeof now.st_mtim) == 0;
    return is_same ? it->program : NULL;
}

bool gwi_exited_with_failure(const gwi_sighting *it) {
    return it->ending > 0 && WIFEXITED(it->ending);
}

bool gwi_may_not_have_started(const gwi_sighting *it) {
    return it->ending == W_EXITCODE(127, 0);
}

const char *gwi_title_of(const gwi_sighting *it) {
    static char title[PATH_MAX + 32];
    snprintf(title, sizeof title, "process %d (%s)", it->process.pid, it->program);
    return title;
}
