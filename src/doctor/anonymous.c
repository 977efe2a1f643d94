/* A report quotes paths, variables and what drivers print, so a name can stand anywhere in it. Each
 * term, such as libcuda.so.1 or ada_env2, is therefore shown only if all its parts are known. */
#include "doctor/anonymous.h"

#include "base/ascii.h"
#include "base/files.h"
#include "base/numbers.h"
#include "catalog/rules.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor/anonymous.inc"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum {
    LONGEST_NUMBER = 4,          /* a status or a size; jobs and serial numbers have more digits */
    LONGEST_PART_OF_VERSION = 5, /* libamdhip64.so.6.2.60200 */
    SHORTEST_NAME = 3,
    MOST_NUMBERS = 3 /* without dots: cuda-12-4, but not nvidia-10-0-3-17 */
};

typedef struct span {
    const char *at;
    size_t length;
} span;

typedef struct span_list {
    span *at;
    size_t count, capacity;
    bool lacks_memory;
} span_list;

typedef struct censor {
    FILE *stream;
    const gwi_identity *identity;
    const gwi_toolkits *toolkits;
    span_list products, folders, defaults, prose; /* sorted */
    span_list hidden;                             /* in the order of their stand-ins */
} censor;

gwi_identity gwi_own_identity(void) {
    static char host[256];
    gethostname(host, sizeof host - 1);
    const struct passwd *account = getpwuid(getuid());
    return (gwi_identity){gwi_variable_value("HOME"),
                          {account ? account->pw_name : NULL, gwi_variable_value("USER"),
                           gwi_variable_value("LOGNAME"), gwi_variable_value("SUDO_USER")},
                          host};
}

void gwi_forget_owners(gwi_machine *machine) {
    for (size_t i = 0; i < machine->host.node_count; i++) {
        gwi_node *node = &machine->host.nodes[i];
        if (strcmp(node->group, "root") != 0 && strcmp(node->group, "video") != 0 &&
            strcmp(node->group, "render") != 0)
            GWI_KEEP(node->group, "<group>");
    }
    for (size_t i = 0; i < machine->nvml.count; i++) {
        for (size_t j = 0; j < GWI_MOST_HOLDERS; j++)
            *machine->nvml.gpus[i].holders[j].name = '\0';
    }
}

static bool is_letter(char c) {
    return (gwi_is_alnum(c) && !gwi_is_digit(c)) || (unsigned char)c >= 0x80;
}

static bool is_in_word(char c) {
    return is_letter(c) || gwi_is_digit(c);
}

static size_t letters_at(const char *at) {
    size_t length = 0;
    while (is_letter(at[length]))
        length++;
    return length;
}

/* Letters and digits, and the marks that join them. */
static span term_at(const char *at) {
    size_t length = 0;
    for (size_t i = 0; is_in_word(at[i]) || (length > 0 && at[i] && strchr("._-+", at[i])); i++)
        length = is_in_word(at[i]) ? i + 1 : length;
    return (span){at, length};
}

/* Digits, and the dots between them. */
static span number_at(const char *at) {
    size_t length = strspn(at, DIGITS);
    while (length > 0 && at[length] == '.' && gwi_is_digit(at[length + 1]))
        length += 1 + strspn(at + length + 1, DIGITS);
    return (span){at, length};
}

static int compare_words(const void *left, const void *right) {
    const span *a = left, *b = right;
    return a->length != b->length ? (a->length < b->length ? -1 : 1)
                                  : strncasecmp(a->at, b->at, a->length);
}

static bool has_word(const span_list *words, span word) {
    return words->count > 0 && bsearch(&word, words->at, words->count, sizeof word, compare_words);
}

static void append(span_list *list, span added) {
    if (list->count == list->capacity) {
        span *grown = reallocarray(list->at, 2 * list->capacity + 256, sizeof added);
        list->lacks_memory |= !grown;
        if (!grown)
            return;
        list->at = grown;
        list->capacity = 2 * list->capacity + 256;
    }
    list->at[list->count++] = added;
}

/* Each term whole, and each run of letters in it. */
static void learn(span_list *words, const char *text) {
    for (const char *at = text; *at; at++) {
        if (is_letter(*at) && (at == text || !is_letter(at[-1])))
            append(words, (span){at, letters_at(at)});
    }
    for (const char *at = text; *at;) {
        span term = term_at(at);
        if (term.length > letters_at(at))
            append(words, term);
        at += term.length ? term.length : 1;
    }
}

static void learn_and_sort(span_list *words, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        learn(words, texts[i]);
    if (words->count > 0)
        qsort(words->at, words->count, sizeof *words->at, compare_words);
}

static void learn_devices(span_list *words, const gwi_stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        learn(words, stack->devices[i].name);
        learn(words, stack->devices[i].driver);
    }
}

