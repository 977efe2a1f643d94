#include "catalog/search.h"

#include "base/ascii.h"
#include "base/near.h"
#include "base/numbers.h"
#include "catalog/apis.h"
#include "catalog/words.h"

#include <string.h>

#define EVERY_API (~(gwi_api_set)0)

enum {
    MAX_WORDS = 512,   /* of a name or message, in bytes */
    LONG_MESSAGE = 26, /* squeezed */
    LONG_PART = 20,    /* of a message, in bytes */
    MAX_SUGGESTIONS = 3
};

typedef char query_form[2 * GWI_MAX_QUERY + 3];

typedef struct request {
    char text[GWI_MAX_QUERY + 1];
    query_form words;  /* "illegalAddress" is two words here, */
    query_form tokens; /* and one here, as is "illegal_address" */
    query_form squeezed;
    query_form clauses;
    gwi_clues clues;
} request;

/* Higher is a better match, and 0 is none. */
typedef size_t (*scorer)(const gw_entry *entry, const request *asked);

static size_t greater(size_t a, size_t b) {
    return a > b ? a : b;
}

static bool is_in(gwi_api_set apis, const gw_entry *entry) {
    return (apis & GWI_API_BIT(entry->api)) != 0;
}

static const char *name_at(const gw_entry *entry, size_t index) {
    return index == 0 ? entry->name : entry->aliases[index - 1];
}

/* A name in one of its forms, or a message. */
typedef struct phrase {
    const char *words;
    char squeezed[MAX_WORDS];
    bool prefixed;
} phrase;

typedef size_t (*phrase_scorer)(const phrase *it, const request *asked, bool api_is_named);

static size_t best_of_names(const gw_entry *entry, const request *asked, phrase_scorer score_of) {
    size_t best = 0;
    for (size_t i = 0; name_at(entry, i); i++) {
        char words[MAX_WORDS];
        gwi_split(name_at(entry, i), false, words, sizeof words);
        for (const char *form = words, *shorter; form; form = shorter) {
            shorter = gwi_shorter_form(form, form == words);
            phrase it = {.words = form, .prefixed = shorter != NULL};
            gwi_squeeze(form, true, it.squeezed, sizeof it.squeezed);
            best = greater(best, score_of(&it, asked, is_in(asked->clues.named, entry)));
        }
    }
    return best;
}

static size_t best_of_messages(const gw_entry *entry, const request *asked,
                               phrase_scorer score_of) {
    size_t best = 0;
    for (const char *const *message = entry->messages; *message; message++) {
        char words[MAX_WORDS];
        gwi_split(*message, true, words, sizeof words);
        phrase it = {.words = words};
        gwi_squeeze(words, true, it.squeezed, sizeof it.squeezed);
        best = greater(best, score_of(&it, asked, is_in(asked->clues.named, entry)));
    }
    return best;
}

/* "CUDA error: out of memory" only happens to spell the driver's name for it. */
static size_t same_phrase(const phrase *it, const request *asked, bool api_is_named) {
    (void)api_is_named;
    return !(it->prefixed && strchr(asked->text, ' ')) &&
           strcmp(it->squeezed, asked->squeezed) == 0;
}

/* A few words, such as "not found", turn up anywhere: they need their API or their own clause. */
static size_t message_within(const phrase *it, const request *asked, bool api_is_named) {
    size_t weight = gwi_count_words(it->words) + api_is_named;
    bool holds = (weight > 2 && strstr(asked->tokens, it->words)) ||
                 (weight > 1 && strstr(asked->clauses, it->squeezed));
    return holds ? strlen(it->squeezed) : 0;
}

static size_t short_name_within(const phrase *it, const request *asked, bool api_is_named) {
    size_t count = gwi_count_words(it->words);
    bool holds = (api_is_named && count > 1 && !it->prefixed && strstr(asked->words, it->words)) ||
                 (count + api_is_named > 1 && strstr(asked->clauses, it->squeezed));
    return holds ? strlen(it->squeezed) : 0;
}

static size_t query_within(const phrase *it, const request *asked, bool api_is_named) {
    (void)api_is_named;
    return gwi_count_words(asked->tokens) > 1 && strstr(it->words, asked->tokens);
}

/* "CUDA illegal memory access", or a line whose message was cut off. */
static size_t ends_in_part(const phrase *it, const request *asked, bool api_is_named) {
    size_t length = strlen(asked->tokens) - 1; /* the last word may be cut short */
    size_t start = length > strlen(it->words) ? length - strlen(it->words) : 0;
    for (; api_is_named && start + LONG_PART < length; start++) {
        for (const char *at = it->words; asked->tokens[start] == ' ' && *at; at++) {
            if (strncmp(at, asked->tokens + start, length - start) == 0)
                return length - start;
        }
    }
    return 0;
}

