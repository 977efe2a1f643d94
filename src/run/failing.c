#include "run/failing.h"

#include "watch/libraries/functions.h"
#include "watch/protocol.h"

const gwi_known_call *gwi_calls_of_a_run(void) {
    static gwi_known_call calls[GWI_MOST_KNOWN_CALLS + 1];
    static gwi_function_name names[GWI_MOST_KNOWN_CALLS];
    if (calls->name)
        return calls;
    size_t count = 0;
    for (; gwi_known_calls[count].name; count++)
        calls[count] = gwi_known_calls[count];
    for (size_t i = 0; i < gwi_function_count && count < GWI_MOST_KNOWN_CALLS; i++) {
        names[i] = gwi_name_of_function(&gwi_functions[i]);
        if (gwi_returns_a_status(&gwi_functions[i]))
            calls[count++] = (gwi_known_call){.api = gwi_functions[i].api, .name = names[i].text};
    }
    return calls;
}
