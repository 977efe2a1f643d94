#include "run/held.h"

#include "base/patterns.h"
#include "error/status.h"
#include "run/exception.h"
#include "watch/frames.h"

#include <stdlib.h>
#include <sys/wait.h>

static int by_order(const void *left, const void *right) {
    uint64_t one = (*(gwi_held *const *)left)->order, other = (*(gwi_held *const *)right)->order;
    return (one > other) - (one < other);
}

static size_t list_in_order(gwi_process *process, gwi_held **list) {
    size_t count = 0;
    for (gwi_held *it = process->facts.held; it < process->facts.held + GWI_MOST_HELD; it++) {
        if (it->note)
            list[count++] = it;
    }
    qsort(list, count, sizeof(gwi_held *), by_order);
    return count;
}

void gwi_settle_held_before(gwi_notes *notes, gwi_process *process, uint64_t time) {
    gwi_held *list[GWI_MOST_HELD];
    for (size_t i = 0, count = list_in_order(process, list); i < count; i++) {
        gwi_ref note = list[i]->note;
        unsigned hold = list[i]->hold;
        uint64_t times = list[i]->times;
        if (hold < GWI_UNLESS_FATAL && list[i]->at < time &&
            atomic_compare_exchange_strong(&list[i]->note, &note, 0))
            gwi_tally_note(notes, note, hold == GWI_UNLESS_REDONE ? GWI_CHARGED : GWI_EXCUSED,
                           times);
    }
}

typedef enum evidence {
    NONE,
    TIMING,
    EXCEPTION
} evidence;

/* How a process has ended. */
typedef struct ending {
    gwi_site exception; /* its text is empty if none is known */
    uint64_t time;
    bool has_crashed;
} ending;

typedef struct suspect {
    const gwi_note *note;
    gw_status status; /* success if it cannot be read */
    bool is_search, is_recent, has_python;
    evidence found;
} suspect;

/* The exception must have passed through the user's line that led to the call. A worker thread of
 * the library has no such line, and then the failure must be recent. */
static bool has_passed_through(const gwi_site *exception, const gwi_site *site, bool is_recent) {
    gwi_frame own;
    if (!gwi_find_own_python_frame(site->frames, &own))
        return is_recent;
    for (gwi_frame it = {.next = exception->frames}; gwi_next_frame(&it);) {
        if (strcmp(it.head, own.head) == 0 && strcmp(it.path, own.path) == 0)
            return true;
    }
    return false;
}

/* After a failed start each call of the runtime is noted, also one that only reads a status. */
static bool only_reads_a_status(gw_status status) {
    static const char *const readers[] = {"cudaGetError*", "cuda*LastError", NULL};
    char call[64];
    gw_get(status, GW_FIELD_CALL, call, sizeof call);
    return gwi_matches_any(call, readers);
}

static suspect examine(gwi_notes *notes, const gwi_held *held, const ending *end) {
    static gwi_site site;
    gwi_ref ref = held->note;
    suspect it = {.note = gwi_block_at(&notes->memory, ref, sizeof *it.note),
                  .status = gwi_read_note(notes, ref, &site)};
    if (!it.note || !gw_failed(it.status) ||
        (it.note->is_failed_start && only_reads_a_status(it.status)))
        return (suspect){0};
    const char *words = end->exception.text;
    it.is_search = it.note->severity >= GWI_PROBE;
    it.is_recent = held->hold != GWI_OUTLIVED && end->time < held->at + GWI_HOLD_MS;
    it.has_python = *site.frames == 'P';
    /* Work that has been done since may have been no more than the clean-up. */
    bool is_old = held->hold == GWI_OUTLIVED &&
                  (it.note->lacked_memory || end->time >= held->at + GWI_HOLD_MS);
    if (!*words)
        it.found = it.is_recent && !it.note->is_routine ? TIMING : NONE;
    else if (!gwi_tells_of(words, it.status, it.note, is_old))
        it.found = NONE;
    else if (has_passed_through(&end->exception, &site, it.is_recent))
        it.found = EXCEPTION;
    else if (it.is_search && it.is_recent && gwi_mentions_a_gpu(words))
        it.found = TIMING; /* the program has complained in words of its own */
    return it;
}

static void keep_as_last_probe(gwi_notes *notes, const suspect *it) {
    notes->findings->last_probe = gwi_add_finding(notes->findings, it->status, GWI_PROBE, 0);
}

/* Python may have caught any exception and then exited, as a worker of multiprocessing does. */
static void blame(gwi_notes *notes, const suspect *it, const ending *end) {
    if (it->found == TIMING && (it->is_search || (it->has_python && !end->has_crashed))) {
        keep_as_last_probe(notes, it);
        return;
    }
    if (it->note->is_library_call)
        gwi_add_why(it->status,
                    it->found == EXCEPTION
                        ? "a library made this call, and passed the failure on in the "
                          "exception that ended the process"
                        : "a library made this call, and it is the likely cause, since the "
                          "process failed right after it");
    gwi_add_finding(notes->findings, it->status, it->is_search ? GWI_ERROR : it->note->severity, 1);
}

/* A library may have survived others at the same line, so only the last is blamed. A warning counts
 * only for a crash: it may be from the clean-up after the real failure. */
static void blame_the_last(gwi_notes *notes, gwi_held **list, size_t count, const ending *end) {
    while (count-- > 0) {
        suspect it = examine(notes, list[count], end);
        if (it.found != NONE && (it.note->severity != GWI_WARNING || end->has_crashed)) {
            blame(notes, &it, end);
            return;
        }
        if (it.note &&
            (*end->exception.text ? gwi_mentions_a_gpu(end->exception.text) : !it.is_search))
            notes->findings->withheld_any = true;
    }
}

/* What followed such a failure may have been its retry, or another allocation. */
static void weigh_maybe_redone(gwi_notes *notes, gwi_held *held, const ending *end) {
    suspect it = examine(notes, held, end);
    if (it.found == TIMING && !end->has_crashed)
        keep_as_last_probe(notes, &it);
    else if (it.found != NONE)
        held->hold = GWI_UNLESS_REDONE;
}

/* A worker of a pool hands its exception to its parent, and ends well. */
static void note_what_a_worker_held(gwi_notes *notes, gwi_held **list, size_t count) {
    static gwi_site site;
    for (size_t i = 0; i < count; i++) {
        const gwi_note *note = gwi_block_at(&notes->memory, list[i]->note, sizeof *note);
        if (!note || note->is_routine || note->severity != GWI_ERROR)
            continue;
        gwi_read_site(&notes->memory, note->site, &site);
        notes->findings->withheld_any = notes->findings->withheld_any || *site.frames == 'P';
    }
}

void gwi_settle_held_at_end(gwi_notes *notes, gwi_process *process, int wait_status,
                            uint64_t time) {
    static ending end;
    gwi_held *list[GWI_MOST_HELD];
    size_t count = list_in_order(process, list);
    bool is_explained = wait_status == 0;
    gwi_read_site(&notes->memory, process->facts.uncaught, &end.exception);
    end.time = time;
    end.has_crashed = WIFSIGNALED(wait_status);
    for (size_t i = 0; wait_status != 0 && i < count; i++) {
        if (list[i]->hold == GWI_MAYBE_REDONE)
            weigh_maybe_redone(notes, list[i], &end);
        is_explained = is_explained || list[i]->hold == GWI_UNLESS_REDONE;
    }
    gwi_settle_held_before(notes, process, UINT64_MAX);
    if (wait_status == 0)
        note_what_a_worker_held(notes, list, count);
    else if (!is_explained)
        blame_the_last(notes, list, count, &end);
}
