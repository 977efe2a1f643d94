#include "watch/opencl/guards/faults.h"

#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/records.h"
#include "watch/opencl/guards/signals.h"
#include "watch/opencl/guards/steps.h"
#include "watch/opencl/guards/used.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    NEAR = 1 << 20,    /* bytes from a buffer, within which an access is taken to mean it */
    NEAR_IN_SIZES = 8, /* as for a size that counts doubles */
    NULL_PAGES = 1 << 16,
    ROUND_BITS = 16,
    STRONG_EVIDENCE = 8
};

static struct sigaction below, below_trapping;
static atomic_bool is_trapping;

static bool may_step(const gwi_cl_guarded *it, bool has_turn) {
    return has_turn && it->is_in_look && is_trapping;
}

/* A page with data faults only under a trap, or just after one. True if a step has begun. */
static bool on_data(gwi_cl_guarded *it, const gwi_cl_fault *fault, bool has_turn,
                    ucontext_t *context) {
    char *page = gwi_cl_page_of(fault->address);
    int64_t offset = fault->address - it->start;
    if (it->trap == GWI_CL_FIRST_TOUCH || it->trap == GWI_CL_FIRST_WRITE) {
        gwi_cl_view watched = it->trap == GWI_CL_FIRST_WRITE ? it->maps->view : it->view;
        it->trap_has_sprung = fault->is_kernels &&
                              (uint64_t)offset - watched.offset < watched.size &&
                              (it->trap == GWI_CL_FIRST_WRITE || fault->reads);
        gwi_cl_set_trap(it, it->trap == GWI_CL_FIRST_TOUCH ? GWI_CL_EDGES : GWI_CL_NO_TRAP);
        return false;
    }
    bool is_edge = it->trap == GWI_CL_EDGES &&
                   (page == gwi_cl_edge_page(it, 0) || page == gwi_cl_edge_page(it, 1));
    /* The C library reads whole words around what it needs. */
    if (is_edge && may_step(it, has_turn) &&
        gwi_cl_step(it, fault->address, !fault->writes && fault->is_kernels, context))
        return true;
    if (is_edge && !has_turn && gwi_cl_widen_step(it, page))
        return false;
    it->has_missed_reads = it->has_missed_reads || (is_edge && page >= it->start);
    gwi_cl_protect((gwi_cl_range){page, page + gwi_cl_page_size()}, PROT_READ | PROT_WRITE);
    return false;
}

static bool is_near(const gwi_cl_guarded *it, const gwi_cl_fault *fault) {
    ptrdiff_t distance = fault->address < it->start ? it->open.start - fault->address
                                                    : fault->address - it->open.end;
    if (it->uses.count == 0 && it->handle && (fault->is_kernels || !it->host_had_it))
        return false;
    return distance < NEAR || (uint64_t)distance / NEAR_IN_SIZES < it->view.size;
}

static bool recover(const gwi_cl_fault *fault, ucontext_t *context) {
    bool has_turn = is_trapping && gwi_cl_take_turn(), steps = false, goes_on = false;
    char *page = gwi_cl_page_of(fault->address);
    gwi_cl_lock_guarded();
    gwi_cl_guarded *it = gwi_cl_guarded_at(fault->address);
    it = it && it->guards == GWI_CL_PAGES ? it : NULL;
    if (it && gwi_cl_is_within(it->data, page)) {
        steps = on_data(it, fault, has_turn, context);
        goes_on = true;
    } else if (it && is_near(it, fault)) {
        gwi_cl_extend_reach(it, fault->writes ? &it->written : &it->read,
                            fault->address - it->start);
        goes_on = gwi_cl_is_within(it->open, page); /* another thread was first */
        steps = !goes_on && !fault->writes && may_step(it, has_turn) &&
                gwi_cl_step(it, fault->address, true, context);
        goes_on = goes_on || steps || gwi_cl_open_guard(it, page);
        it->has_missed_reads = it->has_missed_reads || !steps;
    }
    gwi_cl_unlock_guarded();
    if (has_turn && !steps)
        gwi_cl_give_up_turn();
    return goes_on;
}

/* How much speaks for this argument: an overrun that has led here, its address in a register, a
 * round distance, and its own guard. */
