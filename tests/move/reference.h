/* The plain versions of move/cpu.h's functions, with the same contracts: the tests' oracle. */
#ifndef TESTS_MOVE_REFERENCE_H
#define TESTS_MOVE_REFERENCE_H

#include "move/types.h"

size_t gwi_reference_gather(void *out, const void *data, size_t element_count, size_t element_size,
                            const void *indices, size_t count);
size_t gwi_reference_scatter(void *out, size_t element_count, const void *data, size_t element_size,
                             const void *indices, size_t count, bool unique);
size_t gwi_reference_compact(void *out, size_t room, const void *data, size_t element_size,
                             gwi_mask mask, size_t count);
size_t gwi_reference_partition(void *out, const void *data, size_t count,
                               const gwi_byte_set *passing);
void gwi_reference_broadcast(void *out, const void *element, size_t element_size, size_t count);

#endif
