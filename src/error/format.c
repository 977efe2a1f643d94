#include "error/format.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "catalog/apis.h"
#include "error/call.h"
#include "error/log.h"
#include "error/platform.h"
#include "error/ring.h"
#include "error/status.h"
#include "error/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define YELLOW "\033[1;33m"
#define BOLD "\033[1m"
#define PLAIN "\033[0m"
#define MARGIN "        "

enum {
    LONGEST_HEADLINE_CALL = 60,
    LONGEST_LISTED_FACT = 60
};

typedef struct page {
    gwi_text text;
    gwi_style style;
    const gwi_record *record;
    size_t depth;
    const gwi_shown *shown; /* what is to be left out, or NULL */
} page;

static const char *field_of(const page *out, unsigned kind) {
    return gwi_record_field(out->record, out->depth, kind);
}

static void put_coloured(page *out, const char *colour, const char *string) {
    gwi_put(&out->text, out->style.colour ? colour : "");
    gwi_put_visible(&out->text, string, strlen(string));
    gwi_put(&out->text, out->style.colour ? PLAIN : "");
}

static void start_line(page *out, const char *label) {
    gwi_put(&out->text, "\n  ");
    put_coloured(out, strcmp(label, "fix:") == 0 ? GREEN : BOLD, label);
    gwi_put(&out->text, &MARGIN[2 + (strlen(label) < 5 ? strlen(label) : 5)]);
}

/* How much of a line fits the width, ending before a space. */
static size_t fitting(const char *line, size_t length, size_t width) {
    if (width == 0 || length <= width)
        return length;
    for (size_t end = width; end > 0; end--) {
        if (line[end] == ' ')
            return end;
    }
    return strcspn(line, " \n");
}

/* Every further line is indented, so that no text can pose as a line of the record. */
static void put_lines(page *out, const char *value, bool wrap) {
    size_t width = wrap && out->style.columns > 40 ? out->style.columns - sizeof MARGIN : 0;
    for (;;) {
        /* Only the first line is prose: what follows it is quoted source. */
        size_t whole = strcspn(value, "\n");
        size_t length = fitting(value, whole, width);
        width = length == whole ? 0 : width;
        bool crlf = length > 0 && value[length - 1] == '\r' && value[length] == '\n';
        gwi_put_visible(&out->text, value, length - crlf);
        value += length;
        if (value[strspn(value, " \r\n")] == '\0')
            return;
        value++;
        gwi_put(&out->text, *value == '\n' ? "\n" : "\n" MARGIN);
    }
}

static void put_line(page *out, const char *label, const char *value) {
    if (value) {
        start_line(out, label);
        put_lines(out, value, true);
    }
}

static void put_callee(page *out, const char *call) {
    size_t length;
    const char *name = gwi_callee_name(call, &length);
    if (name)
        gwi_put_bytes(&out->text, name, length);
    else
        gwi_put(&out->text, "a call");
}

static bool has_severity(const page *out, const char *wanted) {
    const char *severity = gwi_record_fact(out->record, out->depth, "severity");
    return severity && strcmp(severity, wanted) == 0;
}

static void put_headline(page *out, const gwi_level *level) {
    const char *call = field_of(out, GW_FIELD_CALL);
    const char *name = field_of(out, GWI_NAME);
    bool long_call = call && strlen(call) > LONGEST_HEADLINE_CALL;
    bool warns = has_severity(out, "warning"), probes = has_severity(out, "probe");
    const char *lead = warns ? "warning:" : probes ? "probe:" : level->failed ? "error:" : "ok:";
    put_coloured(out,
                 warns || probes ? YELLOW
                 : level->failed ? RED
                                 : GREEN,
                 out->depth > 0 ? "caused by:" : lead);
    gwi_put(&out->text, " ");
    if (long_call)
        put_callee(out, call);
    else if (call)
        gwi_put_visible(&out->text, call, strlen(call));
    if (call)
        gwi_put(&out->text, level->api == GW_API_JOB ? ": " /* the call itself did not fail */
                            : warns                  ? " risks "
                            : level->failed          ? " failed: "
                                                     : " returned ");
    put_coloured(out, BOLD, name ? name : level->code ? "unknown status" : "success");

    bool hex = gwi_api((gw_api)level->api)->hex && level->code > 0xFFFF;
    gwi_putf(&out->text, " (%s ", gw_api_name((gw_api)level->api));
    gwi_putf(&out->text, hex ? "0x%" PRIx32 ")" : "%" PRId32 ")", level->code);
    if (level->count > 1)
        gwi_putf(&out->text, ", %" PRIu64 " times", level->count);
    if (long_call) {
        start_line(out, "call:");
        put_lines(out, call, false);
    }
}

