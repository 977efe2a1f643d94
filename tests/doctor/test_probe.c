#include "doctor/gather/probe.h"
#include "error/status.h"
#include "support/test.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static gw_status answer(void *facts) {
    return ++*(int *)facts > 1 ? gwi_fail(GW_NO_DRIVER, "its own reason") : gw_ok();
}

static gw_status hang(void *facts) {
    *(pid_t *)facts = getpid();
    signal(SIGTERM, SIG_IGN);
    signal(SIGALRM, SIG_IGN);
    gwi_probe_step("step %d", 2);
    raise(SIGSTOP);
    return gw_ok();
}

static gw_status crash(void *facts) {
    (void)facts;
    fputs("oh dear", stderr);
    raise(SIGKILL);
    return gw_ok();
}

TEST(facts_and_the_record_come_back) {
    int calls = 0;
    assert_ok(gwi_probe(answer, &calls, sizeof calls, 60));
    gw_status status = gwi_probe(answer, &calls, sizeof calls, 60);
    assert_int_equal(calls, 2);
    assert_status(status, GW_API_GPUWHY, GW_NO_DRIVER);
    assert_why(status, "its own reason");
}

TEST(a_hang_names_its_step_and_leaves_no_process) {
    pid_t child = 0;
    gw_status status = gwi_probe(hang, &child, sizeof child, 1);
    assert_rule(status, "probe-hung");
    assert_why(status, "step 2 did not finish in 1 second");
    assert_true(child > 0 && waitpid(child, NULL, WNOHANG) == -1 && errno == ECHILD);
}

TEST(a_crash_has_its_signal_and_last_words_even_if_children_are_ignored) {
    signal(SIGCHLD, SIG_IGN);
    gw_status status = gwi_probe(crash, &(char){0}, 1, 60);
    assert_true(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
    assert_rule(status, "probe-crashed");
    assert_why(status, "signal 9");
    assert_fact(status, "output_log", "oh dear");
}

TEST(a_probe_without_memory_says_so) {
    int calls = 0;
    gw_status status = gwi_probe(answer, &calls, SIZE_MAX / 2, 60);
    assert_rule(status, "cannot-probe");
    assert_why(status, "mmap failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_and_the_record_come_back),
        cmocka_unit_test(a_hang_names_its_step_and_leaves_no_process),
        cmocka_unit_test(a_crash_has_its_signal_and_last_words_even_if_children_are_ignored),
        cmocka_unit_test(a_probe_without_memory_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
