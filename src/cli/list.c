#include "catalog/apis.h"
#include "cli/cli.h"

#include <inttypes.h>

enum {
    NAME_COLUMNS = 44
};

typedef struct list_flags {
    bool json;
    bool has_api;
    gw_api api;
} list_flags;

static const char help[] =
    "Lists every status of one API, or of all."
    "\v"
    "APIs: " GWI_API_NAMES "\n"
    "\n"
    "Examples:\n"
    "  gpuwhy list opencl\n"
    "  gpuwhy list --json | jq 'select(.class == \"out_of_memory\") | .name'\n"
    "\n"
    "Exit status: 0, or 2 for wrong usage.";

static error_t parse_flag(int key, char *argument, struct argp_state *state) {
    list_flags *flags = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &flags->json;
    } else if (key == ARGP_KEY_ARG && !flags->has_api) {
        flags->has_api = gw_api_by_name(argument, &flags->api);
        if (!flags->has_api)
            argp_error(state, "there is no API `%s`. The APIs are " GWI_API_NAMES ".",
                       cli_visible(argument).text);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void list_entry(const gw_entry *entry, bool as_json) {
    if (as_json)
        cli_print_record(stdout, gw_make(entry->api, entry->code), true);
    else
        printf("%-9s %11" PRId32 "  %-*s  %s\n", gw_api_name(entry->api), entry->code, NAME_COLUMNS,
               entry->name, entry->what);
}

int cli_list(int argc, char **argv) {
    list_flags flags = {0};
    const struct argp parser = {
        .parser = parse_flag, .args_doc = "[API]", .doc = help, .children = cli_json_flag};
    argp_parse(&parser, argc, argv, 0, NULL, &flags);

    /* Within an API, as its header has them: 0, 1, 2 and so on, then -1, -2 and so on. */
    for (size_t start = 0, end = 0; gw_entry_at(start); start = end) {
        gw_api api = gw_entry_at(start)->api;
        size_t zero = start;
        for (; gw_entry_at(end) && gw_entry_at(end)->api == api; end++)
            zero += gw_entry_at(end)->code < 0;
        if (flags.has_api && api != flags.api)
            continue;
        for (size_t i = zero; i < end; i++)
            list_entry(gw_entry_at(i), flags.json);
        for (size_t i = zero; i-- > start;)
            list_entry(gw_entry_at(i), flags.json);
    }
    return CLI_DONE;
}
