/* How a process has ended, from the status that wait gives. */
#ifndef GWI_BASE_WAIT_STATUS_H
#define GWI_BASE_WAIT_STATUS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

/* The signal that it died of, or 0. */
static inline int gwi_signal_of(int wait_status) {
    return WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
}

/* Whether it died of a fault or of abort, and not at someone's wish. */
static inline bool gwi_is_crash(int wait_status) {
    int number = gwi_signal_of(wait_status);
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP;
}

static inline bool gwi_asks_for_an_end(int number) {
    return number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
}

/* Being asked to end, or losing the reader of a pipe, is no failure. */
static inline bool gwi_has_failed(int wait_status) {
    int number = gwi_signal_of(wait_status);
    return wait_status != 0 && !gwi_asks_for_an_end(number) && number != SIGPIPE;
}

/* A shell exits with 128 and the signal after a command that died of one: 139 is SIGSEGV. */
static inline int gwi_status_behind_shell(int wait_status) {
    int number = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) - 128 : 0;
    return number > 0 && number < SIGRTMIN ? W_EXITCODE(0, number) : wait_status;
}

#endif
