#include "rules/memory.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"

#include <string.h>

gw_status gwi_check_range(const char *role, uint64_t offset, uint64_t size, uint64_t buffer_size) {
    if (offset <= buffer_size && size <= buffer_size - offset)
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_BUFFER_RANGE,
        "%s has %" PRIu64 " byte%s at offset %" PRIu64 ", but its buffer has %" PRIu64 " byte%s",
        role, size, gwi_plural(size), offset, buffer_size, gwi_plural(buffer_size));
    gw_set_fact_uint(status, "offset", offset);
    gw_set_fact_uint(status, "size", size);
    gw_set_fact_uint(status, "buffer_size", buffer_size);
    if (gwi_sum(offset, size) > INT64_MAX)
        return gwi_fix(status,
                       "keep offset + size at most %" PRIu64
                       "; a value this large is likely a negative number that became unsigned",
                       buffer_size);
    uint64_t end = offset + size;
    if (buffer_size == 0)
        return gwi_fix(status, "allocate %" PRIu64 " byte%s", end, gwi_plural(end));
    if (offset >= buffer_size)
        return gwi_fix(status, "start below offset %" PRIu64 ", or allocate %" PRIu64 " bytes",
                       buffer_size, end);
    return gwi_fix(status,
                   "use at most %" PRIu64 " byte%s from this offset, or allocate %" PRIu64 " bytes",
                   buffer_size - offset, gwi_plural(buffer_size - offset), end);
}

gw_status gwi_check_overlap(const char *written_role, gwi_extent written, const char *read_role,
                            gwi_extent read) {
    uint64_t start = written.start > read.start ? written.start : read.start;
    uint64_t end = gwi_min(gwi_sum(written.start, written.size), gwi_sum(read.start, read.size));
    if (written.allocation != read.allocation || start >= end)
        return gw_ok();
    gw_status status = gwi_broke_as(GW_API_GPUWHY, GW_OVERLAP, GWI_RULE_OVERLAP,
                                    "%s and %s share %" PRIu64 " byte%s, from byte %" PRIu64
                                    " of the one and byte %" PRIu64 " of the other",
                                    written_role, read_role, end - start, gwi_plural(end - start),
                                    start - written.start, start - read.start);
    gw_set_fact_uint(status, "overlap", end - start);
    return gwi_fix(status, "give %s its own %" PRIu64 " byte%s, apart from %s", written_role,
                   written.size, gwi_plural(written.size), read_role);
}

gw_status gwi_different_devices(const char *role, const gw_device_info *device,
                                const char *other_role, const gw_device_info *other) {
    const char *place = device ? device->id : "the host";
    const char *other_place = other ? other->id : "the host";
    bool twice = strcmp(place, other_place) == 0;
    gw_status status = gwi_broke(GWI_RULE_SAME_DEVICE, "%s is on %s, but %s is on %s%s", role,
                                 place, other_role, twice ? "another handle of " : "", other_place);
    gw_set_fact(status, "device", device ? device->id : "host");
    gw_set_fact(status, "other_device", other ? other->id : "host");
    if (twice)
        return gwi_fix(status, "open %s once, and make both with that gw_device", place);
    return gwi_fix(status, "copy the bytes of %s to %s, with gw_buffer_read and gw_buffer_write",
                   role, other_place);
}

gw_status gwi_check_buffer_size(uint64_t size, uint64_t limit) {
    if (size <= limit)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_BUFFER_SIZE_LIMIT,
                                 "size = %" PRIu64 " (%s) exceeds the limit of %" PRIu64
                                 " (%s) for one buffer (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
                                 size, gwi_size(size).text, limit, gwi_size(limit).text);
    gw_set_fact_uint(gw_set_fact_uint(status, "requested", size), "max", limit);
    if (size > INT64_MAX)
        return gwi_fix(status,
                       "compute the size as a size_t: this is likely the negative number %" PRId64
                       " that became unsigned, as after an int's overflow",
                       (int64_t)size);
    return gwi_fix(status, "split the data into buffers of at most %" PRIu64 " bytes", limit);
}
