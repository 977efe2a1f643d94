/* It is a program of its own, so that whoever signals each process named gpuwhy misses it. */
#include "run/witness.h"

#include "base/proc.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    MS_BETWEEN_LOOKS = 100
};

int main(void) {
    sigset_t all;
    sigfillset(&all);
    struct pollfd awaited[] = {{STDIN_FILENO, POLLIN, 0},
                               {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0}};
    gwi_witnessed answer = {0};
    pid_t command = getppid(), stopped = 0;
    for (;;) {
        poll(awaited, 2, stopped ? MS_BETWEEN_LOOKS : -1);
        for (int number; (number = sigtimedwait(&all, NULL, &(struct timespec){0})) > 0;)
            answer.came[number] = true;
        gwi_proc program;
        if (awaited[0].revents) {
            if (read(STDIN_FILENO, &stopped, sizeof stopped) != sizeof stopped ||
                (!stopped && write(STDIN_FILENO, &answer, sizeof answer) < 0))
                return 0;
            answer = stopped ? answer : (gwi_witnessed){0};
        } else if (awaited[1].revents) {
            kill(command, SIGCHLD);
        } else if (stopped && !(gwi_read_proc(stopped, &program) && program.may_be_stopped)) {
            kill(command, SIGCONT);
        }
    }
}
