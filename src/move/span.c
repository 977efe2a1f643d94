#include "move/span.h"

#include "base/numbers.h"
#include "device/buffer.h"
#include "rules/rule.h"

gw_span gw_host(const void *bytes, size_t size) {
    return (gw_span){.bytes = (void *)bytes, .size = size};
}

/* The size keeps a missing buffer from passing as an empty one. */
gw_span gw_whole(gw_buffer *buffer) {
    return gw_part(buffer, 0, buffer ? buffer->size : SIZE_MAX);
}

gw_span gw_part(gw_buffer *buffer, size_t offset, size_t size) {
    return (gw_span){.buffer = buffer, .offset = offset, .size = size};
}

static gw_status check_host(const char *role, gw_span span) {
    if (!span.bytes && span.size > 0)
        return gwi_fix(
            gwi_broke(GWI_RULE_SPAN_NULL, "%s was made from NULL, and is not empty", role),
            "check that the allocation behind %s succeeded", role);
    uint64_t end = gwi_sum(span.offset, span.size);
    if (end > PTRDIFF_MAX || end > UINTPTR_MAX - (uintptr_t)span.bytes)
        return gwi_fix(
            gwi_broke(GWI_RULE_SPAN_SIZE, "%s has %zu bytes at offset %zu, which no memory holds",
                      role, span.size, span.offset),
            "look for a negative number that became unsigned in the size or offset of %s", role);
    return gw_ok();
}

gw_status gwi_resolve(gwi_operand *operand) {
    gw_span span = operand->span;
    if (!span.buffer) {
        GWI_TRY(check_host(operand->role, span));
        if (span.bytes)
            operand->span = gw_host((char *)span.bytes + span.offset, span.size);
        return gw_ok();
    }
    GWI_TRY(gwi_check_range(operand->role, span.offset, span.size, span.buffer->size));
    if (span.size == 0)
        operand->span = gw_host(NULL, 0);
    else if (span.buffer->device->listing.info.backend == GW_BACKEND_CPU)
        operand->span = gw_host((char *)span.buffer->memory + span.offset, span.size);
    return gw_ok();
}

static gw_device *device_of(const gwi_operand *operand) {
    return operand->span.buffer ? operand->span.buffer->device : NULL;
}

gw_status gwi_resolve_all(gwi_operands *call) {
    gwi_operand *all[] = {&call->out, &call->data, &call->control}, *first = NULL;
    for (size_t i = 0; i < GWI_COUNT(all); i++)
        GWI_TRY(gwi_resolve(all[i]));
    for (size_t i = 0; i < GWI_COUNT(all); i++) {
        if (all[i]->span.size == 0)
            continue;
        first = first ? first : all[i];
        call->device = device_of(first);
        if (device_of(all[i]) != call->device)
            return gwi_different_devices(all[i]->role, gw_device_info_of(device_of(all[i])),
                                         first->role, gw_device_info_of(call->device));
    }
    return gw_ok();
}

static gwi_extent extent_of(gw_span span) {
    return span.buffer ? gwi_extent_of(span.buffer, span.offset, span.size)
                       : (gwi_extent){NULL, (uintptr_t)span.bytes, span.size};
}

static gw_status check_apart(const gwi_operand *out, const gwi_operand *in) {
    if (device_of(out) != device_of(in))
        return gw_ok();
    return gwi_check_overlap(out->role, extent_of(out->span), in->role, extent_of(in->span));
}

gw_status gwi_check_apart(const gwi_operands *call) {
    GWI_TRY(check_apart(&call->out, &call->data));
    return check_apart(&call->out, &call->control);
}
