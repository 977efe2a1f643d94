#include "watch/flights.h"

#include <pthread.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static gwi_flights *flights, unseen; /* the second stands in where the shared memory is full */
static gwi_flight dropped; /* stands for the launches that lost their room, in any stream */
static atomic_ullong commands;

static void forget_the_parents(void) {
    pthread_mutex_init(&guard, NULL);
    flights = NULL;
    dropped.times = unseen.count = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_the_parents);
}

static void lock(void) {
    gwi_process *process = gwi_followed_process();
    pthread_mutex_lock(&guard);
    if (flights)
        return;
    if (!process->flights)
        process->flights = gwi_new_block(sizeof *flights, GWI_WANTED);
    flights = process->flights ? gwi_block(process->flights) : &unseen;
}

static void unlock(void) {
    pthread_mutex_unlock(&guard);
}

static void take_out(gwi_flight *it) {
    const gwi_flight *end = &flights->list[flights->count - 1];
    if (it != end)
        *it = *end;
    flights->count--;
}

static void drop_the_oldest(void) {
    gwi_flight *oldest = flights->list;
    for (gwi_flight *it = oldest; it < flights->list + flights->count; it++)
        oldest = it->last < oldest->last ? it : oldest;
    if (oldest->kernel) {
        uint64_t before = dropped.owner == oldest->owner ? dropped.times : 0;
        dropped = *oldest;
        dropped.stream = GWI_EVERY_STREAM;
        dropped.times += before;
    }
    take_out(oldest);
}

/* A loop that launches without waiting must not fill the list, so commands of one site, stream and
 * kernel share a flight, which ends when the last of them does. Only the buffers that the command
 * has are copied, since this is on the path of every launch. */
uint64_t gwi_note_flight(const gwi_flight *command) {
    lock();
    uint64_t number = GWI_LOAD(commands) + 1;
    GWI_STORE(commands, number);
    flights->polling.first = 0;
    gwi_flight *it = flights->list, *end = it + flights->count;
    while (it < end && (it->site != command->site || it->kernel != command->kernel ||
                        it->stream != command->stream || it->owner != command->owner))
        it++;
    bool is_new = it == end;
    if (is_new && flights->count == GWI_MOST_FLIGHTS) {
        drop_the_oldest();
        it--;
    }
    uint64_t first = is_new ? number : it->first, times = is_new ? 1 : it->times + 1;
    memcpy(
        it, command,
        (size_t)((const char *)&command->buffers[command->buffer_count] - (const char *)command));
    it->first = first;
    it->last = number;
    it->times = times;
    flights->count += is_new;
    unlock();
    return number;
}

void gwi_cancel_flight(uint64_t number) {
    lock();
    for (gwi_flight *it = flights->list + flights->count; it-- > flights->list;) {
        if (it->last == number && --it->times == 0)
            take_out(it);
        else if (it->last == number) /* any wait for the earlier ones must still cover it */
            it->last = it->first;
    }
    unlock();
}

uint64_t gwi_count_flights(void) {
    return GWI_LOAD(commands);
}

static bool has_ended(const gwi_flight *it, uint64_t owner, uint64_t stream, uint64_t first,
                      uint64_t last) {
    return it->owner == owner && (stream == GWI_EVERY_STREAM || it->stream == stream) &&
           first <= it->last && it->last <= last;
}

void gwi_land_flights(uint64_t owner, uint64_t stream, uint64_t first, uint64_t last) {
    lock();
    flights->polling.first = 0;
    for (gwi_flight *it = flights->list + flights->count; it-- > flights->list;) {
        if (has_ended(it, owner, stream, first, last) ||
            (it->heir && it->heir == owner && it->heir_after <= last))
            take_out(it);
    }
    if (has_ended(&dropped, owner, stream, first, last))
        dropped.times = 0;
    unlock();
}

uint64_t gwi_oldest_flight(uint64_t owner) {
    lock();
    uint64_t oldest =
        dropped.times > 0 && dropped.owner == owner ? dropped.first : GWI_LOAD(commands) + 1;
    for (const gwi_flight *it = flights->list; it < flights->list + flights->count; it++)
        oldest = it->owner == owner && it->first < oldest ? it->first : oldest;
    unlock();
    return oldest;
}

void gwi_bequeath_flights(uint64_t owner, uint64_t first, uint64_t last, uint64_t heir) {
    lock();
    for (gwi_flight *it = flights->list; it < flights->list + flights->count; it++) {
        if (has_ended(it, owner, GWI_EVERY_STREAM, first, last)) {
            it->heir = heir;
            it->heir_after = GWI_LOAD(commands);
        }
    }
    unlock();
}

/* The owner's launch that comes next in that order, or NULL. */
static const gwi_flight *next_launch(uint64_t owner, bool latest_first, const gwi_flight *after) {
    const gwi_flight *next = NULL;
    for (const gwi_flight *it = flights->list; it < flights->list + flights->count; it++) {
        if (it->owner != owner || !it->kernel)
            continue;
        if (latest_first
                ? (!after || it->last < after->last) && (!next || it->last > next->last)
                : (!after || it->first > after->first) && (!next || it->first < next->first))
            next = it;
    }
    return next;
}

gwi_launched gwi_launched_by(uint64_t owner, bool latest_first) {
    gwi_launched launched = {0};
    lock();
    for (const gwi_flight *it = NULL; (it = next_launch(owner, latest_first, it));)
        gwi_add_launched(&launched, gwi_kept_text(it->kernel), it->times);
    uint64_t unknown = dropped.owner == owner ? dropped.times : 0;
    unlock();
    if (unknown > 0 && launched.count == 1) /* which must not pass for the only one */
        gwi_add_launched(&launched, "earlier kernels", unknown);
    else
        launched.total += unknown;
    return launched;
}

void gwi_note_polling(void) {
    lock();
    uint64_t now = gwi_now();
    if (flights->polling.first == 0 || now - flights->polling.last > GWI_STUCK_MS)
        flights->polling.first = now;
    flights->polling.last = now;
    flights->polling.site = gwi_current_site();
    unlock();
}

static size_t place_of_event(const void *event) {
    size_t at = 0;
    while (at < GWI_MOST_USER_EVENTS && flights->unset_events[at].handle != (uintptr_t)event)
        at++;
    return at;
}

void gwi_note_unset_event(const void *event, gwi_ref site) {
    lock();
    size_t at = place_of_event(NULL);
    if (at < GWI_MOST_USER_EVENTS) {
        flights->unset_events[at].site = site;
        flights->unset_events[at].awaited_at = 0;
        flights->unset_events[at].handle = (uintptr_t)event;
    }
    unlock();
}

void gwi_note_awaited_event(const void *event) {
    lock();
    size_t at = place_of_event(event);
    if (at < GWI_MOST_USER_EVENTS && flights->unset_events[at].awaited_at == 0)
        flights->unset_events[at].awaited_at = gwi_now();
    unlock();
}

void gwi_note_set_event(const void *event) {
    lock();
    size_t at = place_of_event(event);
    if (at < GWI_MOST_USER_EVENTS)
        flights->unset_events[at].handle = 0;
    unlock();
}
