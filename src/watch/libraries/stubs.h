/* A stub stands for one function of one loaded library. It hands gwi_watch_call the caller's
 * registers, so that one function serves every signature. */
#ifndef GWI_WATCH_LIBRARIES_STUBS_H
#define GWI_WATCH_LIBRARIES_STUBS_H

#include "watch/libraries/functions.h"

#include <stdatomic.h>

#define GWI_MOST_STUBS 16384

typedef struct gwi_stub {
    uintptr_t real; /* 0 if the stub is free */
    uintptr_t bias; /* of the library */
    const gwi_function *function;
    uint8_t stack_words;
    bool takes_a_handle; /* first */
    atomic_bool has_failed;
    gwi_function_name name;
} gwi_stub;

extern gwi_stub gwi_stubs[GWI_MOST_STUBS];

uintptr_t gwi_address_of_stub(const gwi_stub *stub);

/* NULL if no stub starts there. */
gwi_stub *gwi_stub_at(uintptr_t address);

#if defined(__x86_64__)
#define GWI_WORD_REGISTERS 6
#else
#define GWI_WORD_REGISTERS 8
#endif

/* A call as it came. The assembly in stubs.c knows this layout. */
typedef struct gwi_library_call {
    uint64_t words[8];
    uint64_t vectors[8][2];
    uint64_t number; /* of its stub */
    const uint64_t *stack;
    const void *caller;
} gwi_library_call;

static inline const gwi_stub *gwi_stub_of(const gwi_library_call *call) {
    return &gwi_stubs[call->number];
}

/* The parameters up to this one must be integers, pointers or dim3, which takes two words. */
static inline uint64_t gwi_word_of(const gwi_library_call *call, size_t index) {
    return index < GWI_WORD_REGISTERS ? call->words[index]
                                      : call->stack[index - GWI_WORD_REGISTERS];
}

static inline void *gwi_pointer_of(const gwi_library_call *call, size_t index) {
    return (void *)(uintptr_t)gwi_word_of(call, index); /* NOLINT(performance-no-int-to-ptr) */
}

/* Returns what the function does, with whatever is in the upper half of the register. */
uint64_t gwi_make_real_call(const gwi_library_call *call);

/* The stubs call these two: for each call, and when an exception or a cancellation leaves it. */
uint64_t gwi_watch_call(const gwi_library_call *call);
void gwi_abandon_call(void);

#endif
