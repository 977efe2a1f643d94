#include "error/record.h"

#include "catalog/apis.h"
#include "error/text.h"

#include <string.h>

_Static_assert(sizeof(gwi_record) == sizeof(gw_record), "gw_save copies one into the other");

#define RECORD_MAGIC (0x67777200u + GWI_FORMAT)
#define CUT_MARK "[...]"
#define REPLACEMENT "\xEF\xBF\xBD"

enum {
    ITEM_HEAD = 4,
    MARK_LENGTH = sizeof CUT_MARK - 1
};

gwi_level gwi_level_of(gw_api api, int32_t code) {
    gwi_level level = {.api = (uint8_t)api, .code = code};
    const gw_entry *entry = gw_entry_by_code(api, code);
    if (entry) {
        level.failed = entry->failure;
        level.error_class = (uint8_t)entry->error_class;
        level.recovery = (uint8_t)entry->recovery;
        return level;
    }
    level.failed = code < 0 || (code > 0 && !gwi_api(api)->positive_is_success);
    level.error_class = code == 0 ? GW_CLASS_OK : GW_CLASS_UNKNOWN;
    level.recovery = level.failed ? GW_RECOVERY_UNKNOWN : GW_RECOVERY_NONE;
    return level;
}

void gwi_record_start(gwi_record *record, gwi_level level) {
    record->magic = RECORD_MAGIC;
    record->levels = 1;
    record->used = 0;
    record->level[0] = level;
}

size_t gwi_record_size(const gwi_record *record) {
    return offsetof(gwi_record, items) + record->used;
}

static size_t item_size(const char *head) {
    return (unsigned char)head[2] | (size_t)(unsigned char)head[3] << 8;
}

bool gwi_record_next(const gwi_record *record, gwi_item *item) {
    if (item->end >= record->used)
        return false;
    const char *head = record->items + item->end;
    item->kind = (unsigned char)head[0];
    item->depth = (unsigned char)head[1];
    item->key = head + ITEM_HEAD;
    item->value = item->key + (*item->key ? strlen(item->key) : 0) + 1;
    item->end += item_size(head);
    return true;
}

static bool find_item(const gwi_record *record, size_t depth, unsigned kind, const char *key,
                      gwi_item *item) {
    for (*item = (gwi_item){0}; gwi_record_next(record, item);) {
        if (item->depth == depth &&
            (gwi_is_fact(kind) ? gwi_is_fact(item->kind) && strcmp(item->key, key) == 0
                               : item->kind == kind))
            return true;
    }
    return false;
}

const char *gwi_record_field(const gwi_record *record, size_t depth, unsigned kind) {
    gwi_item item;
    if (find_item(record, depth, kind, "", &item) && *item.value)
        return item.value;
    if (kind != GWI_NAME && kind != GW_FIELD_WHAT && kind != GW_FIELD_FIX)
        return NULL;

    const gwi_level *level = &record->level[depth];
    const gw_entry *entry = gw_entry_by_code((gw_api)level->api, level->code);
    if (kind == GWI_NAME)
        return entry ? entry->name : NULL;
    if (kind == GW_FIELD_WHAT)
        return entry ? entry->what : "this number is unknown to this release of gpuwhy";
    if (kind == GW_FIELD_FIX && entry)
        return *entry->fix ? entry->fix : NULL;
    if (kind == GW_FIELD_FIX && level->failed)
        return "look the number up in the header of the library's release that returned it, and "
               "make sure that it is a status of this API";
    return NULL;
}

const char *gwi_record_fact(const gwi_record *record, size_t depth, const char *key) {
    gwi_item item;
    return find_item(record, depth, GWI_FACT_TEXT, key, &item) ? item.value : NULL;
}

static void remove_item(gwi_record *record, gwi_item *item) {
    size_t start = (size_t)(item->key - ITEM_HEAD - record->items);
    memmove(record->items + start, record->items + item->end, record->used - item->end);
    record->used = (uint16_t)(record->used - (item->end - start));
    item->end = start;
}

/* Copies at most `room` bytes, with U+FFFD for each invalid byte. Says whether all of it fitted. */
static bool copy_as_utf8(char *to, size_t room, const char *from, size_t *written) {
    size_t length = 0;
    while (*from) {
        if ((unsigned char)*from < 0x80 && length < room) {
            to[length++] = *from++;
            continue;
        }
        uint32_t character;
        size_t size = gwi_decode(from, 4, &character); /* stops at the closing NUL */
        size_t stored = size ? size : sizeof REPLACEMENT - 1;
        if (length + stored > room)
            break;
        memcpy(to + length, size ? from : REPLACEMENT, stored);
        length += stored;
        from += size ? size : 1;
    }
    *written = length;
    return *from == '\0';
}

