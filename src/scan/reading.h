/* Decides which failure one line reports, if any. Unlike `gpuwhy explain`, which is given a failure
 * and must name it, this is given any line and must first doubt it. */
#ifndef GWI_READING_H
#define GWI_READING_H

#include "catalog/clues.h"
#include "scan/knowledge.h"

enum {
    GWI_UNKNOWN_ERROR = 999 /* in CUDA, HIP and NVML */
};

/* From the weakest to the strongest. */
typedef enum gwi_evidence {
    GWI_NOTHING,
    GWI_BY_GUESS,
    GWI_BY_NUMBER,
    GWI_BY_WORDS
} gwi_evidence;

typedef struct gwi_reading {
    gwi_evidence evidence;
    gwi_api_code status;
    bool warns;
    gwi_api_set named;   /* also by a path */
    gwi_api_set failing; /* the API that the line says failed; the next lines may say how */
    bool wants_api;      /* it reports a status of an API that it does not name */
} gwi_reading;

/* `implied` is the API that the lines around it speak of, or 0. */
gwi_reading gwi_read_line(const char *line, gwi_api_set implied);

#endif