static void learn_vocabulary(censor *it, const gwi_machine *machine) {
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        learn(&it->prose, entry->name);
        learn(&it->prose, entry->what);
    }
    learn_devices(&it->prose, &machine->cuda);
    learn_devices(&it->prose, &machine->opencl);
    for (size_t i = 0; i < machine->nvml.count; i++)
        learn(&it->prose, machine->nvml.gpus[i].name);
    for (size_t i = 0; i < machine->host.card_count; i++)
        learn(&it->prose, machine->host.cards[i].driver);
    learn_and_sort(&it->prose, prose_words, GWI_COUNT(prose_words));
    learn_and_sort(&it->products, product_words, GWI_COUNT(product_words));
    learn_and_sort(&it->folders, folder_words, GWI_COUNT(folder_words));
    learn_and_sort(&it->defaults, (const char *[]){default_names}, 1);
}

static bool starts_with(span text, const char *prefix) {
    return text.length >= strlen(prefix) && strncasecmp(text.at, prefix, strlen(prefix)) == 0;
}

static span rest_of(span text, size_t skipped) {
    return (span){text.at + skipped, text.length - skipped};
}

static bool is_product(const censor *it, span word) {
    return has_word(&it->products, word) ||
           (starts_with(word, "lib") && has_word(&it->products, rest_of(word, strlen("lib"))));
}

/* Four parts of up to three digits may be an address, unless they end a library's name. */
static bool is_safe_number(span number, bool ends_library) {
    size_t parts = 0, longest = 0;
    for (size_t at = 0; at < number.length; parts++) {
        size_t digits = strspn(number.at + at, DIGITS);
        longest = digits > longest ? digits : longest;
        at += digits + 1;
    }
    if (parts == 1)
        return longest <= LONGEST_NUMBER;
    return longest <= LONGEST_PART_OF_VERSION && (parts < 4 || longest > 3 || ends_library);
}

static bool has_known_parts(const censor *it, span term, bool in_path) {
    size_t words = 0, products = 0, numbers = 0, longest = 0;
    for (const char *at = term.at; at < term.at + term.length;) {
        span word = {at, letters_at(at)}, number = number_at(at);
        if (word.length > 0) {
            words++;
            longest = word.length > longest ? word.length : longest;
            products += is_product(it, word);
            if (!is_product(it, word) && !has_word(&it->folders, word) &&
                (in_path || !has_word(&it->prose, word)))
                return false;
        } else if (number.length > 0) {
            numbers++;
            if (!is_safe_number(number, at - term.at >= 4 && strncmp(at - 4, ".so.", 4) == 0))
                return false;
        }
        at += word.length + number.length > 0 ? word.length + number.length : 1;
    }
    if (numbers == 0)
        return true;
    /* Folders such as 12.4 and v12.4 are versions, and those such as 1000 and s1234 are people's.
     */
    bool is_dotted = memchr(term.at, '.', term.length) != NULL;
    if (in_path && longest < SHORTEST_NAME && !is_dotted)
        return has_word(&it->products, term);
    if (words == 0)
        return numbers == 1;
    return products == words && (is_dotted || numbers <= MOST_NUMBERS);
}

/* A function of a GPU library, such as cuMemAlloc_v2, or a small number such as 0x25. */
static bool is_from_a_driver(span term) {
    static const char *const prefixes[] = {"cl",   "cu",    "cuda", "cublas", "cudnn",    "cupti",
                                           "nccl", "nvrtc", "nvml", "hip",    "nvJitLink"};
    for (size_t i = 0; i < GWI_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(term.at, prefixes[i], length) == 0 && gwi_is_upper(term.at[length]))
            return !memchr(term.at, '.', term.length) && !memchr(term.at, '-', term.length);
    }
    return starts_with(term, "0x") && term.length <= 2 + LONGEST_NUMBER &&
           strspn(term.at + 2, HEX_DIGITS) == term.length - 2;
}

/* A known or very short name is in too many terms, so it counts only as that of a folder or file:
 * the user ml is in /scratch/ml and /net/ml.local, but not in libnvidia-ml.so. */
static bool holds_name(const censor *it, span term, span name, bool in_path) {
    span stem = {term.at, strcspn(term.at, ".")};
    stem.length = stem.length < term.length ? stem.length : term.length;
    if (in_path && (compare_words(&term, &name) == 0 || compare_words(&stem, &name) == 0))
        return !has_word(&it->defaults, name);
    if (name.length < SHORTEST_NAME || has_word(&it->folders, name) || is_product(it, name))
        return false;
    for (size_t at = 0; at + name.length <= term.length; at++) {
        if (strncasecmp(term.at + at, name.at, name.length) == 0 &&
            (at == 0 || !is_letter(term.at[at - 1])) && !is_letter(term.at[at + name.length]))
            return true;
    }
    return false;
}

