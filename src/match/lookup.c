#include "match/lookup.h"

#include "base/ascii.h"
#include "base/near.h"
#include "catalog/apis.h"
#include "match/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SUGGESTIONS = 3,
    CUT_MESSAGE = 17 /* letters of it that a line must end in: "unhandled system er" */
};

typedef struct request {
    char line[GWI_MAX_QUERY + 1];
    char *text; /* the line past its indentation, which matters only to look-alikes */
    char words[2 * GWI_MAX_QUERY + 3]; /* as gwi_split writes them */
    char letters[GWI_MAX_QUERY + 1];
    gwi_api_set allowed;
    gwi_api_set named; /* or all that are allowed, if it names none */
    gwi_answer *answer;
} request;

static bool holds(const gwi_matches *matches, const gw_entry *entry) {
    size_t at = 0;
    while (at < matches->count && matches->entry[at] != entry)
        at++;
    return at < matches->count;
}

/* Keeps the likeliest first, but for an entry that is `settled` there. */
static void add(const request *asked, gwi_matches *matches, const gw_entry *entry,
                const gw_entry *settled) {
    if (holds(matches, entry))
        return;
    gwi_api_set nearest = asked->answer->clues.nearest;
    matches->count -= matches->count == GWI_MAX_MATCHES;
    size_t at = matches->count++;
    for (; at > 0 && matches->entry[at - 1] != settled &&
           gwi_unlikeliness(matches->entry[at - 1], nearest) > gwi_unlikeliness(entry, nearest);
         at--)
        matches->entry[at] = matches->entry[at - 1];
    matches->entry[at] = entry;
}

static bool add_number(const request *asked, gwi_api_set apis, const gw_entry *settled) {
    gwi_answer *answer = asked->answer;
    int32_t number = answer->clues.number;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        if (gwi_is_in(apis, entry) && entry->code == number)
            add(asked, &answer->found, entry, settled);
        else if (gwi_is_in(apis, entry) && number != 0 && entry->old_code == number)
            add(asked, &answer->renumbered, entry, NULL);
    }
    answer->by_number = true;
    return answer->found.count + answer->renumbered.count > 0;
}

/* The number with its sign lost or gained, or in another API. */
static void suggest_number(const request *asked) {
    gwi_answer *answer = asked->answer;
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        if (entry->code == answer->clues.number ||
            (gwi_is_in(asked->named, entry) && entry->code == -(int64_t)answer->clues.number))
            add(asked, &answer->near, entry, NULL);
    }
    answer->by_number = true;
}

/* Higher is a better match, and 0 is none. */
typedef size_t (*scorer)(const gwi_phrase *phrase, const request *asked);

static bool add_best(scorer score_of, const request *asked, gwi_api_set apis,
                     gwi_matches *matches) {
    size_t best = 1;
    for (const gwi_phrase *phrase = gwi_phrases(); phrase->entry; phrase++) {
        size_t score = gwi_is_in(apis, phrase->entry) ? score_of(phrase, asked) : 0;
        if (score > best)
            matches->count = 0;
        if (score >= best) {
            best = score;
            add(asked, matches, phrase->entry, NULL);
        }
    }
    return matches->count > 0;
}

/* "CUDA error: out of memory" only happens to spell the driver's name for it. */
static size_t is_whole_query(const gwi_phrase *phrase, const request *asked) {
    if (strcmp(phrase->letters, asked->letters) != 0 ||
        (phrase->prefixed && strchr(asked->text, ' ')))
        return 0;
    return phrase->kind == GWI_FULL_NAME && gwi_same_but_case(phrase->source, asked->text) ? 2 : 1;
}

/* "CL_OUT_OF_RESOURCES = -5", which in a log would be a line of source. */
static size_t is_name_and_its_number(const gwi_phrase *phrase, const request *asked) {
    char numbered[GWI_MAX_PHRASE + 24];
    snprintf(numbered, sizeof numbered, "%s%lld", phrase->letters, llabs(phrase->entry->code));
    if (phrase->kind != GWI_FULL_NAME || strcmp(numbered, asked->letters) != 0)
        return 0;
    return strstr(asked->text, phrase->source) ? 2 : 1;
}

/* "no kernel image" of a message, or "work group" of a name. */
static size_t holds_query(const gwi_phrase *phrase, const request *asked) {
    char words[2 * GWI_MAX_PHRASE];
    gwi_split(phrase->source, phrase->kind == GWI_MESSAGE, words, sizeof words);
    return strstr(words, asked->words) != NULL;
}

static size_t is_message_with_query(const gwi_phrase *phrase, const request *asked) {
    return phrase->kind == GWI_MESSAGE && gwi_count_words(asked->words) > 1 &&
           holds_query(phrase, asked);
}

static size_t is_name_with_query(const gwi_phrase *phrase, const request *asked) {
    return phrase->kind == GWI_FULL_NAME && holds_query(phrase, asked);
}

