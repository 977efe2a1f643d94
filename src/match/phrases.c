#include "match/phrases.h"

#include "base/ascii.h"
#include "base/hash.h"
#include "match/knowledge.h"
#include "match/words.h"

#include <string.h>

#include "match/phrase_sizes.inc"

enum {
    SLOTS = 1 << 13,
    HEAD = 5,         /* a shorter phrase is not looked for within a line */
    PARAGRAPH = 120,  /* bytes. Of a longer message the first sentence counts: the rest is advice */
    LONG_MESSAGE = 24 /* letters, as in "unspecified launch failure" */
};
_Static_assert((int)GWI_MOST_PHRASES < (int)SLOTS, "each phrase needs a slot");

static gwi_phrase phrases[GWI_MOST_PHRASES + 1];
static size_t phrase_count;
static char letter_pool[GWI_PHRASE_BYTES];
static size_t pool_used;
static gwi_phrase *slots[SLOTS];
static uint8_t longest[SLOTS]; /* of the phrases that start with the same HEAD letters */

static size_t home_of(uint64_t hash) {
    return (size_t)(hash * 0x9E3779B97F4A7C15u >> 32) % SLOTS;
}

static gwi_phrase **slot_of(uint64_t hash) {
    size_t at = home_of(hash);
    while (slots[at] && slots[at]->hash != hash)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

static gwi_phrase *learn(const gw_entry *entry, const char *source, const char *words,
                         gwi_phrase_kind kind) {
    char *letters = letter_pool + pool_used;
    gwi_squeeze(words, letters, GWI_MAX_PHRASE);
    size_t length = strlen(letters);
    pool_used += length + 1;

    gwi_phrase *it = &phrases[phrase_count++];
    *it = (gwi_phrase){.entry = entry, .source = source, .letters = letters, .kind = kind};
    it->words = gwi_count_words(words);
    it->hash = gwi_hash(GWI_HASH_START, letters, length);
    bool may_tell = kind != GWI_FULL_NAME && it->words > 2;
    for (const char *const *part = gwi_telling_phrases; *part && may_tell && !it->telling; part++)
        it->telling = strstr(letters, *part);
    bool after_error = kind == GWI_SHORT_NAME && strncmp(letters, "error", 5) == 0;
    it->everyday = gwi_is_one_of(after_error ? letters + 5 : letters, gwi_everyday_phrases);

    gwi_phrase **slot = slot_of(it->hash);
    it->next = *slot;
    *slot = it;
    if (length >= HEAD) {
        uint8_t *most = &longest[home_of(gwi_hash(GWI_HASH_START, letters, HEAD))];
        *most = length > *most ? (uint8_t)length : *most;
    }
    return it;
}

/* "cuda error illegal address" is also "error illegal address" and "illegal address". */
static void learn_name(const gw_entry *entry, const char *name) {
    char words[GWI_MAX_PHRASE];
    gwi_split(name, false, words, sizeof words);
    for (const char *form = words, *rest; form; form = rest) {
        gwi_phrase *it = learn(entry, name, form, form == words ? GWI_FULL_NAME : GWI_SHORT_NAME);
        bool has_filler = strncmp(form, " error ", 7) == 0 || strncmp(form, " status ", 8) == 0 ||
                          strncmp(form, " result ", 8) == 0;
        rest = strchr(form + 1, ' ');
        it->prefixed = (form == words || has_filler) && rest[1] && strcmp(rest, " error ") != 0;
        rest = it->prefixed ? rest : NULL;
    }
}

static void learn_message(const gw_entry *entry, const char *message) {
    const char *stop = strlen(message) > PARAGRAPH ? strstr(message, ". ") : NULL;
    char sentence[GWI_MAX_PHRASE], words[GWI_MAX_PHRASE];
    gwi_copy_slice((gwi_slice){message, stop ? (size_t)(stop - message) : strlen(message)},
                   sentence, sizeof sentence);
    gwi_split(sentence, true, words, sizeof words);
    learn(entry, message, words, GWI_MESSAGE);
}

const gwi_phrase *gwi_phrases(void) {
    if (phrase_count > 0)
        return phrases;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        learn_name(entry, entry->name);
        for (const char *const *alias = entry->aliases; *alias; alias++)
            learn_name(entry, *alias);
        for (const char *const *message = entry->messages; *message; message++)
            learn_message(entry, *message);
    }
    return phrases;
}

const gwi_phrase *gwi_same_phrases(const gwi_phrase *phrase) {
    return *slot_of(phrase->hash);
}

bool gwi_is_long_message(const gwi_phrase *phrase) {
    return phrase->kind == GWI_MESSAGE && strlen(phrase->letters) >= LONG_MESSAGE;
}

/* A line's letters and digits, and where each stood. */
typedef struct squeezed_line {
    size_t length;
    char letters[GWI_MAX_LINE];
    uint16_t place[GWI_MAX_LINE];
    bool starts_word[GWI_MAX_LINE + 1];
} squeezed_line;

static void squeeze(const char *line, squeezed_line *out) {
    size_t length = 0;
    for (size_t at = 0; line[at]; at++) {
        if (!gwi_is_alnum(line[at]))
            continue;
        out->starts_word[length] =
            at == 0 || !gwi_is_alnum(line[at - 1]) ||
            (gwi_is_upper(line[at]) && (!gwi_is_upper(line[at - 1]) || line[at + 1] >= 'a')) ||
            gwi_is_digit(line[at]) != gwi_is_digit(line[at - 1]);
        out->place[length] = (uint16_t)at;
        out->letters[length++] = gwi_lower(line[at]);
    }
    out->starts_word[length] = true;
    out->length = length;
}

size_t gwi_find_phrases(const char *line, gwi_phrase_match *found, size_t capacity) {
    (void)gwi_phrases();
    squeezed_line text;
    squeeze(line, &text);
    size_t count = 0;
    for (size_t start = 0; start + HEAD <= text.length; start++) {
        if (!text.starts_word[start])
            continue;
        uint64_t hash = gwi_hash(GWI_HASH_START, text.letters + start, HEAD - 1);
        size_t most = start + longest[home_of(gwi_hash(hash, text.letters + start + HEAD - 1, 1))];
        size_t first = count;
        for (size_t end = start + HEAD; end <= most && end <= text.length; end++) {
            hash = gwi_hash(hash, text.letters + end - 1, 1);
            const gwi_phrase *same = text.starts_word[end] ? *slot_of(hash) : NULL;
            if (!same || count == capacity)
                continue;
            memmove(found + first + 1, found + first, (count++ - first) * sizeof *found);
            found[first] = (gwi_phrase_match){same, text.place[start], text.place[end - 1] + 1u};
        }
    }
    return count;
}
