/* Learns which exception a Python program died of. */
#ifndef GWI_WATCH_PYTHON_UNCAUGHT_H
#define GWI_WATCH_PYTHON_UNCAUGHT_H

/* Arranges that `tell` is called once, with the GIL, among the program's atexit functions. Any
 * thread may ask at any time, and again; the child of a fork must ask for itself.
 *
 * `words` has a line "Type: message" for the uncaught exception and for each that led to it, within
 * 4 KiB. `frames` has their tracebacks in that order, each with its innermost frame first, spelled
 * as in watch/frames.h and ended by an empty frame, within 8 KiB. Both are empty if nothing was
 * uncaught, as after sys.exit.
 *
 * `tell` is not called after os._exit, if the interpreter is already ending, or under 3.9 if the
 * program has not imported atexit. */
void gwi_await_python_exit(void (*tell)(const char *words, const char *frames));

#endif
