#include "base/numbers.h"
#include "base/wait_status.h"
#include "catalog/apis.h"
#include "cli/cli.h"

#include "error/status.h"
#include "error/text.h"
#include "inject/calls.h"
#include "inject/memory_limit.h"
#include "rules/rule.h"
#include "run/descriptors.h"
#include "run/failing.h"
#include "run/fresh_start.h"
#include "run/loading.h"
#include "run/missing_driver.h"
#include "run/outliving.h"
#include "run/program.h"
#include "run/report_file.h"
#include "run/summary.h"
#include "run/suppress.h"
#include "run/unwatched.h"

#include <errno.h>

enum {
    REPORT_KEY = 0x200,
    EXIT_CODE_KEY,
    ALL_KEY,
    SYNC_KEY,
    CHECK_MEMORY_KEY,
    SUPPRESSIONS_KEY,
    GENERATE_KEY,
    FAIL_KEY,
    SEED_KEY,
    MEMORY_LIMIT_KEY,
    CANNOT_EXECUTE = 126,
    NO_SUCH_PROGRAM = 127
};

typedef struct run_flags {
    const char *report, *new_suppressions;
    int error_exit_code;
    bool all;
    gwi_orders orders;
    char **program;
} run_flags;

static const struct argp_option options[] = {
    {"report", REPORT_KEY, "FILE", 0,
     "Add each record to FILE as a line of JSON; %r is the rank, %h the host", 0},
    {"error-exitcode", EXIT_CODE_KEY, "N", 0, "Exit with N after any error or warning", 0},
    {"all", ALL_KEY, NULL, 0, "Also show harmless probing, such as a search for a device type", 0},
    {"sync", SYNC_KEY, NULL, 0, "Wait after each launch, so that a fault names its kernel", 0},
    {"check-memory", CHECK_MEMORY_KEY, NULL, 0,
     "Find OpenCL bugs that no call reports: overruns, unwritten buffers, leaks", 0},
    {"suppressions", SUPPRESSIONS_KEY, "FILE", 0, "Hide what FILE lists; may be repeated", 0},
    {"gen-suppressions", GENERATE_KEY, "FILE", 0, "Add a line to FILE for each record shown", 0},
    {"fail", FAIL_KEY, "SPEC", 0,
     "Make calls fail: CALL=STATUS, CALL#N=STATUS, CALL#N+=STATUS or CALL@10%=STATUS", 0},
    {"seed", SEED_KEY, "N", 0, "Seed the choice of calls for CALL@10% (default: 0)", 0},
    {"memory-limit", MEMORY_LIMIT_KEY, "SIZE", 0, "Make the device look this small: 2GiB, or 50%",
     0},
    {0},
};

static const char help[] =
    "Watches an unmodified program, and explains each GPU call that fails."
    "\v"
    "Records go to standard error. Build the program with -g to get its files and lines.\n"
    "\n"
    "Examples:\n"
    "  gpuwhy run -- ./blur photo.png\n"
    "  gpuwhy run --check-memory -- ./blur photo.png\n"
    "  gpuwhy run --fail clCreateBuffer#3=-4 -- ./blur photo.png\n"
    "  gpuwhy run --report gpu.jsonl --error-exitcode 1 -- python3 train.py\n"
    "\n"
    "Exit status: the program's own; 126 or 127 it cannot start, 2 wrong usage.";

static gw_status check_watchable(const gwi_injection *injection) {
    const gwi_known_call *call = gwi_find_call(injection->call);
    if (call && call->api == GW_API_GPUWHY)
        return gwi_fix(
            gwi_broke(GWI_RULE_FAIL_SPEC, "--fail has `%s`, and no hook sees a call of %s",
                      injection->spec, injection->call),
            "for a program that uses gpuwhy's device layer, put the spec in GPUWHY_FAIL");
    return gw_ok();
}

static gw_status add_injections(gwi_plan *plan, const char *specs) {
    size_t before = plan->count;
    GWI_TRY(gwi_add_injections(plan, gwi_calls_of_a_run(), "--fail", specs));
    for (size_t i = before; i < plan->count; i++)
        GWI_TRY(check_watchable(&plan->list[i]));
    return plan->count > before ? gw_ok()
                                : gwi_fix(gwi_fail(GW_INVALID_SETTING, "--fail is empty"),
                                          "give it CALL=STATUS, or leave it out");
}