static size_t is_message_cut_off(const gwi_phrase *phrase, const request *asked) {
    const char *end = asked->letters + strlen(asked->letters);
    size_t length = strnlen(asked->letters, strlen(phrase->letters));
    while (length >= CUT_MESSAGE && !strstr(phrase->letters, end - length))
        length--;
    return phrase->kind == GWI_MESSAGE && length >= CUT_MESSAGE ? length : 0;
}

static size_t nearness(const char *name, const char *typed) {
    size_t limit = gwi_near_limit(strlen(typed)), distance = gwi_edit_distance(name, typed);
    return distance <= limit ? limit - distance + 1 : 0;
}

static size_t is_misspelt_name(const gwi_phrase *phrase, const request *asked) {
    return phrase->kind == GWI_MESSAGE ? 0 : nearness(phrase->letters, asked->letters);
}

/* As in source code, which reports no failure, or under the name of another API. */
static size_t is_mentioned(const gwi_phrase *phrase, const request *asked) {
    size_t words = phrase->words + gwi_is_in(asked->answer->clues.named, phrase->entry);
    bool is_distinct = phrase->kind != GWI_SHORT_NAME && words > 2;
    return is_distinct && strstr(asked->letters, phrase->letters) ? strlen(phrase->letters) : 0;
}

/* "CUDA error: no error" is no failure, and yet it is a status. */
static size_t is_success_at_end(const gwi_phrase *phrase, const request *asked) {
    const char *found = phrase->entry->code == 0 ? strstr(asked->letters, phrase->letters) : NULL;
    return found && phrase->kind == GWI_MESSAGE && strcmp(found, phrase->letters) == 0;
}

/* The nearest in spelling, or else the first whose name holds the query. */
static const gwi_rule_row *rule_near(const char *text) {
    const gwi_rule_row *nearest = NULL;
    size_t best = 0;
    for (const gwi_rule_row *rule = gwi_rules; rule < gwi_rules + GWI_RULE_COUNT; rule++) {
        bool is_part = strlen(text) > strlen(rule->name) / 2 && strcasestr(rule->name, text);
        size_t score = 2 * nearness(rule->name, text) + is_part;
        nearest = score > best ? rule : nearest;
        best = score > best ? score : best;
    }
    return nearest;
}

/* The length of the API's name that the text starts with, or 0. */
static size_t api_at_start(const char *text, gw_api *api) {
    char name[16];
    size_t length = 0;
    while (gwi_is_alnum(text[length]) && !gwi_is_digit(text[length]))
        length++;
    gwi_copy_slice((gwi_slice){text, length}, name, sizeof name);
    return gw_api_by_name(name, api) ? length : 0;
}

static bool add_abbreviated(const request *asked) {
    gwi_matches *found = &asked->answer->found;
    char word[32];
    gwi_split(asked->text + api_at_start(asked->text, &(gw_api){0}), true, word, sizeof word);
    for (const gwi_abbreviation *it = gwi_abbreviations; it->word; it++) {
        const gw_entry *entry = gw_entry_by_code(it->status.api, it->status.code);
        if (strcmp(it->word, word) == 0 && gwi_is_in(asked->named, entry))
            found->entry[found->count++] = entry;
    }
    return found->count > 0;
}

static bool has_its_number(const gwi_clues *clues, const gw_entry *entry) {
    return clues->has_number &&
           (entry->code == clues->number || (entry->old_code && entry->old_code == clues->number));
}

/* CUDA's driver and runtime give one failure the same number. NULL for any other status. */
static const gw_entry *twin_of(const gw_entry *entry) {
    if (!entry || !gwi_is_in(GWI_CUDA_APIS, entry))
        return NULL;
    return gw_entry_by_code(entry->api == GW_API_CUDA ? GW_API_CUDART : GW_API_CUDA, entry->code);
}

/* The reader's status, then those that the same words or the same number could mean. */
static void add_reading(const request *asked, const gwi_reading *reading, const gw_entry *entry) {
    gwi_answer *answer = asked->answer;
    const gwi_clues *clues = &answer->clues;
    const gwi_phrase *phrase = reading->phrase;
    const gw_entry *twin = twin_of(entry);
    add(asked, &answer->found, entry, NULL);
    answer->rule = reading->rule;
    answer->is_guess = reading->evidence == GWI_BY_GUESS;
    if (reading->rule || (phrase && phrase->kind == GWI_FULL_NAME))
        return;
    if (phrase) {
        gwi_api_set apis =
            asked->named & (reading->named ? gwi_with_twin(reading->named) : GWI_EVERY_API);
        for (const gwi_phrase *it = gwi_same_phrases(phrase); it; it = it->next) {
            if (it->kind == phrase->kind && gwi_is_in(apis, it->entry) &&
                has_its_number(clues, it->entry) >= has_its_number(clues, entry))
                add(asked, &answer->found, it->entry, entry);
        }
    } else if (has_its_number(clues, entry)) {
        add_number(asked, gwi_is_xid(clues) ? clues->nearest : asked->named, entry);
        if (answer->found.count == 1 && holds(&answer->renumbered, entry))
            answer->found.count = 0;
    } else if (twin && gwi_is_in(clues->named, twin)) {
        add(asked, &answer->found, twin, entry);
    }
}

