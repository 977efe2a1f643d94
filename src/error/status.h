/* Making failures, for the rest of the library. */
#ifndef GWI_STATUS_H
#define GWI_STATUS_H

#include <gpuwhy/record.h>

/* Returns a failure from the enclosing function. Unlike GW_TRY it records no place, which is left
 * for the user's own check. */
#define GWI_TRY(...)                                                                               \
    do {                                                                                           \
        gw_status tried_ = __VA_ARGS__;                                                            \
        if (gw_failed(tried_))                                                                     \
            return tried_;                                                                         \
    } while (0)

/* One of gpuwhy's own failures, with its reason. */
GW_COLD_ gw_status gwi_fail(int32_t code, const char *why, ...) GW_PRINTF_(2, 3);

/* GW_INVALID_ARGUMENT for a parameter that is NULL. */
GW_COLD_ gw_status gwi_null(const char *function, const char *parameter);

/* Adds a clause to the reason, after "; " if it has one. */
gw_status gwi_add_why(gw_status status, const char *format, ...) GW_PRINTF_(2, 3);

/* Adds up to three sizes as a JSON array. */
gw_status gwi_set_sizes_fact(gw_status status, const char *key, const size_t *sizes,
                             unsigned count);

static inline bool gwi_poisons(gw_status status) {
    const gw_entry *entry = gw_entry_by_code((gw_api)status.api, status.code);
    return entry && entry->poisons;
}

static inline const char *gwi_name_to_show(gw_status status) {
    return gw_name(status) ? gw_name(status) : "an unknown status";
}

#endif