/* A directory service's account is ada@example.org or EXAMPLE\ada. */
static bool holds_identity(const censor *it, span term, bool in_path) {
    for (size_t i = 0; i < GWI_COUNT(it->identity->users); i++) {
        const char *user = it->identity->users[i] ? it->identity->users[i] : "";
        user = strchr(user, '\\') ? strchr(user, '\\') + 1 : user;
        if (holds_name(it, term, (span){user, strcspn(user, "@")}, in_path))
            return true;
    }
    const char *host = it->identity->host ? it->identity->host : "";
    return holds_name(it, term, (span){host, strcspn(host, ".")}, in_path);
}

static bool is_safe(const censor *it, span term, bool in_path) {
    return !holds_identity(it, term, in_path) &&
           (has_known_parts(it, term, in_path) ||
            (!in_path && (has_word(&it->prose, term) || is_from_a_driver(term))));
}

static void print_span(const censor *it, span text) {
    fwrite(text.at, 1, text.length, it->stream);
}

static void hide(censor *it, span name) {
    size_t index = 0;
    while (index < it->hidden.count && (it->hidden.at[index].length != name.length ||
                                        memcmp(it->hidden.at[index].at, name.at, name.length) != 0))
        index++;
    if (index == it->hidden.count)
        append(&it->hidden, name);
    fprintf(it->stream, "<name%zu>", index + 1);
}

/* What may stay of a term that is not safe: that it is a UUID, the version that a kernel's release
 * starts with, and the version that a library's name ends with. */
static void print_term(censor *it, span term, bool in_path) {
    bool is_uuid = starts_with(term, "GPU-") || starts_with(term, "MIG-");
    is_uuid = is_uuid && strspn(term.at + 4, HEX_DIGITS "-") == term.length - 4;
    if (!is_uuid && is_safe(it, term, in_path)) {
        print_span(it, term);
        return;
    }
    span start = number_at(term.at), end = rest_of(term, term.length);
    if (is_uuid)
        start.length = strlen("GPU-");
    else if (!in_path && term.at[start.length] == '-' && start.length < term.length &&
             memchr(start.at, '.', start.length) && is_safe_number(start, false))
        start.length++;
    else
        start.length = 0;
    span name = rest_of(term, start.length);
    const char *so = memmem(name.at, name.length, ".so", strlen(".so"));
    if (so && has_known_parts(it, rest_of(name, (size_t)(so - name.at)), true))
        end = rest_of(name, (size_t)(so - name.at));
    name.length -= end.length;
    print_span(it, start);
    hide(it, name);
    print_span(it, end);
}

/* Where `h` stands for a hex digit. */
static size_t match_shape(const char *at, const char *shape) {
    size_t length = 0;
    for (; shape[length]; length++) {
        if (shape[length] == 'h' ? !at[length] || !strchr(HEX_DIGITS, at[length])
                                 : at[length] != shape[length])
            return 0;
    }
    bool goes_on = is_in_word(at[length]) || (at[length] == ':' && is_in_word(at[length + 1])) ||
                   (at[length] == ':' && at[length + 1] == ':');
    return goes_on ? 0 : length;
}

/* A place on the PCI bus, or a model's number. */
static size_t pci_number_at(const char *at) {
    static const char *const shapes[] = {"hhhh:hh:hh.h", "hhhh:hh:hh", "[hhhh:hhhh]", "10de:hhhh"};
    size_t length = 0;
    for (size_t i = 0; length == 0 && i < GWI_COUNT(shapes); i++)
        length = match_shape(at, shapes[i]);
    return length;
}

/* An IPv6 or hardware address, whose parts would pass one by one. */
static size_t network_address_at(const char *at) {
    size_t length = strspn(at, HEX_DIGITS ":"), colons = 0;
    while (length > 0 && at[length - 1] == ':')
        length--;
    for (size_t i = 0; i < length; i++)
        colons += at[i] == ':';
    return colons >= 2 && is_in_word(*at) && !is_in_word(at[length]) ? length : 0;
}

static size_t home_at(const char *at, char before, const char *home) {
    size_t length = home ? strlen(home) : 0;
    while (length > 0 && home[length - 1] == '/')
        length--;
    bool starts_path = strchr(" \n\"'`=:(", before);
    return length > 0 && starts_path && *home == '/' && strncmp(at, home, length) == 0 &&
                   strchr("/ \n\"'`:;,)", at[length])
               ? length
               : 0;
}

static bool is_line(const char *line, size_t length, const char *text) {
    return strncmp(text, line, length) == 0 && !text[length];
}

