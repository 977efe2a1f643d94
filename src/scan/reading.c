#include "scan/reading.h"

#include "base/ascii.h"
#include "catalog/search.h"
#include "scan/lines.h"
#include "scan/memo.h"
#include "scan/phrases.h"
#include "scan/standing.h"

#include <string.h>

#define CUDA (GWI_API_BIT(GW_API_CUDA) | GWI_API_BIT(GW_API_CUDART))
#define HIP GWI_API_BIT(GW_API_HIP)
#define BLANK 'x' /* a word that means nothing, so that its neighbours do not meet */

enum {
    MAX_MATCHES = GWI_MAX_LINE / 4,
    MAX_CHOICES = 64,       /* of one line, since each reads it again */
    LAST_SHARED_ERRNO = -29 /* OpenCL's codes down to here are as likely to be errno's */
};

typedef struct line {
    size_t length;
    char said[GWI_MAX_LINE + 1];  /* without its look-alikes, */
    char lower[GWI_MAX_LINE + 1]; /* which is this in lower case, */
    char prose[GWI_MAX_LINE + 1]; /* and also without its paths */
    gwi_clues clues;              /* of the prose */
    gwi_api_set hinted;           /* by its paths */
    gwi_api_set implied;
    bool trouble, firm, has_call;
    gwi_deciding deciding;
} line;

static bool is_in(gwi_api_set apis, const gw_entry *entry) {
    return (apis & GWI_API_BIT(entry->api)) != 0;
}

/* Programs mix up the two APIs of CUDA. */
static gwi_api_set with_kin(gwi_api_set apis) {
    return apis & CUDA ? apis | CUDA : apis;
}

static bool blank_all(gwi_pattern *pattern, char *text, size_t length) {
    size_t from = 0;
    while (from < length && gwi_match_in(pattern, text, length, from)) {
        gwi_slice found = gwi_matched();
        from = (size_t)(found.start - text);
        memset(text + from, BLANK, found.length);
        from += found.length ? found.length : 1;
    }
    return from > 0;
}

static void prepare(line *it, const char *text) {
    it->length = strlen(text);
    memcpy(it->said, text, it->length + 1);
    for (size_t i = 0; i <= it->length; i++)
        it->lower[i] = gwi_lower(text[i]);
    for (gwi_pattern *lookalike = gwi_lookalikes; lookalike->regex; lookalike++) {
        if (gwi_has_key(lookalike, it->lower))
            blank_all(lookalike, it->said, it->length);
    }
    memcpy(it->prose, it->said, it->length + 1);
    bool has_path = blank_all(&gwi_shape_path, it->prose, it->length);
    it->clues = gwi_read_clues(it->prose);
    it->hinted = has_path && !it->clues.named ? gwi_read_clues(it->said).named : 0;
    it->trouble = gwi_match(&gwi_shape_trouble, it->prose);
    it->firm = gwi_match(&gwi_shape_firm, it->prose);
    it->has_call = gwi_match(&gwi_shape_call, it->prose);
    if (!it->clues.named && gwi_match(&gwi_shape_hip_hint, it->said))
        it->hinted = HIP;
    else if (!it->clues.named && !it->hinted && gwi_match(&gwi_shape_hint, it->said))
        it->hinted = CUDA;
    it->deciding =
        (gwi_deciding){{it->clues.has_number ? it->clues.number : 0, it->clues.negative}};
}

static bool is_word_of(const char *start, size_t length, const char *words) {
    char word[32] = " ";
    for (size_t i = 0; i < length && i + 3 < sizeof word; i++)
        word[i + 1] = gwi_lower(start[i]);
    word[strlen(word)] = ' ';
    return strspn(word + 1, "x") >= 3 || gwi_is_digit(start[0]) || strstr(words, word);
}

