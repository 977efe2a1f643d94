/* How close two names are, for "did you mean". */
#ifndef GWI_BASE_NEAR_H
#define GWI_BASE_NEAR_H

#include <stddef.h>

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the
 * other, ignoring case. SIZE_MAX if either has more than 127 bytes. */
size_t gwi_edit_distance(const char *left, const char *right);

/* The greatest distance at which a name of this length is worth suggesting. */
size_t gwi_near_limit(size_t length);

#endif
