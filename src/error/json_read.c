/* Maps parsed JSON onto a record. */
#include <gpuwhy/json.h>

#include "error/copy.h"
#include "error/status.h"
#include "error/text.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    MAX_JSON_BYTES = 1 << 20
};

/* One object of the chain. After the first mistake, the readers give nothing more. */
typedef struct reader {
    const json_t *object;
    size_t depth;
    gwi_record *record;
    gw_status mistake;
} reader;

static void refuse(reader *in, int32_t code, const char *key, const char *problem) {
    if (gw_failed(in->mistake))
        return;
    char path[sizeof "$" + sizeof ".cause" * (GWI_MAX_CAUSES + 1) + 16] = "$";
    size_t length = 1;
    for (size_t i = 0; i < in->depth; i++)
        length += (size_t)snprintf(path + length, sizeof path - length, ".cause");
    snprintf(path + length, sizeof path - length, "%s%s", *key ? "." : "", key);
    in->mistake = gw_set_fact(gwi_fail(code, "%s %s", path, problem), "path", path);
}

/* A member that is null counts as left out. */
static const json_t *member(reader *in, const char *key, json_type type, const char *problem) {
    const json_t *value = json_object_get(in->object, key);
    if (!value || json_is_null(value))
        return NULL;
    if (json_typeof(value) != type && !(type == JSON_TRUE && json_is_false(value)))
        refuse(in, GW_INVALID_RECORD, key, problem);
    return gw_failed(in->mistake) ? NULL : value;
}

static const char *string_member(reader *in, const char *key) {
    return json_string_value(member(in, key, JSON_STRING, "must be a string"));
}

static bool flag_member(reader *in, const char *key, bool absent) {
    const json_t *value = member(in, key, JSON_TRUE, "must be true or false");
    return value ? json_is_true(value) : absent;
}

static json_int_t integer_member(reader *in, const char *key, json_int_t low, json_int_t high) {
    char problem[96];
    snprintf(problem, sizeof problem, "must be a whole number from %lld to %lld", low, high);
    const json_t *value = member(in, key, JSON_INTEGER, problem);
    json_int_t number = json_integer_value(value);
    if (value && (number < low || number > high))
        refuse(in, GW_INVALID_RECORD, key, problem);
    return gw_failed(in->mistake) ? 0 : number;
}

static gwi_level read_identity(reader *in) {
    if (integer_member(in, "format", 1, INT32_MAX) > GWI_FORMAT)
        refuse(in, GW_NEWER_FORMAT, "format", "is above 1, the newest that this release reads");

    gw_api api = GW_API_CUDA;
    const char *api_name = string_member(in, "api");
    if (api_name && !gw_api_by_name(api_name, &api))
        refuse(in, GW_INVALID_RECORD, "api", "must be one of the APIs that `gpuwhy list` shows");

    int32_t code = (int32_t)integer_member(in, "code", INT32_MIN, INT32_MAX);
    if (!json_is_integer(json_object_get(in->object, "code")))
        refuse(in, GW_INVALID_RECORD, "code", "is missing");
    return gwi_level_of(api, code);
}

/* Names that this release does not know leave the catalogue's verdict standing. */
static void read_verdict(reader *in, gwi_level *level, const char *error_class) {
    const char *recovery = string_member(in, "recovery");
    for (uint8_t i = 0; error_class && gw_class_name((gw_class)i); i++) {
        if (strcmp(gw_class_name((gw_class)i), error_class) == 0)
            level->error_class = i;
    }
    for (uint8_t i = 0; recovery && i <= GW_RECOVERY_RESET_GPU; i++) {
        const char *name = gw_recovery_name((gw_recovery)i);
        if (name && strcmp(name, recovery) == 0)
            level->recovery = i;
    }
}

/* Words that are the catalogue's own take no room. */
static void read_text(reader *in, const char *key, unsigned kind) {
    const char *value = string_member(in, key);
    const char *standing = gwi_record_field(in->record, in->depth, kind);
    if (value && *value && !(standing && strcmp(standing, value) == 0))
        gwi_record_set(in->record, in->depth, kind, "", value);
}

/* DEL is the one control character that Jansson leaves unescaped. */
static int put_dumped(const char *bytes, size_t length, void *text) {
    for (const char *at = bytes; at < bytes + length; at++) {
        if (*at == '\x7F')
            gwi_put(text, "\\u007f");
        else
            gwi_put_bytes(text, at, 1);
    }
    return 0;
}

static bool store_json(reader *in, unsigned kind, const char *key, const json_t *value) {
    char start[GWI_MAX_TEXT + 2]; /* more than is kept, so that a cut is marked */
    gwi_text text = gwi_text_in(start, sizeof start);
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
    if (json_dump_callback(value, put_dumped, &text, flags) != 0)
        in->mistake = gwi_fail(GW_OUT_OF_MEMORY, "memory ran out while a record was read");
    gwi_finish(&text);
    return !gw_failed(in->mistake) && gwi_record_set(in->record, in->depth, kind, key, start);
}

