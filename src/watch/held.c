#include "watch/held.h"

#include "watch/frames.h"
#include "watch/python/uncaught.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* What only this process needs of each gwi_held. */
typedef struct failure {
    const gwi_thread *thread;
    uint64_t call; /* a hash of its name */
    gwi_purpose purpose;
    uint64_t size;
    const void *kernel;
    gwi_ref site;
    bool lacked_memory, needs_another_way;
    bool was_retried_here; /* at the same site, with success */
} failure;

/* Counting may wait for the command, and so is done once the lock is free. */
typedef struct settled {
    size_t count;
    struct one_settled {
        gwi_ref note;
        gwi_verdict_on_failure verdict;
        uint64_t times, order;
    } list[GWI_MOST_HELD];
} settled;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static failure failures[GWI_MOST_HELD];
static uint64_t orders;
static atomic_bool has_held;

static gwi_held *lock(void) {
    gwi_held *held = gwi_followed_process()->facts.held;
    pthread_mutex_lock(&guard);
    return held;
}

static void settle(settled *done, gwi_held *held, size_t index, gwi_verdict_on_failure verdict) {
    struct one_settled one = {atomic_exchange(&held[index].note, 0), verdict, held[index].times,
                              held[index].order};
    if (!one.note || held[index].hold >= GWI_UNLESS_FATAL) /* which was counted at once */
        return;
    size_t at = done->count++;
    for (; at > 0 && done->list[at - 1].order > one.order; at--)
        done->list[at] = done->list[at - 1];
    done->list[at] = one;
}

static void unlock_and_count(const settled *done) {
    pthread_mutex_unlock(&guard);
    for (const struct one_settled *it = done->list; it < done->list + done->count; it++)
        gwi_tally(it->note, it->verdict, it->times);
}

static uint64_t hash_of(const char *name) {
    return gwi_mix(0, name, strlen(name));
}

/* The one that holds this already, or a free one, or else the oldest of those that matter least. */
static size_t place_for(const gwi_held *held, gwi_ref note, gwi_hold hold) {
    size_t best = 0;
    for (size_t i = 0; i < GWI_MOST_HELD; i++) {
        if (held[i].note == note && failures[i].thread == &gwi_this_thread &&
            (held[i].hold == hold || held[i].hold == GWI_OUTLIVED))
            return i;
        if (held[best].note &&
            (!held[i].note || held[i].hold > held[best].hold ||
             (held[i].hold == held[best].hold && held[i].order < held[best].order)))
            best = i;
    }
    return best;
}

static void keep_uncaught(const char *words, const char *frames) {
    char text[GWI_MOST_FRAME_BYTES];
    gwi_frame end = {.next = frames};
    while (gwi_next_frame(&end))
        continue;
    size_t first = strlen(words) + 1, second = (size_t)(end.next - frames);
    if (!*words || first + second > sizeof text)
        return;
    memcpy(mempcpy(text, words, first), frames, second);
    gwi_this_process()->facts.uncaught = gwi_keep_text(text, first + second, 0, GWI_NEEDED);
}

static void end_python(const char *words, const char *frames) {
    keep_uncaught(words, frames);
    gwi_announce_end(); /* the interpreter closes a rank's connections before the process exits */
}

void gwi_await_exception(void) {
    gwi_await_python_exit(end_python);
}

void gwi_hold_failure(gwi_ref note, gwi_hold hold, const gwi_attempt *attempt, bool lacked_memory) {
    settled done = {0};
    gwi_ref site = gwi_current_site();
    gwi_held *held = lock();
    size_t at = place_for(held, note, hold);
    if (hold < GWI_UNLESS_FATAL && note && held[at].note == note && held[at].hold == hold) {
        held[at].times++;
    } else {
        settle(&done, held, at, held[at].hold == GWI_UNLESS_REDONE ? GWI_CHARGED : GWI_EXCUSED);
        failures[at] =
            (failure){.thread = &gwi_this_thread,
                      .call = hash_of(attempt->call),
                      .purpose = attempt->purpose,
                      .size = lacked_memory && attempt->size ? attempt->size : UINT64_MAX,
                      .kernel = attempt->kernel,
                      .site = site,
                      .needs_another_way = attempt->needs_another_way,
                      .lacked_memory = lacked_memory};
        held[at].hold = hold;
        held[at].times = 1;
        held[at].order = ++orders;
        held[at].at = gwi_now();
        held[at].note = note;
    }
    has_held = gwi_this_thread.holds_failures = true;
    unlock_and_count(&done);
    if (!note && hold == GWI_UNLESS_REDONE)
        gwi_tally(note, GWI_CHARGED, 1);
    gwi_await_exception();
}

