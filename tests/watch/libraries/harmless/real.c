/* The real cuRAND gives the same numbers, with floats and doubles among its arguments. */
#include <curand.h>
#include <stdio.h>

int main(void) {
    curandGenerator_t generator;
    float narrow[2];
    double wide[2];
    if (curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT) ||
        curandSetPseudoRandomGeneratorSeed(generator, 0x123456789) ||
        curandGenerateNormal(generator, narrow, 2, 100.5f, 0.25f) ||
        curandGenerateNormalDouble(generator, wide, 2, -7.5, 3.0))
        return 1;
    printf("%a %a\n", narrow[1], wide[1]);
    printf("%d\n", curandGenerateNormal(generator, narrow, 1, 0, 1));
    return (int)curandDestroyGenerator(generator);
}
