/* Sizes, beside a second reading by a regular expression and strtold. */
#include "fuzz.h"

#include "inject/memory_limit.h"

#include <ctype.h>
#include <inttypes.h>
#include <regex.h>

#define AROUND "[ \t\r\n\"']*"
#define MEMORY ((uint64_t)12 << 30)

/* Below zero for what is no size. `plain` says that it has no reason to be refused. */
static long double second_reading(const char *text, bool *plain) {
    static regex_t form;
    if (!form.re_nsub)
        HOLDS(regcomp(&form,
                      "^" AROUND "([0-9]+\\.?[0-9]*|\\.[0-9]+) *(%|b|bytes|[kmgt]i?b?|)" AROUND "$",
                      REG_EXTENDED | REG_ICASE) == 0);
    regmatch_t part[3];
    *plain = false;
    if (regexec(&form, text, 3, part, 0) != 0)
        return -1;
    char *digits = strndup(text + part[1].rm_so, (size_t)(part[1].rm_eo - part[1].rm_so));
    long double number = strtold(digits, NULL);
    bool fraction = strchr(digits, '.');
    free(digits);

    const char *unit = text + part[2].rm_so, *prefixes = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower(*unit)) : NULL;
    for (const char *it = prefixes; prefix && it <= prefix; it++)
        number *= tolower(unit[1]) == 'b' ? 1000 : 1024;
    *plain = part[2].rm_eo - part[1].rm_so <= 19 &&
             (*unit == '%' ? number < 100 : number < 1e19L && (prefix || !fraction));
    return *unit == '%' ? number * MEMORY / 100 : number;
}

static void check_same(char *text, bool accepted, uint64_t bytes) {
    uint64_t again = 0;
    HOLDS(gwi_parse_size(text, MEMORY, &again) == accepted && (!accepted || again == bytes));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = as_argument(data, size);
    uint64_t bytes = 0;
    bool plain, accepted = gwi_parse_size(text, MEMORY, &bytes);
    long double expected = second_reading(text, &plain);
    if (accepted) {
        long double slack = 1 + expected / 1e15L;
        HOLDS(expected >= 0 && bytes >= expected - slack && bytes <= expected + slack);
        HOLDS(!strchr(text, '%') || bytes <= MEMORY);
    }
    HOLDS(accepted || !plain);
    check_same(in_upper_case(text), accepted, bytes);
    check_same(between(" \"", text, "\"\r\n"), accepted, bytes);
    free(text);
    return 0;
}
