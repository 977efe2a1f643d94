/* Compilers' logs: kept whole beside the record, with the first error as the reason. */
#include "error/log.h"

#include "base/ascii.h"
#include "error/driver.h"
#include "error/platform.h"
#include "error/ring.h"
#include "error/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool word_at(const char *line, size_t at, size_t length, const char *word) {
    size_t size = strlen(word);
    if (at + size > length || (at > 0 && line[at - 1] != ' ' && line[at - 1] != ':'))
        return false;
    for (size_t i = 0; i < size; i++) {
        if (gwi_lower(line[at + i]) != word[i])
            return false;
    }
    /* "error: ", "error #20: ", "error   : " or "ERROR 4 in ...", and no name in quoted source. */
    size_t next = at + size;
    while (next < length && line[next] == ' ')
        next++;
    return next < length && (line[next] == ':' || line[next] == '#' ||
                             (at == 0 && next > size && gwi_is_digit(line[next])));
}

static bool reports_error(const char *line, size_t length) {
    if (*line == ' ' || *line == '\t') /* compilers indent the source that they quote */
        return false;
    for (size_t at = 0; at < length; at++) {
        if (word_at(line, at, length, "warning") || word_at(line, at, length, "note"))
            return false;
        if (word_at(line, at, length, "error") || word_at(line, at, length, "fatal"))
            return true;
    }
    return false;
}

/* Older clang does not indent the source that it quotes, but puts a caret under it. */
static bool is_underlined(const char *line_end) {
    const char *next = line_end + (*line_end == '\r');
    next += *next == '\n';
    size_t length = strcspn(next, "\r\n");
    return strspn(next, " \t~^") == length && memchr(next, '^', length);
}

const char *gwi_first_error(const char *log, size_t *length) {
    for (const char *line = log; *line; line += strspn(line, "\r\n")) {
        *length = strcspn(line, "\r\n");
        if (reports_error(line, *length) && !is_underlined(line + *length))
            return line;
        line += *length;
    }
    return NULL;
}

#define ADVICE_TO_FETCH " (get it with `"

/* The catalogue's fixes say how to fetch the log, which a record that has it can do without. */
static void drop_advice_to_fetch(gw_status status) {
    char fix[GWI_MAX_TEXT + 1];
    gw_get(status, GW_FIELD_FIX, fix, sizeof fix);
    const char *start = strstr(fix, ADVICE_TO_FETCH);
    const char *end = start ? strchr(start, ')') : NULL;
    if (end)
        gw_set(status, GW_FIELD_FIX, "%.*s%s", (int)(start - fix), fix, end + 1);
}

bool gwi_is_usual_fix(gw_status status, const char *fix) {
    const gw_entry *entry = gw_entry_by_code((gw_api)status.api, status.code);
    const char *start = entry && entry->fix ? strstr(entry->fix, ADVICE_TO_FETCH) : NULL;
    const char *end = start ? strchr(start, ')') : NULL;
    return end && strncmp(fix, entry->fix, (size_t)(start - entry->fix)) == 0 &&
           strcmp(fix + (start - entry->fix), end + 1) == 0;
}

gw_status gw_set_log(gw_status status, const char *log) {
    if (!log || log[strspn(log, " \r\n")] == '\0' || status.ticket_ == 0)
        return status;
    size_t length;
    const char *first = gwi_first_error(log, &length);
    size_t enough = GWI_MAX_TEXT + 4; /* more than is kept, so that a cut is marked */
    if (first)
        gw_set(status, GW_FIELD_WHY, "%.*s", (int)(length < enough ? length : enough), first);
    drop_advice_to_fetch(status);
    gw_set_fact(status, GWI_BUILD_LOG, log);

    size_t size = strlen(log) + 1;
    char *copy = malloc(size);
    gwi_watch_for_unloading();
    if (copy)
        memcpy(copy, log, size);
    gwi_lock(GWI_LOCK_STATE);
    char **kept = gwi_ring_log(status);
    char *spare = kept ? *kept : copy;
    if (kept)
        *kept = copy;
    gwi_unlock(GWI_LOCK_STATE);
    free(spare);
    return status;
}

gw_status gw_fetch_log(gw_status status, void *program) {
    int saved_errno = errno;
    char *log = NULL;
    if (program && gw_failed(status) && gwi_driver.build_log)
        log = gwi_driver.build_log(status, program);
    gw_set_log(status, log);
    free(log);
    errno = saved_errno;
    return status;
}

size_t gw_log(gw_status status, char *out, size_t capacity) {
    gwi_text text = gwi_text_in(out, capacity);
    gwi_lock(GWI_LOCK_STATE);
    char **kept = gwi_ring_log(status);
    const char *log =
        kept && *kept ? *kept : gwi_record_fact(gwi_ring_view(status), 0, GWI_BUILD_LOG);
    gwi_put(&text, log ? log : "");
    gwi_unlock(GWI_LOCK_STATE);
    return gwi_finish(&text);
}