static bool is_redone_by(const failure *failed, const gwi_attempt *attempt) {
    if (failed->purpose == GWI_ALLOCATION && attempt->purpose == GWI_ALLOCATION)
        return attempt->size <= failed->size;
    return failed->call == hash_of(attempt->call) && failed->kernel == attempt->kernel;
}

/* Memory, or in Python a kernel, may be asked for again from anywhere. Another failure is made good
 * only within the same call of the plug-in or binding, and a lookup also by going on without what
 * it looked for. */
static void weigh_retry(settled *done, gwi_held *held, size_t index, const gwi_attempt *attempt) {
    failure *failed = &failures[index];
    gwi_ref site = gwi_current_site();
    bool redone = is_redone_by(failed, attempt) ||
                  (failed->purpose == GWI_LOOKUP && attempt->purpose > GWI_LOOKUP);
    if (!redone)
        return;
    failed->was_retried_here = failed->lacked_memory && site && site == failed->site;
    const char *frames = gwi_frames_of_site(failed->site);
    bool may_be_anywhere =
        failed->lacked_memory || (failed->purpose == GWI_LOOKUP && *frames == 'P');
    if (may_be_anywhere || (gwi_have_one_origin(frames, gwi_frames_of_site(site)) &&
                            !(failed->needs_another_way && site == failed->site)))
        held[index].hold = GWI_MAYBE_REDONE;
    else
        settle(done, held, index, GWI_CHARGED);
}

void gwi_note_success(const gwi_attempt *attempt) {
    int saved_errno = errno;
    settled done;
    done.count = 0;
    bool holds_more = false;
    gwi_held *held = lock();
    for (size_t i = 0; i < GWI_MOST_HELD; i++) {
        if (!held[i].note || failures[i].thread != &gwi_this_thread)
            continue;
        if (held[i].hold == GWI_UNLESS_REDONE)
            weigh_retry(&done, held, i, attempt);
        else if (failures[i].was_retried_here && attempt->purpose == GWI_LAUNCH)
            settle(&done, held, i, GWI_EXCUSED); /* so it was no loop over several buffers */
        else if (held[i].hold == GWI_UNLESS_FATAL &&
                 (attempt->purpose >= GWI_COMMAND || is_redone_by(&failures[i], attempt)))
            held[i].hold = GWI_OUTLIVED;
        holds_more = holds_more || (held[i].note && (held[i].hold == GWI_UNLESS_REDONE ||
                                                     held[i].hold == GWI_UNLESS_FATAL ||
                                                     failures[i].was_retried_here));
    }
    gwi_this_thread.holds_failures = holds_more;
    unlock_and_count(&done);
    errno = saved_errno;
}

void gwi_charge_held_failures(void) {
    if (!has_held)
        return;
    settled done = {0};
    gwi_held *held = lock();
    for (size_t i = 0; i < GWI_MOST_HELD; i++) {
        if (failures[i].thread != &gwi_this_thread)
            continue;
        if (held[i].hold < GWI_UNLESS_FATAL)
            settle(&done, held, i, GWI_CHARGED);
        else /* if the process fails now, the error is the likelier cause */
            held[i].hold = GWI_OUTLIVED;
    }
    unlock_and_count(&done);
}

static void charge_without_the_command(void) {
    if (!gwi_run->closed || !has_held)
        return;
    settled done = {0};
    gwi_held *held = lock();
    for (size_t i = 0; i < GWI_MOST_HELD; i++) {
        if (held[i].hold == GWI_UNLESS_REDONE)
            settle(&done, held, i, GWI_CHARGED);
    }
    unlock_and_count(&done);
}

static void forget_the_parents(void) {
    pthread_mutex_init(&guard, NULL);
    has_held = gwi_this_thread.holds_failures = false;
}

void gwi_prepare_holding(void) {
    pthread_atfork(NULL, NULL, forget_the_parents);
    atexit(charge_without_the_command);
}
