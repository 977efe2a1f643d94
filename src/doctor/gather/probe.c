#include "doctor/gather/probe.h"

#include "base/files.h"
#include "base/numbers.h"
#include "rules/rule.h"

#include <errno.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* The memory that a probe shares with the command. */
typedef struct mailbox {
    gw_status (*work)(void *facts);
    atomic_bool done;
    char step[1280];
    gw_record result;
    alignas(max_align_t) char facts[];
} mailbox;

static mailbox *childs_mailbox;

void gwi_probe_step(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (childs_mailbox)
        vsnprintf(childs_mailbox->step, sizeof childs_mailbox->step, format, arguments);
    va_end(arguments);
}

static void work_and_answer(void *box) {
    childs_mailbox = box;
    gw_save(childs_mailbox->work(childs_mailbox->facts), &childs_mailbox->result);
    atomic_store(&childs_mailbox->done, true);
}

static gw_status explain_no_answer(const gwi_child *child, const char *step, unsigned seconds) {
    int ending = child->wait_status;
    if (child->timed_out) {
        gw_status status = gwi_broke(GWI_RULE_PROBE_HUNG, "%s did not finish in %u second%s", step,
                                     seconds, gwi_plural(seconds));
        if (child->is_unkillable)
            gwi_add_why(status, "its process, %d, is stuck in the kernel and cannot be killed",
                        child->pid);
        return status;
    }
    if (WIFSIGNALED(ending))
        return gwi_broke(GWI_RULE_PROBE_CRASHED, "%s ended its process with signal %d (%s)", step,
                         WTERMSIG(ending), strsignal(WTERMSIG(ending)));
    return gwi_broke(GWI_RULE_PROBE_CRASHED, "%s ended its process with exit status %d", step,
                     WEXITSTATUS(ending));
}

gw_status gwi_probe(gw_status (*work)(void *facts), void *facts, size_t size, unsigned seconds) {
    mailbox *box =
        mmap(NULL, sizeof *box + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (box == MAP_FAILED)
        return gwi_broke(GWI_RULE_CANNOT_PROBE, "mmap failed: %s", strerror(errno));
    box->work = work;
    memcpy(box->facts, facts, size);
    GWI_KEEP(box->step, "starting the driver");
    gwi_child child = gwi_run_child(work_and_answer, box, seconds);
    /* An answer counts even after the time limit, since a driver may be slow to let go. */
    gw_status status;
    if (child.error)
        status = gwi_broke(GWI_RULE_CANNOT_PROBE, "fork failed: %s", strerror(child.error));
    else if (!atomic_load(&box->done) || gw_failed(gw_restore(&box->result, &status)))
        status = gw_set_fact(explain_no_answer(&child, box->step, seconds), "output_log",
                             *child.last_words ? child.last_words : NULL);
    memcpy(facts, box->facts, size);
    munmap(box, sizeof *box + size);
    return status;
}
