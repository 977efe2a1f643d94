/* The calling thread's Python stack, for CPython 3.9 to 3.15. Any other interpreter has no frames.
 *
 * The stack is read from memory, where it stands still while the thread is in this call. So marks
 * and frames need no GIL, take no lock, allocate nothing and run no Python code. */
#ifndef GWI_WATCH_PYTHON_FRAMES_H
#define GWI_WATCH_PYTHON_FRAMES_H

#include <stddef.h>
#include <stdint.h>

/* Looks for an interpreter in the process. Any thread may call it, and again if Python may have
 * been loaded since. Until it has found one, it takes the loader's lock and empties dlerror. */
void gwi_find_python(void);

/* A hash of where this thread is in Python, or 0 if it has no frames. It is quick enough for every
 * call. One place may have a few marks, since the interpreter rewrites code that runs often. */
uint64_t gwi_python_mark(void);

/* Writes this thread's frames as watch/frames.h spells them, the innermost first and with no empty
 * one, and returns their size. If not all fit, the second half leaves out those of installed
 * packages.
 */
size_t gwi_python_frames(char *frames, size_t capacity);

#endif
