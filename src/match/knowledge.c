#include "match/knowledge.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__})

#include "match/patterns.inc"

bool gwi_is_one_of(const char *word, const char *const *words) {
    while (*words && (**words != *word || strcmp(word, *words) != 0))
        words++;
    return *words != NULL;
}

static bool is_listed(const gwi_api_code *list, gw_api api, int32_t code) {
    while (list->code != 0 && (list->api != api || list->code != code))
        list++;
    return list->code != 0;
}

bool gwi_is_echo(gw_api api, int32_t code) {
    return is_listed(echoes, api, code);
}

bool gwi_is_minor(gw_api api, int32_t code) {
    return is_listed(minor, api, code);
}