/* Whether it stands by itself, and is not a few words of a longer sentence. */
static bool is_clause(const line *it, const gwi_phrase_match *match) {
    const char *left = it->prose + match->start;
    const char *right = it->prose + match->end;
    if ((match->start > 0 && gwi_is_identifier(left[-1])) || gwi_is_identifier(*right))
        return false;
    left -= match->start > 0 && left[-1] == ' ';
    right += *right == ' ';
    size_t before = 0, after = 0;
    while (left - before > it->prose && gwi_is_alnum(*(left - before - 1)))
        before++;
    while (gwi_is_alnum(right[after]))
        after++;
    return (!before || is_word_of(left - before, before,
                                  " error err failed failure with returned status code is was "
                                  "cuda hip rocm opencl vulkan nvml nccl nvrtc cudnn cublas "
                                  "cusolver cusparse cufft curand ")) &&
           (!after || is_word_of(right, after,
                                 " at in on when while during for from error file "
                                 "line allocating trying "));
}

static bool is_one_word(const line *it, const gwi_phrase_match *match) {
    size_t at = match->start;
    while (at < match->end && gwi_is_identifier(it->prose[at]))
        at++;
    return at == match->end;
}

/* "OUT_OF_RESOURCES", "eErrorDeviceLost" or "vk::DeviceLostError", but no "FileNotFoundError". */
static bool is_identifier(const line *it, const gwi_phrase_match *match) {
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

/* How sure it is that the line means this phrase: 0 if not at all, and 3 for a status's name. */
static int sureness(const line *it, const gwi_phrase_match *match, const gwi_phrase *phrase) {
    const gw_entry *entry = phrase->entry;
    if (phrase->kind == GWI_FULL_NAME && is_one_word(it, match))
        return it->prose[match->end] == '_' ? 0 : 3;
    int sure = phrase->kind == GWI_MESSAGE ? 2 : 1;
    bool as_name = phrase->words > 1 && is_identifier(it, match);
    bool named = is_in(with_kin(it->clues.named), entry);
    bool stands_out = as_name || (entry->api == GW_API_OPENCL && is_clause(it, match));
    if (phrase->telling && (phrase->kind == GWI_MESSAGE || named || (stands_out && it->trouble)))
        return sure;
    if (entry->api == GW_API_XID || entry->api == GW_API_GPUWHY || entry->api == GW_API_JOB)
        return 0;
    if (!as_name && !is_clause(it, match) && (phrase->words < 5 || !named))
        return 0;
    if (phrase->words == 1 && phrase->kind != GWI_MESSAGE)
        return 0;
    if (is_in(with_kin(it->implied), entry))
        return sure;
    bool spelt_exactly = strncmp(it->prose + match->start, phrase->source, 4) == 0;
    if (!named)
        return is_in(with_kin(it->hinted), entry) && it->trouble && spelt_exactly &&
                       (it->firm || !phrase->everyday || strstr(it->lower, ".cu"))
                   ? sure
                   : 0;
    if (phrase->everyday || (phrase->kind != GWI_MESSAGE && !as_name))
        return it->firm && (it->trouble || it->has_call || !phrase->everyday) ? sure : 0;
    return it->trouble || it->firm || phrase->words > 2 ? sure : 0;
}

/* The API that is named last before the phrase, or else elsewhere. "CUDA driver" within a message
 * does not say whose message it is. */
static gwi_api_set api_beside(const line *it, const gwi_phrase_match *match) {
    char rest[GWI_MAX_LINE + 1];
    memcpy(rest, it->prose, it->length + 1);
    memset(rest + match->start, BLANK, match->end - match->start);
    gwi_clues whole = gwi_read_clues(rest);
    if (!(whole.named & (whole.named - 1)))
        return whole.named ? whole.named : with_kin(it->clues.named);
    rest[match->start] = '\0';
    gwi_api_set nearest = gwi_read_clues(rest).nearest & whole.named;
    return nearest ? nearest : whole.nearest;
}

typedef struct choice {
    const gw_entry *entry;
    int sure;
    bool heads_more; /* everyday words before a colon, as in "initialization error: ..." */
} choice;

/* Of the statuses that share a phrase, the one that the line points to. */
static choice choose_status(const line *it, const gwi_phrase_match *match) {
    choice best = {0};
    size_t least = SIZE_MAX;
    gwi_api_set nearest = 0;
    bool underscores = memchr(it->prose + match->start, '_', match->end - match->start) != NULL;
    for (const gwi_phrase *phrase = match->phrases; phrase; phrase = phrase->next) {
        int sure = sureness(it, match, phrase);
        if (!sure)
            continue;
        gwi_api_set known = it->clues.named | it->implied | it->hinted;
        if (!nearest)
            nearest = it->clues.named ? api_beside(it, match) : known;
        if (nearest & CUDA && known & HIP)
            nearest = HIP;
        /* CUDA_ERROR_UNKNOWN and cudaErrorUnknown have the same letters. */
        bool fits = sure == 3 ? underscores == (strchr(phrase->source, '_') != NULL)
                              : is_in(with_kin(known), phrase->entry);
        size_t doubt =
            gwi_unlikeliness(phrase->entry, nearest) + (fits ? 0 : 2000) + (size_t)(3 - sure) * 300;
        if (doubt < least) {
            least = doubt;
            best = (choice){phrase->entry, sure, phrase->everyday && it->prose[match->end] == ':'};
        }
    }
    return best;
}

/* A line may quote both an echo and its cause. */
static bool is_better(choice later, choice earlier) {
    if (!earlier.entry || (earlier.heads_more && earlier.sure < 3))
        return true;
    bool later_echoes = gwi_is_echo(later.entry->api, later.entry->code);
    bool earlier_echoes = gwi_is_echo(earlier.entry->api, earlier.entry->code);
    if (later_echoes != earlier_echoes && later.entry->api != earlier.entry->api)
        return earlier_echoes;
    return later.sure > earlier.sure;
}

static choice read_phrases(const line *it, bool *has_bare_name) {
    gwi_phrase_match matches[MAX_MATCHES];
    size_t count = gwi_find_phrases(it->prose, matches, MAX_MATCHES);
    choice best = {0};
    size_t covered = 0, choices = 0;
    for (const gwi_phrase_match *match = matches; match < matches + count; match++) {
        /* "CUDA error: out of memory" only happens to spell the driver's name for it. */
        bool spaced = !is_one_word(it, match);
        bool is_prefixed = match->phrases->kind == GWI_FULL_NAME ||
                           (match->phrases->kind == GWI_SHORT_NAME &&
                            strncmp(it->lower + match->start, "error", 5) == 0);
        if (match->end <= covered ||
            (spaced && is_prefixed &&
             !memchr(it->prose + match->start, '_', match->end - match->start)))
            continue;
        choice here = choose_status(it, match);
        *has_bare_name |= match->phrases->words > 1 && is_identifier(it, match);
        if (!here.entry)
            continue;
        covered = match->end;
        if (is_better(here, best))
            best = here;
        if (++choices == MAX_CHOICES)
            break;
    }
    return best;
}

/* A number that a status had before its vendor renumbered counts if it is the likelier meaning. */
static const gw_entry *entry_of_number(gwi_api_set apis, int32_t number) {
    if (number < 0) { /* none has been renumbered */
        const gw_entry *entry =
            apis & GWI_API_BIT(GW_API_OPENCL) ? gw_entry_by_code(GW_API_OPENCL, number) : NULL;
        return entry || !(apis & GWI_API_BIT(GW_API_VULKAN))
                   ? entry
                   : gw_entry_by_code(GW_API_VULKAN, number);
    }
    const gw_entry *best = NULL, *entry;
    size_t least = SIZE_MAX;
    for (size_t i = 0; number != 0 && apis && (entry = gw_entry_at(i)); i++) {
        if ((entry->code != number && entry->old_code != number) || !is_in(with_kin(apis), entry))
            continue;
        size_t doubt = gwi_unlikeliness(entry, apis) + (entry->code == number ? 0 : 50);
        if (doubt < least) {
            least = doubt;
            best = entry;
        }
    }
    return best;
}

static const gw_entry *read_number_without_api(const line *it) {
    const gwi_clues *clues = &it->clues;
    gwi_api_set apis = it->implied | it->hinted;
    bool only_label = it->implied && clues->only_number && clues->labelled;
    if (only_label || (clues->labelled && clues->number > 0 && it->firm))
        return entry_of_number(apis, clues->number);
    const gw_entry *entry = it->trouble ? entry_of_number(apis, clues->negative) : NULL;
    return entry && ((clues->labelled && clues->negative < LAST_SHARED_ERRNO) ||
                     (entry->common && gwi_match(&gwi_shape_gpu_thing, it->prose)))
               ? entry
               : NULL;
}

static const gw_entry *read_number(const line *it) {
    const gwi_clues *clues = &it->clues;
    if (!clues->named)
        return read_number_without_api(it);
    if (!clues->has_number || clues->nearest == GWI_API_BIT(GW_API_XID))
        return NULL;
    bool reported = clues->labelled
                        ? (it->trouble && (it->firm || clues->number < 0 || clues->number > 9)) ||
                              gwi_match(&gwi_shape_returns, it->prose)
                        : it->trouble && clues->number < 0;
    if (!reported)
        return NULL;
    gwi_api_set apis = clues->nearest & clues->named ? clues->nearest : clues->named;
    const gw_entry *entry = entry_of_number(apis, clues->number);
    return entry || clues->number > 0 ? entry : entry_of_number(clues->named, clues->number);
}

static void settle(gwi_reading *reading, const gw_entry *entry, gwi_evidence evidence) {
    if (entry && evidence > reading->evidence) {
        reading->status = (gwi_api_code){entry->api, entry->code};
        reading->evidence = evidence;
    }
}

static gwi_api_code status_of_spelling(line *it, const gwi_spelling *spelling) {
    gwi_api_code status = spelling->status;
    if (status.code != 0) {
        bool ported = (it->clues.named | it->implied) & HIP && GWI_API_BIT(status.api) & CUDA &&
                      gw_entry_by_code(GW_API_HIP, status.code);
        return (gwi_api_code){ported ? GW_API_HIP : status.api, status.code};
    }
    status.code = (int32_t)gwi_group_number("code", 0);
    it->deciding.numbers[it->deciding.numbers[2] ? 3 : 2] = status.code;
    if (spelling->decides) /* so surely a status that an unknown number is kept */
        return status;
    gwi_api_set apis = status.api ? GWI_API_BIT(status.api) : it->clues.nearest;
    const gw_entry *entry = entry_of_number(apis, status.code);
    return entry ? (gwi_api_code){entry->api, entry->code} : (gwi_api_code){0};
}

static void read_spellings(line *it, gwi_reading *reading) {
    for (gwi_spelling *spelling = gwi_spellings; spelling->pattern.regex; spelling++) {
        gwi_evidence evidence = spelling->guess ? GWI_BY_GUESS : GWI_BY_WORDS;
        if ((evidence <= reading->evidence && !spelling->decides) ||
            !gwi_has_key(&spelling->pattern, it->lower) || !gwi_match(&spelling->pattern, it->said))
            continue;
        gwi_api_code status = status_of_spelling(it, spelling);
        if (status.code != 0) {
            reading->status = status;
            reading->evidence = evidence;
            reading->warns = spelling->warns;
        }
    }
}

static gwi_reading read_afresh(line *it) {
    gwi_reading reading = {.named = it->clues.named | it->hinted};
    bool has_bare_name = false;
    choice words = read_phrases(it, &has_bare_name);
    const gw_entry *numbered = read_number(it);
    /* Programs print "unknown error" for any number that they have no words for. */
    bool shrugs = words.entry && words.sure < 3 && words.entry->code == GWI_UNKNOWN_ERROR &&
                  numbered && numbered->old_code != it->clues.number;
    settle(&reading, shrugs ? numbered : words.entry, GWI_BY_WORDS);
    read_spellings(it, &reading);
    settle(&reading, numbered, GWI_BY_NUMBER);

    if (words.entry && words.entry->code != GWI_UNKNOWN_ERROR)
        it->deciding.numbers[0] = it->deciding.numbers[1] = 0;
    if (it->clues.named && (it->trouble ? it->firm || it->length < 80 : it->has_call))
        reading.failing = it->clues.nearest;
    reading.wants_api = !it->clues.named && it->trouble && (has_bare_name || it->clues.negative);
    return reading;
}

gwi_reading gwi_read_line(const char *text, gwi_api_set implied) {
    gwi_reading reading;
    if (gwi_recall(text, implied, &reading))
        return reading;
    line it;
    it.implied = implied;
    prepare(&it, text);
    reading = read_afresh(&it);
    gwi_remember(text, implied, &it.deciding, reading);
    return reading;
}
