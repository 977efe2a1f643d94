/* Prints the nanoseconds of each kind of call in its best round, and then the growth of memory. */
#include "stand_in.h"

#include <curand.h>
#include <sys/resource.h>
#include <time.h>

enum {
    ROUNDS = 50,
    CALLS = 20000 /* in a round */
};

static curandGenerator_t quickest, usual;
static float numbers[4];

static int set_offset(void) {
    return (int)curandSetGeneratorOffset(usual, 0);
}

static int generate(void) {
    return (int)curandGenerateUniform(quickest, numbers, 4);
}

static int launch(void) {
    return LAUNCH(NULL);
}

static int fail(void) {
    return !curandGenerateNormal(usual, numbers, 1, 0, 1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Returns the growth after the first round. */
static long measure(const char *name, int (*call)(void)) {
    double best = 1e99;
    long first = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int i = 0; i < CALLS; i++)
            EXPECT(call() == 0);
        double time = (now() - start) / CALLS;
        best = time < best ? time : best;
        first = first ? first : peak_kib();
    }
    printf("%s\t%.1f\n", name, best);
    return peak_kib() - first;
}

int main(void) {
    EXPECT(curandCreateGeneratorHost(&quickest, CURAND_RNG_PSEUDO_MTGP32) == 0);
    EXPECT(curandCreateGeneratorHost(&usual, CURAND_RNG_PSEUDO_DEFAULT) == 0);
    long growth = measure("curandSetGeneratorOffset", set_offset);
    growth += measure("curandGenerateUniform, 4 numbers", generate);
    growth += measure("a launch, on a stand-in", launch);
    growth += measure("a failing call", fail);
    printf("growth\t%ld\n", growth);
    return 0;
}
