#include "base/numbers.h"
#include "catalog/apis.h"

#include <gpuwhy/catalog.h>

#include "base/ascii.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const none[] = {NULL};

/* Sorted by API, then by code. */
static const gw_entry entries[] = {
#include "catalog/entries.inc"
};

static const gwi_api_row apis[GW_API_COUNT_] = {
#include "catalog/apis.inc"
};

static const char *const class_names[] = {
    [GW_CLASS_OK] = "ok",
    [GW_CLASS_UNKNOWN] = "unknown",
    [GW_CLASS_INVALID_ARGUMENT] = "invalid_argument",
    [GW_CLASS_INVALID_STATE] = "invalid_state",
    [GW_CLASS_OUT_OF_MEMORY] = "out_of_memory",
    [GW_CLASS_OUT_OF_RESOURCES] = "out_of_resources",
    [GW_CLASS_UNSUPPORTED] = "unsupported",
    [GW_CLASS_BUILD] = "build",
    [GW_CLASS_DEVICE_FAULT] = "device_fault",
    [GW_CLASS_HARDWARE] = "hardware",
    [GW_CLASS_SETUP] = "setup",
    [GW_CLASS_UNAVAILABLE] = "unavailable",
    [GW_CLASS_INTERNAL] = "internal",
};

static const char *const recovery_names[] = {
    [GW_RECOVERY_NONE] = "none",
    [GW_RECOVERY_UNKNOWN] = NULL,
    [GW_RECOVERY_FIX_CALL] = "fix_call",
    [GW_RECOVERY_RETRY] = "retry",
    [GW_RECOVERY_RECLAIM] = "reclaim",
    [GW_RECOVERY_NEW_CONTEXT] = "new_context",
    [GW_RECOVERY_NEW_PROCESS] = "new_process",
    [GW_RECOVERY_FIX_SETUP] = "fix_setup",
    [GW_RECOVERY_RESET_GPU] = "reset_gpu",
};

const gw_entry *gw_entry_at(size_t index) {
    return index < GWI_COUNT(entries) ? &entries[index] : NULL;
}

const gw_entry *gw_entry_by_code(gw_api api, int32_t code) {
    size_t low = 0;
    size_t high = GWI_COUNT(entries);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const gw_entry *entry = &entries[middle];
        if (entry->api == api && entry->code == code)
            return entry;
        if (entry->api < api || (entry->api == api && entry->code < code))
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const gw_entry *gw_entry_by_name(const char *name) {
    for (size_t i = 0; name && i < GWI_COUNT(entries); i++) {
        if (gwi_same_but_case(entries[i].name, name))
            return &entries[i];
        for (const char *const *alias = entries[i].aliases; *alias; alias++) {
            if (gwi_same_but_case(*alias, name))
                return &entries[i];
        }
    }
    return NULL;
}

const gwi_api_row *gwi_api(gw_api api) {
    static const gwi_api_row unknown;
    return (size_t)api < GW_API_COUNT_ ? &apis[api] : &unknown;
}

const char *gw_api_name(gw_api api) {
    return gwi_api(api)->name;
}

const char *gw_class_name(gw_class error_class) {
    return (size_t)error_class < GWI_COUNT(class_names) ? class_names[error_class] : NULL;
}

const char *gw_recovery_name(gw_recovery recovery) {
    return (size_t)recovery < GWI_COUNT(recovery_names) ? recovery_names[recovery] : NULL;
}

bool gw_api_by_name(const char *name, gw_api *api) {
    for (size_t i = 0; name && i < GW_API_COUNT_; i++) {
        if (gwi_same_but_case(apis[i].name, name)) {
            if (api)
                *api = (gw_api)i;
            return true;
        }
    }
    return false;
}

#define QUOTED(number) #number
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *gw_version(void) {
    return DOTTED(GW_VERSION_MAJOR, GW_VERSION_MINOR, GW_VERSION_PATCH);
}
