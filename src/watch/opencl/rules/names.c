#include "base/numbers.h"
#include "watch/opencl/rules/opencl.h"

#include "error/text.h"

#include <stdio.h>

static const struct row {
    cl_uint value;
    const char *name;
    const char *type, *answerer; /* of a query */
} rows[] = {
#include "watch/opencl/rules/names.inc"
};

static const struct row *find(uint64_t value) {
    for (size_t i = 0; i < GWI_COUNT(rows); i++) {
        if (rows[i].value == value)
            return &rows[i];
    }
    return NULL;
}

gwi_cl_words gwi_cl_name(uint64_t value) {
    gwi_cl_words words;
    if (find(value))
        snprintf(words.text, sizeof words.text, "%s", find(value)->name);
    else if (value < 10)
        snprintf(words.text, sizeof words.text, "%" PRIu64, value);
    else
        snprintf(words.text, sizeof words.text, "%#" PRIx64 " (%" PRIu64 ")", value, value);
    return words;
}

const char *gwi_cl_answer_type(uint64_t query) {
    return find(query) ? find(query)->type : NULL;
}

const char *gwi_cl_answerer(uint64_t query) {
    return find(query) ? find(query)->answerer : NULL;
}

gwi_cl_words gwi_cl_memory_flags(cl_mem_flags flags) {
#define FLAG(name)                                                                                 \
    { name, #name }
    static const struct {
        cl_mem_flags bit;
        const char *name;
    } known[] = {FLAG(CL_MEM_READ_WRITE),     FLAG(CL_MEM_READ_ONLY),
                 FLAG(CL_MEM_WRITE_ONLY),     FLAG(CL_MEM_USE_HOST_PTR),
                 FLAG(CL_MEM_ALLOC_HOST_PTR), FLAG(CL_MEM_COPY_HOST_PTR),
                 FLAG(CL_MEM_HOST_READ_ONLY), FLAG(CL_MEM_HOST_WRITE_ONLY),
                 FLAG(CL_MEM_HOST_NO_ACCESS), FLAG(CL_MEM_SVM_FINE_GRAIN_BUFFER),
                 FLAG(CL_MEM_SVM_ATOMICS),    FLAG(CL_MEM_KERNEL_READ_AND_WRITE)};
    gwi_cl_words words;
    gwi_text text = gwi_text_in(words.text, sizeof words.text);
    for (size_t i = 0; i < GWI_COUNT(known); i++) {
        if (flags & known[i].bit)
            gwi_putf(&text, "%s%s", text.length ? " | " : "", known[i].name);
        flags &= ~known[i].bit;
    }
    if (flags != 0 || text.length == 0)
        gwi_putf(&text, "%s%#" PRIx64, text.length ? " | " : "", (uint64_t)flags);
    gwi_finish(&text);
    return words;
}

gwi_cl_words gwi_cl_triple(const size_t values[3]) {
    gwi_cl_words words;
    snprintf(words.text, sizeof words.text, "{%zu, %zu, %zu}", values[0], values[1], values[2]);
    return words;
}
