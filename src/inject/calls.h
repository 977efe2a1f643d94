/* The calls that can be made to fail, and the failures that each can return: catalog/calls. */
#ifndef GWI_INJECT_CALLS_H
#define GWI_INJECT_CALLS_H

#include "rules/rule.h"

#include <string.h>

typedef struct gwi_known_call {
    gw_api api;
    const char *name;
    const char *statuses; /* names, with a space between them, or NULL for any of its API */
} gwi_known_call;

/* Ended by a row without a name. */
extern const gwi_known_call gwi_known_calls[];

/* In any letter case, and for CUDA with a suffix such as _v2. NULL if there is none. */
const gwi_known_call *gwi_find_call_in(const gwi_known_call *calls, const char *name);

static inline const gwi_known_call *gwi_find_call(const char *name) {
    return gwi_find_call_in(gwi_known_calls, name);
}

bool gwi_can_return(const gwi_known_call *call, const char *status_name);

/* Clean-up that releases whatever there is, NULL too, is common and does no harm. */
static inline bool gwi_cl_released_null(const char *call, gw_status status) {
    return strncmp(call, "clRelease", strlen("clRelease")) == 0 &&
           gwi_has_rule(status, GWI_RULE_HANDLE_NULL);
}

#endif
