/* A number, a name or a message is looked up. Any other text is a log, however short, and gets the
 * root cause that a scan of it finds. Only where that finds nothing is a line taken on trust. */
#include "catalog/apis.h"
#include "catalog/codes.h"
#include "catalog/guide.h"
#include "cli/cli.h"
#include "error/text.h"
#include "match/lookup.h"
#include "match/words.h"
#include "rules/rule.h"
#include "scan/input/decode.h"
#include "scan/job/show.h"
#include "scan/scan.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define GIVE_A_QUERY                                                                               \
    "give a number, a name or a message to explain; for a log, put `scan` before its name"

typedef struct request {
    bool json;
    size_t words;
    size_t first_length;
    gwi_text text; /* the words, joined; or the start of standard input */
    bool has_api;
    gw_api api;
} request;

static char typed[GWI_SCAN_SPACE];

static const char help[] =
    "Says what a status or a rule means, its usual causes and how to fix it. A number may be "
    "decimal, hex, or a negative code printed as unsigned. A name may be in any case, with or "
    "without its prefix. Text may be a vendor's message, a line from a log, or a traceback. With "
    "`-`, or with nothing after a pipe, it is read from standard input. Every status that fits is "
    "shown, likeliest first."
    "\v"
    "`gpuwhy list --help` names the APIs. For files and folders of logs, use `gpuwhy scan`.\n"
    "\n"
    "Examples:\n"
    "  gpuwhy explain 700\n"
    "  gpuwhy explain opencl -54\n"
    "  gpuwhy explain 0x70000003\n"
    "  gpuwhy explain invalid_work_group_size\n"
    "  gpuwhy explain launch-divisibility\n"
    "  gpuwhy explain 'CUDA error: device-side assert triggered'\n"
    "  gpuwhy explain 'clEnqueueNDRangeKernel failed: -54'\n"
    "  python train.py 2>&1 | gpuwhy explain\n"
    "\n"
    "Exit status: 0 found, 1 not found, 2 wrong usage or unreadable.";

/* To argp, "-54" is the option -5 with the argument "4". */
#define DIGIT(key)                                                                                 \
    { NULL, key, "DIGITS", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 }
static const struct argp_option options[] = {
    DIGIT('0'), DIGIT('1'), DIGIT('2'), DIGIT('3'), DIGIT('4'), DIGIT('5'),
    DIGIT('6'), DIGIT('7'), DIGIT('8'), DIGIT('9'), {0},
};

static void add_word(request *asked, const char *start, const char *rest) {
    gwi_putf(&asked->text, "%s%s%s", asked->text.length ? " " : "", start, rest ? rest : "");
    if (asked->words++ == 0)
        asked->first_length = asked->text.length;
}

static bool has_several_lines(const char *text) {
    text += strspn(text, " \t\r\n");
    text += strcspn(text, "\r\n");
    return text[strspn(text, " \t\r\n")] != '\0';
}

