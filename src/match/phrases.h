/* Finds the catalogue's names and messages in a line, in any case and with any punctuation. */
#ifndef GWI_PHRASES_H
#define GWI_PHRASES_H

#include <gpuwhy/catalog.h>

enum {
    GWI_MAX_LINE = 4096,
    GWI_MAX_PHRASE = 255
};

/* From the weakest to the surest. */
typedef enum gwi_phrase_kind {
    GWI_SHORT_NAME, /* without some of its prefix */
    GWI_MESSAGE,
    GWI_FULL_NAME
} gwi_phrase_kind;

typedef struct gwi_phrase {
    const gw_entry *entry;
    const char *source;            /* the name or message as the vendor spells it */
    const char *letters;           /* as gwi_squeeze writes them */
    const struct gwi_phrase *next; /* has the same letters */
    uint64_t hash;
    size_t words;
    gwi_phrase_kind kind;
    bool prefixed;          /* a name that has a shorter form */
    bool telling, everyday; /* see catalog/logs/words.toml */
} gwi_phrase;

typedef struct gwi_phrase_match {
    const gwi_phrase *phrases;
    size_t start, end;
} gwi_phrase_match;

/* All of them, up to one without an entry; and the first of those with this one's letters. */
const gwi_phrase *gwi_phrases(void);
const gwi_phrase *gwi_same_phrases(const gwi_phrase *phrase);

/* Too long to be chance, whatever else the line says. */
bool gwi_is_long_message(const gwi_phrase *phrase);

/* Phrases start and end with words, or with the humps of a name. They come in the order of their
 * starts, and the longer first. The line has at most GWI_MAX_LINE bytes. */
size_t gwi_find_phrases(const char *line, gwi_phrase_match *found, size_t capacity);

#endif
