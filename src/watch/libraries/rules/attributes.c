/* Attributes of cuBLASLt, which takes each only in a variable of its exact size. */
#include "watch/libraries/attach.h"
#include "watch/libraries/rules/rules.h"

#include <stdio.h>
#include <string.h>

/* Asked without a buffer, the function that reads an attribute gives its size. */
bool gwi_explain_attribute(gw_status failure, const gwi_library_call *call) {
    if (!gwi_rule_fits(GWI_RULE_ATTRIBUTE_SIZE, failure) ||
        !gwi_calls(call, GWI_PATTERNS("cublasLt*[GS]etAttribute")))
        return false;
    const char *own = gwi_stub_of(call)->name.text;
    char name[sizeof(gwi_function_name)];
    snprintf(name, sizeof name, "%.*sGetAttribute", (int)(strlen(own) - strlen("GetAttribute")),
             own);
    typedef int get_attribute(const void *, int, void *, size_t, size_t *);
    get_attribute *get = (get_attribute *)gwi_function_beside(call, name);
    int attribute = (int)gwi_word_of(call, 1);
    size_t given = gwi_word_of(call, 3), size = 0;
    if (!get || !gwi_pointer_of(call, 0) || !gwi_pointer_of(call, 2) ||
        get(gwi_pointer_of(call, 0), attribute, NULL, 0, &size) != 0 || size == 0 || size == given)
        return false;
    gwi_add_why(gwi_apply_rule(failure, GWI_RULE_ATTRIBUTE_SIZE),
                "`sizeInBytes` is %zu, and attribute %d has the size %zu", given, attribute, size);
    return true;
}
