/* The rules of data movement. Sizes are in bytes, and counts in elements. */
#ifndef GWI_MOVE_RULES_H
#define GWI_MOVE_RULES_H

#include <gpuwhy/status.h>

gw_status gwi_check_elements(uint64_t data_size, uint64_t element_size);
gw_status gwi_check_index_words(uint64_t indices_size);
gw_status gwi_check_index_count(uint64_t element_count, uint64_t index_count);

/* Whether 32-bit indices reach all elements of the span that `role` names. */
gw_status gwi_check_addressable(const char *role, uint64_t element_count);

gw_status gwi_check_byte_mask(uint64_t data_size, uint64_t element_size, uint64_t mask_size);
gw_status gwi_check_bit_mask(uint64_t data_size, uint64_t element_size, uint64_t mask_size,
                             uint64_t first_bit);

/* Whether a result of `count` elements fits. */
gw_status gwi_check_room(uint64_t count, uint64_t element_size, uint64_t out_size);

/* `role` names the span that the indices address. */
GW_COLD_ gw_status gwi_bad_index(const char *role, uint64_t position, uint32_t index,
                                 uint64_t element_count);

#endif
