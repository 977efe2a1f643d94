#include "move/reference.h"

#include <string.h>

static void copy_element(void *out, size_t to, const void *data, size_t from, size_t size) {
    memcpy((char *)out + to * size, (const char *)data + from * size, size);
}

static bool mask_keeps(gwi_mask mask, size_t position) {
    if (!mask.packed)
        return mask.bytes[position] != 0;
    size_t bit = mask.first_bit + position;
    return mask.bytes[bit >> 3] >> (bit & 7) & 1;
}

static size_t first_bad_position(const void *indices, size_t count, size_t element_count) {
    for (size_t i = 0; i < count; i++)
        if (gwi_index_at(indices, i) >= element_count)
            return i;
    return SIZE_MAX;
}

size_t gwi_reference_gather(void *out, const void *data, size_t element_count, size_t element_size,
                            const void *indices, size_t count) {
    size_t bad = first_bad_position(indices, count, element_count);
    if (bad == SIZE_MAX)
        for (size_t i = 0; i < count; i++)
            copy_element(out, i, data, gwi_index_at(indices, i), element_size);
    return bad;
}

size_t gwi_reference_scatter(void *out, size_t element_count, const void *data, size_t element_size,
                             const void *indices, size_t count, bool unique) {
    (void)unique;
    size_t bad = first_bad_position(indices, count, element_count);
    if (bad == SIZE_MAX)
        for (size_t i = 0; i < count; i++)
            copy_element(out, gwi_index_at(indices, i), data, i, element_size);
    return bad;
}

size_t gwi_reference_compact(void *out, size_t room, const void *data, size_t element_size,
                             gwi_mask mask, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += mask_keeps(mask, i);
    if (kept <= room)
        for (size_t i = 0, next = 0; i < count; i++)
            if (mask_keeps(mask, i))
                copy_element(out, next++, data, i, element_size);
    return kept;
}

size_t gwi_reference_partition(void *out, const void *data, size_t count,
                               const gwi_byte_set *passing) {
    const uint8_t *bytes = data;
    uint8_t *result = out;
    size_t passed = 0;
    for (size_t i = 0; i < count; i++)
        if (gwi_byte_passes(passing, bytes[i]))
            result[passed++] = bytes[i];
    for (size_t i = 0, next = passed; i < count; i++)
        if (!gwi_byte_passes(passing, bytes[i]))
            result[next++] = bytes[i];
    return passed;
}

void gwi_reference_broadcast(void *out, const void *element, size_t element_size, size_t count) {
    for (size_t i = 0; i < count; i++)
        copy_element(out, i, element, 0, element_size);
}
