#include "match/clues.h"

#include "base/ascii.h"
#include "catalog/apis.h"
#include "match/knowledge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DRIVER GWI_API_BIT(GW_API_CUDA)
#define RUNTIME GWI_API_BIT(GW_API_CUDART)

/* Each step of gwi_unlikeliness outweighs all those below it, down to an API's frequency. */
enum {
    IN_ANOTHER_API = 1000,
    NO_FAILURE = 200,
    RARE_FAILURE = 100
};

/* Letters, digits and underscores. Past the last word of a line, its length is 0. */
typedef struct word {
    const char *start;
    size_t length;
    char lower[64];
} word;

/* Where a number stands, from least to most like a status. */
typedef enum place {
    ANYWHERE,
    WITH_MINUS,
    AFTER_API,
    AFTER_LABEL,
    ENDS_FAILURE, /* "CUDA error on device 0: 700" */
    AFTER_API_AND_LABEL,
    AFTER_XID
} place;

static bool ends_with_any(const char *text, size_t length, const char *const *endings) {
    for (; *endings; endings++) {
        size_t size = strlen(*endings);
        if (size <= length && strncmp(text + length - size, *endings, size) == 0)
            return true;
    }
    return false;
}

/* Also "Xid79" and "error_700" end before their number. "cudnn8" does not: that is a version. */
static word word_from(const char *at) {
    while (*at && !gwi_is_alnum(*at))
        at++;
    word found = {.start = at};
    for (; gwi_is_identifier(at[found.length]); found.length++) {
        if (found.length + 1 < sizeof found.lower)
            found.lower[found.length] = gwi_lower(at[found.length]);
    }
    size_t stem = strlen(found.lower);
    while (stem > 0 && gwi_is_digit(found.lower[stem - 1]))
        stem--;
    bool numbered = stem > 0 && found.lower[stem];
    stem -= numbered && found.lower[stem - 1] == '_';
    if (numbered && ends_with_any(found.lower, stem, ANY_OF("xid", "error"))) {
        found.lower[stem] = '\0';
        found.length = stem;
    }
    return found;
}

static const char *end_of(const word *it) {
    return it->start + it->length;
}

static bool is_any(const word *it, const char *const *choices) {
    return gwi_is_one_of(it->lower, choices);
}

static bool is_numbered_thing(const word *it) {
    return is_any(it, gwi_words_suffix) ||
           ends_with_any(it->lower, strlen(it->lower), gwi_words_numbered);
}

/* Whether it may stand between an API or a label and its number. */
static bool is_filler(const word *it, place here) {
    return is_any(it, gwi_words_filler) ||
           (here >= AFTER_LABEL && is_any(it, ANY_OF("is", "was", "no"))) ||
           (here == AFTER_XID && strcmp(it->lower, "errors") == 0);
}

/* "clFinish" for the prefix "cl", but neither "close" nor, for "hip", "hipBLAS". */
static bool is_call(const word *it, const char *prefix) {
    size_t size = strlen(prefix);
    return it->length > size + 1 && strncmp(it->start, prefix, size) == 0 &&
           gwi_is_upper(it->start[size]) && !gwi_is_upper(it->start[size + 1]);
}

/* The APIs that a word names. "CUDA" alone stands for both the runtime and the driver. */
static gwi_api_set apis_of(const word *it, const word *next) {
    if (!strpbrk(it->lower, "chvxz")) /* every name and prefix has one of these */
        return 0;
    for (gw_api api = GW_API_CUDART; gw_api_name(api); api++) {
        const char *name = gw_api_name(api);
        if (strlen(name) > 3 ? strstr(it->lower, name) != NULL : strcmp(it->lower, name) == 0)
            return GWI_API_BIT(api);
    }
    if (strcmp(it->lower, "level") == 0 && strcmp(next->lower, "zero") == 0)
        return GWI_API_BIT(GW_API_LEVELZERO);
    for (gw_api api = 0; api < GW_API_COUNT_; api++) {
        const gwi_api_row *row = gwi_api(api);
        if (!row->prefix)
            continue;
        size_t size = strlen(row->prefix);
        bool constant = strncmp(it->lower, row->prefix, size) == 0 && it->lower[size] == '_' &&
                        api != GW_API_CUDART;
        bool scope = it->length == size && strncmp(it->start, row->prefix, size) == 0 &&
                     strncmp(end_of(it), "::", 2) == 0;
        if (constant || scope || is_call(it, row->prefix) ||
            strcmp(it->lower, row->other_name) == 0)
            return GWI_API_BIT(api);
    }
    return strstr(it->lower, "cuda") ? GWI_CUDA_APIS : 0;
}

/* Programs print "%x" without "0x". No status has eight decimal digits. */
static bool is_bare_hex(const word *it) {
    if (it->length != 8 || strspn(it->lower, "0123456789abcdef") != 8 || it->lower[0] == '0')
        return false;
    int32_t code = (int32_t)(uint32_t)strtoul(it->lower, NULL, 16);
    gw_api api = 0;
    while (api < GW_API_COUNT_ && !gw_entry_by_code(api, code))
        api++;
    return api < GW_API_COUNT_;
}