/* The catalogue's texts quote all kinds of paths and commands, and hold nothing of this machine. */
static size_t catalogues_words_at(const char *at) {
    size_t length = strcspn(at, "\n");
    const gw_entry *entry;
    for (size_t i = 0; (entry = gw_entry_at(i)); i++) {
        if (is_line(at, length, entry->fix) || is_line(at, length, entry->what))
            return length;
    }
    for (const gwi_rule_row *rule = gwi_rules; rule < gwi_rules + GWI_RULE_COUNT; rule++) {
        if (is_line(at, length, rule->fix))
            return length;
    }
    return 0;
}

static bool follows(const char *text, const char *at, const char *words) {
    size_t length = strlen(words);
    return (size_t)(at - text) >= length && strncasecmp(at - length, words, length) == 0;
}

static const char *line_of(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

/* NAME=value, after at most a label. */
static bool is_setting(const char *line) {
    size_t label = letters_at(line);
    const char *name = line[label] == ' ' ? line + label + strspn(line + label, " ") : line;
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS);
    return length > 0 && name[length] == '=';
}

/* Whether this comes after a slash in a setting's value or in quotes, where spaces end no path. */
static bool is_in_value_after_slash(const char *text, const char *place) {
    const char *line = line_of(text, place);
    char end = is_setting(line) ? '\n' : '\0';
    bool after_slash = false;
    for (const char *at = line; at < place; at++) {
        if (end && *at == end && !is_in_word(at[1]))
            end = '\0';
        else if (!end && strchr("\"'`", *at) && (at == line || !is_in_word(at[-1])))
            end = *at;
        after_slash = end && (after_slash || strchr("/\\", *at));
    }
    return after_slash;
}

/* Sentences have paths without quotes. There the term is part of a folder's name with spaces if the
 * path goes on after it, or if a value or a toolkit's folder has the same name. */
static bool is_in_spaced_folder(const censor *it, const char *text, span term) {
    const char *line = line_of(text, term.at), *end = term.at;
    const char *slash = memrchr(line, '/', (size_t)(term.at - line));
    if (!slash)
        return false;
    size_t length = (size_t)(term.at - slash) + term.length;
    end += strcspn(end, "/\n");
    if (*end == '/' && is_in_word(end[-1]) && strcspn(slash, ":;,()`") > (size_t)(end - slash))
        return true;
    for (const char *at = text; (at = strchr(at, '/')); at++) {
        if (strncmp(at, slash, length) == 0 && is_in_value_after_slash(text, at + length - 1))
            return true;
    }
    for (size_t i = 0; i < it->toolkits->count; i++) {
        if (memmem(it->toolkits->at[i].folder, strlen(it->toolkits->at[i].folder), slash, length))
            return true;
    }
    return false;
}

/* Whether a slash stands between the spaces on either side, or the path has spaces itself. A
 * variable's name is not in its path. */
static bool is_in_path(const censor *it, const char *text, span term) {
    if (is_in_value_after_slash(text, term.at))
        return true;
    const char *start = term.at;
    while (start > text && !strchr(" \n", start[-1]))
        start--;
    if (start == term.at && term.at[term.length] == '=')
        return false;
    return strcspn(start, "/\\") < strcspn(start, " \n") || is_in_spaced_folder(it, text, term);
}

/* Prints the next piece of the text, and returns its length. */
static size_t print_next(censor *it, const char *text, const char *at) {
    size_t length = home_at(at, *(at == text ? "\n" : at - 1), it->identity->home);
    if (length > 0) {
        fputc('~', it->stream);
        return length;
    }
    bool starts_field = follows(text, at, "\n  what: ") || follows(text, at, "\n  fix:  ");
    if ((starts_field && (length = catalogues_words_at(at))) || (length = pci_number_at(at))) {
        print_span(it, (span){at, length});
        return length;
    }
    /* An Xid line names the process. */
    if ((follows(text, at, " name=") && (length = strcspn(at, ",\n"))) ||
        (length = network_address_at(at))) {
        hide(it, (span){at, length});
        return length;
    }
    span term = term_at(at);
    if (term.length == 0) {
        fputc(*at, it->stream);
        return 1;
    }
    bool is_home = follows(text, at, "/home/") || follows(text, at, "/users/");
    if (is_home && !has_word(&it->folders, term))
        hide(it, term);
    else
        print_term(it, term, is_in_path(it, text, term));
    return term.length;
}

bool gwi_print_anonymously(FILE *stream, const char *text, const gwi_machine *machine,
                           const gwi_identity *identity) {
    censor it = {.stream = stream, .identity = identity, .toolkits = &machine->toolkits};
    learn_vocabulary(&it, machine);
    for (const char *at = text; *at;)
        at += print_next(&it, text, at);
    span_list *lists[] = {&it.products, &it.folders, &it.defaults, &it.prose, &it.hidden};
    bool had_memory = true;
    for (size_t i = 0; i < GWI_COUNT(lists); i++) {
        had_memory = had_memory && !lists[i]->lacks_memory;
        free(lists[i]->at);
    }
    return had_memory;
}
