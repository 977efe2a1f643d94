/* Moving whole records into and out of the ring. */
#include "error/copy.h"

#include "base/hash.h"
#include "error/platform.h"
#include "error/ring.h"
#include "error/status.h"

#include <string.h>

/* Used under the lock. The ring may hand out the very slot that is being copied from. */
static gwi_record staged;

static gw_status enter_locked(const gwi_record *from, size_t first) {
    gw_status status;
    gwi_record_chain(gwi_ring_start(from->level[first], false, &status), 0, from, first);
    return status;
}

gw_status gwi_enter(const gwi_record *record) {
    gwi_lock(GWI_LOCK_STATE);
    gw_status status = enter_locked(record, 0);
    gwi_unlock(GWI_LOCK_STATE);
    return status;
}

gw_status gw_cause(gw_status status) {
    gw_status cause = gw_ok();
    gwi_lock(GWI_LOCK_STATE);
    const gwi_record *record = gwi_ring_view(status);
    if (record->levels > 1) {
        memcpy(&staged, record, gwi_record_size(record));
        cause = enter_locked(&staged, 1);
    }
    gwi_unlock(GWI_LOCK_STATE);
    return cause;
}

/* Mixes a hash (FNV-1a) of the other bytes into the magic number, or takes it out again. Damage in
 * transit would otherwise pass as a different failure. */
static void toggle_checksum(unsigned char *record, size_t size) {
    uint32_t magic;
    memcpy(&magic, record, sizeof magic);
    magic ^= gwi_hash32(record + sizeof magic, size - sizeof magic);
    memcpy(record, &magic, sizeof magic);
}

size_t gw_save(gw_status status, gw_record *record) {
    if (!record)
        return 0;
    gwi_lock(GWI_LOCK_STATE);
    const gwi_record *from = gwi_ring_view(status);
    size_t size = gwi_record_size(from);
    size_t unused = offsetof(gwi_record, level) + from->levels * sizeof(gwi_level);
    memcpy(record, from, size);
    gwi_unlock(GWI_LOCK_STATE);
    /* Unused levels hold what is left of earlier records. */
    memset((char *)record + unused, 0, offsetof(gwi_record, items) - unused);
    toggle_checksum((unsigned char *)record, size);
    return size;
}

gw_status gw_restore(const gw_record *record, gw_status *restored) {
    if (!record || !restored)
        return gwi_null(__func__, record ? "restored" : "record");
    gwi_lock(GWI_LOCK_STATE);
    memcpy(&staged, record, sizeof staged);
    if (staged.used <= sizeof staged.items)
        toggle_checksum((unsigned char *)&staged, gwi_record_size(&staged));
    bool valid = gwi_record_valid(&staged);
    if (valid)
        *restored = enter_locked(&staged, 0);
    gwi_unlock(GWI_LOCK_STATE);
    if (valid)
        return gw_ok();
    return gwi_fail(GW_INVALID_RECORD,
                    "these bytes are not what gw_save writes in record format "
                    "%d with this machine's byte order",
                    GWI_FORMAT);
}
