#include "base/child.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SECONDS_TO_DIE = 1
};

static sigset_t held;

bool gwi_is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* One that is ignored, as under nohup, would count as pending once it was blocked. */
void gwi_hold_interruptions(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < GWI_COUNT(endings); i++) {
        if (!gwi_is_ignored(endings[i]) && !sigismember(&blocked, endings[i]))
            sigaddset(&held, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
}

void gwi_allow_interruptions(void) {
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    sigemptyset(&held);
}

static bool is_interrupted(void) {
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&held, number) == 1 && sigismember(&pending, number) == 1)
            return true;
    }
    return false;
}

static void end_child(pid_t child) {
    kill(-child, SIGKILL); /* with any compiler that the driver started */
    kill(child, SIGKILL);
}

/* A child that cannot be killed must not keep a pipe of the command's open. */
static void detach(pid_t parent, int output) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    /* A limit of 1, unlike 0, also stops a core that is piped to a crash reporter. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    int nothing = open("/dev/null", O_RDWR);
    dup2(output < 0 ? nothing : output, STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    dup2(nothing, STDIN_FILENO);
}

/* It counts naps, not the clock, so that Ctrl-Z or a suspend is not taken for a hang. */
static bool ends_within(pid_t child, unsigned seconds, int *ending) {
    const long nap = 2000000, naps_in_a_second = 1000000000 / nap;
    for (uint64_t left = seconds * (uint64_t)naps_in_a_second; left > 0; left--) {
        if (waitpid(child, ending, WNOHANG) != 0)
            return true;
        if (is_interrupted()) {
            end_child(child);
            left = gwi_min(left, SECONDS_TO_DIE * (uint64_t)naps_in_a_second);
        }
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    }
    return false;
}

static void await(gwi_child *child, int output, unsigned seconds) {
    child->timed_out = !ends_within(child->pid, seconds, &child->wait_status);
    if (child->timed_out) {
        end_child(child->pid);
        child->is_unkillable = !ends_within(child->pid, SECONDS_TO_DIE, &child->wait_status);
    }
    kill(-child->pid, SIGKILL); /* what a child that crashed had started */
    off_t end = lseek(output, 0, SEEK_END), most = sizeof child->last_words - 1;
    if (pread(output, child->last_words, (size_t)most, end > most ? end - most : 0) < 0)
        *child->last_words = '\0';
}

gwi_child gwi_run_child(void (*work)(void *data), void *data, unsigned seconds) {
    if (is_interrupted())
        return (gwi_child){.error = EINTR};
    int output = memfd_create("probe", MFD_CLOEXEC);
    /* If it is ignored, the kernel discards how the child ended. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    fflush(NULL);
    pid_t parent = getpid();
    gwi_child child = {.pid = fork()};
    if (child.pid == 0) {
        detach(parent, output);
        work(data);
        _exit(0);
    }
    if (child.pid < 0)
        child.error = errno;
    else
        await(&child, output, seconds);
    sigaction(SIGCHLD, &inherited, NULL);
    if (output >= 0)
        close(output);
    return child;
}

/* The dynamic loader reads its variables only when a program starts, so a fork would not do. */
static void execute(void *data) {
    const gwi_command *it = data;
    clearenv();
    GWI_EACH_STRING(variable, it->like.environment) {
        putenv((char *)variable);
    }
    unsetenv("LD_AUDIT");
    for (const char *const *change = it->changes; *change; change++)
        putenv((char *)*change);
    dup2(it->file, it->is_input ? STDIN_FILENO : STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (chdir(it->like.folder) == 0)
        execv(it->argv[0], (char *const *)it->argv);
}

void gwi_run_command(gwi_command command) {
    gwi_run_child(execute, &command, GWI_CHILD_SECONDS);
}
