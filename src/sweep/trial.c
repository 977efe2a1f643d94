#include "sweep/trial.h"

#include "base/ascii.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/proc.h"
#include "run/program.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct reader {
    int pipe;
    gwi_result *result;
} reader;

/* Only hashes are kept, since a program that hangs may print without end. */
static void *hash_output(void *data) {
    const reader *from = data;
    gwi_result *result = from->result;
    result->output_hash = result->hash_without_numbers = GWI_HASH_START;
    char bytes[1 << 14];
    for (ssize_t size; (size = read(from->pipe, bytes, sizeof bytes)) > 0;) {
        result->output_hash = gwi_hash(result->output_hash, bytes, (size_t)size);
        for (const char *at = bytes; at < bytes + size; at++) {
            if (!gwi_is_digit(*at) && *at != ' ' && *at != '.')
                result->hash_without_numbers = gwi_hash(result->hash_without_numbers, at, 1);
        }
    }
    return NULL;
}

static void kill_own_child(const gwi_proc *process, void *killed) {
    if (process->parent == getpid() && kill(process->pid, SIGKILL) == 0)
        *(bool *)killed = true;
}

/* The worker is a subreaper, so each orphan becomes its child, whatever session it has made. */
static void end_descendants(void) {
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        bool killed = false;
        if (ended > 0)
            continue;
        gwi_visit_newer_processes(kill_own_child, &killed);
        if (!killed)
            return;
        waitpid(-1, NULL, 0);
    }
}

static int run(const gwi_subject *subject, const gwi_orders *orders, double time_limit,
               gwi_findings *findings, gwi_result *result) {
    static gwi_collector collector;
    static reader output;
    int error = gwi_open_collector(&collector, findings, orders), ends[2];
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (error || nothing < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return error ? error : errno;
    dup2(nothing, STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
    close(ends[1]);

    sigset_t all;
    pthread_t thread;
    output = (reader){ends[0], result};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    if ((error = pthread_create(&thread, NULL, hash_output, &output)))
        return error;
    pthread_sigmask(SIG_SETMASK, &subject->signal_mask, NULL);

    gwi_supervision supervision = {.time_limit = time_limit};
    int64_t start = gwi_nanoseconds();
    error = gwi_run_program(subject->argv, subject->watcher, &collector, &supervision,
                            &result->wait_status);
    result->seconds = (double)(gwi_nanoseconds() - start) / 1e9;
    result->timed_out = supervision.timed_out;
    end_descendants();
    gwi_close_collector(&collector, result->wait_status);
    close(STDOUT_FILENO); /* still the pipe, if the program could not be started */
    pthread_join(thread, NULL);
    result->live_objects = gwi_shared_of(&collector)->live_objects;
    return error;
}

/* A sanitizer turns a crash into an exit with 1, which would look handled. The user's own options
 * come later, and so win. */
static void make_sanitizers_abort(void) {
    static const char *const defaults[][2] = {{"ASAN_OPTIONS", "abort_on_error=1:detect_leaks=0"},
                                              {"MSAN_OPTIONS", "abort_on_error=1"},
                                              {"TSAN_OPTIONS", "abort_on_error=1"},
                                              {"UBSAN_OPTIONS", "abort_on_error=1"}};
    for (size_t i = 0; i < GWI_COUNT(defaults); i++) {
        const char *own = getenv(defaults[i][0]);
        char *all;
        if (asprintf(&all, "%s:%s", defaults[i][1], own ? own : "") < 0)
            continue;
        setenv(defaults[i][0], all, 1);
        free(all);
    }
}

static _Noreturn void work(const gwi_subject *subject, const gwi_orders *orders, double time_limit,
                           FILE *answer) {
    static gwi_findings findings;
    gwi_result result = {0};
    setsid(); /* the terminal's signals are for the sweep, which passes them on */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    make_sanitizers_abort();
    result.start_error = run(subject, orders, time_limit, &findings, &result);
    result.count = findings.count;
    fwrite(&result, sizeof result, 1, answer);
    for (const gwi_finding *it = findings.list; it < findings.list + findings.count; it++) {
        fwrite(it, sizeof *it, 1, answer);
        fwrite(it->record, it->record_size, 1, answer);
    }
    _exit(fflush(answer) != 0);
}

int gwi_start_trial(gwi_trial *trial, const gwi_subject *subject, const gwi_orders *orders,
                    double time_limit) {
    int memory = memfd_create("gpuwhy", MFD_CLOEXEC);
    trial->answer = memory < 0 ? NULL : fdopen(memory, "w+");
    if (!trial->answer || (trial->worker = fork()) < 0)
        return errno;
    if (trial->worker == 0)
        work(subject, orders, time_limit, trial->answer);
    return 0;
}

static bool read_finding(FILE *answer, gwi_finding *finding) {
    if (fread(finding, sizeof *finding, 1, answer) != 1)
        return false;
    finding->key = NULL;
    finding->record = malloc(finding->record_size);
    if (finding->record && fread(finding->record, finding->record_size, 1, answer) == 1)
        return true;
    free(finding->record);
    return false;
}

gwi_result gwi_finish_trial(gwi_trial *trial) {
    gwi_result result;
    rewind(trial->answer);
    if (fread(&result, sizeof result, 1, trial->answer) != 1)
        result = (gwi_result){.start_error = ECHILD};
    size_t sent = result.count;
    result.findings = calloc(sent + 1, sizeof(gwi_finding));
    result.count = 0;
    while (result.findings && result.count < sent &&
           read_finding(trial->answer, &result.findings[result.count]))
        result.count++;
    result.start_error = result.count < sent ? ENOMEM : result.start_error;
    fclose(trial->answer);
    *trial = (gwi_trial){0};
    return result;
}

void gwi_free_result(gwi_result *result) {
    while (result->count > 0)
        free(result->findings[--result->count].record);
    free(result->findings);
    result->findings = NULL;
}
