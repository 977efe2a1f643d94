#include "error/handler.h"

#include <gpuwhy/handler.h>
#include <gpuwhy/record.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "error/driver.h"
#include "error/format.h"
#include "error/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static gw_handler process_handler = {gw_handler_print, NULL};
static GWI_THREAD_LOCAL gw_handler thread_handler;
static GWI_THREAD_LOCAL bool in_handler;
static gw_thrower_ *throwers;

/* Holds the JSON of a full record in which every byte needs an escape. Needs GWI_LOCK_OUTPUT. */
static char buffer[8 * sizeof(gw_record)];

gw_handler gw_set_handler(gw_handler_function function, void *user) {
    gwi_lock(GWI_LOCK_STATE);
    gw_handler before = process_handler;
    process_handler = function ? (gw_handler){function, user} : (gw_handler){gw_handler_print, 0};
    gwi_unlock(GWI_LOCK_STATE);
    return before;
}

gw_handler gw_set_thread_handler(gw_handler_function function, void *user) {
    gw_handler before = thread_handler;
    thread_handler = (gw_handler){function, user};
    return before;
}

/* The oldest comes first: the program's own type outlives a plug-in's. */
void gw_add_thrower_(gw_thrower_ *thrower) {
    gwi_lock(GWI_LOCK_STATE);
    gw_thrower_ **link = &throwers;
    while (*link)
        link = &(*link)->next;
    *link = thrower;
    gwi_unlock(GWI_LOCK_STATE);
}

void gw_remove_thrower_(gw_thrower_ *thrower) {
    gwi_lock(GWI_LOCK_STATE);
    gw_thrower_ **link = &throwers;
    while (*link && *link != thrower)
        link = &(*link)->next;
    if (*link)
        *link = thrower->next;
    gwi_unlock(GWI_LOCK_STATE);
}

gw_throw_function_ gw_find_thrower_(gw_status status) {
    gwi_lock(GWI_LOCK_STATE);
    const gw_thrower_ *thrower = throwers;
    while (thrower && !gw_is(status, thrower->api, thrower->code))
        thrower = thrower->next;
    gw_throw_function_ function = thrower ? thrower->function : NULL;
    gwi_unlock(GWI_LOCK_STATE);
    return function;
}

static void leave_handler(const gw_handler *handler) {
    (void)handler;
    in_handler = false;
}

static bool write_buffer(FILE *stream) {
    size_t length = strlen(buffer);
    buffer[length] = '\n';
    return gwi_write_at_once(stream, buffer, length + 1);
}

/* The command only counts a failure's repeats, so the same additions are not printed again. */
static bool is_repeat(gw_status failure, const char *text) {
    static uint64_t printed[64];
    uint64_t hash = gwi_hash_text(GWI_HASH_START, text) + (uint32_t)failure.code;
    uint64_t *slot = &printed[hash % GWI_COUNT(printed)], before = *slot;
    *slot = hash;
    return hash == before;
}

/* Under `gpuwhy run`, stands in for a handler that would print a failure a second time. It prints
 * only what the command could not know. Returns false if the handler is to run. */
static bool add_to_shown_record(gw_status failure, gw_handler handler) {
    gwi_shown shown;
    if ((handler.function != gw_handler_print && handler.function != gw_handler_abort) ||
        (handler.user && handler.user != stderr) || !gwi_driver.recall ||
        !gwi_driver.recall(failure, &shown))
        return false;
    gwi_style style = {.colour = gwi_wants_colour(stderr)};
    int cancel_state = gwi_begin_output(stderr);
    if (gwi_format_additions(failure, &shown, "gpuwhy: the program adds", style, buffer,
                             sizeof buffer) > 0 &&
        !is_repeat(failure, buffer))
        write_buffer(stderr);
    gwi_end_output(stderr, cancel_state);
    if (handler.function == gw_handler_abort)
        abort();
    return true;
}

void gwi_run_handler(gw_status failure) {
    if (in_handler) {
        gw_handler_print(failure, NULL);
        return;
    }
    gwi_lock(GWI_LOCK_STATE);
    GWI_ON_LEAVING(leave_handler)
    gw_handler handler = thread_handler.function ? thread_handler : process_handler;
    gwi_unlock(GWI_LOCK_STATE);

    in_handler = true;
    if (!add_to_shown_record(failure, handler))
        handler.function(failure, handler.user);
    leave_handler(&handler);
    /* A failure of the handler's own must not hide this one. It may still clear the status. */
    if (gw_failed(gw_last()))
        gw_set_last(failure);
}

gw_status(gw_check_last)(void) {
    gw_status status = gw_last();
    int saved_errno = errno;
    if (gw_failed(status))
        gwi_run_handler(status);
    errno = saved_errno;
    return status;
}

/* Returns whether all of it was written, and leaves the reason in errno if not. */
static bool write_to(gw_status status, FILE *stream, bool as_json) {
    gwi_style style = {.colour = !as_json && gwi_wants_colour(stream)};

    int cancel_state = gwi_begin_output(stream);
    if (as_json)
        gw_to_json(status, buffer, sizeof buffer);
    else
        gwi_format(status, style, buffer, sizeof buffer);
    bool written = write_buffer(stream);
    int error = errno;
    gwi_end_output(stream, cancel_state);
    errno = error;
    return written;
}

/* A handler returns nothing, so standard error is the only place left to say that it failed. */
static void write_record(gw_status status, FILE *stream, bool as_json) {
    if (write_to(status, stream ? stream : stderr, as_json) || !stream || stream == stderr)
        return;
    fprintf(stderr,
            "gpuwhy: the handler's stream could not be written: %s. Give it one that is open for "
            "writing and has room. The record follows.\n",
            strerror(errno));
    write_to(status, stderr, as_json);
}

void gw_handler_print(gw_status status, void *stream) {
    write_record(status, stream, false);
}

void gw_handler_json(gw_status status, void *stream) {
    write_record(status, stream, true);
}

void gw_handler_abort(gw_status status, void *stream) {
    gw_handler_print(status, stream);
    abort();
}

void gw_handler_silent(gw_status status, void *unused) {
    (void)status;
    (void)unused;
}
