#include "run/runtime_call.h"

#include <gpuwhy/record.h>

#include "binary/symbols.h"
#include "watch/frames.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_like(const char *text, const char *pattern) {
    return fnmatch(pattern, text, 0) == 0;
}

/* The runtime is whatever called the driver, and its inner functions have no telling names. */
static bool find_runtime_call(const char *frames, gwi_place *place) {
    const char *runtime = NULL;
    for (gwi_frame it = {.next = frames}; gwi_next_frame(&it);) {
        bool in_shared_runtime = is_like(it.path, "*/libcudart*");
        /* The runtime starts the driver under pthread_once. */
        if (it.kind == 'P' || (gwi_code_of(&it) == GWI_PLUMBING && !in_shared_runtime))
            continue;
        if (runtime && strcmp(it.path, runtime) != 0)
            return false;
        runtime = it.path;
        gwi_places_at(it.path, strtoull(it.head, NULL, 16), place, 1);
        const char *name = place->function;
        if (is_like(name, "cuda[A-Z]*") || is_like(name, "__cuda[A-Z]*"))
            return !*place->file && !strchr(name, '('); /* or else it is the program's own */
        if (*name && !is_like(name, "*cudart*") && !in_shared_runtime)
            return false;
    }
    return false;
}

void gwi_add_runtime_call(gw_status status, const char *frames) {
    static gwi_place place;
    bool lacks_call = (status.api == GW_API_CUDART || gw_is(status, GW_API_GPUWHY, GW_NO_DRIVER)) &&
                      gw_get(status, GW_FIELD_CALL, NULL, 0) == 0;
    char call[8];
    gw_get(status, GW_FIELD_CALL, call, sizeof call);
    if ((!lacks_call && !is_like(call, "cu[A-Z]*")) || !find_runtime_call(frames, &place))
        return;
    char *name = place.function;
    if (is_like(name, "__cuda*egister*")) /* nvcc's own code, when the program starts and ends */
        return;
    if (*name == '_') /* the parts of a launch with <<< >>> */
        snprintf(name, sizeof place.function, "cudaLaunchKernel");
    name[strcspn(name, "_")] = '\0';
    if (lacks_call)
        gw_set(status, GW_FIELD_CALL, "%s", name);
    else
        gw_set_fact(status, "runtime_call", name);
}
