#include "watch/libraries/rules/rules.h"

#include "catalog/codes.h"

#include <string.h>

gw_status gwi_explain_arguments(gw_status failure, const gwi_library_call *call) {
    (void)call;
    return failure;
}

gw_status gwi_add_own_words(gw_status failure, const gwi_library_call *call, char *unread,
                            size_t capacity) {
    (void)call;
    (void)capacity;
    *unread = '\0';
    return failure;
}

bool gwi_is_library_probe(const gwi_library_call *call, int32_t code) {
    (void)call;
    (void)code;
    return false;
}

bool gwi_starts_the_gpu(const gwi_library_call *call, int32_t code) {
    (void)code;
    return strcmp(strstr(gwi_stub_of(call)->name.text, "Create")
                      ? strstr(gwi_stub_of(call)->name.text, "Create")
                      : "",
                  "Create") == 0;
}

gw_status gwi_suspect_null_handle(const gwi_library_call *call) {
    (void)call;
    return gw_ok();
}

gw_status gwi_explain_hip_start(const gwi_library_call *call, int32_t code) {
    (void)call;
    return code == GWI_hipErrorNoDevice ? gw_make(GW_API_HIP, code) : gw_ok();
}