static void put_place(page *out, const gwi_level *level) {
    const char *file = field_of(out, GW_FIELD_FILE);
    const char *function = field_of(out, GW_FIELD_FUNCTION);
    if (!file && !function)
        return;
    start_line(out, "at:");
    if (file)
        gwi_put_visible(&out->text, file, strlen(file));
    if (file && level->line)
        gwi_putf(&out->text, ":%" PRIu32, level->line);
    if (function) {
        gwi_put(&out->text, file ? " in " : "");
        gwi_put_visible(&out->text, function, strlen(function));
    }
}

static bool quotes(const char *prose, const char *value) {
    size_t length = strlen(value);
    for (const char *at = prose; at && length && (at = strstr(at, value)); at++) {
        if ((at == prose || !gwi_is_identifier(at[-1])) && !gwi_is_identifier(at[length]))
            return true;
    }
    return false;
}

static bool is_log(const char *key) {
    size_t length = strlen(key);
    return length >= 4 && strcmp(key + length - 4, "_log") == 0;
}

/* The core gives its own facts in the reason, with sizes rounded. JSON has the exact numbers. */
static bool is_said_in_words(const char *why, const gwi_item *fact) {
    static const char *const sizes[] = {"requested", "free", "total", "reclaimed"};
    for (size_t i = 0; i < GWI_COUNT(sizes); i++) {
        if (strcmp(fact->key, sizes[i]) == 0)
            return gwi_is_digit(*fact->value) &&
                   quotes(why, gwi_size(strtoull(fact->value, NULL, 10)).text);
    }
    return strcmp(fact->key, "reclaim_steps") == 0 && quotes(why, fact->value);
}

static bool is_quoted(const page *out, const char *value) {
    return quotes(field_of(out, GW_FIELD_WHY), value) || quotes(field_of(out, GW_FIELD_FIX), value);
}

/* Prose gives a shape's sizes in its own way, such as 8 x 8. */
static bool are_sizes_quoted(const page *out, const char *array) {
    for (const char *at = array + 1;; at++) {
        char size[24];
        size_t digits = strspn(at, "0123456789");
        if (digits >= sizeof size)
            return false;
        memcpy(size, at, digits);
        size[digits] = '\0';
        at += digits;
        if (!is_quoted(out, size))
            return false;
        if (*at != ',')
            return *at == ']';
    }
}

static bool was_shown(const page *out, const char *bytes, size_t length) {
    for (size_t at = 0; out->shown && at + length <= out->shown->size; at++) {
        if (memcmp(out->shown->words + at, bytes, length) == 0)
            return true;
    }
    return false;
}

/* A rule's reason and fix already quote most of its facts. */
static bool worth_showing(const page *out, const gwi_item *fact) {
    if (fact->depth != out->depth || !gwi_is_fact(fact->kind) ||
        was_shown(out, fact->key, strlen(fact->key) + strlen(fact->value) + 2))
        return false;
    /* The watcher has read the same log, and has put what matters of it into its reason. */
    if (out->shown && out->shown->words && strcmp(fact->key, "driver_log") == 0)
        return false;
    const char *why = field_of(out, GW_FIELD_WHY);
    if (is_log(fact->key))
        return !why || strncmp(why, fact->value, strlen(why)) != 0 ||
               fact->value[strlen(why) + strspn(fact->value + strlen(why), "\r\n")] != '\0';
    bool in_headline = strcmp(fact->key, "severity") == 0 &&
                       (has_severity(out, "warning") || has_severity(out, "probe"));
    if (in_headline || is_said_in_words(why, fact))
        return false;
    if (!field_of(out, GW_FIELD_RULE))
        return true;
    bool is_array = fact->kind == GWI_FACT_JSON && fact->value[0] == '[';
    return !(is_array ? are_sizes_quoted(out, fact->value) : is_quoted(out, fact->value));
}

