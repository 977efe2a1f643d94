/* Exceptions leave watched calls. Only the last failure is the program's. */
#include "stand_in.h"

static int leave() {
    throw 42;
}

static int catch_within() {
    try {
        cublasSetStream_v2(HANDLE, leave);
    } catch (int) {
        FAIL(cublasSetAtomicsMode);
    }
    return 0;
}

static int pass_through() {
    return cublasSetStream_v2(HANDLE, leave);
}

int main() {
    EXPECT(LAUNCH(catch_within) == 0);
    try {
        LAUNCH(pass_through);
    } catch (int thrown) {
        printf("caught %d\n", thrown);
    }
    FAIL(cublasSetMathMode);
}
