/* The status: a small value that is returned, copied and never freed. */
#ifndef GPUWHY_STATUS_H
#define GPUWHY_STATUS_H

#include "catalog.h"

/* An API and one of its codes. All zero is success. It fits two registers. */
typedef struct gw_status {
    int32_t code; /* the vendor's own number */
    uint16_t api; /* a gw_api */
    uint16_t failed_;
    uint64_t ticket_; /* finds this failure's record; never given out twice */
} gw_status;

GW_INLINE_ gw_status gw_bare_(gw_api api, int32_t code, bool failed) {
    gw_status status = {code, GW_CAST_(uint16_t, api), GW_CAST_(uint16_t, failed), 0};
    return status;
}

/* Success. */
GW_INLINE_ gw_status gw_ok(void) {
    return gw_bare_(GW_API_GPUWHY, GW_SUCCESS, false);
}

/* False for success, and also for "not ready" and the like. */
GW_INLINE_ bool gw_failed(gw_status status) {
    return status.failed_ != 0;
}

/* Whether it is this one status. */
GW_INLINE_ bool gw_is(gw_status status, gw_api api, int32_t code) {
    return status.api == GW_CAST_(uint16_t, api) && status.code == code;
}

/* Makes a status from a number. A failure gets an empty record, and becomes the thread's last
 * status. No handler is called. An unknown API gives GW_INVALID_ARGUMENT. */
GW_EXPORT_ gw_status gw_make(gw_api api, int32_t code);

/* The vendor's name for it, which is static, or NULL if the catalogue lacks the number. */
GW_EXPORT_ const char *gw_name(gw_status status);

/* What kind of failure it is, and what would make the work succeed. */
GW_EXPORT_ gw_class gw_class_of(gw_status status);
GW_EXPORT_ gw_recovery gw_recovery_of(gw_status status);

/* Whether it is a failed allocation, in any API. */
GW_EXPORT_ bool gw_is_out_of_memory(gw_status status);

/* One number for code that mixes the two drivers: 0 is success, positive is CUDA, and negative is
 * OpenCL. A positive number is the driver's, unless only the runtime has it. gw_to_signed returns
 * false, and leaves *number alone, for a status that has no such number. */
GW_EXPORT_ gw_status gw_from_signed(int32_t number);
GW_EXPORT_ bool gw_to_signed(gw_status status, int32_t *number);

/* Get, set and clear this thread's latest failure. As with errno, success leaves it alone. */
GW_EXPORT_ gw_status gw_last(void);
GW_EXPORT_ void gw_set_last(gw_status status);
GW_EXPORT_ void gw_clear_last(void);

/* The first checked failure that poisons a context is kept, and later failures that it can explain
 * name it as their cause. A bad argument or a failed build is never blamed on it. Call this once
 * the context has been replaced. */
GW_EXPORT_ void gw_forget_fault(gw_api api);

#endif