static void put_facts(page *out) {
    bool listing = false;
    for (gwi_item fact = {0}; gwi_record_next(out->record, &fact);) {
        if (is_log(fact.key) || !worth_showing(out, &fact))
            continue;
        bool is_short = strlen(fact.value) <= LONGEST_LISTED_FACT;
        if (listing && is_short)
            gwi_put(&out->text, ", ");
        else
            start_line(out, "with:");
        listing = is_short;
        gwi_put_visible(&out->text, fact.key, strlen(fact.key));
        gwi_put(&out->text, " = ");
        put_lines(out, fact.value, false);
    }
    for (gwi_item fact = {0}; gwi_record_next(out->record, &fact);) {
        if (is_log(fact.key) && worth_showing(out, &fact)) {
            start_line(out, "log:");
            put_lines(out, fact.value, false);
        }
    }
}

/* Only the recoveries that a fix does not imply. */
static const char *next_step(const gwi_level *level) {
    switch (level->recovery) {
    case GW_RECOVERY_RETRY:
        return "the same call may succeed later";
    case GW_RECOVERY_RECLAIM:
        return "the same call may succeed once memory has been freed";
    case GW_RECOVERY_NEW_CONTEXT:
        return "work can go on only with a new context, device or communicator";
    case GW_RECOVERY_NEW_PROCESS:
        return level->api == GW_API_JOB ? NULL /* its process has ended */
                                        : "work on the GPU can go on only in a new process";
    case GW_RECOVERY_RESET_GPU:
        return "the GPU needs a reset, or the machine a reboot";
    default:
        return NULL;
    }
}

static void put_failure(page *out) {
    const gwi_level *level = &out->record->level[out->depth];
    put_headline(out, level);
    put_place(out, level);
    if (level->code != 0 || field_of(out, GWI_NAME))
        put_line(out, "what:", field_of(out, GW_FIELD_WHAT));
    put_line(out, "why:", field_of(out, GW_FIELD_WHY));
    if (level->asynchronous)
        put_line(out, "note:",
                 "this status is asynchronous: it may come from any work queued since the last "
                 "good synchronisation, and this call may only have noticed it");
    put_facts(out);
    put_line(out, "fix:", field_of(out, GW_FIELD_FIX));
    put_line(out, "next:", next_step(level));
    if (level->truncated)
        put_line(out, "note:", "some details were too long, or too old, to be kept");
}

size_t gwi_format(gw_status status, gwi_style style, char *text, size_t capacity) {
    gwi_lock(GWI_LOCK_STATE);
    page out = {gwi_text_in(text, capacity), style, gwi_ring_view(status), 0, NULL};
    for (; out.depth < out.record->levels; out.depth++) {
        gwi_put(&out.text, out.depth > 0 ? "\n" : "");
        put_failure(&out);
    }
    gwi_unlock(GWI_LOCK_STATE);
    return gwi_finish(&out.text);
}

/* Only a field that was set: the catalogue's words add nothing. */
static void put_new_field(page *out, const char *label, gw_field field) {
    for (gwi_item it = {0}; gwi_record_next(out->record, &it);) {
        if (it.depth == 0 && it.kind == field && !was_shown(out, it.value, strlen(it.value)) &&
            !gwi_is_usual_fix(gwi_status_of(out->record->level), it.value))
            put_line(out, label, it.value);
    }
}

size_t gwi_format_additions(gw_status status, const gwi_shown *shown, const char *lead,
                            gwi_style style, char *text, size_t capacity) {
    gwi_lock(GWI_LOCK_STATE);
    page out = {gwi_text_in(text, capacity), style, gwi_ring_view(status), 0, shown};
    const gwi_level *level = out.record->level;
    gwi_putf(&out.text, "%s to the record of %s:", lead, *shown->call ? shown->call : "this call");
    size_t bare = out.text.length;
    if (level->line != shown->line)
        put_place(&out, level);
    put_new_field(&out, "what:", GW_FIELD_WHAT);
    put_new_field(&out, "why:", GW_FIELD_WHY);
    put_facts(&out);
    put_new_field(&out, "fix:", GW_FIELD_FIX);
    out.shown = NULL;
    /* A fault that the check has linked to its echo was shown when it happened. */
    while (++out.depth < out.record->levels && !gwi_poisons(gwi_status_of(&level[out.depth]))) {
        gwi_put(&out.text, "\n");
        put_failure(&out);
    }
    gwi_unlock(GWI_LOCK_STATE);
    return gwi_finish(&out.text) > bare ? out.text.length : 0;
}

size_t gw_format(gw_status status, char *text, size_t capacity) {
    return gwi_format(status, (gwi_style){0}, text, capacity);
}
