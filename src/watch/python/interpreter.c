#include "watch/python/interpreter.h"

#include "base/numbers.h"
#include "watch/python/frames.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

_Atomic(const gwi_python *) gwi_found_python;

typedef struct symbol {
    const char *name;
    size_t member;
} symbol;

/* clang-format off */
#define FUNCTION(result, name, suffix, parameters) {#name, offsetof(gwi_python, name)},
static const symbol required[] = {
    {"_PyRuntime", offsetof(gwi_python, runtime)},
    {"_Py_NoneStruct", offsetof(gwi_python, none)},
    {"PyCode_Type", offsetof(gwi_python, code_type)},
    {"PyModuleDef_Type", offsetof(gwi_python, module_definition_type)},
    {"PyExc_BaseException", offsetof(gwi_python, base_exception)},
    {"PyImport_Inittab", offsetof(gwi_python, builtins)},
    {"Py_AddPendingCall", offsetof(gwi_python, Py_AddPendingCall)},
    GWI_PYTHON_READERS(FUNCTION)
    GWI_PYTHON_FUNCTIONS(FUNCTION)
};
/* clang-format on */

/* The loader keeps a library in which this finds something, even if the program closes it. */
static bool look_up(const char *name, void *pointer) {
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

/* As PY_VERSION_HEX. Before 3.11 there is only a text, such as "3.10.13 (main, ...". */
static unsigned long find_version(void) {
    const unsigned long *number, final_release = 0xF0;
    const char *(*get_text)(void);
    if (look_up("Py_Version", &number))
        return *number;
    if (!look_up("Py_GetVersion", &get_text))
        return 0;
    char *rest;
    unsigned long major = strtoul(get_text(), &rest, 10);
    unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    return major << 24 | minor << 16 | final_release;
}

static bool is_debug_build(void) {
    return dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") != NULL;
}

/* Tells from the size of a code object whether the structs are the usual ones. Those of a build
 * that traces references are not, and those of a fork of CPython need not be. */
static bool fits_the_layout(const gwi_python *py) {
    return gwi_word_at(py->code_type, py->layout.header + GWI_TYPE_OBJECT_SIZE) ==
           py->layout.code.size;
}

static bool find(gwi_python *py) {
    for (size_t i = 0; i < GWI_COUNT(required); i++) {
        if (!look_up(required[i].name, (char *)py + required[i].member))
            return false;
    }
    unsigned long version = find_version();
    py->minor_version = version >> 16 & 0xFF;
    look_up("PyExc_BaseExceptionGroup", &py->exception_group);
    if (py->minor_version < 12)
        look_up("_PyEval_AddPendingCall", &py->add_pending_call_to);
    return !is_debug_build() && gwi_find_python_layout(version, py->runtime, &py->layout) &&
           fits_the_layout(py);
}

void gwi_find_python(void) {
    static gwi_python kept;
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (gwi_the_python())
        return;
    int saved_errno = errno;
    gwi_python found = {0};
    if (find(&found) && !atomic_flag_test_and_set(&is_taken)) {
        kept = found;
        atomic_store_explicit(&gwi_found_python, &kept, memory_order_release);
    }
    dlerror(); /* or the program would find this search's error there */
    errno = saved_errno;
}
