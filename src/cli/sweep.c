#include "cli/cli.h"

#include "run/descriptors.h"
#include "run/program.h"
#include "sweep/show.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIMEOUT_KEY = 0x200,
    JUNIT_KEY,
    SOME_NOT_HANDLED = 1,
    LONGEST_TIMEOUT = 1000000,
    BAR_WIDTH = 30
};

typedef struct sweep_flags {
    bool json;
    const char *junit;
    gwi_sweep *sweep;
} sweep_flags;

static const struct argp_option options[] = {
    {"timeout", TIMEOUT_KEY, "SECONDS", 0,
     "Count a run that takes longer as hung (default: ten times a good run, and at least 10)", 0},
    {"jobs", 'j', "N", 0, "Make N runs at once (default: 1)", 0},
    {"junit", JUNIT_KEY, "FILE", 0, "Also write JUnit XML", 0},
    {0},
};

static const char help[] =
    "Runs a program once for each place where it makes a GPU call, with that call failing, and "
    "says "
    "whether it handled the failure, ignored it, crashed or hung."
    "\v"
    "The program must succeed when nothing fails. It gets no input, and its output is not shown.\n"
    "\n"
    "Examples:\n"
    "  gpuwhy sweep -- ./blur small.png\n"
    "  gpuwhy sweep --jobs 4 --junit sweep.xml -- ./tests\n"
    "\n"
    "Exit status: 0 every failure was handled, 1 some were not, 2 wrong usage.";

static error_t parse_flag(int key, char *argument, struct argp_state *state) {
    sweep_flags *flags = state->input;
    gwi_sweep *sweep = flags->sweep;
    char *end;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->json;
        return 0;
    case TIMEOUT_KEY:
        sweep->time_limit = strtod(argument, &end);
        if (*end || !(sweep->time_limit >= 0.001 && sweep->time_limit <= LONGEST_TIMEOUT))
            argp_error(state, "--timeout takes seconds, from 0.001 to %d", LONGEST_TIMEOUT);
        return 0;
    case 'j':
        sweep->jobs = (size_t)cli_number(state, "--jobs", argument, 1, GWI_MOST_JOBS);
        return 0;
    case JUNIT_KEY:
        flags->junit = cli_output_name(state, argument);
        return 0;
    default:
        return cli_take_program(key, state, &sweep->subject.argv);
    }
}

static void show_progress(size_t done, size_t total) {
    if (!isatty(STDERR_FILENO))
        return;
    int full = (int)(done * BAR_WIDTH / total);
    fputs("\r\033[K", stderr);
    if (done < total)
        fprintf(stderr, "[%.*s%*s] %zu of %zu call sites", full, "##############################",
                BAR_WIDTH - full, "", done, total);
}

static int write_junit(const gwi_sweep *sweep, FILE *file) {
    gwi_print_sweep_junit(sweep, file);
    return ferror(file) | fclose(file) ? errno : 0;
}

int cli_sweep(int argc, char **argv) {
    static gwi_sweep sweep = {.jobs = 1, .progress = show_progress};
    static char watcher[PATH_MAX];
    sweep_flags flags = {.sweep = &sweep};
    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc = "-- PROGRAM [ARGUMENT...]",
                                .doc = help,
                                .children = cli_json_flag};
    gwi_reserve_standard_descriptors();
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &flags);
    cli_or_exit(gwi_find_watcher(watcher));
    sweep.subject.watcher = watcher;
    FILE *junit = flags.junit ? fopen(flags.junit, "we") : NULL;
    if (flags.junit && !junit)
        return cli_cannot_write(flags.junit, errno);

    cli_or_exit(gwi_run_sweep(&sweep));
    /* First, since a reader that has closed standard output ends this process. */
    int junit_error = junit ? write_junit(&sweep, junit) : 0;
    (flags.json ? gwi_print_sweep_json : gwi_print_sweep)(&sweep, stdout);
    if (sweep.comparison != GWI_EXACT)
        fprintf(stderr, "gpuwhy: two good runs gave different output, so %s.\n",
                sweep.comparison == GWI_UNSTEADY ? "it was not compared"
                                                 : "its numbers were not compared");
    size_t unreached = gwi_count_outcome(&sweep, GWI_NOT_REACHED);
    if (unreached > 0)
        fprintf(stderr,
                "gpuwhy: %zu of the sites were not tested, since the program's calls vary from run "
                "to run.\n",
                unreached);
    if (junit_error)
        return cli_cannot_write(flags.junit, junit_error);
    return gwi_count_outcome(&sweep, GWI_HANDLED) + unreached == sweep.count ? CLI_DONE
                                                                             : SOME_NOT_HANDLED;
}
