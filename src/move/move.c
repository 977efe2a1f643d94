/* Checks each call in the documented order, and hands it to the host's kernels or a device's. */
#include <gpuwhy/move.h>

#include "device/backend.h"
#include "move/cpu.h"
#include "move/gpu.h"
#include "move/predicates.h"
#include "move/rules.h"

static gwi_operands operands(gw_span out, gw_span data, const char *control_role, gw_span control) {
    return (gwi_operands){{"`out`", out}, {"`data`", data}, {control_role, control}, NULL};
}

static gw_status check_indexed(gwi_operands *call, size_t element_size) {
    GWI_TRY(gwi_resolve_all(call));
    GWI_TRY(gwi_check_elements(call->data.span.size, element_size));
    return gwi_check_index_words(call->control.span.size);
}

static gwi_bad on_host(const gwi_operands *call, size_t position) {
    const void *indices = call->control.span.bytes;
    return (gwi_bad){position, position == SIZE_MAX ? 0 : gwi_index_at(indices, position)};
}

static gw_status report(const char *role, gwi_bad bad, size_t element_count) {
    return bad.position == SIZE_MAX ? gw_ok()
                                    : gwi_bad_index(role, bad.position, bad.index, element_count);
}

gw_status gw_gather(gw_span out, gw_span data, size_t element_size, gw_span indices) {
    GWI_TRY_COMPOSED(__func__);
    gwi_operands call = operands(out, data, "`indices`", indices);
    GWI_TRY(check_indexed(&call, element_size));
    size_t count = indices.size / sizeof(uint32_t), element_count = data.size / element_size;
    GWI_TRY(gwi_check_room(count, element_size, out.size));
    GWI_TRY(gwi_check_addressable(call.data.role, element_count));
    GWI_TRY(gwi_check_apart(&call));
    gwi_bad bad = {.position = SIZE_MAX};
    if (count > 0 && call.device)
        GWI_TRY(gwi_gpu_gather(&call, element_size, &bad));
    else if (count > 0)
        bad =
            on_host(&call, gwi_cpu_gather(call.out.span.bytes, call.data.span.bytes, element_count,
                                          element_size, call.control.span.bytes, count));
    return report(call.data.role, bad, element_count);
}

static gw_status scatter(gw_span out, gw_span data, size_t element_size, gw_span indices,
                         bool unique) {
    GWI_TRY_COMPOSED(unique ? "gw_scatter_unique" : "gw_scatter");
    gwi_operands call = operands(out, data, "`indices`", indices);
    GWI_TRY(check_indexed(&call, element_size));
    size_t count = indices.size / sizeof(uint32_t), element_count = out.size / element_size;
    GWI_TRY(gwi_check_index_count(data.size / element_size, count));
    GWI_TRY(gwi_check_addressable(call.out.role, element_count));
    GWI_TRY(gwi_check_apart(&call));
    gwi_bad bad = {.position = SIZE_MAX};
    if (count > 0 && call.device)
        GWI_TRY(gwi_gpu_scatter(&call, element_size, unique, &bad));
    else if (count > 0)
        bad =
            on_host(&call, gwi_cpu_scatter(call.out.span.bytes, element_count, call.data.span.bytes,
                                           element_size, call.control.span.bytes, count, unique));
    return report(call.out.role, bad, element_count);
}

gw_status gw_scatter(gw_span out, gw_span data, size_t element_size, gw_span indices) {
    return scatter(out, data, element_size, indices, false);
}

gw_status gw_scatter_unique(gw_span out, gw_span data, size_t element_size, gw_span indices) {
    return scatter(out, data, element_size, indices, true);
}

static gw_status compact(gw_span out, gw_span data, size_t element_size, gw_span entries,
                         gwi_mask mask, size_t *kept) {
    GWI_TRY_COMPOSED(mask.packed ? "gw_compact_bits" : "gw_compact");
    gwi_operands call = operands(out, data, "`mask`", entries);
    GWI_TRY(gwi_resolve_all(&call));
    GWI_TRY(gwi_check_elements(data.size, element_size));
    GWI_TRY(mask.packed ? gwi_check_bit_mask(data.size, element_size, entries.size, mask.first_bit)
                        : gwi_check_byte_mask(data.size, element_size, entries.size));
    GWI_TRY(gwi_check_apart(&call));
    mask.bytes = call.control.span.bytes;
    if (data.size > 0 && call.device)
        GWI_TRY(gwi_gpu_compact(&call, element_size, mask, kept));
    else if (data.size > 0)
        *kept = gwi_cpu_compact(call.out.span.bytes, out.size / element_size, call.data.span.bytes,
                                element_size, mask, data.size / element_size);
    return gwi_check_room(*kept, element_size, out.size);
}

static gw_status partition(gw_span out, gw_span data, uint32_t predicate, size_t *passed) {
    GWI_TRY_COMPOSED("gw_partition");
    gwi_operands call = operands(out, data, NULL, gw_host(NULL, 0));
    gwi_byte_set passing;
    GWI_TRY(gwi_resolve_all(&call));
    GWI_TRY(gwi_find_predicate(predicate, &passing));
    GWI_TRY(gwi_check_room(data.size, 1, out.size));
    GWI_TRY(gwi_check_apart(&call));
    if (data.size > 0 && call.device)
        return gwi_gpu_partition(&call, &passing, passed);
    if (data.size > 0)
        *passed = gwi_cpu_partition(call.out.span.bytes, call.data.span.bytes, data.size, &passing);
    return gw_ok();
}

static gw_status give_back(gw_status status, const size_t *count, size_t *result) {
    if (result)
        *result = gw_failed(status) ? 0 : *count;
    return status;
}

gw_status gw_compact(gw_span out, gw_span data, size_t element_size, gw_span mask, size_t *kept) {
    size_t count = 0;
    return give_back(compact(out, data, element_size, mask, (gwi_mask){0}, &count), &count, kept);
}

gw_status gw_compact_bits(gw_span out, gw_span data, size_t element_size, gw_span mask,
                          size_t first_bit, size_t *kept) {
    size_t count = 0;
    gwi_mask bits = {.packed = true, .first_bit = first_bit};
    return give_back(compact(out, data, element_size, mask, bits, &count), &count, kept);
}

gw_status gw_partition(gw_span out, gw_span data, uint32_t predicate, size_t *passed) {
    size_t count = 0;
    return give_back(partition(out, data, predicate, &count), &count, passed);
}

gw_status gw_broadcast(gw_span out, gw_span element, size_t count) {
    GWI_TRY_COMPOSED(__func__);
    gwi_operand given = {"`element`", element};
    GWI_TRY(gwi_resolve(&given));
    /* An element on the host goes with any `out`. */
    gwi_operands call = {.out = {"`out`", out},
                         .data = given.span.buffer ? given : (gwi_operand){0}};
    GWI_TRY(gwi_resolve_all(&call));
    call.data = given;
    GWI_TRY(gwi_check_elements(element.size, element.size));
    GWI_TRY(gwi_check_room(count, element.size, out.size));
    GWI_TRY(gwi_check_apart(&call));
    if (count > 0 && call.device)
        return gwi_gpu_broadcast(&call, count);
    if (count > 0)
        gwi_cpu_broadcast(call.out.span.bytes, given.span.bytes, element.size, count);
    return gw_ok();
}
