/* Why a library refused a call. The thread is muted, so these may call the library, by way of
 * gwi_function_beside. They must leave it as the program would have found it. */
#ifndef GWI_WATCH_LIBRARIES_RULES_H
#define GWI_WATCH_LIBRARIES_RULES_H

#include "base/patterns.h"
#include "rules/rule.h"
#include "watch/libraries/stubs.h"

/* Each of these adds a rule, a reason and a fix if it finds the mistake, and says whether it did.
 */
bool gwi_explain_by_demands(gw_status failure, const gwi_library_call *call);
bool gwi_explain_matrices(gw_status failure, const gwi_library_call *call);
bool gwi_explain_attribute(gw_status failure, const gwi_library_call *call);
bool gwi_explain_generator(gw_status failure, const gwi_library_call *call);
bool gwi_explain_compiler(gw_status failure, const gwi_library_call *call);

/* Adds what the library says of the failure, and the arguments if no rule explains it. cuDNN
 * forgets its message once it is read, so that goes to `unread`, from where the program will get
 * it. */
void gwi_add_own_words(gw_status failure, const gwi_library_call *call, char *unread,
                       size_t capacity);

/* After calls that have succeeded, and have the action GWI_DOES_LEAVE_TRACE. */
void gwi_follow_generator(const gwi_library_call *call);
void gwi_set_message_aside(const gwi_library_call *call, char *unread, size_t capacity);

/* Whether correct programs make this call to learn from its failure. */
bool gwi_is_library_probe(gw_status failure, const gwi_library_call *call);

/* Whether the call fails in this way when there is no GPU to start. */
bool gwi_starts_the_gpu(gw_status failure, const gwi_library_call *call);

/* Before a call whose first argument is a NULL handle: the record for a crash in it, or success. */
gw_status gwi_suspect_null_handle(const gwi_library_call *call);

/* The record if HIP's runtime has failed for lack of a GPU or a driver, or else success. */
gw_status gwi_explain_hip_start(const gwi_library_call *call, int32_t code);

/* LIST is its name in the generated tables. */
#define GWI_PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool gwi_calls(const gwi_library_call *call, const char *const *patterns) {
    return gwi_matches_any(gwi_stub_of(call)->name.text, patterns);
}

static inline bool gwi_rule_fits(gwi_rule_id rule, gw_status failure) {
    const gwi_rule_row *row = &gwi_rules[rule];
    for (const gwi_api_code *it = row->statuses; it < row->statuses + row->status_count; it++) {
        if (gw_is(failure, it->api, it->code))
            return true;
    }
    return false;
}

#endif
