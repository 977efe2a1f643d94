#include "watch/libraries/functions.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

#define F(symbol, name_length, api, action, parameters)                                            \
    {symbol, name_length, GW_API_##api, GWI_DOES_##action, parameters},
const gwi_function gwi_functions[] = {
#include "watch/libraries/functions.inc"
};
const size_t gwi_function_count = GWI_COUNT(gwi_functions);

static int by_symbol(const void *symbol, const void *function) {
    return strcmp(symbol, ((const gwi_function *)function)->symbol);
}

const gwi_function *gwi_function_of_symbol(const char *symbol) {
    /* nvJitLink's header calls __nvJitLinkCreate_13_0 for nvJitLinkCreate. */
    char bare[sizeof gwi_functions->symbol] = "";
    size_t length = strncmp(symbol, "__nv", strlen("__nv")) == 0 ? strcspn(symbol + 2, "_") : 0;
    if (length > 0 && length < sizeof bare)
        symbol = memcpy(bare, symbol + 2, length);
    return bsearch(symbol, gwi_functions, gwi_function_count, sizeof *gwi_functions, by_symbol);
}

gwi_function_name gwi_name_of_function(const gwi_function *function) {
    gwi_function_name name = {""};
    memcpy(name.text, function->symbol + strspn(function->symbol, "_"), function->name_length);
    return name;
}
