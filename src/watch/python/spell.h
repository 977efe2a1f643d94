/* Writes Python's strings and frames as UTF-8, without the GIL and without allocating. */
#ifndef GWI_WATCH_PYTHON_SPELL_H
#define GWI_WATCH_PYTHON_SPELL_H

#include "watch/python/interpreter.h"

typedef struct gwi_utf8_writer {
    char *bytes;
    size_t size, capacity;
    bool is_cut; /* something did not fit, and nothing was added after it */
} gwi_utf8_writer;

/* Adds all of the bytes or none. */
void gwi_spell_bytes(gwi_utf8_writer *to, const char *bytes, size_t size);

/* Adds the characters that fit. A NUL or a lone surrogate becomes "?", and a newline a space. */
void gwi_spell_str(gwi_utf8_writer *to, const gwi_python *py, const void *str);

typedef struct gwi_frame_list {
    gwi_utf8_writer text;
    bool is_thinned; /* past half of its capacity, it leaves out the frames of installed packages */
} gwi_frame_list;

/* Adds a whole frame as watch/frames.h spells it, or nothing. */
void gwi_spell_frame(gwi_frame_list *to, const gwi_python *py, const void *code, long line);

/* To be called after the last frame. If some did not fit, it empties the list and asks for them
 * once more, to thin them: the user's own frame may lie beyond a hundred of PyTorch's. */
bool gwi_wants_frames_again(gwi_frame_list *list);

#endif
