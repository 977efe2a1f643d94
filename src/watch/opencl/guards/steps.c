/* A fault gives only the first address of an access, and a vector may reach over an edge, or be
 * masked there. So the instruction is not decoded but tried: if it leaves other registers when the
 * guard bytes are inverted, it has read them. Halving the inverted part then finds the farthest. */
#include "watch/opencl/guards/steps.h"

#include "base/clock.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/signals.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

enum {
    GATHERING_NS = 300000,
    KEPT_NS = 50000
};

static atomic_bool is_taken;
static _Atomic(const void *) latest_thread;
static atomic_ullong given_up_at;
static GWI_THREAD_LOCAL bool has_turn;

/* Whoever has the turn may change these. */
static struct {
    uint64_t allowed, taken;
    uint64_t step_start; /* 0 for one of the few */
} leisure;

uint64_t gwi_cl_exchange_leisure(uint64_t nanoseconds) {
    uint64_t taken = leisure.taken;
    leisure.allowed = nanoseconds;
    leisure.taken = 0;
    latest_thread = NULL;
    return taken;
}

static bool is_kept_for_another(void) {
    return latest_thread != &has_turn && (uint64_t)gwi_nanoseconds() - given_up_at < KEPT_NS;
}

/* A thread that runs while another has the page open passes unseen. So the first to come gives the
 * others time to fault too, and each keeps the turn for as long as it goes on faulting. */
bool gwi_cl_take_turn(void) {
    if (has_turn)
        return false;
    while (is_taken || is_kept_for_another() || atomic_exchange(&is_taken, true))
        sched_yield();
    if (!latest_thread && leisure.allowed > 0)
        nanosleep(&(struct timespec){.tv_nsec = GATHERING_NS}, NULL);
    latest_thread = &has_turn;
    return has_turn = true;
}

void gwi_cl_give_up_turn(void) {
    has_turn = false;
    given_up_at = (uint64_t)gwi_nanoseconds();
    is_taken = false;
}

#ifdef __x86_64__

enum {
    TRAP_FLAG = 0x100,
    /* A read before the start is often among the first on its page. The last page has under 128
     * bytes. */
    STEPS_AT_START = 24,
    STEPS_AT_END = 128,
    MOST_STRAY_STEPS = 512,

    /* Offsets in the area of XSAVE, as Linux puts it into a signal's frame. */
    XMM = 160,
    XMM_END = 416,
    DESCRIPTION = 464,
    EXTENSIONS = 576,
    MOST_STATE = 1 << 14
};

typedef enum stage {
    PLAIN,
    ALL_INVERTED,
    HALVING,
    CONFIRMING,
    PLAIN_AGAIN /* another thread's write to a gather's other addresses would show here */
} stage;

typedef struct registers {
    gregset_t general;
    char vectors[MOST_STATE];
} registers;

static struct {
    gwi_cl_guarded *guarded;
    gwi_cl_range page, marks;
    int side;
    bool compares, is_stray, was_trap_blocked, is_confirmed;
    stage stage;
    size_t state_size;
    size_t read, unread,
        spared; /* distances from the edge; those below `spared` stay as they are */
    registers before, plain;
} step;

static struct sigaction programs_action;
static volatile sig_atomic_t can_step;

static size_t state_size_of(const ucontext_t *context) {
    struct _fpx_sw_bytes description;
    memcpy(&description, (const char *)context->uc_mcontext.fpregs + DESCRIPTION,
           sizeof description);
    return description.magic1 == FP_XSTATE_MAGIC1 ? description.xstate_size
                                                  : sizeof *context->uc_mcontext.fpregs;
}

static void save(registers *to, const ucontext_t *context) {
    memcpy(to->general, context->uc_mcontext.gregs, sizeof to->general);
    memcpy(to->vectors, context->uc_mcontext.fpregs, step.state_size);
}

static bool differs_from_plain(const ucontext_t *context) {
    const char *now = (const char *)context->uc_mcontext.fpregs, *plain = step.plain.vectors;
    return memcmp(context->uc_mcontext.gregs, step.plain.general, (REG_EFL + 1) * sizeof(greg_t)) !=
               0 ||
           memcmp(now + XMM, plain + XMM, XMM_END - XMM) != 0 ||
           (step.state_size > EXTENSIONS &&
            memcmp(now + EXTENSIONS, plain + EXTENSIONS, step.state_size - EXTENSIONS) != 0);
}

static size_t mark_count(void) {
    return (size_t)(step.marks.end - step.marks.start);
}

static void invert(void) {
    char *end = step.marks.end - (step.side ? 0 : step.spared);
    for (char *at = step.marks.start + (step.side ? step.spared : 0); at < end; at++)
        *at = (char)~*at;
}

static void run_again(ucontext_t *context, stage next, size_t spared) {
    step.stage = next;
    step.spared = spared;
    invert();
    memcpy(context->uc_mcontext.gregs, step.before.general, (REG_EFL + 1) * sizeof(greg_t));
    memcpy(context->uc_mcontext.fpregs, step.before.vectors, step.state_size);
}

