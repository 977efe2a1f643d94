/* Launch scripts often set LD_PRELOAD, for tcmalloc or jemalloc, and drop what it had. So a program
 * that is started with the run's other variables gets this library back. One that could not load it
 * does without, since the loader would complain. All of this may run in the child of a vfork, and
 * so allocates nothing. */
#include "watch/libraries/preload/preload.h"
#include "watch/protocol.h"

#include <fcntl.h>
#include <spawn.h>

#define PRELOAD "LD_PRELOAD="
#define WATCH GWI_WATCH_VARIABLE "="

enum {
    MOST_VARIABLES = 2048
};

typedef int executor(const char *, char *const[], char *const[]);
typedef int spawner(pid_t *, const char *, const posix_spawn_file_actions_t *,
                    const posix_spawnattr_t *, char *const[], char *const[]);

static const char *own_path;
static executor *next_execve, *next_execvpe;
static spawner *next_spawn, *next_spawnp;

__attribute__((constructor)) static void prepare(void) {
    if (own_path)
        return;
    gwi_real_dlsym(&next_execve, RTLD_NEXT, "execve");
    gwi_real_dlsym(&next_execvpe, RTLD_NEXT, "execvpe");
    gwi_real_dlsym(&next_spawn, RTLD_NEXT, "posix_spawn");
    gwi_real_dlsym(&next_spawnp, RTLD_NEXT, "posix_spawnp");
    own_path = gwi_preload_path();
}

/* After chroot or as another user, the file may be out of reach. A program that has yet to be found
 * in PATH is taken for one of 64 bits. libc's own open and read could cancel the thread. */
static bool can_be_loaded_into(const char *program) {
    char head[EI_NIDENT] = "";
    long file = strchr(program, '/') && access(program, X_OK) == 0
                    ? syscall(SYS_openat, AT_FDCWD, program, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                    : -1;
    if (file >= 0) {
        syscall(SYS_read, file, head, sizeof head);
        syscall(SYS_close, file);
    }
    return (memcmp(head, ELFMAG, SELFMAG) != 0 || head[EI_CLASS] == ELFCLASS64) &&
           access(own_path, R_OK) == 0;
}

/* The number of variables and the size of the new one are 1 if nothing is to change. */
typedef struct change {
    size_t count, size, place;
} change;

/* To unset the variable, or empty it, is to ask for no library at all. */
static change examine(const char *program, char *const variables[]) {
    bool is_watched = false;
    size_t count = 0, place = SIZE_MAX;
    prepare();
    for (; variables && variables[count]; count++) {
        const char *it = variables[count];
        is_watched = is_watched || strncmp(it, WATCH, strlen(WATCH)) == 0;
        place = strncmp(it, PRELOAD, strlen(PRELOAD)) == 0 ? count : place;
    }
    const char *list = place < count ? variables[place] : PRELOAD;
    size_t length = strlen(list);
    bool is_listed = strstr(list, own_path);
    bool is_wanted = is_listed || (is_watched && !strstr(list, GWI_PRELOAD_FILE));
    if (length == strlen(PRELOAD) || length > PATH_MAX || count > MOST_VARIABLES || !is_wanted ||
        is_listed == can_be_loaded_into(program))
        return (change){1, 1, 0};
    return (change){count + 1, length + strlen(own_path) + 2, place};
}

static char *const *mend(char *const variables[], change it, char **copy, char *preload) {
    if (it.size == 1)
        return variables;
    memcpy(copy, variables, it.count * sizeof *copy);
    const char *list = variables[it.place], *own = strstr(list, own_path);
    if (own) {
        const char *rest = own + strlen(own_path);
        stpcpy(mempcpy(preload, list, (size_t)(own - list)), rest + (*rest != '\0'));
    } else {
        stpcpy(stpcpy(stpcpy(preload, list), ":"), own_path);
    }
    copy[it.place] = preload;
    return copy;
}

static int execute(executor **real, const char *file, char *const words[],
                   char *const variables[]) {
    change it = examine(file, variables);
    char *copy[it.count], preload[it.size];
    return (*real)(file, words, mend(variables, it, copy, preload));
}

static int spawn(spawner **real, pid_t *pid, const char *file,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const words[], char *const variables[]) {
    change it = examine(file, variables);
    char *copy[it.count], preload[it.size];
    return (*real)(pid, file, actions, attributes, words, mend(variables, it, copy, preload));
}

GWI_EXPORTED int execve(const char *path, char *const words[], char *const variables[]) {
    return execute(&next_execve, path, words, variables);
}

GWI_EXPORTED int execv(const char *path, char *const words[]) {
    return execute(&next_execve, path, words, __environ);
}

GWI_EXPORTED int execvp(const char *file, char *const words[]) {
    return execute(&next_execvpe, file, words, __environ);
}

GWI_EXPORTED int execvpe(const char *file, char *const words[], char *const variables[]) {
    return execute(&next_execvpe, file, words, variables);
}

GWI_EXPORTED int posix_spawn(pid_t *pid, const char *path,
                             const posix_spawn_file_actions_t *actions,
                             const posix_spawnattr_t *attributes, char *const words[],
                             char *const variables[]) {
    return spawn(&next_spawn, pid, path, actions, attributes, words, variables);
}

GWI_EXPORTED int posix_spawnp(pid_t *pid, const char *file,
                              const posix_spawn_file_actions_t *actions,
                              const posix_spawnattr_t *attributes, char *const words[],
                              char *const variables[]) {
    return spawn(&next_spawnp, pid, file, actions, attributes, words, variables);
}
