#include "run/program.h"

#include "base/numbers.h"
#include "catalog/apis.h"
#include "rules/rule.h"
#include "run/descriptors.h"
#include "run/signals.h"
#include "watch/libraries/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCHER "gpuwhy/libgpuwhy-watch.so"
#define WITNESS "signal-witness"

gw_status gwi_find_watcher(char path[PATH_MAX]) {
    char folder[PATH_MAX] = "/", wanted[2 * PATH_MAX];
    if (realpath("/proc/self/exe", folder))
        strrchr(folder, '/')[1] = '\0';
    snprintf(wanted, sizeof wanted, "%s%s/" WATCHER, folder, GPUWHY_BIN_TO_LIB);
    if (!realpath(wanted, path))
        return gwi_fix(gwi_fail(GW_CANNOT_WATCH, "%s cannot be read: %s", wanted, strerror(errno)),
                       "install gpuwhy again, or move its `bin` and `lib` folders together");
    if (strchr(path, ':'))
        return gwi_fix(gwi_fail(GW_CANNOT_WATCH, "%s cannot hold the colon in %s",
                                gwi_api(GW_API_OPENCL)->hook, path),
                       "move gpuwhy to a folder without a colon in its path");
    return gw_ok();
}

const char *gwi_why_libraries_are_unseen(const char *watcher) {
    const char *wish = getenv("GPUWHY_LIBRARIES");
    if (!GWI_HAS_STUBS)
        return "gpuwhy watches them only on x86-64 and 64-bit Arm";
    if (wish && strcmp(wish, "0") == 0)
        return "GPUWHY_LIBRARIES is 0";
    return strchr(watcher, ' ') ? "LD_PRELOAD cannot hold the space in gpuwhy's own path" : NULL;
}

const char *gwi_advice_on_missing(const char *program) {
    return strchr(program, '/') ? "check its path, and the interpreter that a script names"
                                : "put `./` before a program in this folder";
}

/* In a list the watcher comes last, as the outermost layer, which sees the program's own calls.
 * Where a driver loads only one library, the watcher loads the one whose place it took. */
static void hook_into(const gwi_api_row *api, const char *watcher) {
    const char *before = getenv(api->hook);
    bool has_another = before && *before && !strstr(before, WATCHER);
    char *all;
    if (has_another && !api->hook_is_list)
        setenv(GWI_NEXT_INJECTION_VARIABLE, before, 1);
    if (!api->hook_is_list || !before || !*before)
        setenv(api->hook, watcher, 1);
    else if (has_another && asprintf(&all, "%s:%s", before, watcher) >= 0)
        setenv(api->hook, all, 1);
}

/* It comes last, so that others keep their places. */
static void hook_into_libraries(const char *watcher) {
    const char *before = getenv("LD_PRELOAD");
    char *all;
    if (gwi_why_libraries_are_unseen(watcher) || (before && strstr(before, GWI_PRELOAD_FILE)))
        return;
    if (asprintf(&all, "%s%s%.*s" GWI_PRELOAD_FILE, before ? before : "",
                 before && *before ? ":" : "", (int)(basename(watcher) - watcher), watcher) >= 0)
        setenv("LD_PRELOAD", all, 1);
}

static void hook_into_drivers(const char *watcher, const char *address) {
    for (gw_api api = 0; api < GW_API_COUNT_; api++) {
        if (gwi_api(api)->hook)
            hook_into(gwi_api(api), watcher);
    }
    setenv(GWI_WATCH_VARIABLE, address, 1);
}

static int supervise(pid_t child, gwi_supervision *supervision) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    uint64_t end = gwi_now() + (uint64_t)(supervision->time_limit * 1000);
    int status = 0;
    for (bool is_limited = supervision->time_limit > 0; waitpid(child, &status, WNOHANG) == 0;) {
        uint64_t left = end - gwi_min(end, gwi_now());
        struct timespec timeout = {(time_t)(left / 1000), (long)(left % 1000) * 1000000};
        int number = sigtimedwait(&awaited, NULL, is_limited ? &timeout : NULL);
        if (number == SIGTERM || (number < 0 && errno == EAGAIN)) {
            supervision->timed_out = supervision->timed_out || number < 0;
            is_limited = false;
            kill(child, SIGKILL);
        }
    }
    return status;
}

/* Sets collector->program, also if that could not execute the file. Returns errno or 0. */
static int start(char **argv, const char *watcher, gwi_collector *collector) {
    sigset_t all, inherited;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &inherited);
    /* If it were ignored, the status would be lost. */
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    int errors[2], error = 0;
    pid_t child = pipe2(errors, O_CLOEXEC) != 0 ? -1 : fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        hook_into_drivers(watcher, collector->address);
        hook_into_libraries(watcher);
        if (gwi_shared_of(collector)->orders.sync) { /* the driver knows when waiting is safe */
            setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
            setenv("HIP_LAUNCH_BLOCKING", "1", 1);
        }
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        execvp(argv[0], argv);
        error = errno;
        _exit(write(errors[1], &error, sizeof error) < 0);
    }
    collector->program = child;
    close(errors[1]);
    gwi_let_go_of_inherited();
    if (read(errors[0], &error, sizeof error) < 0)
        error = errno;
    close(errors[0]);
    return error;
}

int gwi_run_program(char **argv, const char *watcher, gwi_collector *collector,
                    gwi_supervision *supervision, int *wait_status) {
    int error = start(argv, watcher, collector);
    if (collector->program == 0)
        return error;
    if (error || (error = gwi_start_collecting(collector))) {
        kill(collector->program, SIGKILL);
        waitpid(collector->program, wait_status, 0);
        return error;
    }
    char witness[PATH_MAX + sizeof WITNESS];
    snprintf(witness, sizeof witness, "%.*s" WITNESS, (int)(basename(watcher) - watcher), watcher);
    *wait_status = supervision ? supervise(collector->program, supervision)
                               : gwi_relay_signals(collector, witness, argv);
    gwi_stop_collecting(collector);
    return 0;
}

int gwi_end_like(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0); /* a core of our own would replace the program's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
