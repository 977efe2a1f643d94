/* habits NAME: each habit has one failure that is the program's, in cublasSetMathMode. */
#include "stand_in.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static int fail(void) {
    FAIL(cublasSetMathMode);
    return 0;
}

static void plainly(void) {
    EXPECT(cublasSetStream_v2(HANDLE, NULL) == 0 && LAUNCH(NULL) == 0);
    fail();
}

static void keeps_errno(void) {
    errno = 40;
    EXPECT(cublasSetAtomicsMode(HANDLE, 0) == 0 && errno == 41);
    EXPECT(LAUNCH(NULL) == 0 && errno == 41);
    EXPECT(fail() == 0 && errno == 42);
}

static int fail_within(void) {
    FAIL(cublasSetAtomicsMode);
    return 0;
}

static void nests(void) {
    EXPECT(LAUNCH(fail_within) == 0 && cublasSetStream_v2(HANDLE, fail_within) == 0);
    fail();
}

static jmp_buf back;

static int jump_back(void) {
    longjmp(back, 1);
}

static void jumps(void) {
    if (!setjmp(back))
        LAUNCH(jump_back);
    fail();
}

/* What the abandoned call has left on the stack is not written over. */
__attribute__((noinline)) static void fail_deeper(void) {
    volatile char untouched[8192];
    untouched[0] = 0;
    EXPECT(fail() == untouched[0]);
}

static void jumps_and_goes_deeper(void) {
    if (!setjmp(back))
        cublasSetStream_v2(HANDLE, jump_back);
    fail_deeper();
}

static void *on_thread(void *function) {
    ((void (*)(void))function)();
    return NULL;
}

static pthread_t start(void (*function)(void), const pthread_attr_t *attributes) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, attributes, on_thread, (void *)function) == 0);
    return thread;
}

static int end_thread(void) {
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return 0;
}

static void clean_up(void *unused) {
    (void)unused;
    fail_deeper();
}

static void be_cancelled(void) {
    pthread_cleanup_push(clean_up, NULL);
    LAUNCH(end_thread);
    pthread_cleanup_pop(0);
}

static void cancels(void) {
    pthread_join(start(be_cancelled, NULL), NULL);
}

static void fail_while_cancelled(void) {
    pthread_cancel(pthread_self());
    plainly();
}

static void has_no_cancellation_point(void) {
    void *result;
    EXPECT(pthread_join(start(fail_while_cancelled, NULL), &result) == 0 && !result);
}

static void threads(void) {
    pthread_t all[8];
    for (int i = 0; i < 8; i++)
        all[i] = start(plainly, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(all[i], NULL);
}

static void await_child(void) {
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
}

static sem_t is_inside, may_leave;

static int stay(void) {
    sem_post(&is_inside);
    return sem_wait(&may_leave);
}

static void stay_in_a_call(void) {
    LAUNCH(stay);
}

static void forks(void) {
    sem_init(&is_inside, 0, 0);
    sem_init(&may_leave, 0, 0);
    pthread_t thread = start(stay_in_a_call, NULL);
    sem_wait(&is_inside);
    if (fork() == 0)
        _exit(fail());
    await_child();
    sem_post(&may_leave);
    pthread_join(thread, NULL);
}

static int try_to_start(void) {
    if (vfork() == 0) {
        execvp("/", (char *[]){"a folder", NULL});
        _exit(0);
    }
    await_child();
    return 0;
}

static void vforks(void) {
    LAUNCH(try_to_start);
    fail();
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    pthread_join(start(plainly, &attributes), NULL);
}

static stack_t guarded_stack(size_t size) {
    const size_t guard = 64 << 10;
    char *all = mmap(NULL, guard + size + guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(all + guard, size, PROT_READ | PROT_WRITE);
    return (stack_t){.ss_sp = all + guard, .ss_size = size};
}

static void coroutine(void) {
    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = guarded_stack(16 << 10);
    inner.uc_link = &outer;
    makecontext(&inner, plainly, 0);
    swapcontext(&outer, &inner);
}

static void on_signal(int number) {
    EXPECT(LAUNCH(NULL) == 0);
    if (number == SIGUSR2)
        fail();
}

static int interrupt(void) {
    return raise(SIGUSR1);
}

static void signals(void) {
    stack_t stack = guarded_stack(32 << 10);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    EXPECT(LAUNCH(interrupt) == 0);
    raise(SIGUSR2);
}

static void at_exit(void) {
    atexit(plainly);
}

static void (*last_of_all)(void);

__attribute__((destructor)) static void end(void) {
    if (last_of_all)
        last_of_all();
}

static void in_a_destructor(void) {
    last_of_all = plainly;
}

static void leave_a_value(void) {
    pthread_key_t key;
    EXPECT(LAUNCH(NULL) == 0 && pthread_key_create(&key, clean_up) == 0);
    pthread_setspecific(key, HANDLE);
}

static void at_a_threads_end(void) {
    pthread_join(start(leave_a_value, NULL), NULL);
}

int main(int count, char **words) {
#define HABIT(name)                                                                                \
    { #name, name }
    const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {HABIT(plainly),
                  HABIT(keeps_errno),
                  HABIT(nests),
                  HABIT(jumps),
                  HABIT(jumps_and_goes_deeper),
                  HABIT(cancels),
                  HABIT(has_no_cancellation_point),
                  HABIT(threads),
                  HABIT(forks),
                  HABIT(vforks),
                  HABIT(small_stack),
                  HABIT(coroutine),
                  HABIT(signals),
                  HABIT(at_exit),
                  HABIT(in_a_destructor),
                  HABIT(at_a_threads_end)};
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        if (count == 1)
            puts(habits[i].name);
        else if (strcmp(words[1], habits[i].name) == 0)
            return habits[i].run(), 0;
    }
    return count == 1 ? 0 : 2;
}
