/* The cold half of the check macros. */
#include "error/check.h"

#include <gpuwhy/dispatch.h>

#include "error/call.h"
#include "error/driver.h"
#include "error/fault.h"
#include "error/handler.h"
#include "error/platform.h"
#include "error/ring.h"

#include <errno.h>
#include <stdlib.h>

/* The innermost check knows best where it happened, so a place that is there stays. */
static void locate(gw_status status, unsigned how, const char *call, const char *file, int line,
                   const char *function) {
    gwi_lock(GWI_LOCK_STATE);
    gwi_record *record = gwi_ring_find(status);
    gwi_ring_pass(status, file, line);
    bool add_call = record && !gwi_record_field(record, 0, GW_FIELD_CALL);
    if (add_call && !(how & GW_LISTED_))
        gwi_record_set(record, 0, GW_FIELD_CALL, "", call);
    if (record && file && !gwi_record_field(record, 0, GW_FIELD_FILE)) {
        record->level[0].line = (uint32_t)line;
        gwi_record_set(record, 0, GW_FIELD_FILE, "", file);
        gwi_record_set(record, 0, GW_FIELD_FUNCTION, "", function);
    }
    gwi_unlock(GWI_LOCK_STATE);
    /* The preprocessor cannot quote one argument of several without expanding the macros in it. */
    if (add_call && (how & GW_LISTED_))
        gw_set(status, GW_FIELD_CALL, "%.*s", (int)gwi_first_argument_length(call), call);
}

static void ask_vendor(gw_status status, const char *call) {
    if (gwi_driver.describe)
        gwi_driver.describe(status, call);
}

static gw_status conclude(unsigned how, gw_status status, int saved_errno) {
    gw_set_last(status);
    if (how & GW_REPORT_)
        gwi_run_handler(status);
    if ((how & GW_ABORT_) == GW_ABORT_)
        abort();
    errno = saved_errno;
    return status;
}

gw_status gw_code_failed_(unsigned how, int32_t code, const char *call, const char *file, int line,
                          const char *function) {
    int saved_errno = errno;
    gw_status status = gw_make((gw_api)(how & 0xFFFF), code);
    if (!gw_failed(status))
        return status;
    locate(status, how, call, file, line, function);
    ask_vendor(status, call);
    gwi_follow_fault(status);
    return conclude(how, status, saved_errno);
}

gw_status gw_status_failed_(unsigned how, gw_status status, const char *call, const char *file,
                            int line, const char *function) {
    int saved_errno = errno;
    if (status.ticket_ == 0)
        status = gw_make((gw_api)status.api, status.code);
    locate(status, how, call, file, line, function);
    gwi_follow_fault(status);
    return conclude(how, status, saved_errno);
}

void gw_keep_(gw_status status) {
    gwi_lock(GWI_LOCK_STATE);
    gwi_ring_keep(status);
    gwi_unlock(GWI_LOCK_STATE);
}

gw_status gwi_vendor_failed(gw_api api, int32_t code, const char *call) {
    gw_status status = gw_make(api, code);
    if (gw_failed(status)) {
        locate(status, GW_RECORD_, call, NULL, 0, NULL);
        ask_vendor(status, call);
        gwi_follow_fault(status);
    }
    return status;
}
