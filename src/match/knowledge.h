/* What catalog/logs/ holds. Each array ends with a row of zeros. */
#ifndef GWI_KNOWLEDGE_H
#define GWI_KNOWLEDGE_H

#include "catalog/rules.h"
#include "match/pattern.h"

#include <gpuwhy/catalog.h>

enum {
    GWI_CUE_BYTES = 4,
    GWI_ANCHOR_BYTES = 15
};

typedef struct gwi_spelling {
    gwi_pattern pattern;
    gwi_api_code
        status; /* if all zero, the line gives the API; if the code is, the match gives it */
    const gwi_rule_row *rule; /* or NULL */
    bool decides;             /* it outranks names and messages */
    bool guess;               /* even a number outranks it */
    bool warns;               /* the program went on */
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
    const char *serves; /* the name of a rule, a status or a class */
    const char *fix;
} gwi_framework_fix;

typedef struct gwi_abbreviation {
    const char *word; /* as gwi_split writes it */
    gwi_api_code status;
} gwi_abbreviation;

/* A cue is followed by the digit of its lane in the sieve. */
extern const char *const gwi_trouble_cues[], *const gwi_gpu_cues[], *const gwi_anchors[];
extern const char *const gwi_telling_phrases[], *const gwi_everyday_phrases[]; /* squeezed */
extern gwi_pattern gwi_lookalikes[], gwi_rank_patterns[], gwi_host_patterns[], gwi_time_patterns[];
extern gwi_spelling gwi_spellings[];
extern gwi_fact_pattern gwi_fact_patterns[];
extern gwi_framework gwi_frameworks[];
extern const gwi_framework_fix gwi_framework_fixes[];
extern const gwi_abbreviation gwi_abbreviations[];
extern const char *const gwi_words_before[],
    *const gwi_words_after[], *const gwi_words_label[], *const gwi_words_label_ending[],
                                                            *const gwi_words_filler[],
                                                                *const gwi_words_unit[],
                                                                    *const gwi_words_suffix[],
                                                                        *const gwi_words_numbered[];

extern gwi_pattern gwi_shape_prefix, gwi_shape_path, gwi_shape_trouble, gwi_shape_firm,
    gwi_shape_returns, gwi_shape_goes_on, gwi_shape_call, gwi_shape_hint, gwi_shape_hip_hint,
    gwi_shape_gpu_thing, gwi_shape_headline, gwi_shape_field, gwi_shape_place, gwi_shape_fact,
    gwi_shape_seen, gwi_shape_name_then_text, gwi_shape_last_zero, gwi_shape_glued_number,
    gwi_shape_question;

bool gwi_is_one_of(const char *word, const char *const *words);

/* By catalog/logs/ranking.toml. */
bool gwi_is_echo(gw_api api, int32_t code);
bool gwi_is_minor(gw_api api, int32_t code);

#endif
