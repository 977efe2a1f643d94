#include "watch/libraries/functions.h"

#include "base/numbers.h"
#include "base/patterns.h"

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

/* A graph owns its nodes and their handles. The last pattern is for queries. */
static const char *const not_counted[] = {"*Graph*Node*", "*ConditionalHandle*", "*Get*", NULL};

/* Whatever a counted call can end must be counted when it is made. Otherwise a run that stops
 * before both would seem to leak. */
bool gwi_makes_an_object(const char *name) {
    static const char *const makers[] = {"*Create*",         "*Alloc",
                                         "*Alloc[A-Z]*",     "*Malloc*",
                                         "cufftPlan*",       "*ModuleLoad*",
                                         "*LibraryLoad*",    "*GraphInstantiate*",
                                         "*GraphClone",      "*StreamEndCapture",
                                         "*AddressReserve",  "*RetainAllocationHandle",
                                         "*ImportExternal*", "*ImportFromShareableHandle",
                                         "ncclCommInit*",    "ncclCommSplit",
                                         "ncclCommShrink",   NULL};
    return gwi_matches_any(name, makers) && !gwi_matches_any(name, not_counted);
}

bool gwi_ends_an_object(const char *name) {
    static const char *const enders[] = {"*Destroy*",     "*Free",   "*Free[A-Z]*", "*MemRelease",
                                         "ncclCommAbort", "*Unload", "clRelease*",  NULL};
    return gwi_matches_any(name, enders) && !gwi_matches_any(name, not_counted);
}

gwi_function_name gwi_name_of_function(const gwi_function *function) {
    gwi_function_name name = {""};
    if (gwi_prepares_a_launch(function))
        return (gwi_function_name){"cudaLaunchKernel"};
    memcpy(name.text, function->symbol + strspn(function->symbol, "_"), function->name_length);
    return name;
}
