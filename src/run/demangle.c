#include "run/demangle.h"

#include "base/ascii.h"
#include "binary/symbols.h"
#include "error/record.h"
#include "error/text.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

static void put_without_parameters(gwi_text *text, const char *name) {
    size_t end = strlen(name), start = strncmp(name, "void ", 5) == 0 ? 5 : 0;
    for (int open = 0; end > start && (open > 0 || name[end - 1] == ')');) {
        open += (name[end - 1] == ')') - (name[end - 1] == '(');
        end--;
        if (open == 0)
            break;
    }
    gwi_put_bytes(text, name + start, end - start);
}

/* Returns whether it had any mangled name. */
static bool make_plain(char *words, char *plain, size_t capacity) {
    gwi_text text = gwi_text_in(plain, capacity);
    bool found = false;
    for (char *at = words, *end; *at; at = end) {
        for (end = at + 1; gwi_is_identifier(*at) && gwi_is_identifier(*end);)
            end++;
        char after = *end;
        *end = '\0';
        char *name = gwi_demangle(at);
        if (name)
            put_without_parameters(&text, name);
        else
            gwi_put(&text, at);
        found = found || name;
        free(name);
        *end = after;
    }
    gwi_finish(&text);
    return found;
}

void gwi_demangle_kernels(gw_status status) {
    static const char *const facts[] = {"kernel", "launches"};
    static const gw_field fields[] = {GW_FIELD_WHY, GW_FIELD_FIX};
    char words[GWI_MAX_TEXT + 1], plain[2 * GWI_MAX_TEXT];
    /* There the spelling of the name is the very mistake. */
    if (status.api == GW_API_OPENCL || gwi_has_rule(status, GWI_RULE_CUDA_KERNEL_NAME))
        return;
    for (size_t i = 0; i < 2; i++) {
        gw_fact(status, facts[i], words, sizeof words);
        if (make_plain(words, plain, sizeof plain))
            gw_set_fact(status, facts[i], plain);
        gw_get(status, fields[i], words, sizeof words);
        if (make_plain(words, plain, sizeof plain))
            gw_set(status, fields[i], "%s", plain);
    }
}