static error_t parse_flag(int key, char *argument, struct argp_state *state) {
    run_flags *flags = state->input;
    switch (key) {
    case REPORT_KEY:
        flags->report = cli_output_name(state, argument);
        return 0;
    case EXIT_CODE_KEY:
        flags->error_exit_code = (int)cli_number(state, "--error-exitcode", argument, 0, 255);
        return 0;
    case ALL_KEY:
        flags->all = true;
        return 0;
    case SYNC_KEY:
        flags->orders.sync = true;
        return 0;
    case CHECK_MEMORY_KEY:
        flags->orders.checks_memory = true;
        return 0;
    case SUPPRESSIONS_KEY:
        return cli_or_exit(gwi_read_suppressions(argument));
    case FAIL_KEY:
        return cli_or_exit(add_injections(&flags->orders.plan, argument));
    case SEED_KEY:
        return cli_or_exit(gwi_set_seed(&flags->orders.plan, "--seed", argument));
    case MEMORY_LIMIT_KEY:
        flags->orders.memory_limit = gwi_trimmed(argument);
        if (!gwi_parse_size(argument, 0, &(uint64_t){0}))
            argp_error(state,
                       "--memory-limit takes bytes, a size such as 2GiB, or a share up to 100%%");
        return 0;
    case GENERATE_KEY:
        flags->new_suppressions = cli_output_name(state, argument);
        return 0;
    default:
        return cli_take_program(key, state, &flags->program);
    }
}

static void print_finding(gw_status finding) {
    cli_print_record(stderr, finding, false);
    fputc('\n', stderr);
}

static void say_that_nothing_was_seen(bool doctor_may_help) {
    char titles[128];
    gwi_text text = gwi_text_in(titles, sizeof titles);
    for (gw_api api = GW_API_COUNT_; api-- > 0;) {
        if (gwi_api(api)->hook)
            gwi_putf(&text, "%s%s", text.length ? " or " : "", gwi_api(api)->title);
    }
    gwi_finish(&text);
    fprintf(stderr, "gpuwhy: saw no %s call.%s\n", titles,
            doctor_may_help ? " `gpuwhy doctor` tries this machine's drivers." : "");
}

/* For a program that has failed, and has no error to show for it. */
static void say_what_may_matter(gwi_findings *findings) {
    gwi_finding *probe = findings->last_probe;
    if (probe && !probe->shown && !probe->suppressed) {
        fprintf(stderr, "gpuwhy: the program failed right after this %s:\n",
                gw_class_of(gwi_status_of_finding(probe)) == GW_CLASS_SETUP
                    ? "search, which found nothing"
                    : "call, whose failure may have been handled");
        gwi_show_finding(findings, probe);
    } else if (findings->withheld_any && !findings->show_probes) {
        fputs("gpuwhy: some GPU calls failed, and may have been handled. `--all` shows them.\n",
              stderr);
    }
}

/* The program may have written over the shared copy, so only its counts are read. */
static void say_what_never_failed(const gwi_plan *plan, const gwi_plan *shared) {
    for (const gwi_injection *it = plan->list; it < plan->list + plan->count; it++) {
        uint64_t seen = shared->list[it - plan->list].seen;
        if (seen < it->first)
            fprintf(stderr, "gpuwhy: `%s` failed nothing: it saw %" PRIu64 " call%s of %s.\n",
                    it->spec, seen, gwi_plural(seen), it->call);
    }
}

static void say_how_to_get_lines(const gwi_findings *findings) {
    for (const gwi_finding *it = findings->list; it < findings->list + findings->count; it++) {
        if (it->shown && gw_fact(gwi_status_of_finding(it), "address", NULL, 0) > 0) {
            fputs("gpuwhy: for files and lines, build the program with -g.\n", stderr);
            return;
        }
    }
}

