#include "watch/opencl/guards/signals.h"

#include "watch/modules.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Intel's kernels are in no module. PoCL's are in CACHE/NAME/SHAPE/NAME.so. */
static bool may_be_a_kernel(uintptr_t instruction) {
    gwi_module module;
    if (!gwi_module_at(instruction, &module))
        return true;
    const char *file = strrchr(module.name, '/');
    const char *shape = file ? memrchr(module.name, '/', (size_t)(file - module.name)) : NULL;
    size_t length = file ? strcspn(file, ".") : 0;
    return shape && (size_t)(shape - module.name) >= length &&
           memcmp(shape - length, file, length) == 0;
}

#if defined(__x86_64__)

/* An instruction that changes memory in place faults as a write. These are ADD, OR, ADC, SBB, AND,
 * SUB, XOR, INC and DEC, and all with LOCK. */
static bool updates(const unsigned char *code) {
    for (; *code == 0x66 || *code == 0x67 || (*code & 0xF0) == 0x40; code++)
        continue;
    return *code == 0xF0 || (*code < 0x32 && (*code & 7) < 2) || (*code & 0xFC) == 0x80 ||
           (*code >= 0xFE && (code[1] >> 3 & 7) < 2);
}

gwi_cl_fault gwi_cl_fault_of(const siginfo_t *info, const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    bool writes = registers[REG_ERR] & 2, fetches = registers[REG_ERR] & 16;
    bool is_kernels = !fetches && may_be_a_kernel((uintptr_t)registers[REG_RIP]);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    bool reads = !writes || (is_kernels && updates((const unsigned char *)registers[REG_RIP]));
    return (gwi_cl_fault){info->si_addr, reads, writes, is_kernels, (const uint64_t *)registers,
                          REG_RSP};
}

#elif defined(__aarch64__)

gwi_cl_fault gwi_cl_fault_of(const siginfo_t *info, const ucontext_t *context) {
    const mcontext_t *machine = &context->uc_mcontext;
    gwi_cl_fault fault = {.address = info->si_addr,
                          .is_kernels = may_be_a_kernel(machine->pc),
                          .registers = (const uint64_t *)machine->regs,
                          .register_count = sizeof machine->regs / sizeof *machine->regs};
    const struct _aarch64_ctx *part = (const void *)machine->__reserved;
    while (part->magic != 0 && part->magic != ESR_MAGIC)
        part = (const void *)((const char *)part + part->size);
    if (part->magic == ESR_MAGIC) {
        fault.writes = ((const struct esr_context *)part)->esr >> 6 & 1;
        fault.reads = !fault.writes;
    }
    return fault;
}

#else

gwi_cl_fault gwi_cl_fault_of(const siginfo_t *info, const ucontext_t *context) {
    (void)context, (void)may_be_a_kernel;
    return (gwi_cl_fault){.address = info->si_addr};
}

#endif

void gwi_cl_pass_signal_on(const struct sigaction *action, int number, siginfo_t *info,
                           ucontext_t *context) {
    bool was_sent = info->si_code <= 0;
    if (action->sa_handler == SIG_IGN && was_sent)
        return;
    bool is_fatal = action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN;
    if (is_fatal || (unsigned)action->sa_flags & SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (is_fatal) {
        if (was_sent || number != SIGSEGV) /* a fault comes again, and so gives a true core */
            raise(number);
        return;
    }
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action->sa_mask);
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&mask, number);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}

void gwi_cl_give_signal_back(int number, void (*own)(int, siginfo_t *, void *),
                             const struct sigaction *earlier) {
    struct sigaction now;
    if (sigaction(number, NULL, &now) == 0 && now.sa_sigaction == own)
        sigaction(number, earlier, NULL);
}

/* glibc blocks its own signal 32 too while a thread starts or ends, and no program can. */
static bool blocks_faults(int tasks, const char *thread) {
    char path[NAME_MAX + 8], text[4096];
    snprintf(path, sizeof path, "%s/status", thread);
    int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *line = strstr(text, "\nSigBlk:");
    unsigned long long mask = line ? strtoull(strchr(line, ':') + 1, NULL, 16) : 0;
    return mask >> (SIGSEGV - 1) & 1 && !(mask >> 31 & 1);
}

bool gwi_cl_can_all_threads_fault(void) {
    DIR *tasks = opendir("/proc/self/task");
    bool can = tasks != NULL;
    for (const struct dirent *it; can && (it = readdir(tasks));)
        can = *it->d_name == '.' || !blocks_faults(dirfd(tasks), it->d_name);
    if (tasks)
        closedir(tasks);
    return can;
}
