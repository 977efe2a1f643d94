/* Decides which of the names and messages in a line is its status.
 *
 * Many of them are plain English: "invalid argument", "not supported". So the more ordinary a
 * phrase is, the more the line must bear it out, by naming the API and by saying that it failed. */
#include "match/line.h"

#include "base/ascii.h"
#include "catalog/apis.h"

#include <string.h>

enum {
    MAX_MATCHES = GWI_MAX_LINE / 4,
    MAX_CHOICES = 64,   /* of one line, since each reads it again */
    MANY_WORDS = 3,     /* "out of memory" is rarely chance beside its API; "not ready" often is */
    SENTENCE_WORDS = 5, /* so many count even in the middle of a longer sentence */
    /* Added to gwi_unlikeliness, to choose among the statuses that share a phrase. */
    DOUBT_OF_A_WEAKER_KIND = 300, /* a message beats a short name, however common that one is */
    DOUBT_OF_A_MISFIT = 2000      /* nothing else makes up for the wrong API or punctuation */
};

/* A phrase where it stands. */
typedef struct choice {
    const gwi_phrase *phrase;
    gwi_phrase_kind kind; /* a full name that is spelt with spaces counts as a short one */
    bool heads_more;      /* everyday words before a colon, as in "initialization error: ..." */
} choice;

static bool is_neighbour(const char *start, size_t length, const char *const *allowed) {
    char word[32] = "";
    for (size_t i = 0; i < length && i + 1 < sizeof word; i++)
        word[i] = gwi_lower(start[i]);
    bool is_blanked = strspn(word, (char[]){GWI_BLANK, '\0'}) >= 3;
    return length == 0 || is_blanked || gwi_is_digit(*word) || gwi_is_one_of(word, allowed);
}

static bool is_whole_words(const gwi_line *it, const gwi_phrase_match *match) {
    return !(match->start > 0 && gwi_is_identifier(it->prose[match->start - 1])) &&
           !gwi_is_identifier(it->prose[match->end]);
}

/* It stands by itself, as in "failed: not found at a.c:3", and unlike in "command not found". */
static bool is_clause(const gwi_line *it, const gwi_phrase_match *match) {
    const char *left = it->prose + match->start;
    const char *right = it->prose + match->end;
    left -= match->start > 0 && left[-1] == ' ';
    right += *right == ' ';
    size_t before = 0, after = 0;
    while (left - before > it->prose && gwi_is_alnum(*(left - before - 1)))
        before++;
    while (gwi_is_alnum(right[after]))
        after++;
    return is_whole_words(it, match) && is_neighbour(left - before, before, gwi_words_before) &&
           is_neighbour(right, after, gwi_words_after);
}

static bool is_one_word(const gwi_line *it, const gwi_phrase_match *match) {
    size_t at = match->start;
    while (at < match->end && gwi_is_identifier(it->prose[at]))
        at++;
    return at == match->end;
}

static bool has_underscore(const gwi_line *it, const gwi_phrase_match *match) {
    return memchr(it->prose + match->start, '_', match->end - match->start) != NULL;
}

/* "OUT_OF_RESOURCES", "eErrorDeviceLost" or "vk::DeviceLostError", but no "FileNotFoundError". */
static bool is_identifier(const gwi_line *it, const gwi_phrase_match *match) {
    const char *start = it->prose + match->start;
    const char *end = it->prose + match->end;
    const char *word = start;
    while (word > it->prose && gwi_is_identifier(word[-1]))
        word--;
    bool scoped = word > it->prose && (word[-1] == '.' || word[-1] == ':');
    bool after_error = start - word >= 5 && strncmp(it->lower + match->start - 5, "rror", 4) == 0;
    return is_one_word(it, match) && (start - word <= 1 || after_error) &&
           (!gwi_is_identifier(*end) || (scoped && strncmp(end, "Error", 5) == 0));
}

/* The line names the phrase's API. "cuDNN error: not supported" says that cuDNN is what failed, and
 * so bears out everyday words. "Failed to load the CUDA model: file not found" does not. */
