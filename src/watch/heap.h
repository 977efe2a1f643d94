/* Finds where a block of glibc's malloc ends, without a record of allocations. */
#ifndef GWI_WATCH_HEAP_H
#define GWI_WATCH_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* True only if `bytes` is certain to be in a live block that ends less than `size` bytes on. Then
 * `room` has the most that the block can hold from there: malloc rounds sizes up. A repeat of a
 * recent question is false, so that a loop stays fast. It is thread-safe, and leaves errno alone.
 */
bool gwi_outruns_heap_block(const void *bytes, size_t size, size_t *room);

#endif
