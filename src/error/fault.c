#include "error/fault.h"

#include "catalog/apis.h"
#include "error/platform.h"
#include "error/ring.h"
#include "error/status.h"

#include <string.h>

typedef struct kept_fault {
    uint64_t ticket; /* 0 for no fault */
    gwi_record record;
} kept_fault;

static kept_fault *first_fault(gw_api api) {
    static kept_fault faults[GWI_FAMILY_END - 1];
    gwi_family family = gwi_api(api)->family;
    return family == GWI_NO_FAMILY ? NULL : &faults[family - 1];
}

/* A check does not see which context a call used. A fault that spares other contexts therefore
 * explains only its own repeats, and no fault explains a bad argument or a failed build. */
static bool can_be_echo(const gwi_level *later, const gwi_level *fault) {
    if (fault->recovery == GW_RECOVERY_NEW_CONTEXT)
        return later->code == fault->code && later->error_class == fault->error_class;
    switch (later->error_class) {
    case GW_CLASS_DEVICE_FAULT:
    case GW_CLASS_HARDWARE:
    case GW_CLASS_INTERNAL:
    case GW_CLASS_OUT_OF_MEMORY:
    case GW_CLASS_SETUP:
    case GW_CLASS_UNAVAILABLE:
        return true;
    default:
        return later->code == fault->code && later->error_class == fault->error_class;
    }
}

static void link_or_keep(kept_fault *fault, gw_status failure, gwi_record *record) {
    const gwi_level *first = fault->ticket ? &fault->record.level[0] : NULL;
    if (first && can_be_echo(&record->level[0], first)) {
        /* What failed before the fault did not come of it, and a cause that is known stays. */
        if (failure.ticket_ > fault->ticket && record->levels == 1)
            gwi_record_chain(record, 1, &fault->record, 0);
    } else if (gwi_poisons(failure) && (!first || first->recovery == GW_RECOVERY_NEW_CONTEXT)) {
        fault->ticket = failure.ticket_;
    }
}

void gwi_follow_fault(gw_status failure) {
    const gw_entry *entry = gw_entry_by_code((gw_api)failure.api, failure.code);
    kept_fault *fault = first_fault((gw_api)failure.api);
    gwi_lock(GWI_LOCK_STATE);
    gwi_record *record = gwi_ring_find(failure);
    if (gwi_ring_first_check(failure)) {
        record->level[0].asynchronous |= entry && entry->asynchronous;
        if (fault)
            link_or_keep(fault, failure, record);
    }
    /* A later check may have added the place. */
    if (record && fault && fault->ticket == failure.ticket_)
        memcpy(&fault->record, record, gwi_record_size(record));
    gwi_unlock(GWI_LOCK_STATE);
}

void gw_forget_fault(gw_api api) {
    kept_fault *fault = first_fault(api);
    gwi_lock(GWI_LOCK_STATE);
    if (fault)
        fault->ticket = 0;
    gwi_unlock(GWI_LOCK_STATE);
}
