#include "base/numbers.h"
#include "cli/cli.h"

#include "base/ascii.h"
#include "error/json_write.h"

#include <inttypes.h>

static const gw_backend backends[] = {GW_BACKEND_CUDA, GW_BACKEND_OPENCL, GW_BACKEND_CPU};

enum {
    BACKEND_KEY = 0x200,
    TYPE_KEY
};

typedef struct devices_flags {
    bool json;
    unsigned backends, types;
} devices_flags;

static const struct argp_option options[] = {
    {"backend", BACKEND_KEY, "NAME", 0, "Only cuda, opencl or cpu; may be repeated", 0},
    {"type", TYPE_KEY, "NAME", 0, "Only gpu, cpu or accelerator; may be repeated", 0},
    {0},
};

static const char help[] =
    "Lists the devices that gpuwhy can open, and says why a back end has none."
    "\v"
    "With --json, those reasons go to standard error as records.\n"
    "\n"
    "Examples:\n"
    "  gpuwhy devices\n"
    "  gpuwhy devices --type gpu --json | jq -r .id\n"
    "\n"
    "Exit status: 0, even if there is no device; 2 wrong usage.";

static error_t parse_flag(int key, char *argument, struct argp_state *state) {
    devices_flags *flags = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &flags->json;
    if (key != BACKEND_KEY && key != TYPE_KEY)
        return ARGP_ERR_UNKNOWN;
    bool is_type = key == TYPE_KEY;
    for (unsigned bit = 1; gw_backend_name((gw_backend)bit); bit <<= 1) {
        const char *name =
            is_type ? gw_device_type_name((gw_device_type)bit) : gw_backend_name((gw_backend)bit);
        if (name && gwi_same_but_case(name, argument)) {
            *(is_type ? &flags->types : &flags->backends) |= bit;
            return 0;
        }
    }
    argp_error(state, "there is no %s `%s`. There are %s.", is_type ? "type" : "back end",
               cli_visible(argument).text,
               is_type ? "gpu, cpu and accelerator" : "cuda, opencl and cpu");
    return 0;
}

static void put_text(gwi_text *text, const char *key, const char *value) {
    gwi_putf(text, "%s\"%s\":", text->length ? "," : "{", key);
    gwi_put_json_string(text, value);
}

static void put_number(gwi_text *text, const char *key, uint64_t value) {
    if (value != 0)
        gwi_putf(text, ",\"%s\":%" PRIu64, key, value);
}

static void put_sides(gwi_text *text, const char *key, const uint64_t sides[3]) {
    if (sides[0] != 0)
        gwi_putf(text, ",\"%s\":[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", key, sides[0], sides[1],
                 sides[2]);
}

static void print_json(const gw_device_info *info) {
    char line[4096];
    gwi_text text = gwi_text_in(line, sizeof line);
    put_text(&text, "id", info->id);
    put_text(&text, "backend", gw_backend_name(info->backend));
    put_text(&text, "type", gw_device_type_name(info->type));
    put_text(&text, "name", info->name);
    put_text(&text, "driver", info->driver);
    put_number(&text, "memory", info->memory);
    put_number(&text, "max_allocation", info->max_allocation);
    put_number(&text, "local_memory", info->local_memory);
    put_number(&text, "max_group_size", info->max_group_size);
    put_sides(&text, "max_local", info->max_local);
    put_sides(&text, "max_global", info->max_global);
    put_sides(&text, "max_groups", info->max_groups);
    put_number(&text, "compute_units", info->compute_units);
    put_number(&text, "compute_capability", info->compute_capability);
    gwi_finish(&text);
    printf("%s}\n", line);
}

static void print_text(const gw_device_info *info) {
    printf("%-10s %-11s %s\n", info->id, gw_device_type_name(info->type),
           cli_visible(info->name).text);
    printf("%11s%s of memory, %" PRIu32 " compute unit%s", "", gwi_size(info->memory).text,
           info->compute_units, gwi_plural(info->compute_units));
    if (info->compute_capability != 0)
        printf(", sm_%" PRIu32, info->compute_capability);
    if (info->max_group_size != 0) {
        printf("; %s\n", cli_visible(info->driver).text);
        printf("%11sat most %s in a buffer, and %" PRIu64 " work-items and %s in a work-group", "",
               gwi_size(info->max_allocation).text, info->max_group_size,
               gwi_size(info->local_memory).text);
    }
    putchar('\n');
}

int cli_devices(int argc, char **argv) {
    devices_flags flags = {0};
    const struct argp parser = {
        .options = options, .parser = parse_flag, .doc = help, .children = cli_json_flag};
    argp_parse(&parser, argc, argv, 0, NULL, &flags);

    const gw_device_info *info;
    size_t count = 0;
    for (; (info = gw_device_at(count, flags.backends, flags.types)); count++)
        (flags.json ? print_json : print_text)(info);
    if (count == 0 && !flags.json)
        puts("There is no such device.");
    for (size_t i = 0; i < GWI_COUNT(backends); i++) {
        bool wanted = flags.backends == 0 || (flags.backends & backends[i]);
        gw_status status = wanted ? gw_backend_status(backends[i]) : gw_ok();
        if (!gw_failed(status))
            continue;
        gw_set_fact(status, "backend", flags.json ? gw_backend_name(backends[i]) : NULL);
        if (!flags.json)
            printf("\nThe %s back end has no device:\n", gw_backend_name(backends[i]));
        cli_print_record(flags.json ? stderr : stdout, status, flags.json);
    }
    return CLI_DONE;
}
