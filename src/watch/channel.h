/* A process's end of protocol.h. All of this is thread-safe, and takes no lock. */
#ifndef GWI_WATCH_CHANNEL_H
#define GWI_WATCH_CHANNEL_H

#include "watch/protocol.h"

/* After gwi_join_run it is never NULL. If no run can be reached, it is private, and `closed`. */
extern gwi_shared *gwi_run;

/* Call it once, before all others. */
void gwi_join_run(void);

static inline void *gwi_block(gwi_ref ref) {
    return (char *)gwi_run + ref;
}

/* The quarters of the memory that a block may fill it to. So the sites of calls that succeed cannot
 * take the room of failures. */
typedef enum gwi_need {
    GWI_NICE_TO_HAVE = 2,
    GWI_WANTED = 3,
    GWI_NEEDED = 4
} gwi_need;

/* Each gives 0 if there is no room. */
gwi_ref gwi_new_block(size_t size, gwi_need need);
gwi_ref gwi_keep_text(const char *text, size_t size, uint64_t salt, gwi_need need);

/* The note of this key. A new one gets the record, and its other members from `model`. */
gwi_ref gwi_keep_note(uint64_t key, const gwi_note *model, gw_status record);

gwi_ref gwi_keep_name(const char *name);

static inline const char *gwi_kept_text(gwi_ref ref) {
    return ref ? ((const gwi_shared_text *)gwi_block(ref))->text : "\0";
}

/* Puts the block at the head of a list. `next` is its own link. */
void gwi_push(gwi_atomic_ref *head, gwi_ref block, gwi_ref *next);

/* Counts failures. A first one is shown before this returns, unless the command is held up. */
void gwi_tally(gwi_ref note, gwi_verdict_on_failure verdict, uint64_t times);

/* Lets the command look at what is new, and waits for that for a limited time. False if it has
 * gone. */
bool gwi_ring(void);

/* Whether this process's standard error is the command's. */
bool gwi_has_commands_errors(void);

uint64_t gwi_mix(uint64_t hash, const void *bytes, size_t size);

#endif