/* Decimal or hex. A negative code may have been printed as 32 or 64 bits without a sign. */
static bool read_number(const word *it, bool minus, int32_t *number) {
    bool bare_hex = !minus && is_bare_hex(it);
    if (!gwi_is_digit(it->lower[0]) && !bare_hex)
        return false;
    char *end;
    errno = 0;
    uint64_t value = strtoull(it->start - minus, &end, bare_hex || it->lower[1] == 'x' ? 16 : 10);
    bool negative = value >= (uint64_t)INT32_MIN;
    if (errno || end != end_of(it) ||
        (minus ? value && !negative : value > UINT32_MAX && !negative))
        return false;
    *number = (int32_t)(uint32_t)value;
    return true;
}

/* Part of a date, a time, a version or a path, or a count of something. */
static bool is_other_number(const char *line, const word *it, const word *next) {
    const char *end = end_of(it);
    const char *before = it->start - (it->start > line);
    return (*end && strchr(".,:-/", *end) && gwi_is_digit(end[1])) || *end == '%' ||
           (before > line && strchr(".,:-/", *before) && gwi_is_digit(before[-1])) ||
           (*end == ' ' && is_any(next, gwi_words_unit)) ||
           (strncmp(end, " of ", 4) == 0 && gwi_is_digit(end[4]));
}

/* The kernel writes "Xid (PCI:0000:01:00): 79, ...". */
static const char *past_bus_address(const char *at) {
    const char *open = at + strspn(at, " ");
    size_t length = strcspn(open, ")");
    return *open == '(' && memchr(open, ':', length) ? open + length : at;
}

/* The characters between two words. */
typedef struct gap {
    const char *start;
    size_t length;
} gap;

static bool holds(gap between, const char *sign) {
    for (size_t i = 0; i + strlen(sign) <= between.length; i++) {
        if (strncmp(between.start + i, sign, strlen(sign)) == 0)
            return true;
    }
    return false;
}

/* What has been met since the last line end. */
typedef struct line_so_far {
    bool has_api;
    bool has_failure; /* in this clause */
    bool has_call;
    bool is_makes; /* "make: *** [cuda] Error 2" gives an exit code */
} line_so_far;

typedef struct reader {
    gwi_clues clues;
    gwi_api_set latest;
    bool says_cuda;
    bool has_cu_file; /* counts only if the line names no API */
    bool heads_text;  /* in "Error Code 1: Cuda Runtime (...)", the 1 is another library's */
    size_t other_words;
    line_so_far line;
    word previous;
    place here; /* of a number that came next */
    place best;
} reader;

static place place_after_api(gwi_api_set apis, const word *it, const word *next) {
    if (apis == GWI_API_BIT(GW_API_XID))
        return AFTER_XID;
    if (ends_with_any(it->lower, strlen(it->lower), gwi_words_label_ending))
        return AFTER_API_AND_LABEL;
    /* What follows "cudaSetDevice(" is an argument, and what follows "cuda:" is a device. */
    bool argument = strchr("(:-./[", *end_of(it)) && next->start == end_of(it) + 1;
    bool variable = end_of(it)[strspn(end_of(it), " ")] == '=' ||
                    (strchr(it->lower, '_') && strcmp(it->lower, "level_zero") != 0);
    return argument || variable ? ANYWHERE : AFTER_API;
}

static void meet_apis(reader *in, gwi_api_set apis, const word *it, const word *next) {
    bool either = apis == GWI_CUDA_APIS;
    bool driver = either && strcmp(next->lower, "driver") == 0;
    in->says_cuda |= either;
    in->clues.named |= either && !driver ? 0 : apis;
    in->latest = !either ? apis : driver ? DRIVER : RUNTIME;
    in->line.has_api = true;
    in->line.has_call |= *end_of(it) == '(';
    if (in->heads_text)
        in->best = ANYWHERE;
    in->heads_text = false;
    in->here = place_after_api(apis, it, next);
}

/* The number ends its clause, and is set off as the outcome of a call or of what failed. */
static bool ends_failure(const reader *in, gap before, bool minus, const word *it) {
    const char *rest = end_of(it) + strspn(end_of(it), " ");
    word after = word_from(rest);
    bool goes_on = gwi_is_alnum(*rest) && !is_any(&after, ANY_OF("at", "in", "on", "from"));
    if (goes_on || *rest == '=' || (!in->line.has_api && !minus))
        return false;
    bool closed = holds(before, ")");
    if (holds(before, "->") ||
        (closed && in->line.has_call && (holds(before, "=") || holds(before, ": "))))
        return true;
    return in->line.has_failure && holds(before, ": ") &&
           (closed || !is_numbered_thing(&in->previous));
}

