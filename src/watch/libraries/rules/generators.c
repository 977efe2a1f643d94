/* Counts and functions that do not suit a generator of cuRAND. */
#include "base/numbers.h"
#include "watch/libraries/rules/rules.h"

#include <stdatomic.h>

enum {
    MOST_GENERATORS = 64,
    DIMENSION_BITS = 16
};

/* cuRAND does not tell a generator's dimensions. Each word has an address above them, or is 0. */
static _Atomic uint64_t quasirandom[MOST_GENERATORS];
static atomic_bool has_lost_one;

static _Atomic uint64_t *place_of(uint64_t generator) {
    for (size_t i = 0; i < MOST_GENERATORS; i++) {
        if ((quasirandom[i] ^ generator << DIMENSION_BITS) >> DIMENSION_BITS == 0)
            return &quasirandom[i];
    }
    return NULL;
}

void gwi_follow_generator(const gwi_library_call *call) {
    uint64_t generator = gwi_word_of(call, 0);
    _Atomic uint64_t *old = place_of(generator);
    if (old)
        *old = 0;
    if (!gwi_calls(call, GWI_PATTERNS("*Dimensions")))
        return;
    uint64_t word = generator << DIMENSION_BITS | (uint16_t)gwi_word_of(call, 1);
    for (size_t i = 0; i < MOST_GENERATORS; i++) {
        if (atomic_compare_exchange_strong(&quasirandom[i], &(uint64_t){0}, word))
            return;
    }
    has_lost_one = true;
}

/* A quasirandom generator has one dimension at first, and then takes any count. */
static bool explain_count(gw_status failure, const gwi_library_call *call) {
    _Atomic uint64_t *place = place_of(gwi_word_of(call, 0));
    uint64_t count = gwi_word_of(call, 2), step = place ? (uint16_t)*place : 2;
    bool is_in_pairs = !has_lost_one && gwi_calls(call, GWI_PATTERNS("*Normal*"));
    if (step == 0 || count % step == 0 || (!place && !is_in_pairs))
        return false;
    gwi_set_rule(failure, place ? GWI_RULE_QUASIRANDOM_COUNT : GWI_RULE_ODD_NORMALS);
    gwi_add_why(gw_set_fact_uint(failure, "value", count), "%" PRIu64 " %s asked for", count,
                count == 1 ? "number was" : "numbers were");
    if (place)
        gwi_add_why(failure, "that is no multiple of the generator's %" PRIu64 " dimensions", step);
    else
        gwi_add_why(failure, "that is odd, and this generator makes normal numbers in pairs");
    gwi_fix(failure, "ask for %" PRIu64 ", and give the buffer room for as many",
            gwi_sum(count, step - count % step));
    return true;
}

/* Each of these functions is refused by one kind of generator, so the refusal shows the kind. */
static bool explain_kind(gw_status failure, const gwi_library_call *call) {
    static const struct {
        const char *function, *why, *fix;
    } refusals[] = {
        {"curandSetPseudoRandomGeneratorSeed", "the generator is quasirandom, and has no seed",
         "remove this call, and vary the sequence with `curandSetGeneratorOffset`; or create a "
         "CURAND_RNG_PSEUDO_* generator"},
        {"curandSetQuasiRandomGeneratorDimensions",
         "the generator is pseudorandom, and has no dimensions",
         "remove this call, or create a CURAND_RNG_QUASI_* generator"},
        {"curandSetGeneratorOffset", "the generator is a Mersenne Twister, which takes no offset",
         "give each sequence its own seed, or create a CURAND_RNG_PSEUDO_PHILOX4_32_10 generator"},
        {"curandGenerateLongLong", "the generator makes numbers of 32 bits",
         "call `curandGenerate` for twice as many, or create a CURAND_RNG_QUASI_SOBOL64 generator"},
        {"curandGenerate", "the generator makes numbers of 64 bits",
         "call `curandGenerateLongLong`, or create a CURAND_RNG_QUASI_SOBOL32 generator"},
    };
    for (size_t i = 0; i < GWI_COUNT(refusals); i++) {
        if (gwi_calls(call, GWI_PATTERNS(refusals[i].function))) {
            gwi_add_why(gwi_set_rule(failure, GWI_RULE_GENERATOR_KIND), "%s", refusals[i].why);
            gwi_fix(failure, "%s", refusals[i].fix);
            return true;
        }
    }
    return false;
}

bool gwi_explain_generator(gw_status failure, const gwi_library_call *call) {
    if (gwi_rule_fits(GWI_RULE_GENERATOR_KIND, failure))
        return explain_kind(failure, call);
    return gwi_rule_fits(GWI_RULE_ODD_NORMALS, failure) &&
           gwi_calls(call, GWI_PATTERNS("curandGenerate*")) && explain_count(failure, call);
}
