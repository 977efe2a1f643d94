#include "sweep/sweep.h"

#include "base/child.h"
#include "base/numbers.h"
#include "rules/rule.h"
#include "run/failing.h"
#include "run/program.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    LEAST_SECONDS = 10,
    TIMES_A_GOOD_RUN = 10
};

static gwi_trial running[GWI_MOST_JOBS];

static sigset_t awaited(void) {
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < GWI_COUNT(numbers); i++) {
        if (!gwi_is_ignored(numbers[i]))
            sigaddset(&set, numbers[i]);
    }
    return set;
}

static void end_trials(void) {
    for (gwi_trial *it = running; it < running + GWI_MOST_JOBS; it++) {
        if (it->worker > 0)
            kill(it->worker, SIGTERM);
    }
    while (wait(NULL) > 0)
        continue;
}

/* Returns the place in `running` of a trial that has ended. */
static size_t await_one(void) {
    for (sigset_t set = awaited();;) {
        for (size_t i = 0; i < GWI_MOST_JOBS; i++) {
            if (running[i].worker > 0 && waitpid(running[i].worker, NULL, WNOHANG) != 0)
                return i;
        }
        int number = sigwaitinfo(&set, NULL);
        if (number > 0 && number != SIGCHLD) {
            end_trials();
            exit(gwi_end_like(W_EXITCODE(0, number)));
        }
    }
}

static gw_status cannot_start(const gwi_sweep *sweep, int error) {
    return gwi_fix(gwi_fail(GW_CANNOT_SWEEP, "`%s` cannot be run: %s", sweep->subject.argv[0],
                            strerror(error)),
                   "%s",
                   error == ENOENT
                       ? gwi_advice_on_missing(sweep->subject.argv[0])
                       : "see that it is an executable file, and that fewer --jobs do not help");
}

static gw_status run_well(gwi_sweep *sweep, bool learns, gwi_result *result) {
    static gwi_orders orders = {.sweeps = true};
    orders.learns_sites = learns;
    int error = gwi_start_trial(running, &sweep->subject, &orders, sweep->time_limit);
    if (!error)
        *result = gwi_finish_trial(&running[await_one()]);
    if (error || result->start_error)
        return cannot_start(sweep, error ? error : result->start_error);
    if (result->wait_status == 0)
        return gw_ok();
    int status = result->wait_status;
    if (result->timed_out)
        return gwi_fix(
            gwi_fail(GW_CANNOT_SWEEP, "the program passed the time limit with no failure injected"),
            "give --timeout more than %g seconds", sweep->time_limit);
    return gwi_fix(gwi_fail(GW_CANNOT_SWEEP, "with no failure injected, the program %s %d",
                            WIFSIGNALED(status) ? "died of signal" : "exited with",
                            WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)),
                   "make it succeed first, with empty input; `gpuwhy run` shows what fails");
}

static gw_status list_sites(gwi_sweep *sweep) {
    sweep->verdicts = calloc(sweep->good.count + 1, sizeof(gwi_site_result));
    if (!sweep->verdicts)
        return cannot_start(sweep, ENOMEM);
    for (const gwi_finding *it = sweep->good.findings;
         it < sweep->good.findings + sweep->good.count; it++) {
        if (it->severity != GWI_SITE)
            continue;
        gwi_site_result *verdict = &sweep->verdicts[sweep->count++];
        gw_status site = gwi_status_of_finding(it);
        char call[sizeof((gwi_injection *)0)->call];
        uint64_t number = 0;
        gw_get(site, GW_FIELD_CALL, call, sizeof call);
        gw_fact_uint(site, "call_number", &number);
        snprintf(verdict->spec, sizeof verdict->spec, "%s#%" PRIu64 "=%s", call, number,
                 gw_name(site));
        verdict->site = it;
    }
    if (sweep->count > 0)
        return gw_ok();
    return gwi_fix(
        gwi_fail(GW_CANNOT_SWEEP, "the program made no GPU call that gpuwhy could see"),
        "link CUDA's runtime and libraries as shared ones, as with `nvcc -cudart shared`; for "
        "OpenCL, see that `gpuwhy devices` lists an OpenCL device");
}

static gw_status learn(gwi_sweep *sweep) {
    gwi_result again = {0};
    GWI_TRY(run_well(sweep, true, &sweep->good));
    GWI_TRY(list_sites(sweep));
    gw_status status = run_well(sweep, false, &again);
    sweep->comparison = gwi_choose_comparison(&sweep->good, &again);
    double slower = again.seconds > sweep->good.seconds ? again.seconds : sweep->good.seconds;
    double limit = slower * TIMES_A_GOOD_RUN * (double)sweep->jobs;
    if (sweep->time_limit == 0)
        sweep->time_limit = limit > LEAST_SECONDS ? limit : LEAST_SECONDS;
    gwi_free_result(&again);
    return status;
}

static int start(const gwi_sweep *sweep, gwi_trial *trial, const gwi_site_result *verdict) {
    gwi_orders orders = {.sweeps = true};
    gwi_add_injections(&orders.plan, gwi_calls_of_a_run(), "the sweep", verdict->spec);
    return gwi_start_trial(trial, &sweep->subject, &orders, sweep->time_limit);
}

static int try_each(gwi_sweep *sweep) {
    gwi_site_result *of_trial[GWI_MOST_JOBS] = {0};
    size_t started = 0;
    int error = 0;
    for (size_t done = 0; done < sweep->count && !error; done++) {
        sweep->progress(done, sweep->count);
        for (size_t i = 0; i < sweep->jobs && started < sweep->count && !error; i++) {
            if (running[i].worker == 0)
                error = start(sweep, &running[i], of_trial[i] = &sweep->verdicts[started++]);
        }
        if (error)
            break;
        size_t ended = await_one();
        gwi_result result = gwi_finish_trial(&running[ended]);
        gwi_judge_trial(of_trial[ended], &result, &sweep->good, sweep->comparison);
        error = result.start_error;
        gwi_free_result(&result);
    }
    end_trials();
    sweep->progress(sweep->count, sweep->count);
    return error;
}

gw_status gwi_run_sweep(gwi_sweep *sweep) {
    signal(SIGCHLD, SIG_DFL);
    sigset_t set = awaited();
    sigprocmask(SIG_BLOCK, &set, &sweep->subject.signal_mask);
    gw_status status = learn(sweep);
    int error = gw_failed(status) ? 0 : try_each(sweep);
    sigprocmask(SIG_SETMASK, &sweep->subject.signal_mask, NULL);
    return error ? cannot_start(sweep, error) : status;
}