static size_t nearly_same(const phrase *it, const request *asked, bool api_is_named) {
    (void)api_is_named;
    size_t limit = gwi_near_limit(strlen(asked->squeezed) - strlen("||"));
    size_t distance = gwi_edit_distance(it->squeezed, asked->squeezed);
    return distance <= limit ? limit - distance + 1 : 0;
}

static size_t is_name(const gw_entry *entry, const request *asked) {
    for (size_t i = 0; name_at(entry, i); i++) {
        if (gwi_same_but_case(name_at(entry, i), asked->text))
            return 1;
    }
    return 0;
}

static size_t is_short_name_or_message(const gw_entry *entry, const request *asked) {
    return best_of_messages(entry, asked, same_phrase) || best_of_names(entry, asked, same_phrase);
}

static size_t holds_name(const gw_entry *entry, const request *asked) {
    for (size_t i = 0; name_at(entry, i); i++) {
        char token[MAX_WORDS];
        gwi_split(name_at(entry, i), true, token, sizeof token);
        if (strstr(asked->tokens, token))
            return entry->failure ? 2 : 1;
    }
    return 0;
}

/* "x != cudaSuccess" is about some other status. */
static size_t holds_name_but_success(const gw_entry *entry, const request *asked) {
    return entry->code != 0 ? holds_name(entry, asked) : 0;
}

/* The longest wins, and of those the ones whose number is in the line too. */
static size_t holds_message(const gw_entry *entry, const request *asked) {
    size_t length = best_of_messages(entry, asked, message_within);
    int32_t number = asked->clues.number;
    bool agrees = asked->clues.has_number &&
                  (entry->code == number || (entry->old_code && entry->old_code == number));
    /* Programs print "unknown error" for any number that they have no words for. */
    if (length && asked->clues.has_number && !agrees && strstr(asked->words, " unknown error ") &&
        length == strlen("|unknownerror|"))
        return 0;
    return length ? 2 * length + agrees : 0;
}

/* Too long to be chance, even if the line names another API. */
static size_t holds_long_message(const gw_entry *entry, const request *asked) {
    size_t length = best_of_messages(entry, asked, message_within);
    return length >= LONG_MESSAGE ? length : 0;
}

static size_t holds_short_name(const gw_entry *entry, const request *asked) {
    if (entry->code == 0)
        return 0;
    /* A program may spell a message as a name: "OutOfMemoryError". */
    return greater(best_of_names(entry, asked, short_name_within),
                   best_of_messages(entry, asked, short_name_within));
}

static size_t is_part_of_message(const gw_entry *entry, const request *asked) {
    return best_of_messages(entry, asked, query_within);
}

static size_t ends_in_part_of_message(const gw_entry *entry, const request *asked) {
    return best_of_messages(entry, asked, ends_in_part);
}

static size_t is_misspelt_name(const gw_entry *entry, const request *asked) {
    return best_of_names(entry, asked, nearly_same);
}

static size_t is_part_of_name(const gw_entry *entry, const request *asked) {
    char words[MAX_WORDS];
    gwi_split(entry->name, false, words, sizeof words);
    return strstr(words, asked->words) != NULL;
}

size_t gwi_unlikeliness(const gw_entry *entry, gwi_api_set nearest) {
    size_t place = gwi_api(entry->api)->frequency;
    place += entry->api == GW_API_GPUWHY;
    place += is_in(nearest, entry) ? 0 : 1000;
    return place + (entry->common ? 0 : entry->failure ? 100 : 200);
}

static void add_match(gwi_matches *matches, const gw_entry *entry, const gwi_clues *clues) {
    size_t at = matches->count;
    for (; at > 0 && gwi_unlikeliness(matches->entry[at - 1], clues->nearest) >
                         gwi_unlikeliness(entry, clues->nearest);
         at--) {
        if (at < GWI_MAX_MATCHES)
            matches->entry[at] = matches->entry[at - 1];
    }
    if (at < GWI_MAX_MATCHES)
        matches->entry[at] = entry;
    matches->count += matches->count < GWI_MAX_MATCHES;
}

static bool collect_best(scorer score_of, const request *asked, gwi_api_set apis,
                         gwi_matches *matches) {
    size_t best = 1;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        size_t score = is_in(apis, entry) ? score_of(entry, asked) : 0;
        if (score > best)
            matches->count = 0;
        if (score >= best) {
            best = score;
            add_match(matches, entry, &asked->clues);
        }
    }
    return matches->count > 0;
}

