/* The ring holds the latest failures, whatever they are. A record that leaves it goes to the shelf,
 * and a full shelf is thinned, repeats first. A record never moves: both only list its slot. */
#include "error/ring.h"

#include "base/numbers.h"
#include "error/platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    RING_SIZE = 512,
    MOST_SPARED = 256, /* threads that have ended leave theirs behind */
    SHELF_SIZE = 512 + MOST_SPARED,
    SLOTS = RING_SIZE + SHELF_SIZE,
    /* A round aims for more room than is needed, so that the next thinning can stop early. */
    ROOM_NEEDED = 128,
    ROOM_WANTED = 256
};

/* What makes two failures alike. Each includes those before it. */
typedef enum likeness {
    ALIKE_ANYHOW,
    ALIKE_IN_CODE,
    ALIKE_IN_ROUTE,
    ALIKE_IN_THREAD,
    ALIKE_IN_DETAILS,
    LIKENESSES
} likeness;

typedef struct slot {
    uint64_t ticket; /* 0 while the slot is free */
    char *log;
    uint64_t thread;
    uint64_t route;             /* a hash of where it was made, and of each check that it passed */
    uint64_t alike[LIKENESSES]; /* hashes, taken when it is shelved */
    bool spared;                /* it is its thread's latest */
    bool kept;
    bool unchecked;
} slot;

static slot slots[SLOTS];
/* Only the pages that are written take memory, and the alignment keeps a usual record to one. */
static _Alignas(4096) gwi_record records[SLOTS];
static uint16_t ring[RING_SIZE];
static uint16_t shelf[SHELF_SIZE]; /* the oldest first */
static uint16_t freed_slots[SHELF_SIZE];
static size_t shelved, freed_count;
static uint64_t started;
static GWI_THREAD_LOCAL uint64_t latest_ticket, thread_number;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

static uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size) {
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (unsigned char)*bytes++;
    return mix(hash, word);
}

/* Of each group of failures that are alike, a round leaves the first and this many of the latest.
 */
typedef struct thinning_round {
    likeness alike;
    uint16_t left, left_if_kept;
} thinning_round;

/* They are tried in order until there is room. Each example is what makes that round the last. */
static const thinning_round thinning_rounds[] = {
    {ALIKE_IN_DETAILS, 32, 128}, /* a loop that fails in the same way */
    {ALIKE_IN_THREAD, 1, 32},    /* loops whose reasons name each buffer */
    {ALIKE_IN_ROUTE, 32, 128},   /* a thread for each task */
    {ALIKE_IN_THREAD, 1, 1},     /* clean-up through many functions that use GW_GOTO */
    {ALIKE_IN_ROUTE, 1, 64},     /* many threads, each through many lines */
    {ALIKE_IN_CODE, 256, 128},   /* a thousand lines that meet one fault */
    {ALIKE_ANYHOW, 0, 128},      /* nothing repeats, so the oldest go */
};

typedef struct alike_group {
    uint64_t key;
    uint16_t count;
    uint16_t first; /* its place on the shelf */
} alike_group;

typedef struct alike_groups {
    uint16_t by_key[4096]; /* open addressing; 0 for no group */
    uint16_t count;
    alike_group at[1 + SHELF_SIZE];
} alike_groups;

static alike_group *group_of(alike_groups *groups, uint64_t key) {
    const size_t capacity = sizeof groups->by_key / sizeof groups->by_key[0];
    size_t bucket = (size_t)(key % capacity);
    while (groups->by_key[bucket] && groups->at[groups->by_key[bucket]].key != key)
        bucket = (bucket + 1) % capacity;
    if (!groups->by_key[bucket]) {
        groups->by_key[bucket] = ++groups->count;
        groups->at[groups->count] = (alike_group){.key = key};
    }
    return &groups->at[groups->by_key[bucket]];
}

/* For each place on the shelf, how far its record is past what the round leaves of its group. */
static void measure_excess(thinning_round round, uint16_t excess[SHELF_SIZE]) {
    static alike_groups groups;
    memset(&groups, 0, offsetof(alike_groups, at));
    size_t spared = 0;
    for (size_t place = shelved; place-- > 0;) {
        const slot *it = &slots[shelf[place]];
        excess[place] = 0;
        if (it->spared && spared++ < MOST_SPARED)
            continue;
        alike_group *group = group_of(&groups, it->alike[round.alike] + it->kept);
        group->first = (uint16_t)place;
        uint16_t left = it->kept ? round.left_if_kept : round.left;
        if (++group->count > left)
            excess[place] = (uint16_t)(group->count - left);
    }
    for (size_t i = 1; i <= groups.count; i++)
        excess[groups.at[i].first] = 0;
}

/* The largest groups give way first, and no further than is needed. */
static size_t excess_to_drop(const uint16_t excess[SHELF_SIZE]) {
    static uint16_t with_excess[SHELF_SIZE + 1];
    memset(with_excess, 0, sizeof with_excess);
    for (size_t place = 0; place < shelved; place++) {
        if (excess[place] > 0)
            with_excess[excess[place]]++;
    }
    size_t least = SHELF_SIZE;
    for (size_t room = SHELF_SIZE - shelved; least > 1 && room < ROOM_WANTED;)
        room += with_excess[--least];
    return least;
}

