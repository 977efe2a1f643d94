/* What the guards' handlers need to know of a signal, and of the program's own handling of it. */
#ifndef GWI_WATCH_OPENCL_SIGNALS_H
#define GWI_WATCH_OPENCL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct gwi_cl_fault {
    char *address;
    bool reads, writes; /* both for such as an atomic sum; neither if the machine does not say */
    bool is_kernels;    /* the instruction is in code that a driver may have compiled */
    const uint64_t *registers;
    size_t register_count;
} gwi_cl_fault;

gwi_cl_fault gwi_cl_fault_of(const siginfo_t *info, const ucontext_t *context);

/* Does what would have been done without gpuwhy's handler. */
void gwi_cl_pass_signal_on(const struct sigaction *action, int number, siginfo_t *info,
                           ucontext_t *context);

/* Puts the earlier action back, unless another handler has replaced gpuwhy's in the meantime. */
void gwi_cl_give_signal_back(int number, void (*own)(int, siginfo_t *, void *),
                             const struct sigaction *earlier);

/* A fault in a thread that blocks SIGSEGV ends the process. Drivers' threads inherit the mask. */
bool gwi_cl_can_all_threads_fault(void);

#endif