static bool fits_its_api(const gwi_line *it, const gwi_phrase *phrase, bool as_name) {
    if (phrase->everyday)
        return it->firm && (it->trouble || it->has_call);
    if (phrase->kind != GWI_MESSAGE && !as_name) /* "OpenCL error: out of resources" */
        return it->firm;
    return it->trouble || it->firm || phrase->words >= MANY_WORDS;
}

/* The line only hints at the API, as in "GPUassert: out of memory solver.cu 88". Then the phrase
 * must start as the vendor spells it: "Out of memory" is the kernel's. */
static bool fits_a_hint(const gwi_line *it, const gwi_phrase_match *match,
                        const gwi_phrase *phrase) {
    return gwi_is_in(gwi_with_twin(it->hinted), phrase->entry) && it->trouble &&
           strncmp(it->prose + match->start, phrase->source, 4) == 0 &&
           (it->firm || !phrase->everyday || strstr(it->lower, ".cu"));
}

/* A trusted line need not say that something failed, nor name an API. The API's name counts as one
 * more word: "x: timeout" is too little, and "NCCL: timeout" is enough. */
static bool fits_on_trust(const gwi_line *it, const gwi_phrase_match *match,
                          const gwi_phrase *phrase, bool named) {
    size_t words = phrase->words + named;
    if (it->clues.named && !named)
        return gwi_is_long_message(phrase);
    if (words >= MANY_WORDS && (phrase->kind == GWI_MESSAGE ? is_whole_words(it, match) : named))
        return true;
    return words > 1 && is_clause(it, match);
}

/* Whether the line means a message or a short name, and does not just happen to hold its words. */
static bool is_meant(const gwi_line *it, const gwi_phrase_match *match, const gwi_phrase *phrase) {
    const gw_entry *entry = phrase->entry;
    bool is_message = phrase->kind == GWI_MESSAGE;
    bool as_name = phrase->words > 1 && is_identifier(it, match);
    bool named = gwi_is_in(gwi_with_twin(it->clues.named), entry);

    /* Only GPU software says "invalid device ordinal" or "INVALID_WORK_GROUP_SIZE". */
    bool stands_out = as_name || (gwi_api(entry->api)->names_as_text && is_clause(it, match));
    if (phrase->telling && (is_message || named || (stands_out && it->trouble)))
        return true;
    if (it->trusted)
        return fits_on_trust(it, match, phrase, named);

    bool is_set_apart =
        as_name || is_clause(it, match) || (named && phrase->words >= SENTENCE_WORDS);
    bool is_mere_word = phrase->words == 1 && !is_message; /* "unknown", "timeout" */
    if (!is_set_apart || is_mere_word || gwi_api(entry->api)->rarely_quoted)
        return false;
    if (gwi_is_in(gwi_with_twin(it->implied), entry))
        return true;
    return named ? fits_its_api(it, phrase, as_name) : fits_a_hint(it, match, phrase);
}

/* The API that is named last before the phrase, or else elsewhere. "CUDA driver" within a message
 * does not say whose message it is. */
static gwi_api_set api_beside(const gwi_line *it, const gwi_phrase_match *match) {
    char rest[GWI_MAX_LINE + 1];
    memcpy(rest, it->prose, it->length + 1);
    memset(rest + match->start, GWI_BLANK, match->end - match->start);
    gwi_clues whole = gwi_read_clues(rest);
    if (!(whole.named & (whole.named - 1)))
        return whole.named ? whole.named : gwi_with_twin(it->clues.named);
    rest[match->start] = '\0';
    gwi_api_set nearest = gwi_read_clues(rest).nearest & whole.named;
    return nearest ? nearest : whole.nearest;
}