static int evidence_for(const gwi_cl_guarded *it, const gwi_cl_use *use,
                        const gwi_cl_fault *fault) {
    uintptr_t start = (uintptr_t)it->start + use->view.offset;
    bool is_own = gwi_cl_is_within(it->all, fault->address), is_in_register = false;
    bool has_overrun = gwi_cl_has_reach(fault->writes ? it->written : it->read);
    for (size_t i = 0; i < fault->register_count; i++)
        is_in_register = is_in_register || fault->registers[i] == start;
    int round_bits = __builtin_ctzll(((uintptr_t)fault->address - start) | 1ull << 32);
    return 64 * has_overrun + STRONG_EVIDENCE * is_in_register + 4 * is_own +
           (round_bits > ROUND_BITS ? round_bits - ROUND_BITS : 0);
}

/* With the lock. It fails unless one argument of the launches in flight stands out. */
static bool choose_suspect(const gwi_cl_fault *fault, int least_evidence, gwi_cl_overrun *overrun) {
    const gwi_cl_guarded *chosen = NULL;
    int best = -1;
    bool is_tied = false;
    for (const gwi_cl_guarded *it = gwi_cl_first_used(); it; it = it->next_used) {
        for (const gwi_cl_use *use = it->uses.list; use < it->uses.list + it->uses.count; use++) {
            int evidence = evidence_for(it, use, fault);
            if ((fault->writes && !use->may_write) || evidence < best ||
                (use->argument == GWI_CL_INDIRECT && !gwi_cl_is_within(it->all, fault->address)))
                continue;
            is_tied = evidence == best && (is_tied || chosen != it);
            best = evidence;
            chosen = it;
        }
    }
    if (!chosen || is_tied || best < least_evidence)
        return false;
    *overrun = (gwi_cl_overrun){
        .whole = chosen->view, .writes = fault->writes, .is_fatal = true, .uses = chosen->uses};
    gwi_cl_extend_reach(chosen, &overrun->reach,
                        (int64_t)((uintptr_t)fault->address - (uintptr_t)chosen->start));
    return gwi_cl_has_reach(overrun->reach);
}

/* Java and its kin protect pages on purpose, and their compiled code looks like a kernel's. */
static void explain_crash(const gwi_cl_fault *fault, const siginfo_t *info, bool has_handler) {
    static pthread_mutex_t first_one = PTHREAD_MUTEX_INITIALIZER; /* the others must not end it */
    static gwi_cl_overrun overrun;
    if (!fault->is_kernels || (uintptr_t)fault->address < NULL_PAGES)
        return;
    pthread_mutex_lock(&first_one);
    gwi_cl_lock_guarded();
    bool is_crash =
        !has_handler || info->si_code == SEGV_MAPERR || gwi_cl_guarded_at(fault->address);
    bool has_suspect =
        !overrun.is_fatal && choose_suspect(fault, is_crash ? 1 : STRONG_EVIDENCE, &overrun);
    gwi_cl_unlock_guarded();
    if (has_suspect) {
        gwi_cl_report_overrun(&overrun);
        gwi_this_process()->facts.has_explained_crash = true;
    }
    pthread_mutex_unlock(&first_one);
}

static void handle(const struct sigaction *next, int number, siginfo_t *info, ucontext_t *context) {
    int saved_errno = errno;
    bool goes_on = false;
    if (info->si_code > 0 && !gwi_cl_holds_guarded()) {
        gwi_cl_fault fault = gwi_cl_fault_of(info, context);
        if (!(goes_on = recover(&fault, context)))
            explain_crash(&fault, info, next->sa_handler != SIG_DFL);
    }
    errno = saved_errno;
    if (!goes_on)
        gwi_cl_pass_signal_on(next, number, info, context);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    handle(&below, number, info, context);
}

static void on_fault_while_trapping(int number, siginfo_t *info, void *context) {
    handle(&below_trapping, number, info, context);
}

/* No other signal may come while the handler has a lock. */
static void install(void (*handler)(int, siginfo_t *, void *), struct sigaction *before) {
    struct sigaction own = {.sa_sigaction = handler,
                            .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigfillset(&own.sa_mask);
    sigdelset(&own.sa_mask, SIGSEGV);
    sigaction(SIGSEGV, NULL, before);
    sigaction(SIGSEGV, &own, NULL);
}

static void install_for_good(void) {
    install(on_fault, &below);
}

void gwi_cl_catch_faults(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_for_good);
}

bool gwi_cl_begin_trapping(void) {
    gwi_cl_catch_faults();
    if (!gwi_cl_can_all_threads_fault())
        return false;
    install(on_fault_while_trapping, &below_trapping);
    gwi_cl_begin_stepping();
    is_trapping = true;
    return true;
}

void gwi_cl_end_trapping(void) {
    is_trapping = false;
    gwi_cl_end_stepping();
    gwi_cl_give_signal_back(SIGSEGV, on_fault_while_trapping, &below_trapping);
}