static void conclude(const gwi_collector *collector, const gwi_plan *plan, const char *watcher,
                     bool failed, bool was_interrupted) {
    gwi_findings *findings = collector->notes.findings;
    const gwi_shared *shared = gwi_shared_of(collector);
    for (gw_api api = 0; api < GW_API_COUNT_; api++) {
        if (gwi_has_api(shared->blind_apis, api))
            fprintf(stderr,
                    "gpuwhy: %s calls were not watched, so some may have failed. That needs %s.\n",
                    gwi_api(api)->title, gwi_api(api)->watching_needs);
    }
    bool seeks_cause = failed && !was_interrupted;
    bool has_asked = seeks_cause && gwi_report_missing_libraries(&collector->notes);
    bool lacks_cause = gwi_count_problems(findings) == 0;
    gwi_report_unwatched(findings, shared->watched_apis, watcher);
    bool had_gpu_code = seeks_cause && gwi_report_missing_drivers(findings, watcher, lacks_cause);
    bool has_no_record = gwi_count_problems(findings) == 0;
    if (seeks_cause)
        gwi_report_second_copies(&collector->notes);
    has_asked |= gwi_report_fallback(&collector->processes.searches, &collector->notes, watcher,
                                     failed && has_no_record);
    bool was_blind = seeks_cause && has_no_record &&
                     gwi_say_what_was_unseen(shared->blind_libraries, watcher, stderr);
    if (!shared->watched_apis && has_no_record && !has_asked && !was_blind)
        say_that_nothing_was_seen(had_gpu_code);
    if (failed && has_no_record)
        say_what_may_matter(findings);
    say_what_never_failed(plan, &shared->orders.plan);
    say_how_to_get_lines(findings);
    gwi_finish_findings(findings, shared->watched_apis);
    if (shared->orders.checks_memory)
        gwi_print_unguarded(shared, stderr);
    gwi_print_summary(findings, stderr);
    if (failed && !was_interrupted)
        gwi_print_first_rank(&collector->processes.rank_ends, findings, stderr);
}

int cli_run(int argc, char **argv) {
    static gwi_findings findings;
    static gwi_collector collector;
    static gwi_report_file report;
    run_flags flags = {0};
    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc = "-- PROGRAM [ARGUMENT...]",
                                .doc = help};
    if (argc == 2 && strcmp(argv[1], GWI_FRESH_START_FLAG) == 0)
        gwi_be_the_fresh_start();
    gwi_reserve_standard_descriptors();
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &flags);

    char watcher[PATH_MAX];
    cli_or_exit(gwi_find_watcher(watcher));
    findings.show_probes = flags.all;
    findings.print = print_finding;
    findings.report = flags.report ? &report : NULL;
    int error = flags.report ? gwi_open_report(flags.report, &report) : 0, ending = 0;
    if (error)
        return cli_cannot_write(flags.report, error);
    if (flags.new_suppressions &&
        !(findings.new_suppressions = gwi_open_new_suppressions(flags.new_suppressions)))
        return cli_cannot_write(flags.new_suppressions, errno);
    if ((error = gwi_open_collector(&collector, &findings, &flags.orders)))
        return cli_complain("cannot listen for", flags.program[0], error,
                            error == EFBIG ? "Raise `ulimit -f`." : "It needs a Unix socket.");
    gwi_join_outer_run();
    gwi_add_sampling(&collector, flags.program[0]);

    if ((error = gwi_run_program(flags.program, watcher, &collector, NULL, &ending))) {
        char advice[96];
        snprintf(advice, sizeof advice, "To start it, %s.",
                 error == ENOENT ? gwi_advice_on_missing(flags.program[0]) : "check the file");
        cli_complain("cannot start", flags.program[0], error, advice);
        return error == ENOENT ? NO_SUCH_PROGRAM : CANNOT_EXECUTE;
    }
    bool was_interrupted = gwi_was_interrupted(&collector.processes, gwi_now());
    gwi_look_at_survivors(&collector, ending);
    if (flags.error_exit_code && !was_interrupted)
        gwi_await_outliving(&collector);
    gwi_close_collector(&collector, ending);
    conclude(&collector, &flags.orders.plan, watcher, gwi_has_failed(ending), was_interrupted);

    int trouble = report.error ? cli_cannot_write(flags.report, report.error) : 0;
    if (findings.suppressions_error)
        trouble = cli_cannot_write(flags.new_suppressions, findings.suppressions_error);
    if (flags.error_exit_code && gwi_count_problems(&findings) + findings.unkept > 0)
        return flags.error_exit_code;
    return ending == 0 ? trouble : gwi_end_like(ending);
}
