/* The work that a process has queued, and that is not known to have ended. It lies in shared
 * memory, where the command finds it if the process dies. All of this is thread-safe. */
#ifndef GWI_WATCH_FLIGHTS_H
#define GWI_WATCH_FLIGHTS_H

#include "rules/launched.h"
#include "watch/thread.h"

#define GWI_EVERY_STREAM UINT64_MAX

/* Takes a flight whose `first`, `last` and `times` are not set. Returns the command's number. */
uint64_t gwi_note_flight(const gwi_flight *command);

/* For a command that was noted, and that the driver then refused. */
void gwi_cancel_flight(uint64_t number);

uint64_t gwi_count_flights(void);

/* The commands of the stream with the numbers `first` to `last` have ended. */
void gwi_land_flights(uint64_t owner, uint64_t stream, uint64_t first, uint64_t last);

/* The owner's commands with lower numbers than this are known to have ended. */
uint64_t gwi_oldest_flight(uint64_t owner);

/* The heir's next command waits for the owner's of the numbers `first` to `last`. */
void gwi_bequeath_flights(uint64_t owner, uint64_t first, uint64_t last, uint64_t heir);

/* The kernels among the owner's flights. */
gwi_launched gwi_launched_by(uint64_t owner, bool latest_first);

/* Within a call that has told the program that work has not ended yet. */
void gwi_note_polling(void);

void gwi_note_unset_event(const void *event, gwi_ref site);
void gwi_note_awaited_event(const void *event);
void gwi_note_set_event(const void *event);

#endif
