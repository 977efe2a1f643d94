#include "move/rules.h"

#include "base/numbers.h"
#include "rules/rule.h"

static gw_status with(gw_status status, const char *key, uint64_t value, const char *other_key,
                      uint64_t other_value) {
    return gw_set_fact_uint(gw_set_fact_uint(status, key, value), other_key, other_value);
}

gw_status gwi_check_elements(uint64_t data_size, uint64_t element_size) {
    if (element_size == 0)
        return gwi_broke(GWI_RULE_ELEMENT_SIZE, "the element size is 0 bytes");
    uint64_t over = data_size % element_size;
    if (over == 0)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_WHOLE_ELEMENTS,
                                 "`data` has %" PRIu64 " byte%s, which is %" PRIu64
                                 " more than %" PRIu64 " element%s of %" PRIu64 " bytes",
                                 data_size, gwi_plural(data_size), over, data_size / element_size,
                                 gwi_plural(data_size / element_size), element_size);
    return gwi_fix(with(status, "data_len", data_size, "element_size", element_size),
                   "give `data` a size in bytes that is a multiple of %" PRIu64 ", such as %" PRIu64
                   "; if %" PRIu64 " counts elements, multiply it by %" PRIu64,
                   element_size, data_size > over ? data_size - over : element_size, data_size,
                   element_size);
}

gw_status gwi_check_index_words(uint64_t indices_size) {
    if (indices_size % sizeof(uint32_t) == 0)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_WHOLE_INDICES,
                                 "`indices` has %" PRIu64 " byte%s, which is not a multiple of 4",
                                 indices_size, gwi_plural(indices_size));
    return gwi_fix(gw_set_fact_uint(status, "len", indices_size),
                   "store the indices as uint32_t, and give their size in bytes; if %" PRIu64
                   " counts indices, multiply it by 4",
                   indices_size);
}

gw_status gwi_check_index_count(uint64_t element_count, uint64_t index_count) {
    if (element_count == index_count)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_INDEX_COUNT,
                                 "`data` has %" PRIu64 " element%s, and `indices` has %" PRIu64,
                                 element_count, gwi_plural(element_count), index_count);
    return gwi_fix(with(status, "element_count", element_count, "index_count", index_count),
                   "pass %" PRIu64 " %s of 4 bytes in place of %" PRIu64 ", one for each element%s",
                   element_count, element_count == 1 ? "index" : "indices", index_count,
                   index_count == 2 * element_count ? "; 64-bit indices must be converted" : "");
}

gw_status gwi_check_addressable(const char *role, uint64_t element_count) {
    if (element_count <= UINT32_MAX)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_ADDRESSABLE_ELEMENTS,
                  "%s has %" PRIu64 " elements, and indices address at most %" PRIu32, role,
                  element_count, UINT32_MAX);
    return gwi_fix(with(status, "element_count", element_count, "max", UINT32_MAX),
                   "pass at most %" PRIu32 " of the %" PRIu64 " elements of %s at a time",
                   UINT32_MAX, element_count, role);
}

static gw_status with_mask(gw_status status, uint64_t data_size, uint64_t count,
                           uint64_t mask_size) {
    return gw_set_fact_uint(with(status, "data_len", data_size, "mask_len", mask_size),
                            "element_count", count);
}

gw_status gwi_check_byte_mask(uint64_t data_size, uint64_t element_size, uint64_t mask_size) {
    uint64_t count = data_size / element_size;
    if (mask_size == count)
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_MASK_LENGTH, "`mask` has %" PRIu64 " byte%s, and `data` has %" PRIu64 " element%s",
        mask_size, gwi_plural(mask_size), count, gwi_plural(count));
    bool like_bits = count > 1 && mask_size == (count - 1) / 8 + 1;
    return gwi_fix(with_mask(status, data_size, count, mask_size),
                   "give `mask` %" PRIu64 " byte%s in place of %" PRIu64
                   ", one for each element in the %" PRIu64 " bytes of `data`%s",
                   count, gwi_plural(count), mask_size, data_size,
                   like_bits ? "; if it has a bit for each, call gw_compact_bits" : "");
}

gw_status gwi_check_bit_mask(uint64_t data_size, uint64_t element_size, uint64_t mask_size,
                             uint64_t first_bit) {
    uint64_t count = data_size / element_size;
    uint64_t needed = first_bit / 8 + count / 8 + (first_bit % 8 + count % 8 + 7) / 8;
    if (count == 0 || needed <= mask_size)
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_MASK_LENGTH,
                  "`mask` has %" PRIu64 " byte%s, and %" PRIu64 " bit%s from bit %" PRIu64
                  " on take %" PRIu64,
                  mask_size, gwi_plural(mask_size), count, gwi_plural(count), first_bit, needed);
    gw_set_fact_uint(with_mask(status, data_size, count, mask_size), "first_bit", first_bit);
    return gwi_fix(status,
                   "give `mask` at least %" PRIu64 " byte%s in place of %" PRIu64
                   ", with a bit for each element in the %" PRIu64 " bytes of `data`",
                   needed, gwi_plural(needed), mask_size, data_size);
}

gw_status gwi_check_room(uint64_t count, uint64_t element_size, uint64_t out_size) {
    uint64_t size;
    bool overflows = __builtin_mul_overflow(count, element_size, &size);
    if (!overflows && size <= out_size)
        return gw_ok();
    gw_status status = gwi_broke(GWI_RULE_OUTPUT_SIZE,
                                 "the result is %" PRIu64 " element%s of %" PRIu64
                                 " byte%s, and `out` has %" PRIu64 " byte%s",
                                 count, gwi_plural(count), element_size, gwi_plural(element_size),
                                 out_size, gwi_plural(out_size));
    with(status, "requested", overflows ? UINT64_MAX : size, "max", out_size);
    if (overflows || size > INT64_MAX)
        return gwi_fix(status,
                       "ask for at most the %" PRIu64 " elements that fit in %" PRIu64
                       " bytes; no memory holds %" PRIu64
                       " of them, so a negative number has likely become unsigned",
                       out_size / element_size, out_size, count);
    return gwi_fix(status, "give `out` at least %" PRIu64 " bytes in place of %" PRIu64, size,
                   out_size);
}

gw_status gwi_bad_index(const char *role, uint64_t position, uint32_t index,
                        uint64_t element_count) {
    gw_status status =
        gwi_broke(GWI_RULE_INDEX_BOUNDS,
                  "position %" PRIu64 " holds index %" PRIu32 ", and %s has %" PRIu64 " element%s",
                  position, index, role, element_count, gwi_plural(element_count));
    gw_set_fact_uint(with(status, "position", position, "index", index), "element_count",
                     element_count);
    if (index > INT32_MAX)
        gwi_add_why(status, "as a signed number that index is %" PRId32, (int32_t)index);
    if (element_count == 0)
        return gwi_fix(status,
                       "give %s elements: position %" PRIu64 " holds index %" PRIu32
                       " while there are 0",
                       role, position, index);
    return gwi_fix(status,
                   "keep every index from 0 to %" PRIu64 ": position %" PRIu64
                   " holds index %" PRIu32 " while there %s %" PRIu64 " element%s%s",
                   element_count - 1, position, index, element_count == 1 ? "is" : "are",
                   element_count, gwi_plural(element_count),
                   index == element_count ? "; indices start at 0" : "");
}
