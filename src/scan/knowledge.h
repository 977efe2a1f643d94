/* What catalog/logs/ holds. Each array ends with a row of zeros. */
#ifndef GWI_KNOWLEDGE_H
#define GWI_KNOWLEDGE_H

#include "catalog/rules.h"
#include "scan/pattern.h"

#include <gpuwhy/catalog.h>

enum {
    GWI_CUE_BYTES = 4,
    GWI_ANCHOR_BYTES = 15
};

typedef struct gwi_spelling {
    gwi_pattern pattern;
    gwi_api_code
        status;   /* if all zero, the line gives the API; if the code is, the match gives it */
    bool decides; /* it outranks names and messages */
    bool guess;   /* even a number outranks it */
    bool warns;   /* the program went on */
} gwi_spelling;

typedef struct gwi_fact_pattern {
    gwi_pattern pattern;
    bool nearby; /* the lines next to the failure's count too */
} gwi_fact_pattern;

typedef struct gwi_framework {
    gwi_pattern pattern;
    const char *name;
} gwi_framework;

typedef struct gwi_framework_fix {
    const char *framework;
    const char *serves; /* the name of a status or of a class */
    const char *fix;
} gwi_framework_fix;

/* A cue is followed by the digit of its lane in the sieve. */
extern const char *const gwi_trouble_cues[], *const gwi_gpu_cues[], *const gwi_anchors[];
extern const char *const gwi_telling_phrases[], *const gwi_everyday_phrases[]; /* squeezed */
extern gwi_pattern gwi_lookalikes[], gwi_rank_patterns[], gwi_host_patterns[], gwi_time_patterns[];
extern gwi_spelling gwi_spellings[];
extern gwi_fact_pattern gwi_fact_patterns[];
extern gwi_framework gwi_frameworks[];
extern const gwi_framework_fix gwi_framework_fixes[];
extern const gwi_api_code gwi_echoes[], gwi_minor[];

extern gwi_pattern gwi_shape_prefix, gwi_shape_path, gwi_shape_trouble, gwi_shape_firm,
    gwi_shape_returns, gwi_shape_goes_on, gwi_shape_call, gwi_shape_hint, gwi_shape_hip_hint,
    gwi_shape_gpu_thing, gwi_shape_headline, gwi_shape_field, gwi_shape_place, gwi_shape_fact,
    gwi_shape_seen, gwi_shape_name_then_text;

#endif
