/* Logs repeat themselves, mostly with other numbers. So what a line says is remembered by the
 * line's shape, in which all numbers look alike but those that decided it. */
#ifndef GWI_MEMO_H
#define GWI_MEMO_H

#include "match/reading.h"

/* The numbers that were read as statuses, and zeros. */
typedef struct gwi_deciding {
    int32_t numbers[4];
} gwi_deciding;

bool gwi_recall(const char *line, gwi_api_set implied, gwi_reading *reading);
void gwi_remember(const char *line, gwi_api_set implied, const gwi_deciding *deciding,
                  gwi_reading reading);

#endif
