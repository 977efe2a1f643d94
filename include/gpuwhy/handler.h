/* What happens when a check fails. */
#ifndef GPUWHY_HANDLER_H
#define GPUWHY_HANDLER_H

#include "status.h"

/* Runs on the failing thread, with no lock held. It may return, end the process, or throw a C++
 * exception, but not longjmp. To throw through the two-file core, compile that with -fexceptions.
 * A check that fails inside it goes to gw_handler_print. */
typedef void (*gw_handler_function)(gw_status status, void *user);

/* A handler, with the pointer that is passed to it. */
typedef struct gw_handler {
    gw_handler_function function;
    void *user;
} gw_handler;

/* Sets the handler of the process, and returns the one before. NULL restores the default. */
GW_EXPORT_ gw_handler gw_set_handler(gw_handler_function function, void *user);

/* Sets a handler for this thread, which takes the place of the process's, and returns the one
 * before. A function of NULL stands for none. */
GW_EXPORT_ gw_handler gw_set_thread_handler(gw_handler_function function, void *user);

/* Ready-made handlers, which can also be called directly. `stream` is a FILE *, or NULL for
 * standard error. Each record goes out in one write. If that fails, the reason and the record go to
 * standard error. SIGPIPE is left to the program, as for its own writes. */
GW_EXPORT_ void gw_handler_print(gw_status status, void *stream); /* the default */
GW_EXPORT_ void gw_handler_json(gw_status status, void *stream);  /* JSON Lines */
GW_EXPORT_ void gw_handler_abort(gw_status status, void *stream); /* prints, then aborts */
GW_EXPORT_ void gw_handler_silent(gw_status status, void *unused);

/* Calls the handler if this thread's last status is a failure. Returns that status, and leaves it
 * set. */
GW_EXPORT_ gw_status gw_check_last(void);

/* The codes that have an exception type of their own, for gpuwhy.hpp. The list is the library's,
 * since a program and its plug-ins do not always share a header's variables. */
typedef void (*gw_throw_function_)(gw_status status);
typedef struct gw_thrower_ {
    gw_api api;
    int32_t code;
    gw_throw_function_ function;
    struct gw_thrower_ *next;
} gw_thrower_;
GW_EXPORT_ void gw_add_thrower_(gw_thrower_ *thrower);
GW_EXPORT_ void gw_remove_thrower_(gw_thrower_ *thrower);
GW_EXPORT_ gw_throw_function_ gw_find_thrower_(gw_status status);

#ifdef GW_IGNORE_ERRORS
#define gw_check_last() gw_last()
#endif

#endif
