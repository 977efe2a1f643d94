/* The forms in which a text is compared with names and messages. */
#ifndef GWI_WORDS_H
#define GWI_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Copies text without its colour codes and outer spaces, and with ASCII for a typeset minus or
 * space. */
void gwi_clean(const char *text, char *out, size_t capacity);

/* Lower-case words with one space on each side, so that strstr finds whole words. Unless
 * identifiers are kept, "illegalAddress" and "illegal_address" are two words each. */
void gwi_split(const char *text, bool keep_identifiers, char *out, size_t capacity);

/* Its letters and digits alone, in lower case. */
void gwi_squeeze(const char *text, char *out, size_t capacity);

/* Of what gwi_split wrote. */
size_t gwi_count_words(const char *words);

#endif
