/* How the double fails a call or a kernel. */
#ifndef DOUBLE_FAILURE_H
#define DOUBLE_FAILURE_H

#include <cuda.h>

#include <string>

/* Thrown, and caught where the driver was entered. */
struct Failure {
    CUresult status;
    std::string why; /* Printed unless it is empty. */
    bool violation;
};

/* For what may happen to a correct program, and for a kernel's fault. */
[[noreturn]] inline void fail(CUresult status, const std::string &why = "") {
    throw Failure{status, why, false};
}

[[noreturn]] inline void violate(CUresult status, const std::string &why) {
    throw Failure{status, why, true};
}

inline void require(bool condition, const char *otherwise,
                    CUresult status = CUDA_ERROR_INVALID_VALUE) {
    if (!condition)
        violate(status, otherwise);
}

[[noreturn]] inline void unsupported(const std::string &what) {
    violate(CUDA_ERROR_INVALID_PTX, "the PTX interpreter is frozen, and lacks " + what);
}

#endif