/* Of the statuses that share a phrase, the one that the line points to. */
static choice choose_status(const gwi_line *it, const gwi_phrase_match *match) {
    choice best = {0};
    size_t least = SIZE_MAX;
    gwi_api_set nearest = 0, known = it->clues.named | it->implied | it->hinted;
    for (const gwi_phrase *phrase = match->phrases; phrase; phrase = phrase->next) {
        bool is_name = phrase->kind == GWI_FULL_NAME && is_one_word(it, match);
        /* Schedulers print "JOB_FAILED" too. Only gpuwhy's own records add "(job 3)". */
        bool may_be_a_schedulers =
            phrase->entry->api == GW_API_JOB && strncmp(it->lower + match->end, " (job ", 6) != 0;
        bool only_on_trust = phrase->entry->code == 0 || may_be_a_schedulers;
        if ((only_on_trust && !it->trusted) ||
            (is_name ? it->prose[match->end] == '_' : !is_meant(it, match, phrase)))
            continue;
        if (!nearest)
            nearest = it->clues.named ? api_beside(it, match) : known;
        if (nearest & GWI_CUDA_APIS && known & GWI_CUDA_PORT)
            nearest = GWI_CUDA_PORT;

        /* CUDA_ERROR_UNKNOWN and cudaErrorUnknown have the same letters. */
        bool fits = is_name ? has_underscore(it, match) == (strchr(phrase->source, '_') != NULL)
                            : gwi_is_in(gwi_with_twin(known), phrase->entry);
        gwi_phrase_kind kind =
            is_name || phrase->kind == GWI_MESSAGE ? phrase->kind : GWI_SHORT_NAME;
        size_t doubt = gwi_unlikeliness(phrase->entry, nearest) + (fits ? 0 : DOUBT_OF_A_MISFIT) +
                       (size_t)(GWI_FULL_NAME - kind) * DOUBT_OF_A_WEAKER_KIND;
        if (doubt < least) {
            least = doubt;
            best = (choice){phrase, kind, phrase->everyday && it->prose[match->end] == ':'};
        }
    }
    return best;
}

/* The first phrase of a line wins, unless a later one is of a surer kind, or is the cause of which
 * the first is the echo, as in "ncclUnhandledCudaError: Cuda failure 'out of memory'". */
static bool is_better(choice later, choice earlier) {
    if (!earlier.phrase || (earlier.heads_more && earlier.kind != GWI_FULL_NAME))
        return true;
    const gw_entry *second = later.phrase->entry, *first = earlier.phrase->entry;
    if ((first->code == 0) != (second->code == 0)) /* "x != cudaSuccess: out of memory" */
        return first->code == 0;
    bool first_echoes = gwi_is_echo(first->api, first->code);
    if (first_echoes != gwi_is_echo(second->api, second->code) && first->api != second->api)
        return first_echoes;
    return later.kind > earlier.kind;
}

/* "CUDA error: out of memory" only happens to spell the driver's name for it. */
static bool spells_a_prefix_by_chance(const gwi_line *it, const gwi_phrase_match *match) {
    gwi_phrase_kind kind = match->phrases->kind;
    return (kind == GWI_FULL_NAME ||
            (kind == GWI_SHORT_NAME && strncmp(it->lower + match->start, "error", 5) == 0)) &&
           !is_one_word(it, match) && !has_underscore(it, match);
}

const gwi_phrase *gwi_read_wording(const gwi_line *line, bool *has_bare_name) {
    gwi_phrase_match matches[MAX_MATCHES];
    size_t count = gwi_find_phrases(line->prose, matches, MAX_MATCHES);
    choice best = {0};
    size_t covered = 0, choices = 0;
    for (const gwi_phrase_match *match = matches; match < matches + count; match++) {
        if (match->end <= covered || spells_a_prefix_by_chance(line, match))
            continue;
        choice here = choose_status(line, match);
        *has_bare_name |= match->phrases->words > 1 && match->phrases->entry->code != 0 &&
                          is_identifier(line, match);
        if (!here.phrase)
            continue;
        covered = match->end;
        if (is_better(here, best))
            best = here;
        if (++choices == MAX_CHOICES)
            break;
    }
    return best.phrase;
}
