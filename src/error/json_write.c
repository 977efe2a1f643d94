/* A record as JSON. No library writes it, because this must work when memory has run out. */
#include "error/json_write.h"

#include "error/platform.h"
#include "error/ring.h"

#include <inttypes.h>

void gwi_put_json_string(gwi_text *text, const char *string) {
    gwi_put(text, "\"");
    for (size_t size; *string; string += size ? size : 1) {
        uint32_t character = 0xFFFD;
        size = gwi_decode(string, 4, &character);
        if (character == '"' || character == '\\')
            gwi_putf(text, "\\%c", *string);
        else if (character == '\n' || character == '\t')
            gwi_put(text, character == '\n' ? "\\n" : "\\t");
        else if (size == 0 || gwi_is_control(character))
            gwi_putf(text, "\\u%04x", (unsigned)character);
        else
            gwi_put_bytes(text, string, size);
    }
    gwi_put(text, "\"");
}

static void put_member(gwi_text *text, const char *key, const char *value) {
    if (value) {
        gwi_putf(text, ",\"%s\":", key);
        gwi_put_json_string(text, value);
    }
}

static void put_aliases(gwi_text *text, const gwi_record *record, size_t depth) {
    const gwi_level *level = &record->level[depth];
    const gw_entry *entry = gw_entry_by_code((gw_api)level->api, level->code);
    const char *stored = gwi_record_field(record, depth, GWI_ALIASES);
    if (stored) {
        gwi_putf(text, ",\"aliases\":%s", stored);
    } else if (entry && entry->aliases[0]) {
        for (const char *const *alias = entry->aliases; *alias; alias++) {
            gwi_put(text, alias == entry->aliases ? ",\"aliases\":[" : ",");
            gwi_put_json_string(text, *alias);
        }
        gwi_put(text, "]");
    }
}

static void put_fact_object(gwi_text *text, const gwi_record *record, size_t depth) {
    bool any = false;
    for (gwi_item item = {0}; gwi_record_next(record, &item);) {
        if (item.depth != depth || !gwi_is_fact(item.kind))
            continue;
        gwi_put(text, any ? "," : ",\"facts\":{");
        any = true;
        gwi_put_json_string(text, item.key);
        gwi_put(text, ":");
        if (item.kind == GWI_FACT_JSON)
            gwi_put(text, item.value);
        else
            gwi_put_json_string(text, item.value);
    }
    gwi_put(text, any ? "}" : "");
}

/* Leaves the object open for its cause. */
static void open_object(gwi_text *text, const gwi_record *record, size_t depth) {
    const gwi_level *level = &record->level[depth];
    const char *name = gwi_record_field(record, depth, GWI_NAME);
    gwi_putf(text, "{\"format\":%d,\"api\":\"%s\",\"code\":%" PRId32, GWI_FORMAT,
             gw_api_name((gw_api)level->api), level->code);
    put_member(text, "name", name);
    put_aliases(text, record, depth);
    gwi_putf(text, ",\"failure\":%s", level->failed ? "true" : "false");
    put_member(text, "class", gw_class_name((gw_class)level->error_class));
    put_member(text, "recovery", gw_recovery_name((gw_recovery)level->recovery));
    if (level->code != 0 || name)
        put_member(text, "what", gwi_record_field(record, depth, GW_FIELD_WHAT));
    put_member(text, "fix", gwi_record_field(record, depth, GW_FIELD_FIX));
    put_member(text, "call", gwi_record_field(record, depth, GW_FIELD_CALL));
    put_member(text, "file", gwi_record_field(record, depth, GW_FIELD_FILE));
    if (level->line)
        gwi_putf(text, ",\"line\":%" PRIu32, level->line);
    put_member(text, "function", gwi_record_field(record, depth, GW_FIELD_FUNCTION));
    gwi_put(text, level->asynchronous ? ",\"asynchronous\":true" : "");
    put_member(text, "rule", gwi_record_field(record, depth, GW_FIELD_RULE));
    put_member(text, "why", gwi_record_field(record, depth, GW_FIELD_WHY));
    put_fact_object(text, record, depth);
    if (level->count)
        gwi_putf(text, ",\"count\":%" PRIu64, level->count);
    gwi_put(text, level->truncated ? ",\"truncated\":true" : "");
}

size_t gwi_to_json_with(gw_status status, const char *key, const char *json, char *out,
                        size_t capacity) {
    gwi_text text = gwi_text_in(out, capacity);
    gwi_lock(GWI_LOCK_STATE);
    const gwi_record *record = gwi_ring_view(status);
    for (size_t depth = 0; depth < record->levels; depth++) {
        gwi_put(&text, depth > 0 ? ",\"cause\":" : "");
        open_object(&text, record, depth);
    }
    for (size_t depth = 1; depth < record->levels; depth++)
        gwi_put(&text, "}");
    gwi_unlock(GWI_LOCK_STATE);
    if (key)
        gwi_putf(&text, ",\"%s\":%s", key, json);
    gwi_put(&text, "}");
    return gwi_finish(&text);
}

size_t gw_to_json(gw_status status, char *out, size_t capacity) {
    return gwi_to_json_with(status, NULL, NULL, out, capacity);
}

size_t gw_to_short_json(gw_status status, char *out, size_t capacity) {
    gwi_text text = gwi_text_in(out, capacity);
    const char *api = gw_api_name((gw_api)status.api);
    gwi_put(&text, "{");
    if (api && status.api != GW_API_CUDA)
        gwi_putf(&text, "\"api\":\"%s\",", api);
    gwi_putf(&text, "\"code\":%" PRId32 "}", status.code);
    return gwi_finish(&text);
}
