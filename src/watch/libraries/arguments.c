/* Follows the System V ABI of x86-64, and AAPCS64. */
#include "watch/libraries/arguments.h"

#include <stdlib.h>
#include <string.h>

static const char *const parameters[] = {
#include "watch/libraries/parameters.inc"
};

enum {
    VECTOR_REGISTERS = 8,
    IS_ARM = GWI_WORD_REGISTERS == 8
};

/* Returns its first word, or NULL without a call. */
static const uint64_t *place(gwi_argument *it, size_t size) {
    const gwi_library_call *call = it->call;
    bool is_real = strchr("fdcC", it->kind), is_large = it->kind == '#';
    /* Arm passes a large struct by its address, and each part of a complex number by itself. */
    size_t words = is_large ? (IS_ARM ? 1 : size) : strchr("DC", it->kind) ? 2 : 1;
    size_t needed = IS_ARM && it->kind == 'c' ? 2 : words;
    size_t *used = is_real ? &it->vectors : &it->words, first = *used;
    size_t all = is_real ? VECTOR_REGISTERS : GWI_WORD_REGISTERS;
    if ((IS_ARM || !is_large) && first + needed <= all) {
        *used += needed;
        return !call ? NULL : is_real ? call->vectors[first] : &call->words[first];
    }
    *used = IS_ARM ? all : first; /* on x86-64 a later, smaller one may still get a register */
    it->stack_words += words + (!IS_ARM && it->kind == 'C' && it->stack_words % 2); /* aligned */
    return call ? call->stack + it->stack_words - words : NULL;
}

bool gwi_next_argument(gwi_argument *it) {
    const char *slash = strchr(it->rest, '/');
    if (!slash)
        return false;
    size_t size = strtoul(slash + 1, NULL, 10);
    it->name = (gwi_slice){it->rest, (size_t)(slash - it->rest)};
    it->kind = (char)(size > 0 ? '#' : slash[1]);
    it->rest = strchrnul(slash, ' ');
    it->rest += *it->rest == ' ';
    const uint64_t *word = place(it, size);
    union {
        uint64_t word;
        float narrow;
        double wide;
    } value = {word ? *word : 0};
    it->real = it->kind == 'f' ? value.narrow : value.wide;
    it->number = it->kind == 'i'   ? (int32_t)value.word
                 : it->kind == 'u' ? (uint32_t)value.word
                                   : (int64_t)value.word;
    return true;
}

gwi_argument gwi_arguments_of(const gwi_library_call *call) {
    return (gwi_argument){.call = call,
                          .rest = parameters[gwi_stub_of(call)->function->parameters]};
}

bool gwi_find_argument(const gwi_library_call *call, const char *name, gwi_argument *found) {
    for (*found = gwi_arguments_of(call); gwi_next_argument(found);) {
        if (gwi_slice_is(found->name, name))
            return true;
    }
    return false;
}

void gwi_measure_parameters(gwi_stub *stub) {
    gwi_argument it = {.rest = parameters[stub->function->parameters]};
    stub->takes_a_handle = gwi_next_argument(&it) && it.kind == 'h';
    while (gwi_next_argument(&it))
        continue;
    stub->stack_words = (uint8_t)it.stack_words;
}