static place place_of_number(const reader *in, gap before, bool minus, const word *it,
                             const word *next) {
    if (in->line.is_makes || holds(before, "==") || holds(before, "!="))
        return ANYWHERE;
    if (strcmp(next->lower, "vs") == 0) /* "status == cudaSuccess (2 vs. 0)" */
        return AFTER_API_AND_LABEL;
    if (in->here < ENDS_FAILURE && ends_failure(in, before, minus, it))
        return in->line.has_api ? ENDS_FAILURE : AFTER_LABEL;
    bool is_version = *end_of(it) == ' ' && next->start == end_of(it) + 1; /* "CUDA 11 is old" */
    place found = in->here == AFTER_API && is_version ? ANYWHERE : in->here;
    return found == ANYWHERE && minus && in->latest ? WITH_MINUS : found;
}

static void meet_number(reader *in, int32_t number, place found, const word *it) {
    bool past_zero = found > ANYWHERE && number < 0 && in->clues.number == 0; /* "(0 is ok): -5" */
    if (found > in->best || past_zero) {
        in->best = found;
        in->clues.number = number;
        in->clues.nearest = in->latest;
        in->heads_text = !in->latest && number >= 0 && *end_of(it) == ':' &&
                         strcmp(in->previous.lower, "code") == 0;
    }
    in->here = ANYWHERE;
}

static void meet_label(reader *in) {
    place labelled = in->line.has_api ? AFTER_API_AND_LABEL : AFTER_LABEL;
    in->here = in->here > labelled ? in->here : labelled;
}

static void meet_other_word(reader *in, const char *line, const word *it, word *next) {
    in->has_cu_file |= it->start > line && it->start[-1] == '.' && is_any(it, ANY_OF("cu", "cuh"));
    if (is_any(it, ANY_OF("exit", "exited", "http"))) /* their codes are not a GPU's */
        while (is_any(next, gwi_words_label) || strcmp(next->lower, "with") == 0)
            *next = word_from(end_of(next));
    if (in->here == AFTER_API_AND_LABEL && strcmp(it->lower, "driver") == 0 &&
        in->latest == RUNTIME && !in->clues.named) { /* "CUDA error DRIVER: 999" */
        in->clues.named = DRIVER;
        in->latest = DRIVER;
    }
    if (!is_filler(it, in->here))
        in->here = ANYWHERE;
}

gwi_clues gwi_read_clues(const char *line) {
    reader in = {.previous = {.start = line}};
    size_t numbers = 0;
    int32_t number = 0;
    for (word it = word_from(line), next; it.length; in.previous = it, it = next) {
        bool is_xid = strcmp(it.lower, "xid") == 0;
        next = word_from(is_xid ? past_bus_address(end_of(&it)) : end_of(&it));
        gap before = {end_of(&in.previous), (size_t)(it.start - end_of(&in.previous))};
        if (holds(before, "\n"))
            in.line = (line_so_far){0};
        in.line.is_makes |= holds(before, "*** [");
        in.line.has_failure &= !holds(before, ","); /* what follows is a list of details */
        in.line.has_failure |= strstr(it.lower, "err") || strstr(it.lower, "fail");

        bool minus = it.start > line && it.start[-1] == '-' &&
                     (it.start == line + 1 || !gwi_is_alnum(it.start[-2]));
        gwi_api_set apis = apis_of(&it, &next);
        if (!is_other_number(line, &it, &next) && read_number(&it, minus, &number)) {
            numbers++;
            in.clues.negative = number < 0 ? number : in.clues.negative;
            meet_number(&in, number, place_of_number(&in, before, minus, &it, &next), &it);
        } else if (apis) {
            in.other_words++;
            meet_apis(&in, apis, &it, &next);
        } else if (is_any(&it, gwi_words_label)) {
            meet_label(&in);
        } else {
            in.other_words++;
            meet_other_word(&in, line, &it, &next);
        }
    }

    if (in.says_cuda ? !(in.clues.named & GWI_CUDA_APIS) : in.has_cu_file && !in.clues.named)
        in.clues.named |= GWI_CUDA_APIS;
    in.clues.only_number = numbers == 1 && in.other_words == 0;
    in.clues.has_number = in.clues.only_number || in.best > ANYWHERE;
    in.clues.labelled = in.best >= AFTER_LABEL;
    if (in.clues.only_number)
        in.clues.number = number;
    if (!in.clues.nearest || !in.clues.has_number)
        in.clues.nearest = in.latest;
    return in.clues;
}

size_t gwi_unlikeliness(const gw_entry *entry, gwi_api_set nearest) {
    size_t doubt = gwi_api(entry->api)->frequency + (entry->api == GW_API_GPUWHY);
    doubt += gwi_is_in(nearest, entry) ? 0 : IN_ANOTHER_API;
    return doubt + (entry->common ? 0 : entry->failure ? RARE_FAILURE : NO_FAILURE);
}