static void thin_shelf(thinning_round round) {
    static uint16_t excess[SHELF_SIZE];
    measure_excess(round, excess);
    size_t least = excess_to_drop(excess), staying = 0;
    for (size_t place = 0; place < shelved; place++) {
        uint16_t index = shelf[place];
        if (excess[place] < least) {
            shelf[staying++] = index;
            continue;
        }
        free(slots[index].log);
        slots[index].log = NULL;
        slots[index].ticket = 0;
        freed_slots[freed_count++] = index;
    }
    shelved = staying;
}

static void hash_likenesses(slot *it, const gwi_record *record) {
    /* The library's own failures are made in a few places, and differ by their rules. */
    uint64_t route = it->route;
    for (gwi_item item = {0}; gwi_record_next(record, &item);) {
        if (item.kind == GW_FIELD_RULE && item.depth == 0)
            route = mix_bytes(route, item.value, strlen(item.value));
    }
    const gwi_level *level = &record->level[0];
    it->alike[ALIKE_IN_CODE] = mix(0, (uint64_t)level->api << 32 | (uint32_t)level->code);
    it->alike[ALIKE_IN_ROUTE] = mix(it->alike[ALIKE_IN_CODE], route);
    it->alike[ALIKE_IN_THREAD] = mix(it->alike[ALIKE_IN_ROUTE], it->thread);
    it->alike[ALIKE_IN_DETAILS] =
        mix_bytes(it->alike[ALIKE_IN_THREAD] + level->line, record->items, record->used);
}

static void shelve(uint16_t index) {
    hash_likenesses(&slots[index], &records[index]);
    shelf[shelved++] = index;
    if (shelved < SHELF_SIZE)
        return;
    const size_t rounds = GWI_COUNT(thinning_rounds);
    for (size_t i = 0; i < rounds && SHELF_SIZE - shelved < ROOM_NEEDED; i++)
        thin_shelf(thinning_rounds[i]);
}

static slot *slot_of(uint64_t ticket) {
    slot *it = &slots[ticket % SLOTS];
    return ticket != 0 && it->ticket == ticket ? it : NULL;
}

gwi_record *gwi_ring_start(gwi_level level, bool latest, gw_status *status) {
    uint16_t *oldest = &ring[started % RING_SIZE];
    if (started >= RING_SIZE)
        shelve(*oldest);
    uint16_t index = freed_count > 0 ? freed_slots[--freed_count] : (uint16_t)started;
    *oldest = index;

    uint64_t ticket = ++started * SLOTS + index;
    if (thread_number == 0)
        thread_number = started;
    slots[index] =
        (slot){.ticket = ticket, .thread = thread_number, .spared = latest, .unchecked = latest};
    if (latest) {
        slot *before = slot_of(latest_ticket);
        if (before)
            before->spared = false;
        latest_ticket = ticket;
    }

    *status = gwi_status_of(&level);
    status->ticket_ = ticket;
    gwi_record_start(&records[index], level);
    return &records[index];
}

void gwi_ring_start_afresh(void) {
    memset(slots, 0, sizeof slots);
    started = shelved = freed_count = 0;
}

void gwi_ring_pass(gw_status status, const void *source, int line) {
    slot *it = slot_of(status.ticket_);
    if (it)
        it->route = mix(mix(it->route, (uintptr_t)source), (unsigned)line);
}

void gwi_ring_keep(gw_status status) {
    slot *it = slot_of(status.ticket_);
    if (it)
        it->kept = true;
}

gwi_record *gwi_ring_find(gw_status status) {
    if (!slot_of(status.ticket_))
        return NULL;
    gwi_record *record = &records[status.ticket_ % SLOTS];
    return gw_is(status, (gw_api)record->level[0].api, record->level[0].code) ? record : NULL;
}

const gwi_record *gwi_ring_view(gw_status status) {
    static gwi_record bare;
    const gwi_record *record = gwi_ring_find(status);
    if (record)
        return record;
    gw_api api = gw_api_name((gw_api)status.api) ? (gw_api)status.api : GW_API_GPUWHY;
    gwi_record_start(&bare, gwi_level_of(api, status.code));
    bare.level[0].truncated = status.ticket_ != 0;
    return &bare;
}

bool gwi_ring_first_check(gw_status status) {
    slot *it = &slots[status.ticket_ % SLOTS];
    if (!gwi_ring_find(status) || !it->unchecked)
        return false;
    it->unchecked = false;
    return true;
}

char **gwi_ring_log(gw_status status) {
    return gwi_ring_find(status) ? &slots[status.ticket_ % SLOTS].log : NULL;
}

GWI_LAST_DESTRUCTOR static void free_logs(void) {
    for (slot *it = slots; gwi_unloading() && it < slots + SLOTS; it++) {
        free(it->log);
        it->log = NULL;
    }
}
