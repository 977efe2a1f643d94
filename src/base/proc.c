#include "base/proc.h"

#include "base/files.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from 1. */
enum {
    STATE = 3,
    PARENT = 4,
    FLAGS = 9,
    THREADS = 20,
    START = 22,
    SIZE = 23,
    CODE = 26,
    STACK = 28,
    IGNORED = 33,
    SIGNAL_TO_PARENT = 38,
    EXIT_CODE = 52
};

enum {
    FORKED_WITHOUT_EXEC = 0x40
};

/* From Linux 6.15, a pidfd tells how a process has ended, also after its parent has reaped it. */
typedef struct pidfd_facts {
    uint64_t wanted, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
} pidfd_facts;
#define ASK_PIDFD _IOWR(0xFF, 11, pidfd_facts)
#define HOW_IT_ENDED (1u << 3)

typedef struct path {
    char text[64];
} path;

static path path_of(pid_t pid, const char *name) {
    path made;
    snprintf(made.text, sizeof made.text, "/proc/%d/%s", pid, name);
    return made;
}

static FILE *open_file_of(pid_t pid, const char *name) {
    return fopen(path_of(pid, name).text, "re");
}

bool gwi_read_proc(pid_t pid, gwi_proc *found) {
    char text[2048];
    gwi_read_file(path_of(pid, "stat").text, "", text, sizeof text);
    char *name = strchr(text, '('), *after_name = strrchr(text, ')'), *rest;
    if (!name || !after_name)
        return false;
    char state = after_name[1] ? after_name[2] : '\0';
    *found = (gwi_proc){.pid = pid, .is_zombie = state == 'Z'};
    snprintf(found->name, sizeof found->name, "%.*s", (int)(after_name - name - 1), name + 1);
    int number = STATE;
    for (char *it = strtok_r(after_name + 1, " ", &rest); it;
         it = strtok_r(NULL, " ", &rest), number++) {
        uint64_t value = strtoull(it, NULL, 10);
        if (number == IGNORED)
            found->ignored = value;
        else if (number == PARENT)
            found->parent = (pid_t)value;
        else if (number == THREADS) /* the first may have ended before the others */
            found->is_zombie = found->is_zombie && value <= 1;
        else if (number == START)
            found->start = value;
        else if (number == FLAGS)
            found->is_fork = value & FORKED_WITHOUT_EXEC;
        else if (number == SIZE)
            found->size = value;
        else if (number == CODE) /* the last thing that exec sets */
            found->image = value;
        else if (number == STACK && found->image)
            found->image += value;
        else if (number == SIGNAL_TO_PARENT)
            found->is_thread = *it == '-';
        else if (number == EXIT_CODE)
            found->wait_status = (int)value;
    }
    found->may_be_stopped = state == 'T' || (state == 'Z' && !found->is_zombie);
    return true;
}

void gwi_visit_newer_processes(void (*visit)(const gwi_proc *process, void *data), void *data) {
    gwi_proc own, other;
    DIR *folder = gwi_read_proc(getpid(), &own) ? opendir("/proc") : NULL;
    for (const struct dirent *it; folder && (it = readdir(folder));) {
        pid_t pid = (pid_t)strtol(it->d_name, NULL, 10);
        if (pid > 0 && pid != own.pid && gwi_read_proc(pid, &other) && other.start >= own.start)
            visit(&other, data);
    }
    if (folder)
        closedir(folder);
}

/* Returns false if the environment was empty or cut short, as it is in the middle of an exec. */
static bool find_variable(pid_t pid, const char *name, const char *value, bool *has) {
    FILE *file = open_file_of(pid, "environ");
    if (!file)
        return true;
    char *entry = NULL;
    size_t capacity = 0, length = strlen(name);
    bool is_whole = false;
    for (ssize_t size; !*has && (size = getdelim(&entry, &capacity, '\0', file)) > 0;) {
        is_whole = entry[size - 1] == '\0';
        *has = strncmp(entry, name, length) == 0 && entry[length] == '=' &&
               strcmp(entry + length + 1, value) == 0;
    }
    free(entry);
    fclose(file);
    return is_whole;
}

bool gwi_has_variable(pid_t pid, const char *name, const char *value, int ms_for_an_exec) {
    bool has = false;
    for (int ms = 0; !find_variable(pid, name, value, &has) && ms < ms_for_an_exec; ms++)
        usleep(1000);
    return has;
}

pid_t gwi_last_pid(void) {
    char text[128];
    gwi_read_file("/proc/loadavg", "", text, sizeof text);
    const char *last = strrchr(text, ' ');
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

int gwi_ending_by_pidfd(int pidfd) {
    pidfd_facts told = {.wanted = HOW_IT_ENDED};
    bool is_told = ioctl(pidfd, ASK_PIDFD, &told) == 0 && told.wanted & HOW_IT_ENDED;
    return is_told ? told.wait_status : GWI_UNKNOWN_ENDING;
}

static bool shares(pid_t pid, const char *name) {
    struct stat own = {0}, its = {0};
    stat(path_of(getpid(), name).text, &own);
    stat(path_of(pid, name).text, &its);
    return own.st_dev == its.st_dev && own.st_ino == its.st_ino;
}

bool gwi_is_like_this_process(pid_t pid) {
    struct stat file;
    return stat(path_of(pid, "environ").text, &file) == 0 && file.st_uid == geteuid() &&
           shares(pid, "root") && shares(pid, "ns/mnt") && shares(pid, "ns/pid");
}

char *gwi_read_proc_link(pid_t pid, const char *name) {
    char target[PATH_MAX];
    ssize_t length = readlink(path_of(pid, name).text, target, sizeof target);
    return length > 0 ? strndup(target, (size_t)length) : NULL;
}

/* A process that sets its title moves its variables away, and fills their place with blanks. */
bool gwi_read_environment(pid_t pid, gwi_strings *environment) {
    FILE *file = open_file_of(pid, "environ");
    char *entry = NULL;
    size_t capacity = 0;
    bool is_whole = file != NULL;
    while (is_whole && getdelim(&entry, &capacity, '\0', file) > 0)
        is_whole = (environment->size > 0 || strchr(entry, '=')) &&
                   argz_add(&environment->text, &environment->size, entry) == 0;
    free(entry);
    if (file)
        fclose(file);
    return is_whole;
}

bool gwi_read_libraries(pid_t pid, const char *program, const char *mark, gwi_strings *libraries) {
    FILE *file = open_file_of(pid, "maps");
    char *line = NULL;
    size_t capacity = 0;
    bool has_mark = false;
    while (file && getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *rights = strchr(line, ' '), *name = strchr(line, '/');
        if (!rights || !name)
            continue;
        has_mark = has_mark || (mark && strncmp(name, mark, strlen(mark)) == 0);
        if (strncmp(rights, " r-xp", 5) == 0 && strcmp(name, program) != 0)
            argz_add(&libraries->text, &libraries->size, name);
    }
    free(line);
    if (file)
        fclose(file);
    return has_mark;
}
