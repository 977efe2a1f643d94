/* Launch scripts often set LD_PRELOAD, for tcmalloc or jemalloc, and drop what it had. So a program
 * that is started with the run's other variables gets this library back. All of this may run in
 * the child of a vfork, and so allocates nothing. */
#include "watch/libraries/preload/preload.h"
#include "watch/protocol.h"

#include <spawn.h>

#define EXPORTED __attribute__((visibility("default")))
#define PRELOAD "LD_PRELOAD="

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
    *(void **)&next_execve = dlsym(RTLD_NEXT, "execve");
    *(void **)&next_execvpe = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&next_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    *(void **)&next_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    own_path = gwi_preload_path();
}

typedef struct shortfall {
    size_t count,
        size; /* of the variables, and of the new one. Both are 1 if nothing is to change */
    size_t place;
} shortfall;

/* To unset the variable, or empty it, is to ask for no library at all. */
static shortfall examine(char *const variables[]) {
    bool is_watched = false;
    size_t count = 0, place = SIZE_MAX;
    prepare();
    for (; variables && variables[count]; count++) {
        const char *it = variables[count];
        is_watched = is_watched || strstr(it, GWI_WATCH_VARIABLE "=") == it;
        place = strncmp(it, PRELOAD, strlen(PRELOAD)) == 0 ? count : place;
    }
    size_t length = place < count ? strlen(variables[place]) : 0;
    if (!is_watched || length <= strlen(PRELOAD) || length > PATH_MAX || count > MOST_VARIABLES ||
        strstr(variables[place], GWI_PRELOAD_FILE) || access(own_path, R_OK) != 0)
        return (shortfall){1, 1, 0};
    return (shortfall){count + 1, length + strlen(own_path) + 2, place};
}

static char *const *mend(char *const variables[], shortfall lack, char **copy, char *preload) {
    if (lack.size == 1)
        return variables;
    memcpy(copy, variables, lack.count * sizeof *copy);
    stpcpy(stpcpy(stpcpy(preload, variables[lack.place]), ":"), own_path);
    copy[lack.place] = preload;
    return copy;
}

static int execute(executor **real, const char *file, char *const words[],
                   char *const variables[]) {
    shortfall lack = examine(variables);
    char *copy[lack.count], preload[lack.size];
    return (*real)(file, words, mend(variables, lack, copy, preload));
}

EXPORTED int execve(const char *path, char *const words[], char *const variables[]) {
    return execute(&next_execve, path, words, variables);
}

EXPORTED int execv(const char *path, char *const words[]) {
    return execute(&next_execve, path, words, environ);
}

EXPORTED int execvp(const char *file, char *const words[]) {
    return execute(&next_execvpe, file, words, environ);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const words[],
                         char *const variables[]) {
    shortfall lack = examine(variables);
    char *copy[lack.count], preload[lack.size];
    return next_spawn(pid, path, actions, attributes, words, mend(variables, lack, copy, preload));
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const words[],
                          char *const variables[]) {
    shortfall lack = examine(variables);
    char *copy[lack.count], preload[lack.size];
    return next_spawnp(pid, file, actions, attributes, words, mend(variables, lack, copy, preload));
}