static void finish(ucontext_t *context, bool has_read) {
    gwi_cl_guarded *it = step.guarded;
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    if (step.was_trap_blocked)
        sigaddset(&context->uc_sigmask, SIGTRAP);
    gwi_cl_lock_guarded();
    if (has_read)
        gwi_cl_extend_reach(
            it, &it->read,
            (step.side ? step.marks.start + step.read : step.marks.end - 1 - step.read) -
                it->start);
    if (has_read || step.is_stray)
        it->stray_steps++;
    else
        it->steps[step.side]++;
    if (gwi_cl_is_within(it->data, step.page.start) || !gwi_cl_is_within(it->open, step.page.start))
        gwi_cl_protect(step.page, PROT_NONE);
    gwi_cl_unlock_guarded();
    leisure.taken += leisure.step_start ? (uint64_t)gwi_nanoseconds() - leisure.step_start : 0;
    gwi_cl_give_up_turn();
}

static void go_on(ucontext_t *context) {
    bool differs = step.stage != PLAIN && differs_from_plain(context);
    invert();
    if (step.stage == PLAIN && step.compares) {
        save(&step.plain, context);
        step.read = 0;
        step.unread = mark_count();
        run_again(context, ALL_INVERTED, 0);
    } else if (step.stage == HALVING || (step.stage == ALL_INVERTED && differs)) {
        *(differs ? &step.read : &step.unread) = step.spared;
        run_again(context, step.unread - step.read > 1 ? HALVING : CONFIRMING,
                  (step.read + step.unread) / 2);
    } else if (step.stage == CONFIRMING) {
        step.is_confirmed = differs;
        run_again(context, PLAIN_AGAIN, mark_count());
    } else {
        finish(context, step.stage == PLAIN_AGAIN && step.is_confirmed && !differs);
    }
}

static void on_trap(int number, siginfo_t *info, void *data) {
    ucontext_t *context = data;
    int saved_errno = errno;
    if (has_turn && step.guarded) {
        go_on(context);
    } else if (has_turn) {
        can_step = true;
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    } else {
        gwi_cl_pass_signal_on(&programs_action, number, info, context);
    }
    errno = saved_errno;
}

void gwi_cl_begin_stepping(void) {
    struct sigaction own = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&own.sa_mask);
    sigaction(SIGTRAP, &own, &programs_action);
}

void gwi_cl_end_stepping(void) {
    gwi_cl_give_signal_back(SIGTRAP, on_trap, &programs_action);
}

/* Valgrind and some emulators ignore the flag. */
static void try_a_step(void) {
    sigset_t trap, before;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_UNBLOCK, &trap, &before);
    gwi_cl_take_turn();
    gwi_cl_begin_stepping();
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushf; pushf; orq $0x100, (%%rsp); popf; nop; popf;"
                     "lea 128(%%rsp), %%rsp" ::
                         : "memory", "cc");
    gwi_cl_end_stepping();
    gwi_cl_give_up_turn();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool gwi_cl_can_step(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, try_a_step);
    return can_step;
}

bool gwi_cl_step(gwi_cl_guarded *it, const char *address, bool compares, ucontext_t *context) {
    char *page = gwi_cl_page_of(address);
    char *end = page + gwi_cl_page_size(), *data_end = it->start + it->view.size;
    bool has_data = gwi_cl_is_within(it->data, page);
    int side = page >= it->start;
    it->is_read_in_look = it->is_read_in_look || compares;
    bool is_inside = (uint64_t)(address - it->start) < it->view.size;
    bool is_extra = is_inside && it->steps[side] >= (side ? STEPS_AT_END : STEPS_AT_START);
    if (!can_step || it->stray_steps >= MOST_STRAY_STEPS ||
        (is_extra && !(it->is_read_in_look && leisure.taken < leisure.allowed)))
        return false;
    leisure.step_start = is_extra ? (uint64_t)gwi_nanoseconds() : 0;
    step.guarded = it;
    step.is_stray = !is_inside;
    step.side = side;
    step.page = step.marks = (gwi_cl_range){page, end};
    gwi_cl_protect(step.page, PROT_READ | PROT_WRITE);
    if (has_data)
        step.marks = side ? (gwi_cl_range){data_end, end} : (gwi_cl_range){page, it->start};
    else
        gwi_cl_mark_bytes(it, page, gwi_cl_page_size(), page - it->start);
    step.stage = PLAIN;
    step.spared = mark_count();
    step.state_size = state_size_of(context);
    step.compares = compares && step.state_size <= MOST_STATE;
    step.was_trap_blocked = sigismember(&context->uc_sigmask, SIGTRAP);
    sigdelset(&context->uc_sigmask, SIGTRAP);
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    if (step.compares)
        save(&step.before, context);
    return true;
}

bool gwi_cl_widen_step(const gwi_cl_guarded *it, const char *page) {
    if (!has_turn || step.guarded != it || step.stage != PLAIN || page != step.page.end ||
        step.page.start != it->data.start)
        return false;
    step.side = 1;
    step.page.end += gwi_cl_page_size();
    step.marks = (gwi_cl_range){it->start + it->view.size, step.page.end};
    step.spared = mark_count();
    gwi_cl_protect(step.page, PROT_READ | PROT_WRITE);
    return true;
}

#else

bool gwi_cl_widen_step(const gwi_cl_guarded *it, const char *page) {
    (void)it, (void)page;
    return false;
}

bool gwi_cl_can_step(void) {
    return false;
}

void gwi_cl_begin_stepping(void) {}

void gwi_cl_end_stepping(void) {}

bool gwi_cl_step(gwi_cl_guarded *it, const char *address, bool compares, ucontext_t *context) {
    (void)it, (void)address, (void)compares, (void)context;
    return false;
}

#endif