static void read_facts(reader *in) {
    const char *key;
    json_t *value;
    json_t *facts = (json_t *)member(in, "facts", JSON_OBJECT, "must be an object");
    json_object_foreach(facts, key, value) {
        bool stored = json_is_string(value) ? gwi_record_set(in->record, in->depth, GWI_FACT_TEXT,
                                                             key, json_string_value(value))
                                            : store_json(in, GWI_FACT_JSON, key, value);
        if (!stored)
            return;
    }
}

static void read_object(reader *in) {
    gwi_level *level = &in->record->level[in->depth];
    *level = read_identity(in);
    in->record->levels = (uint16_t)(in->depth + 1);

    /* The writer's verdict and words stand, unless it did not know a code that is known here. */
    bool known = gw_entry_by_code((gw_api)level->api, level->code) != NULL;
    const char *error_class = string_member(in, "class");
    if (!known || !error_class || strcmp(error_class, "unknown") != 0) {
        read_verdict(in, level, error_class);
        read_text(in, "what", GW_FIELD_WHAT);
        read_text(in, "fix", GW_FIELD_FIX);
    }
    bool failure = flag_member(in, "failure", level->failed);
    const json_t *aliases = member(in, "aliases", JSON_ARRAY, "must be an array");
    if (string_member(in, "name") && !known)
        read_text(in, "name", GWI_NAME);
    if (!known && level->code != 0) {
        level->failed = failure;
        if (!failure || level->recovery == GW_RECOVERY_NONE)
            level->recovery = failure ? GW_RECOVERY_UNKNOWN : GW_RECOVERY_NONE;
    }
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        if (!json_is_string(json_array_get(aliases, i)))
            refuse(in, GW_INVALID_RECORD, "aliases", "must hold only strings");
    }
    if (!known && aliases)
        store_json(in, GWI_ALIASES, "", aliases);

    read_text(in, "call", GW_FIELD_CALL);
    read_text(in, "file", GW_FIELD_FILE);
    read_text(in, "function", GW_FIELD_FUNCTION);
    read_text(in, "rule", GW_FIELD_RULE);
    read_text(in, "why", GW_FIELD_WHY);
    level->line = (uint32_t)integer_member(in, "line", 0, UINT32_MAX);
    level->count = (uint64_t)integer_member(in, "count", 0, INT64_MAX);
    level->asynchronous = flag_member(in, "asynchronous", false);
    level->truncated |= flag_member(in, "truncated", false);
    read_facts(in);
}

static gw_status read_chain(const json_t *root, gwi_record *record) {
    reader in = {.object = root, .record = record};
    gwi_record_start(record, (gwi_level){0});
    if (!json_is_object(root))
        refuse(&in, GW_INVALID_RECORD, "", "must be an object");
    for (; in.object && !gw_failed(in.mistake); in.depth++) {
        if (in.depth > GWI_MAX_CAUSES) {
            refuse(&in, GW_RECORD_TOO_DEEP, "", "is cause 17, and 16 is the limit");
            break;
        }
        read_object(&in);
        in.object = member(&in, "cause", JSON_OBJECT, "must be an object");
    }
    return in.mistake;
}

static gw_status refuse_syntax(const json_error_t *error, size_t skipped) {
    /* Jansson gives no message for some failed allocations, and blames the text for others. */
    if (json_error_code(error) == json_error_out_of_memory || !error->text[0] || errno == ENOMEM)
        return gwi_fail(GW_OUT_OF_MEMORY, "memory ran out while JSON was parsed");
    bool too_deep = json_error_code(error) == json_error_stack_overflow;
    gw_status status = gwi_fail(too_deep ? GW_RECORD_TOO_DEEP : GW_MALFORMED_JSON,
                                "line %d, column %d: %s", error->line, error->column, error->text);
    gw_set_fact_int(status, "line", error->line);
    gw_set_fact_int(status, "column", error->column);
    return gw_set_fact_int(status, "position", error->position + (int64_t)skipped);
}

gw_status gw_from_json(const char *text, size_t length, gw_status *parsed) {
    if (!text || !parsed)
        return gwi_null(__func__, text ? "parsed" : "text");
    if (length > MAX_JSON_BYTES) {
        gw_status status = gwi_fail(GW_RECORD_TOO_LARGE,
                                    "the text has %zu bytes, and goes past "
                                    "the limit at byte %d",
                                    length, MAX_JSON_BYTES);
        return gw_set_fact_uint(gw_set_fact_uint(status, "length", length), "max", MAX_JSON_BYTES);
    }

    size_t skipped = length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    json_error_t error = {0};
    errno = 0;
    json_t *root = json_loadb(text + skipped, length - skipped,
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!root)
        return refuse_syntax(&error, skipped);

    gwi_record record;
    gw_status status = read_chain(root, &record);
    if (!gw_failed(status))
        *parsed = gwi_enter(&record);
    json_decref(root);
    return status;
}
