/* A log's bytes as UTF-8, whether it is plain, gzip, or UTF-16 or -32. */
#ifndef GWI_DECODE_H
#define GWI_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gwi_input gwi_input;

/* The descriptor stays the caller's. Returns NULL if memory has run out. */
gwi_input *gwi_open_input(int descriptor);
void gwi_close_input(gwi_input *input);

/* Returns 0 if there is nothing more for now, or after a problem. `capacity` is at least 16. */
size_t gwi_read_input(gwi_input *input, char *out, size_t capacity);

/* Why not all of it could be read, or NULL. If it has `ended`, an unfinished stream is a problem.
 */
const char *gwi_input_problem(const gwi_input *input, bool ended);

/* Whether the problem is that it is a picture, a PDF or a program. */
bool gwi_input_is_no_log(const gwi_input *input);

/* The bytes taken from the descriptor. */
uint64_t gwi_input_consumed(const gwi_input *input);

#endif