static error_t parse_flag(int key, char *argument, struct argp_state *state) {
    request *asked = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &asked->json;
    else if (key == ARGP_KEY_ARG)
        add_word(asked, argument, NULL);
    else if (key >= '0' && key <= '9')
        add_word(asked, (char[]){'-', (char)key, '\0'}, argument);
    else if (key == ARGP_KEY_NO_ARGS && asked->words == 0 && !isatty(STDIN_FILENO))
        add_word(asked, "-", NULL);
    else if (key == ARGP_KEY_END && gwi_finish(&asked->text) == 0)
        argp_error(state, GIVE_A_QUERY);
    else if (key == ARGP_KEY_END &&
             asked->text.length > (has_several_lines(typed) ? sizeof typed - 1 : GWI_MAX_QUERY))
        argp_error(state,
                   "the text has more than %d bytes; give only the line with the error, or pipe "
                   "the text in",
                   GWI_MAX_QUERY);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The status that stands for a rule that can come with any. */
static const gwi_api_code any_status = {GW_API_JOB, GWI_JOB_FAILED};

static void print_rule(const gwi_rule_row *rule, bool as_json) {
    size_t count = rule->status_count ? rule->status_count : 1;
    if (!as_json)
        printf(rule->status_count ? "Rule %s:\n\n"
                                  : "Rule %s comes with the status of whatever failed. JOB_FAILED "
                                    "stands for it here.\n\n",
               rule->name);
    for (size_t i = 0; i < count; i++) {
        gwi_api_code code = rule->status_count ? rule->statuses[i] : any_status;
        gw_status status =
            gwi_broke_as(code.api, code.code, (gwi_rule_id)(rule - gwi_rules), "%s", rule->meaning);
        if (as_json || i == 0)
            cli_print_record(stdout, status, as_json);
        else
            printf("%s  %s (%s %" PRId32 ")\n", i == 1 ? "\nIt can also come with:\n" : "",
                   gw_entry_by_code(code.api, code.code)->name, gw_api_name(code.api), code.code);
    }
}

static void print_entry(const gw_entry *entry, const gwi_answer *answer, gw_status status,
                        bool as_json) {
    if (answer->by_number && entry->code != answer->clues.number)
        gw_set(status, GW_FIELD_WHY, "its number was %" PRId32 " before %s", entry->old_code,
               gwi_api(entry->api)->renumbered_in);
    cli_print_record(stdout, status, as_json);
    for (const char *const *alias = entry->aliases; !as_json && *alias; alias++)
        printf("%s%s%s", alias == entry->aliases ? "  also: " : ", ", *alias, alias[1] ? "" : "\n");
}

/* For people, a record's place and facts would only repeat the text that they gave. */
static gw_status diagnosis_of(const gwi_suspect *root, bool as_json) {
    if (as_json)
        return gwi_suspect_for_people(root);
    gwi_record record;
    gwi_suspect_record(root, &record);
    gw_status status = gw_make((gw_api)root->level.api, root->level.code);
    const char *why = gwi_record_field(&record, 0, GW_FIELD_WHY);
    if (why)
        gw_set(status, GW_FIELD_WHY, "%s", why);
    return gwi_fix(status, "%s", gwi_record_field(&record, 0, GW_FIELD_FIX));
}

/* A guide is shown when there is no doubt which one is meant. */
static void print_guide(const gwi_matches *found, bool others_were_named) {
    const gw_entry *likeliest = found->entry[0];
    const char *guide = gwi_guide(likeliest);
    if (!guide)
        return;
    size_t serves = 0;
    while (serves < found->count && gwi_guide(found->entry[serves]) == guide)
        serves++;
    if (serves < found->count && found->entry[serves]->common)
        printf("\nFor the usual causes, name the API: gpuwhy explain %s %" PRId32 "\n",
               gw_api_name(likeliest->api), likeliest->code);
    else if (others_were_named)
        printf("\nMore on %s:\n\n%s", likeliest->name, guide);
    else
        printf("\n%s", guide);
}

/* `root` is what a scan found for the first status, or NULL. */
static void print_answer(const gwi_answer *answer, const gwi_suspect *root, bool as_json) {
    const gwi_matches *found = answer->found.count ? &answer->found : &answer->renumbered;
    if (!as_json && !root && answer->by_number && !answer->clues.only_number &&
        !answer->clues.named)
        printf("The text names no API that gpuwhy knows, so this goes by the number %" PRId32
               " alone.\n%s",
               answer->clues.number, found->count > 1 ? "" : "\n");
    if (!as_json && !root && answer->by_common_words)
        printf("The text names no API that gpuwhy knows, and other software prints these words "
               "too.\n%s",
               found->count > 1 ? "" : "\n");
    if (!as_json && found->count > 1)
        printf("%zu statuses fit, likeliest first.\n\n", found->count);
    for (size_t i = 0; i < found->count; i++) {
        fputs(i > 0 && !as_json ? "\n" : "", stdout);
        const gw_entry *entry = found->entry[i];
        print_entry(entry, answer,
                    root && i == 0 ? diagnosis_of(root, as_json) : gw_make(entry->api, entry->code),
                    as_json);
    }
    if (as_json)
        return;
    for (size_t i = 0; answer->found.count && i < answer->renumbered.count; i++) {
        const gw_entry *entry = answer->renumbered.entry[i];
        printf("%sBefore %s, %s %" PRId32 " was %s.\n", i == 0 ? "\n" : "",
               gwi_api(entry->api)->renumbered_in, gw_api_name(entry->api), entry->old_code,
               entry->name);
    }
    if (!root || !root->place) /* a rule says more than its status's usual causes */
        print_guide(found, answer->found.count + answer->renumbered.count > 1);
}

static void print_miss(const gwi_answer *answer, bool has_api, const char *query) {
    gw_api api;
    if (gw_api_by_name(query, &api)) {
        fprintf(stderr, "gpuwhy: that is an API. Put a status after it, or run `gpuwhy list %s`.\n",
                gw_api_name(api));
        return;
    }
    fputs(answer->by_number ? "gpuwhy: the catalogue has no " : "gpuwhy: no ", stderr);
    gwi_api_set apis = answer->by_number || has_api ? answer->clues.named : 0;
    for (api = 0; gw_api_name(api); api++) {
        if (apis & GWI_API_BIT(api))
            fprintf(stderr, apis >> api > 1 ? "%s or " : "%s ", gw_api_name(api));
    }
    if (answer->by_number) {
        fprintf(stderr, "status %" PRId32 ".\n", answer->clues.number);
    } else {
        fputs("status fits \"", stderr);
        cli_print_visible(stderr, query);
        fputs("\".\n", stderr);
    }
    for (size_t i = 0; i < answer->near.count; i++) {
        const gw_entry *entry = answer->near.entry[i];
        fprintf(stderr, "%s %s (%s %" PRId32 ")?\n", i == 0 ? "Did you mean" : "          or",
                entry->name, gw_api_name(entry->api), entry->code);
    }
    if (answer->near_rule)
        fprintf(stderr, "%s the rule %s?\n", answer->near.count ? "          or" : "Did you mean",
                answer->near_rule->name);
    else if (answer->near.count == 0)
        fputs("`gpuwhy list` shows every status that is known.\n", stderr);
}

static void scan_typed(gwi_scan *scan, const char *text) {
    size_t length = strlen(text);
    memcpy(gwi_scan_space(scan), text, length);
    gwi_scan_filled(scan, length);
}

/* Returns NULL, or why it could not be read. Its start is kept as if it had been typed. */
static const char *scan_standard_input(gwi_scan *scan, request *asked) {
    gwi_input *input = gwi_open_input(STDIN_FILENO);
    if (!input)
        return "memory ran out";
    if (isatty(STDIN_FILENO))
        fputs("Paste the error, and press Ctrl-D.\n", stderr);
    asked->text = gwi_text_in(typed, sizeof typed);
    for (size_t count = 1; count > 0;) {
        char *space = gwi_scan_space(scan);
        count = gwi_read_input(input, space, GWI_SCAN_SPACE);
        if (asked->text.length <= GWI_MAX_QUERY)
            gwi_putf(&asked->text, "%.*s", (int)count, space);
        gwi_scan_filled(scan, count);
    }
    const char *problem = gwi_input_problem(input, true);
    gwi_close_input(input);
    gwi_finish(&asked->text);
    return problem;
}

/* The likeliest root cause, of the API that was asked for. */
static const gwi_suspect *root_of(gwi_suspects *suspects, const request *asked) {
    gwi_rank_suspects(suspects);
    for (const gwi_suspect *it = suspects->items; it < suspects->items + suspects->count; it++) {
        if (!asked->has_api || it->level.api == asked->api)
            return it;
    }
    return NULL;
}

/* The root's line may fit other statuses too, as "CUDA error: out of memory" fits the driver's. */
static void look_up_root(const gwi_suspect *root, const gw_api *only, gwi_answer *answer) {
    const gw_entry *entry = gw_entry_by_code((gw_api)root->level.api, root->level.code);
    if (!entry) {
        gwi_clues clues = {.named = GWI_API_BIT(root->level.api), .number = root->level.code};
        *answer = (gwi_answer){.clues = clues, .by_number = true};
        return;
    }
    char line[GWI_MAX_QUERY + 1];
    gwi_clean(root->text, line, sizeof line);
    gwi_look_up(line, only, answer);
    const gwi_matches *found = answer->found.count ? &answer->found : &answer->renumbered;
    if (found->count == 0 || found->entry[0] != entry)
        *answer = (gwi_answer){.found = {1, {entry}}};
}

static int answer_text(gwi_scan *scan, const request *asked, const char *text, bool is_scanned) {
    const gw_api *only = asked->has_api ? &asked->api : NULL;
    gwi_answer answer = {.is_line = true};
    char name[GWI_MAX_QUERY + 1] = "";
    bool is_short = asked->text.length <= GWI_MAX_QUERY;
    if (is_short) {
        gwi_look_up(text, only, &answer);
        gwi_clean(text, name, sizeof name);
    }
    /* A rule's exact name outranks a status's short one, unless an API asks for the status. */
    const gwi_rule_row *rule = gwi_find_rule(name);
    if (rule && !(only && answer.found.count > 0 && !answer.is_line)) {
        print_rule(rule, asked->json);
        return CLI_DONE;
    }

    const gwi_suspect *root = NULL;
    if (answer.is_line) {
        if (!is_scanned)
            scan_typed(scan, text);
        gwi_flush_log(scan, true);
        if (gwi_scan_suspects(scan)->out_of_memory || gwi_patterns_failed()) {
            fputs("gpuwhy: the text could not be read: memory ran out\n", stderr);
            return CLI_TROUBLE;
        }
        root = root_of(gwi_scan_suspects(scan), asked);
    }
    if (root) {
        look_up_root(root, only, &answer);
    } else if (answer.is_line && (!is_short || has_several_lines(text))) {
        fputs("gpuwhy: no GPU failure was found in \"", stderr);
        cli_print_visible(stderr, text);
        fputs("\". If one of its lines reports one, give that line alone.\n", stderr);
        return CLI_NOT_FOUND;
    }
    if (answer.found.count + answer.renumbered.count == 0) {
        print_miss(&answer, asked->has_api, is_scanned ? name : text);
        return CLI_NOT_FOUND;
    }
    print_answer(&answer, root, asked->json);
    return CLI_DONE;
}

/* Read as text, slurm-700.out might get an answer. A file called 700 does not hide the status. */
static bool names_a_log(const char *query) {
    return strpbrk(query, "./") && access(query, F_OK) == 0;
}

int cli_explain(int argc, char **argv) {
    request asked = {.text = gwi_text_in(typed, sizeof typed)};
    const struct argp parser = {.options = options,
                                .parser = parse_flag,
                                .args_doc = "[API] NUMBER|NAME|RULE|TEXT|-",
                                .doc = help,
                                .children = cli_json_flag};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &asked);
    if (names_a_log(typed)) {
        fputs("gpuwhy: to find the failures in a log, put `scan` before `", stderr);
        cli_print_visible(stderr, typed);
        fputs("`. `explain` takes a number, a name or the text itself.\n", stderr);
        return CLI_TROUBLE;
    }

    /* More words than two are a line without its quotes: CUDA error 35 is not the driver's. */
    if (asked.words == 2 && asked.first_length > 0) {
        typed[asked.first_length] = '\0';
        asked.has_api = gw_api_by_name(typed, &asked.api);
        typed[asked.first_length] = ' ';
    }
    const char *text = asked.has_api ? typed + asked.first_length + 1 : typed;
    bool is_piped = strcmp(text, "-") == 0;

    gwi_scan *scan = gwi_start_scan();
    const char *problem = scan ? NULL : "memory ran out";
    if (scan)
        gwi_start_log(scan, "-");
    if (scan && is_piped)
        problem = scan_standard_input(scan, &asked);
    int status = CLI_TROUBLE;
    if (problem)
        fprintf(stderr, "gpuwhy: the text could not be read: %s\n", problem);
    else if (asked.text.length == 0)
        fputs("gpuwhy: standard input is empty; " GIVE_A_QUERY "\n", stderr);
    else
        status = answer_text(scan, &asked, is_piped ? typed : text, is_piped);
    if (scan)
        gwi_end_scan(scan);
    return status;
}
