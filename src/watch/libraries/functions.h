/* The functions of the vendors' shared libraries that are watched: catalog/functions. */
#ifndef GWI_WATCH_LIBRARIES_FUNCTIONS_H
#define GWI_WATCH_LIBRARIES_FUNCTIONS_H

#include <gpuwhy/codes.h>

#include <stddef.h>
#include <stdint.h>

/* catalog/functions/actions.toml says what each means. */
typedef enum gwi_action {
    GWI_DOES_OTHER,
    GWI_DOES_REGISTER_KERNEL,
    GWI_DOES_FIND_KERNEL,
    GWI_DOES_CONVERT_KERNEL,
    GWI_DOES_GET_DEVICE,
    GWI_DOES_SET_DEVICE,
    GWI_DOES_READ_LAST_ERROR,
    GWI_DOES_READ_LAST_MESSAGE,
    GWI_DOES_LEAVE_TRACE,
    GWI_DOES_TELL_FREE_MEMORY,
    GWI_DOES_TELL_TOTAL_MEMORY,
    GWI_DOES_TELL_PROPERTIES,
    /* From here on, a call takes microseconds, and its whole stack is taken beforehand. */
    GWI_DOES_WORK,
    GWI_DOES_LAUNCH,
    GWI_DOES_LAUNCH_BY_NUMBERS,
    GWI_DOES_LAUNCH_BY_RUNTIME_CONFIG,
    GWI_DOES_LAUNCH_BY_DRIVER_CONFIG,
    GWI_DOES_LAUNCH_GRAPH,
    GWI_DOES_ALLOCATE,
    GWI_DOES_ALLOCATE_ON_HOST,
    GWI_DOES_ALLOCATE_ROWS,
    GWI_DOES_RELEASE,
    GWI_DOES_COPY,
    GWI_DOES_DOWNLOAD,
    GWI_DOES_COPY_BY_KIND,
    GWI_DOES_FILL,
    GWI_DOES_WAIT,
    GWI_DOES_WAIT_FOR_STREAM,
    GWI_DOES_WAIT_FOR_CONTEXT,
    GWI_DOES_END_CONTEXT
} gwi_action;

/* It has no pointer, so that the table costs nothing at start-up. */
typedef struct gwi_function {
    char symbol[68];
    uint8_t name_length; /* without a suffix such as _v2, and without underscores before it */
    uint8_t api, action;
    uint16_t parameters; /* its row of parameters.inc */
} gwi_function;

/* In the order of their symbols. */
extern const gwi_function gwi_functions[];
extern const size_t gwi_function_count;

/* NULL if it is not watched. */
const gwi_function *gwi_function_of_symbol(const char *symbol);

/* The name as a program's source has it. */
typedef struct gwi_function_name {
    char text[sizeof((gwi_function *)0)->symbol];
} gwi_function_name;

gwi_function_name gwi_name_of_function(const gwi_function *function);

/* By their names, as far as a sweep counts objects. */
bool gwi_makes_an_object(const char *name);
bool gwi_ends_an_object(const char *name);

/* nvcc's code for <<< >>> calls it before the first launch. It goes by the name of that. */
static inline bool gwi_prepares_a_launch(const gwi_function *function) {
    return function->action == GWI_DOES_CONVERT_KERNEL && *function->symbol == '_';
}

static inline bool gwi_returns_a_status(const gwi_function *function) {
    return function->action != GWI_DOES_REGISTER_KERNEL &&
           function->action != GWI_DOES_READ_LAST_MESSAGE;
}

#endif
