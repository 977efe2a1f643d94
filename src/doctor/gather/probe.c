#include "doctor/gather/probe.h"

#include "base/numbers.h"
#include "rules/rule.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SECONDS_TO_DIE = 1,
    LAST_WORDS = 512
};

typedef struct mailbox {
    atomic_bool done;
    char step[1280];
    gw_record result;
    alignas(max_align_t) char facts[];
} mailbox;

static mailbox *childs_mailbox;
static sigset_t held;

/* One that is ignored, as under nohup, would count as pending once it was blocked. */
void gwi_hold_interruptions(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < GWI_COUNT(endings); i++) {
        struct sigaction action;
        sigaction(endings[i], NULL, &action);
        if (action.sa_handler != SIG_IGN && !sigismember(&blocked, endings[i]))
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

static void end_probe(pid_t child) {
    kill(-child, SIGKILL); /* with any compiler that the driver started */
    kill(child, SIGKILL);
}

void gwi_probe_step(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (childs_mailbox)
        vsnprintf(childs_mailbox->step, sizeof childs_mailbox->step, format, arguments);
    va_end(arguments);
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

/* It counts naps, not the clock, so that a stop with Ctrl-Z or a suspend is not taken for a hang.
 */
static bool ends_within(pid_t child, unsigned seconds, int *ending) {
    const long nap = 2000000, naps_in_a_second = 1000000000 / nap;
    for (uint64_t left = seconds * (uint64_t)naps_in_a_second; left > 0; left--) {
        if (waitpid(child, ending, WNOHANG) != 0)
            return true;
        if (is_interrupted()) {
            end_probe(child);
            left = gwi_min(left, SECONDS_TO_DIE * (uint64_t)naps_in_a_second);
        }
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    }
    return false;
}

static gw_status add_last_words(gw_status failure, int output) {
    char words[LAST_WORDS + 1] = "";
    off_t end = lseek(output, 0, SEEK_END);
    if (end > 0 && pread(output, words, LAST_WORDS, end > LAST_WORDS ? end - LAST_WORDS : 0) > 0)
        gw_set_fact(failure, "output_log", words);
    return failure;
}

static gw_status hung(pid_t child, const char *step, unsigned seconds) {
    end_probe(child);
    gw_status status = gwi_broke(GWI_RULE_PROBE_HUNG, "%s did not finish in %u second%s", step,
                                 seconds, gwi_plural(seconds));
    int ending;
    if (!ends_within(child, SECONDS_TO_DIE, &ending))
        gwi_add_why(status, "its process, %d, is stuck in the kernel and cannot be killed", child);
    return status;
}

static gw_status crashed(const char *step, int ending) {
    if (WIFSIGNALED(ending))
        return gwi_broke(GWI_RULE_PROBE_CRASHED, "%s ended its process with signal %d (%s)", step,
                         WTERMSIG(ending), strsignal(WTERMSIG(ending)));
    return gwi_broke(GWI_RULE_PROBE_CRASHED, "%s ended its process with exit status %d", step,
                     WEXITSTATUS(ending));
}

static gw_status cannot(const char *call) {
    return gwi_broke(GWI_RULE_CANNOT_PROBE, "%s failed: %s", call, strerror(errno));
}

static gw_status await(pid_t child, mailbox *box, int output, unsigned seconds) {
    int ending = 0;
    gw_status status =
        ends_within(child, seconds, &ending) ? gw_ok() : hung(child, box->step, seconds);
    kill(-child, SIGKILL); /* what a driver that crashed had started */
    /* A driver may be slow to let go of a process that has answered. */
    if (atomic_load(&box->done) && !gw_failed(gw_restore(&box->result, &status)))
        return status;
    return add_last_words(gw_failed(status) ? status : crashed(box->step, ending), output);
}

gw_status gwi_probe(gw_status (*work)(void *facts), void *facts, size_t size, unsigned seconds) {
    if (is_interrupted())
        return gwi_broke(GWI_RULE_CANNOT_PROBE, "a signal came");
    mailbox *box =
        mmap(NULL, sizeof *box + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (box == MAP_FAILED)
        return cannot("mmap");
    memcpy(box->facts, facts, size);
    snprintf(box->step, sizeof box->step, "starting the driver");
    int output = memfd_create("probe", MFD_CLOEXEC);
    /* If it is ignored, the kernel discards how the child ended. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        detach(parent, output);
        childs_mailbox = box;
        gw_save(work(box->facts), &box->result);
        atomic_store(&box->done, true);
        _exit(0);
    }
    gw_status status = child < 0 ? cannot("fork") : await(child, box, output, seconds);
    sigaction(SIGCHLD, &inherited, NULL);
    memcpy(facts, box->facts, size);
    munmap(box, sizeof *box + size);
    if (output >= 0)
        close(output);
    return status;
}
