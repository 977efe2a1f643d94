/* The compiler makes a call with each list of parameters in catalog/functions. The function must
 * get the same through a stub as without one, and the watcher must read what the function gets. */
#include "support/test.h"

#include "watch/libraries/arguments.h"

typedef int32_t kind_i;
typedef uint32_t kind_u;
typedef int64_t kind_l;
typedef uint64_t kind_z, kind_x;
typedef void *kind_p;
typedef float kind_f;
typedef double kind_d;
typedef struct {
    float x, y;
} __attribute__((aligned(8))) kind_c;
typedef struct {
    double x, y;
} __attribute__((aligned(16))) kind_C;
typedef struct {
    unsigned x, y, z;
} kind_D;

enum {
    MOST_PARAMETERS = 64,
    MOST_BYTES = 512
};

typedef struct received {
    size_t count;
    _Alignas(16) unsigned char bytes[MOST_PARAMETERS][MOST_BYTES];
} received;

static received sent, got;
static gwi_argument seen[MOST_PARAMETERS];
static const char *parameters;

#define VALUE(type, index) (*(__typeof__(type) *)(void *)sent.bytes[index])
#define KEEP(parameter) memcpy(got.bytes[got.count++], &(parameter), sizeof(parameter))

#define LARGE(count)                                                                               \
    typedef struct {                                                                               \
        uint64_t words[count];                                                                     \
    } large##count;
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SIGNATURE(number, text, list, kept, values)                                                \
    static int function##number list {                                                             \
        kept return number;                                                                        \
    }                                                                                              \
    static int call##number(void (*address)(void)) {                                               \
        return ((__typeof__(function##number) *)address)values;                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include "signatures.inc"
#undef LARGE
#undef SIGNATURE

static const struct {
    const char *text;
    void (*function)(void);
    int (*call)(void (*address)(void));
} signatures[] = {
#define LARGE(count)
#define SIGNATURE(number, text, ...) {text, (void (*)(void))function##number, call##number},
#include "signatures.inc"
};

uint64_t gwi_watch_call(const gwi_library_call *call) {
    size_t count = 0;
    for (gwi_argument it = {.call = call, .rest = parameters}; gwi_next_argument(&it);)
        seen[count++] = it;
    return gwi_make_real_call(call);
}

void gwi_abandon_call(void) {}

static size_t stack_words_of(gwi_argument it) {
    while (gwi_next_argument(&it))
        continue;
    return it.stack_words;
}

static bool was_read(size_t index) {
    const gwi_argument *it = &seen[index];
    switch (it->kind) {
    case 'i':
        return it->number == VALUE(kind_i, index);
    case 'u':
        return it->number == VALUE(kind_u, index);
    case 'f':
        return it->real == VALUE(kind_f, index);
    case 'd':
        return it->real == VALUE(kind_d, index);
    default:
        return strchr("cC#", it->kind) || it->number == VALUE(kind_l, index);
    }
}

TEST(each_argument_is_passed_on_and_read) {
    static received directly;
    for (size_t i = 0; i < sizeof sent.bytes; i++) /* no byte makes a float that is not a number */
        sent.bytes[i / MOST_BYTES][i % MOST_BYTES] = (unsigned char)((i * 7 + i / 509) & 0xBF);
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        parameters = signatures[i].text;
        gwi_stub *stub = &gwi_stubs[GWI_MOST_STUBS - 1 - i];
        stub->real = (uintptr_t)signatures[i].function;
        stub->stack_words = (uint8_t)stack_words_of((gwi_argument){.rest = parameters});
        memset(&got, 0, sizeof got);
        signatures[i].call(signatures[i].function);
        directly = got;
        memset(&got, 0, sizeof got);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        assert_int_equal(signatures[i].call((void (*)(void))gwi_address_of_stub(stub)), i);
        if (memcmp(got.bytes, directly.bytes, sizeof got.bytes) != 0)
            fail_msg("an argument was changed: %s", parameters);
        for (size_t index = 0; index < got.count; index++) {
            if (!was_read(index))
                fail_msg("argument %zu was misread: %s", index, parameters);
        }
    }
}

TEST(each_function_fits_its_stub) {
    gwi_library_call call = {0};
    assert_true(2 * gwi_function_count <= GWI_MOST_STUBS); /* for two copies of each library */
    for (size_t i = 0; i < gwi_function_count; i++) {
        gwi_stubs[0].function = &gwi_functions[i];
        gwi_measure_parameters(&gwi_stubs[0]);
        gwi_argument all = {.rest = gwi_arguments_of(&call).rest};
        assert_int_equal(gwi_stubs[0].stack_words, stack_words_of(all));
        assert_ptr_equal(gwi_function_of_symbol(gwi_functions[i].symbol), &gwi_functions[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_argument_is_passed_on_and_read),
                                       cmocka_unit_test(each_function_fits_its_stub)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