/* Writes at most `room` bytes and a NUL. Returns the bytes used, or 0 if not even the mark fits. */
static size_t store_text(char *to, size_t room, const char *from, bool *cut) {
    size_t length;
    if (!copy_as_utf8(to, room, from, &length)) {
        *cut = true;
        if (room < MARK_LENGTH)
            return 0;
        copy_as_utf8(to, room - MARK_LENGTH, from, &length);
        memcpy(to + length, CUT_MARK, MARK_LENGTH);
        length += MARK_LENGTH;
    }
    to[length] = '\0';
    return length + 1;
}

static bool append_item(gwi_record *record, size_t depth, unsigned kind, const char *key,
                        const char *value) {
    char *head = record->items + record->used;
    size_t left = sizeof record->items - record->used;
    size_t before = ITEM_HEAD + strlen(key) + 1;
    size_t stored = 0;
    bool cut = left <= before;
    if (!cut) {
        size_t room = left - before - 1;
        stored = store_text(head + before, room < GWI_MAX_TEXT ? room : GWI_MAX_TEXT, value, &cut);
    }
    record->level[depth].truncated |= cut;
    /* Part of a JSON value is not JSON: a fact goes on as text, and aliases are dropped. */
    if (stored == 0 || (cut && kind == GWI_ALIASES))
        return false;

    head[0] = (char)(cut && kind == GWI_FACT_JSON ? GWI_FACT_TEXT : kind);
    head[1] = (char)depth;
    head[2] = (char)((before + stored) & 0xFF);
    head[3] = (char)((before + stored) >> 8);
    memcpy(head + ITEM_HEAD, key, before - ITEM_HEAD);
    record->used = (uint16_t)(record->used + before + stored);
    return true;
}

bool gwi_record_set(gwi_record *record, size_t depth, unsigned kind, const char *key,
                    const char *value) {
    char kept_key[GWI_MAX_KEY + 1];
    bool cut = false;
    store_text(kept_key, GWI_MAX_KEY, key, &cut);
    record->level[depth].truncated |= cut;

    gwi_item old;
    if (find_item(record, depth, kind, kept_key, &old))
        remove_item(record, &old);
    return append_item(record, depth, kind, kept_key, value);
}

void gwi_record_chain(gwi_record *record, size_t keep, const gwi_record *from, size_t first) {
    for (gwi_item item = {0}; gwi_record_next(record, &item);) {
        if (item.depth >= keep)
            remove_item(record, &item);
    }
    /* A chain that is too long loses its newest causes: the first failure matters most. */
    for (; keep + from->levels - first > GWI_MAX_CAUSES + 1; first++)
        record->level[0].truncated = true;

    record->levels = (uint16_t)(keep + from->levels - first);
    memcpy(&record->level[keep], &from->level[first], (from->levels - first) * sizeof(gwi_level));
    for (gwi_item item = {0}; gwi_record_next(from, &item);) {
        if (item.depth >= first)
            append_item(record, item.depth - first + keep, item.kind, item.key, item.value);
    }
}

static bool level_valid(const gwi_level *level) {
    return gw_api_name((gw_api)level->api) && gw_class_name((gw_class)level->error_class) &&
           level->recovery <= GW_RECOVERY_RESET_GPU && level->failed <= 1;
}

static bool item_valid(const gwi_record *record, const char *head, size_t left) {
    if (left < ITEM_HEAD + 2 || item_size(head) < ITEM_HEAD + 2 || item_size(head) > left)
        return false;
    bool is_json = head[0] == GWI_FACT_JSON || head[0] == GWI_ALIASES;
    size_t ends = 0;
    size_t size = 1;
    for (size_t at = ITEM_HEAD; size && at < item_size(head); at += size) {
        uint32_t character = 0;
        size = gwi_decode(head + at, item_size(head) - at, &character);
        if (character == 0)
            ends++;
        else if (is_json && ends == 1 && (character < ' ' || character > '~'))
            return false;
    }
    if (!size || ends != 2 || head[item_size(head) - 1] != '\0')
        return false;
    const char *key = head + ITEM_HEAD;
    return (unsigned char)head[1] < record->levels && strlen(key) <= GWI_MAX_KEY &&
           strlen(key + strlen(key) + 1) <= GWI_MAX_TEXT;
}

bool gwi_record_valid(const gwi_record *record) {
    if (record->magic != RECORD_MAGIC || record->levels == 0 ||
        record->levels > GWI_MAX_CAUSES + 1 || record->used > sizeof record->items)
        return false;
    for (size_t depth = 0; depth < record->levels; depth++) {
        if (!level_valid(&record->level[depth]))
            return false;
    }
    for (size_t at = 0; at < record->used; at += item_size(record->items + at)) {
        if (!item_valid(record, record->items + at, record->used - at))
            return false;
    }
    return true;
}
