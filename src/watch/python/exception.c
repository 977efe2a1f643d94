#include "watch/python/exception.h"

#include "base/numbers.h"
#include "watch/python/spell.h"
#include "watch/python/walk.h"

enum {
    LONGEST_CHAIN = 8
};

/* It holds a reference to each. */
typedef struct chain {
    void *exceptions[LONGEST_CHAIN];
    size_t count;
} chain;

static bool is_instance(const gwi_python *py, void *object, void **type) {
    return object && type && py->PyType_IsSubtype(gwi_type_of(&py->layout, object), *type);
}

static void add(chain *to, const gwi_python *py, void *exception) {
    for (size_t i = 0; i < to->count; i++) {
        if (to->exceptions[i] == exception)
            return;
    }
    if (to->count < LONGEST_CHAIN && is_instance(py, exception, py->base_exception)) {
        py->Py_IncRef(exception);
        to->exceptions[to->count++] = exception;
    }
}

/* A context that `raise ... from None` hides is added too, since it still led to the exception. */
static void add_origins(chain *to, const gwi_python *py, void *exception) {
    void *origins[] = {py->PyException_GetCause(exception), py->PyException_GetContext(exception)};
    for (size_t i = 0; i < GWI_COUNT(origins); i++) {
        add(to, py, origins[i]);
        py->Py_DecRef(origins[i]);
    }
    if (!is_instance(py, exception, py->exception_group))
        return;
    void *members = py->PyObject_GetAttrString(exception, "exceptions"), *member;
    for (ssize_t i = 0; members && (member = py->PyTuple_GetItem(members, i)); i++)
        add(to, py, member);
    py->PyErr_Clear();
    py->Py_DecRef(members);
}

static size_t spell_words(char *words, size_t capacity, const gwi_python *py, void *exception) {
    gwi_utf8_writer line = {.bytes = words, .capacity = capacity - 1};
    const char *type =
        gwi_pointer_at(gwi_type_of(&py->layout, exception), py->layout.header + GWI_TYPE_NAME);
    gwi_spell_bytes(&line, type, strlen(type));
    gwi_spell_bytes(&line, ": ", 2);
    void *message = py->PyObject_Str(exception);
    if (message)
        gwi_spell_str(&line, py, message);
    py->PyErr_Clear();
    py->Py_DecRef(message);
    words[line.size] = '\n';
    return line.size + 1;
}

/* Asking for the attributes tb_frame and f_code would run the program's audit hooks. */
static void spell_entry(gwi_frame_list *to, const gwi_python *py, void *entry) {
    void *code =
        py->PyFrame_GetCode(gwi_pointer_at(entry, py->layout.header + GWI_TRACEBACK_FRAME));
    void *number = py->PyObject_GetAttrString(entry, "tb_lineno");
    long line = number ? py->PyLong_AsLong(number) : -1;
    py->PyErr_Clear();
    if (line >= 0)
        gwi_spell_frame(to, py, code, line);
    py->Py_DecRef(number);
    py->Py_DecRef(code);
}

/* A traceback starts with the outermost frame, so a ring keeps its last entries. */
static size_t spell_frames(char *frames, size_t capacity, const gwi_python *py, void *exception) {
    void *traceback = py->PyException_GetTraceback(exception), *ring[GWI_DEEPEST_PYTHON_FRAME];
    size_t count = 0;
    for (void *entry = traceback == py->none ? NULL : traceback; entry;
         entry = gwi_pointer_at(entry, py->layout.header + GWI_TRACEBACK_NEXT))
        ring[count++ % GWI_DEEPEST_PYTHON_FRAME] = entry;
    gwi_frame_list list = {.text = {.bytes = frames, .capacity = capacity}};
    do {
        for (size_t i = 1; i <= count && i <= GWI_DEEPEST_PYTHON_FRAME; i++)
            spell_entry(&list, py, ring[(count - i) % GWI_DEEPEST_PYTHON_FRAME]);
    } while (gwi_wants_frames_again(&list));
    py->Py_DecRef(traceback);
    return list.text.size;
}

/* Each exception gets an equal share of the room that is left, so that a long one hides no other.
 */
void gwi_spell_exception(gwi_exception_text *text, const gwi_python *py, void *exception) {
    chain all = {.count = 0};
    add(&all, py, exception);
    for (size_t i = 0; i < all.count; i++)
        add_origins(&all, py, all.exceptions[i]);
    size_t words = 0, frames = 0;
    for (size_t i = 0; i < all.count; i++) {
        void *next = all.exceptions[i];
        size_t left = all.count - i;
        words +=
            spell_words(text->words + words, (sizeof text->words - 1 - words) / left, py, next);
        frames += spell_frames(text->frames + frames, (sizeof text->frames - 1 - frames) / left, py,
                               next);
        py->Py_DecRef(next);
    }
    text->words[words] = text->frames[frames] = '\0';
}