static void look_up_line(const request *asked) {
    gwi_answer *answer = asked->answer;
    gwi_api_set only = asked->allowed == GWI_EVERY_API ? 0 : asked->allowed;
    gwi_reading reading = gwi_read_line(asked->line, only);
    const gw_entry *entry = gw_entry_by_code(reading.status.api, reading.status.code);
    if (reading.evidence == GWI_NOTHING || !entry || !gwi_is_in(asked->allowed, entry)) {
        reading = gwi_read_on_trust(asked->line, only);
        entry = reading.evidence ? gw_entry_by_code(reading.status.api, reading.status.code) : NULL;
        answer->by_common_words = reading.phrase && !reading.named &&
                                  reading.phrase->kind != GWI_FULL_NAME &&
                                  !gwi_is_long_message(reading.phrase);
    }
    const gw_entry *twin = twin_of(entry);
    if (twin && gwi_is_in(only, twin))
        entry = twin;
    /* A part of a message is as good as the whole, unless the reader found something else in it. */
    if (add_best(is_message_with_query, asked, asked->allowed, &answer->found) &&
        (!entry || entry == answer->found.entry[0]))
        return;
    answer->found.count = 0;
    if (entry && gwi_is_in(asked->allowed, entry))
        add_reading(asked, &reading, entry);
    else if (entry)
        add(asked, &answer->near, entry, NULL);
    else if (reading.has_lookalike)
        (void)(add_best(is_success_at_end, asked, asked->named, &answer->found) ||
               add_best(is_name_and_its_number, asked, asked->allowed, &answer->found) ||
               add_best(is_mentioned, asked, asked->named, &answer->near));
    else if (answer->clues.has_number)
        suggest_number(asked);
    else if (!answer->clues.named ||
             !add_best(is_message_cut_off, asked, asked->named, &answer->found))
        (void)(add_best(is_misspelt_name, asked, asked->allowed, &answer->near) ||
               add_best(is_name_with_query, asked, asked->allowed, &answer->near) ||
               add_best(is_mentioned, asked, GWI_EVERY_API, &answer->near));
}

static void look_up_words(request *asked) {
    gwi_answer *answer = asked->answer;
    gwi_split(asked->text, false, asked->words, sizeof asked->words);
    gwi_squeeze(asked->text, asked->letters, sizeof asked->letters);
    if (!*asked->letters || add_abbreviated(asked) ||
        add_best(is_whole_query, asked, asked->allowed, &answer->found) ||
        add_best(is_whole_query, asked, GWI_EVERY_API, &answer->near))
        return;
    answer->is_line = true;
    look_up_line(asked);
    if (answer->found.count + answer->renumbered.count == 0)
        answer->near_rule = rule_near(asked->text);
}

/* "cuda700" is "cuda 700". A hyphen is a minus only in an API whose codes have one. */
static void unglue_number(char *text, size_t room) {
    gw_api api;
    char *number = text + api_at_start(text, &api);
    if (number == text || strlen(text) >= room || !gwi_match(&gwi_shape_glued_number, text))
        return;
    if (*number != '-' || gwi_api(api)->negative_codes)
        memmove(number + 1, number, strlen(number) + 1);
    *number = ' ';
}

const char *gwi_subject_of(const char *query) {
    bool asks = strchr(query, ' ') && gwi_match(&gwi_shape_question, query);
    return query + (asks ? gwi_matched().length : 0);
}

void gwi_look_up(const char *query, const gw_api *only, gwi_answer *answer) {
    request asked = {.allowed = only ? GWI_API_BIT(*only) : GWI_EVERY_API, .answer = answer};
    size_t indent = strspn(query, " ");
    asked.text = (char *)memset(asked.line, ' ', indent) + indent;
    gwi_clean(query, asked.text, GWI_MAX_QUERY + 1 - indent);
    const char *subject = gwi_subject_of(asked.text);
    memmove(asked.text, subject, strlen(subject) + 1);
    unglue_number(asked.text, GWI_MAX_QUERY - indent);
    *answer = (gwi_answer){.clues = gwi_read_clues(asked.text)};
    if (only)
        answer->clues.named = answer->clues.nearest = asked.allowed;
    asked.named = answer->clues.named ? answer->clues.named : asked.allowed;

    if (!answer->clues.only_number)
        look_up_words(&asked);
    else if (!add_number(&asked, asked.named, NULL))
        suggest_number(&asked);
    if (answer->near.count > MAX_SUGGESTIONS)
        answer->near.count = MAX_SUGGESTIONS;
}