static bool collect_number(gwi_api_set apis, gwi_answer *answer) {
    const gwi_clues *clues = &answer->clues;
    const gw_entry *entry;
    for (size_t i = 0; clues->has_number && (entry = gw_entry_at(i)); i++) {
        if (is_in(apis, entry) && entry->code == clues->number)
            add_match(&answer->found, entry, clues);
        else if (is_in(apis, entry) && entry->old_code != 0 && entry->old_code == clues->number)
            add_match(&answer->renumbered, entry, clues);
    }
    answer->by_number = answer->found.count + answer->renumbered.count > 0;
    return answer->by_number;
}

/* The number with its sign lost or gained, or in another API. */
static void suggest_number(gwi_api_set apis, gwi_answer *answer) {
    const gwi_clues *clues = &answer->clues;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        if (entry->code == clues->number ||
            (is_in(apis, entry) && entry->code == -(int64_t)clues->number))
            add_match(&answer->near, entry, clues);
    }
    answer->by_number = true;
}

static bool collect_whole(const request *asked, gwi_api_set apis, gwi_matches *matches) {
    return collect_best(is_name, asked, apis, matches) ||
           collect_best(is_short_name_or_message, asked, apis, matches);
}

/* The surest evidence first. Text outranks a number, since vendors have renumbered. */
static bool collect_within(const request *asked, gwi_api_set allowed, gwi_api_set named,
                           gwi_answer *answer) {
    gwi_matches *found = &answer->found;
    if (collect_best(holds_name_but_success, asked, allowed, found))
        return true;
    if (collect_best(holds_message, asked, named, found)) {
        answer->by_common_words =
            !asked->clues.named && !holds_long_message(found->entry[0], asked);
        return true;
    }
    return collect_number(named, answer) || collect_best(holds_short_name, asked, named, found) ||
           collect_best(holds_long_message, asked, allowed, found) ||
           (!asked->clues.has_number && collect_best(holds_name, asked, allowed, found)) ||
           collect_best(is_part_of_message, asked, allowed, found) ||
           (!asked->clues.has_number && collect_best(ends_in_part_of_message, asked, named, found));
}

static void suggest_words(const request *asked, gwi_api_set allowed, gwi_matches *near) {
    (void)(collect_best(is_misspelt_name, asked, allowed, near) ||
           collect_best(is_part_of_name, asked, allowed, near) ||
           collect_best(holds_name_but_success, asked, EVERY_API, near) ||
           collect_best(holds_message, asked, EVERY_API, near));
}

static void search(request *asked, gwi_api_set allowed, gwi_answer *answer) {
    const gwi_clues *clues = &asked->clues;
    gwi_api_set named = clues->named ? clues->named : allowed;
    /* The words after an Xid's number vary, and often quote another event. */
    bool is_xid = clues->has_number && clues->nearest == GWI_API_BIT(GW_API_XID);
    if (clues->only_number || is_xid) {
        gwi_api_set apis = is_xid ? clues->nearest : named;
        if (!collect_number(apis, answer))
            suggest_number(apis, answer);
        return;
    }

    gwi_split(asked->text, false, asked->words, sizeof asked->words);
    gwi_split(asked->text, true, asked->tokens, sizeof asked->tokens);
    gwi_squeeze(asked->text, true, asked->squeezed, sizeof asked->squeezed);
    gwi_squeeze(asked->text, false, asked->clauses, sizeof asked->clauses);
    if (gwi_count_words(asked->words) == 0 || collect_whole(asked, allowed, &answer->found) ||
        (allowed != EVERY_API && collect_whole(asked, EVERY_API, &answer->near)) ||
        collect_within(asked, allowed, named, answer))
        return;
    if (clues->has_number)
        suggest_number(named, answer);
    else
        suggest_words(asked, allowed, &answer->near);
}

void gwi_search(const char *query, const gw_api *only, gwi_answer *answer) {
    request asked;
    gwi_clean(query, asked.text, sizeof asked.text);
    asked.clues = gwi_read_clues(asked.text);
    if (only)
        asked.clues.named = asked.clues.nearest = GWI_API_BIT(*only);

    *answer = (gwi_answer){.clues = asked.clues};
    search(&asked, only ? GWI_API_BIT(*only) : EVERY_API, answer);
    if (answer->near.count > MAX_SUGGESTIONS)
        answer->near.count = MAX_SUGGESTIONS;
}
