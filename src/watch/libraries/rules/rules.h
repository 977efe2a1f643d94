/* Why a library refused a call. The thread is muted, so these may call the library, by way of
 * gwi_function_beside. They must leave it as the program would have found it. */
#ifndef GWI_WATCH_LIBRARIES_RULES_H
#define GWI_WATCH_LIBRARIES_RULES_H

#include "rules/rule.h"
#include "watch/libraries/stubs.h"

/* If the arguments or the compiler's log show the mistake, sets the rule, the reason and the fix.
 */
gw_status gwi_explain_arguments(gw_status failure, const gwi_library_call *call);

/* Adds what the library says of the failure, or else what is known without a reason. cuDNN forgets
 * its message once it is read, so that goes to `unread`, from where the program will get it. */
gw_status gwi_add_own_words(gw_status failure, const gwi_library_call *call, char *unread,
                            size_t capacity);

/* Whether correct programs make this call to learn from its failure. */
bool gwi_is_library_probe(const gwi_library_call *call, int32_t code);

/* Whether the call fails in this way when there is no GPU to start. */
bool gwi_starts_the_gpu(const gwi_library_call *call, int32_t code);

/* Before a call whose first argument is a NULL handle: the record for a crash in it, or success. */
gw_status gwi_suspect_null_handle(const gwi_library_call *call);

/* The record if HIP's runtime has failed for lack of a GPU or a driver, or else success. */
gw_status gwi_explain_hip_start(const gwi_library_call *call, int32_t code);

#endif
