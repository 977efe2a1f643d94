/* The details of one failure: showing, reading and adding to them.
 *
 * All threads share room for the latest 512 records and 768 older ones. When that is full, repeats
 * go first: failures with the same code, rule and place, which passed through the same checks. The
 * first and the latest of each kind stay. Next go the oldest of a code that has more than 256
 * different failures, and then the oldest of all. A failure that GW_GOTO stored or that C++ threw
 * gives way only to later ones of that sort. Each thread's latest failure also stays, for up to 256
 * threads. A status whose record has gone still has its code and the catalogue's words, and is
 * marked as truncated. It never shows the details of another failure.
 *
 * A field or a fact holds 4,096 bytes, a fact's key 255, and a record with its causes 16 KiB. What
 * is longer is cut and ends in `[...]`, or is left out, and the record is marked as truncated.
 * Nothing here allocates, except gw_set_log and gw_fetch_log.
 *
 * A function that takes `text` and `capacity` counts as snprintf does: it returns the full length,
 * and writes what fits, cut on a character boundary and ended by NUL. */
#ifndef GPUWHY_RECORD_H
#define GPUWHY_RECORD_H

#include "status.h"

/* The record as text for people, without a closing line feed. Control characters are escaped. */
GW_EXPORT_ size_t gw_format(gw_status status, char *text, size_t capacity);

/* The record as one JSON object on one line, without a closing line feed. */
GW_EXPORT_ size_t gw_to_json(gw_status status, char *text, size_t capacity);

/* The code alone, as JSON: `{"code":700}` for the CUDA driver, and with `api` for any other. */
GW_EXPORT_ size_t gw_to_short_json(gw_status status, char *text, size_t capacity);

/* The parts of a record that are text. */
typedef enum gw_field {
    GW_FIELD_WHAT,
    GW_FIELD_FIX,
    GW_FIELD_CALL,
    GW_FIELD_FILE,
    GW_FIELD_FUNCTION,
    GW_FIELD_RULE,
    GW_FIELD_WHY
} gw_field;

/* Each reads a part of the record, and gives an empty text, 0 or false if that is not there. A fact
 * above INT64_MAX is stored as a string of digits, which gw_fact_uint reads too. */
GW_EXPORT_ size_t gw_get(gw_status status, gw_field field, char *text, size_t capacity);
GW_EXPORT_ uint32_t gw_line(gw_status status);
GW_EXPORT_ size_t gw_fact(gw_status status, const char *key, char *text, size_t capacity);
GW_EXPORT_ bool gw_fact_int(gw_status status, const char *key, int64_t *value);
GW_EXPORT_ bool gw_fact_uint(gw_status status, const char *key, uint64_t *value);

/* A compiler's log, whole. The fact `build_log` holds only its start. */
GW_EXPORT_ size_t gw_log(gw_status status, char *text, size_t capacity);

/* The failure that caused this one, as a status of its own, or success if none is known. */
GW_EXPORT_ gw_status gw_cause(gw_status status);

/* Each setter copies its arguments into the record, which all copies of the status share, and
 * returns the status. It does nothing to a status without a record, such as success. */
GW_EXPORT_ gw_status gw_set(gw_status status, gw_field field, const char *format, ...)
    GW_PRINTF_(3, 4);
GW_EXPORT_ gw_status gw_set_fact(gw_status status, const char *key, const char *value);
GW_EXPORT_ gw_status gw_set_fact_int(gw_status status, const char *key, int64_t value);
GW_EXPORT_ gw_status gw_set_fact_uint(gw_status status, const char *key, uint64_t value);
GW_EXPORT_ gw_status gw_set_cause(gw_status status, gw_status cause);

/* Adds the size that a failed allocation asked for. GW_ALLOC calls it. */
GW_EXPORT_ gw_status gw_set_requested(gw_status status, uint64_t bytes);

/* Adds a compiler's log, and takes its first error as the reason. If memory has run out, only the
 * start of the log is kept. */
GW_EXPORT_ gw_status gw_set_log(gw_status status, const char *log);

/* The same, with the log of a cl_program, nvrtcProgram or nvJitLinkHandle, whichever the status's
 * API has. The vendor's library must be linked dynamically. GW_BUILD calls it. */
GW_EXPORT_ gw_status gw_fetch_log(gw_status status, void *program);

/* A record with its causes, as a value without pointers: keep it for as long as you like, or send
 * it to another process that has the same byte order. */
typedef struct gw_record {
    uint64_t words_[2048];
} gw_record;

/* Copies the record out. Returns how many of its leading bytes are in use. */
GW_EXPORT_ size_t gw_save(gw_status status, gw_record *record);

/* Makes a status from what gw_save wrote. Returns GW_INVALID_RECORD for any other bytes. */
GW_EXPORT_ gw_status gw_restore(const gw_record *record, gw_status *restored);

#endif
