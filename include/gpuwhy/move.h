/* Checked data movement, with the same bytes and the same errors on the host and on every device.
 *
 * Data is bytes, with any element size and alignment. Indices are little-endian 32-bit words that
 * count elements. A call's spans are all on the host or all on one device, and `out` overlaps no
 * other. Nothing outside a span is touched, and the bytes of `out` past the result keep their
 * values. A refused call leaves `out` unchanged, except for a gather with a bad index.
 *
 * Each call is thread-safe, and returns when its work is done. On a device it runs after the work
 * that is queued, and also returns what gw_device_sync would, unless it has nothing to move. A
 * count that is given back may be NULL, and is 0 after a failure. Empty input is valid.
 *
 * The errors are checked in this order. Each is shown with the facts that its record has.
 *     GW_INVALID_ARGUMENT       a span was made from NULL
 *     GW_OUT_OF_RANGE           a span passes the end of its buffer: offset, size, buffer_size
 *     GW_DIFFERENT_DEVICES      the spans are in different places: device, other_device
 *     GW_ZERO_ELEMENT_SIZE      the element size is 0
 *     GW_MISALIGNED_ELEMENTS    data is not a whole number of elements: data_len, element_size
 *     GW_MISALIGNED_INDICES     the indices are not whole words: len
 *     GW_INDEX_COUNT_MISMATCH   not one index for each element: element_count, index_count
 *     GW_MASK_LENGTH_MISMATCH   not one entry for each element: data_len, mask_len, element_count
 *     GW_UNKNOWN_PREDICATE      no predicate has this id: id
 *     GW_OUTPUT_TOO_LARGE       the result would not fit out: requested, max
 *     GW_TOO_MANY_ELEMENTS      indices would address over 2^32 - 1 elements: element_count, max
 *     GW_OVERLAP                out shares bytes with another span: overlap
 *     GW_INDEX_OUT_OF_BOUNDS    the first index past the end: position, index, element_count
 * A compaction learns the size of its result last, so there GW_OVERLAP comes before
 * GW_OUTPUT_TOO_LARGE. If the size of a result overflows, `requested` is 2^64 - 1. */
#ifndef GPUWHY_MOVE_H
#define GPUWHY_MOVE_H

#include "span.h"

/* Does `out[i] = data[indices[i]]` for each index. */
GW_EXPORT_ gw_status gw_gather(gw_span out, gw_span data, size_t element_size, gw_span indices);

/* Does `out[indices[i]] = data[i]`, with one index for each element of `data`. The last duplicate
 * wins. */
GW_EXPORT_ gw_status gw_scatter(gw_span out, gw_span data, size_t element_size, gw_span indices);

/* A faster scatter, for indices that are all different. An element that is named twice gets
 * unspecified bytes; nothing else is harmed. */
GW_EXPORT_ gw_status gw_scatter_unique(gw_span out, gw_span data, size_t element_size,
                                       gw_span indices);

/* Keeps, in order, the elements whose mask byte is not zero. `out` needs room only for those.
 * If it has less room than `data` has elements, the mask is read once more, to count. */
GW_EXPORT_ gw_status gw_compact(gw_span out, gw_span data, size_t element_size, gw_span mask,
                                size_t *kept);

/* The same with a bit for each element, as in Arrow: the lowest bit of a byte comes first, and the
 * mask starts at bit `first_bit`, Arrow's offset. It may be longer than it needs to be. */
GW_EXPORT_ gw_status gw_compact_bits(gw_span out, gw_span data, size_t element_size, gw_span mask,
                                     size_t first_bit, size_t *kept);

/* The predicates that are built in. */
enum {
    GW_PREDICATE_NONZERO = 0,
    GW_PREDICATE_DIGIT = 1,  /* in ASCII */
    GW_PREDICATE_LETTER = 2, /* in ASCII */
    GW_PREDICATE_EVEN = 3
};

/* The bytes that pass the predicate, then those that fail, both in order. */
GW_EXPORT_ gw_status gw_partition(gw_span out, gw_span data, uint32_t predicate, size_t *passed);

/* Calls `passes` once for each of the 256 bytes, before it returns, and keeps the answers for good.
 * So the predicate works on every device. The same answers get the same id. There is room for 1024
 * predicates. */
GW_EXPORT_ gw_status gw_add_predicate(bool (*passes)(uint8_t byte, void *user), void *user,
                                      uint32_t *id);

/* `count` copies of the element, which may be on the host even if `out` is not. */
GW_EXPORT_ gw_status gw_broadcast(gw_span out, gw_span element, size_t count);

#endif
