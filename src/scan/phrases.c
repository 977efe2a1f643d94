#include "scan/phrases.h"

#include "base/ascii.h"
#include "base/hash.h"
#include "catalog/words.h"
#include "scan/knowledge.h"
#include "scan/lines.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 1 << 13,
    HEAD = 5, /* no phrase is shorter */
    MAX_PHRASE = 255,
    FORMS_OF_A_NAME = 5
};

static gwi_phrase *phrases;
static size_t phrase_count;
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

static void learn(const gw_entry *entry, const char *source, const char *words,
                  gwi_phrase_kind kind) {
    char squeezed[MAX_PHRASE];
    gwi_squeeze(words, true, squeezed, sizeof squeezed);
    char *letters = squeezed + 1;
    size_t length = strcspn(letters, "|");
    letters[length] = '\0';
    if (length < HEAD)
        return;

    gwi_phrase *it = &phrases[phrase_count++];
    *it = (gwi_phrase){.entry = entry, .source = source, .kind = kind};
    it->words = gwi_count_words(words);
    it->hash = gwi_hash(GWI_HASH_START, letters, length);
    for (const char *const *part = gwi_telling_phrases; *part && it->words > 2; part++)
        it->telling |= kind != GWI_FULL_NAME && strstr(letters, *part);
    const char *bare =
        kind == GWI_SHORT_NAME && strncmp(letters, "error", 5) == 0 ? letters + 5 : letters;
    for (const char *const *whole = gwi_everyday_phrases; *whole; whole++)
        it->everyday |= **whole == *bare && strcmp(bare, *whole) == 0;

    gwi_phrase **slot = slot_of(it->hash);
    it->next = *slot;
    *slot = it;
    uint8_t *most = &longest[home_of(gwi_hash(GWI_HASH_START, letters, HEAD))];
    *most = length > *most ? (uint8_t)length : *most;
}

static void learn_name(const gw_entry *entry, const char *name) {
    char words[MAX_PHRASE];
    gwi_split(name, false, words, sizeof words);
    const char *form = words;
    for (size_t i = 0; form && i < FORMS_OF_A_NAME; i++, form = gwi_shorter_form(form, i == 1))
        learn(entry, name, form, i == 0 ? GWI_FULL_NAME : GWI_SHORT_NAME);
}

static size_t length_of(const char *const *list) {
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

bool gwi_learn_phrases(void) {
    if (phrases)
        return true;
    size_t most = 1;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++)
        most += (1 + length_of(entry->aliases)) * FORMS_OF_A_NAME + length_of(entry->messages);
    phrases = malloc(most * sizeof *phrases);
    for (size_t i = 0; phrases && (entry = gw_entry_at(i)); i++) {
        if (entry->code == 0)
            continue;
        learn_name(entry, entry->name);
        for (const char *const *alias = entry->aliases; *alias; alias++)
            learn_name(entry, *alias);
        for (const char *const *message = entry->messages; *message; message++) {
            char words[MAX_PHRASE];
            gwi_split(*message, true, words, sizeof words);
            learn(entry, *message, words, GWI_MESSAGE);
        }
    }
    return phrases != NULL;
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
