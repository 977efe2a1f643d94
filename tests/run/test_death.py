"""What a run says when its program crashes, or is interrupted while it waits."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import time
import unittest

from watching import GPUWHY, HERE, Watching, line_of

DIES = os.environ.get("DIES")


def place(mark):
    return f"dies.c:{line_of(mark, 'dies.c')}"


class Crash(Watching):
    def test_a_kernel_that_crashes_is_named_with_its_launch_and_buffers(self):
        done = self.watch(DIES, "stray", "finish")
        [record] = done.records
        self.assertEqual((done.returncode, record["facts"]["signal"]), (-11, 11))
        self.assertEqual((record["api"], record["rule"]), ("job", "crash-in-flight"))
        self.assertEqual(record["facts"]["kernel"], "poke")
        self.assertEqual(record["line"], line_of("launch", "dies.c"))
        self.assertIn("over 24 work-items, with `cells` of 96 bytes", record["why"])

    def test_the_manual_shows_that_record(self):
        page = (HERE.parents[1] / "docs/run.md").read_text()
        shown = re.search(r"(?s)```text\n(error: \w+: JOB_PROCESS_CRASHED.*?)```", page)[1]
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        done = self.watch(DIES, "stray", "finish", env={"POCL_DEVICES": "basic"})
        self.assertRegex(" ".join(done.stderr.split()), pattern)

    def test_a_kernel_that_runs_within_its_launch(self):
        [record] = self.watch(DIES, "stray", "finish", env={"POCL_DEVICES": "basic"}).records
        self.assertEqual(record["facts"]["kernel"], "poke")
        self.assertNotIn("severity", record["facts"])

    def test_a_child_that_crashes_has_its_own_signal_and_rank(self):
        script = 'RANK=3 WORLD_SIZE=4 "$0" stray finish; exit $?'
        [record] = self.watch("sh", "-c", script, DIES).records
        self.assertEqual((record["facts"]["signal"], record["facts"]["rank"]), (11, 3))

    def test_an_end_inside_the_driver_gives_the_call(self):
        for action, words in ("abort_in_driver", "signal 6"), ("exit_in_driver", "status 4"):
            [record] = self.watch(DIES, action).records
            self.assertEqual((record["rule"], record["call"]), ("crash-in-call", "clBuildProgram"))
            self.assertIn(words, record["why"])
            self.assertIn(place("build"), record["why"])

    def test_a_crash_after_any_kind_of_wait_is_not_blamed_on_the_device(self):
        for wait in "finish", "wait", "poll", "other_queue", "callback":
            done = self.watch(DIES, "launch", wait, "crash")
            self.assertEqual((done.returncode, done.stderr), (-signal.SIGABRT, ""), wait)

    def test_a_crash_while_the_program_runs_beside_a_kernel_is_only_a_warning(self):
        [record] = self.watch(DIES, "endless", "crash").records
        self.assertEqual(record["facts"]["severity"], "warning")
        self.assertIn("or the program's own code", record["why"])

    def test_the_program_gets_no_signal_handler(self):
        def handlers(*command):
            with subprocess.Popen([*command, DIES, "say", "pause"], stdout=subprocess.PIPE) as run:
                pid = int(run.stdout.readline())
                with open(f"/proc/{pid}/status") as status:
                    caught = [line for line in status if line.startswith("SigCgt")]
                run.kill()
            return caught

        self.assertEqual(handlers(GPUWHY, "run"), handlers())


class Stuck(Watching):
    def interrupt(self, *actions, after=1.5, number=signal.SIGINT):
        """The last action waits."""
        self.report.unlink(missing_ok=True)
        command = [GPUWHY, "run", "--report", self.report, DIES, *actions[:-1], "say", actions[-1]]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        run = self.enterContext(subprocess.Popen(command, process_group=0, **pipes))
        self.addCleanup(run.kill)
        run.stdout.readline()
        time.sleep(after)
        os.killpg(run.pid, number)
        return run

    def test_a_user_event_that_was_never_set(self):
        self.assertEqual(self.interrupt("gate", "launch", "finish").wait(), -signal.SIGINT)
        [record] = self.records()
        self.assertEqual((record["rule"], record["call"]), ("stuck-on-user-event", "clFinish"))
        for mark in "gate", "launch", "finish":
            self.assertIn(place(mark), record["why"])

    def test_a_program_that_polls_for_such_work(self):
        self.interrupt("gate", "launch", "poll", number=signal.SIGTERM).wait()
        self.assertEqual([record["rule"] for record in self.records()], ["stuck-on-user-event"])

    def test_a_kernel_that_never_ends_in_a_program_that_handles_the_signal(self):
        self.assertEqual(self.interrupt("handle", "endless", "finish").wait(), 130)
        [record] = self.records()
        self.assertEqual((record["rule"], record["facts"]["kernel"]), ("stuck-in-call", "poke"))

    def test_a_program_that_lives_on_as_python_does_is_explained_at_once(self):
        run = self.interrupt("live_on", "gate", "launch", "finish")
        while not self.report.read_text().endswith("\n"):
            time.sleep(0.05)
        self.assertIsNone(run.poll())
        self.assertEqual([record["rule"] for record in self.records()], ["stuck-on-user-event"])

    def test_a_program_that_polls_for_a_kernel_that_never_ends(self):
        self.interrupt("endless", "poll").wait()
        [record] = self.records()
        self.assertEqual((record["rule"], record["call"]), ("stuck-in-call", "clGetEventInfo"))
        self.assertIn(place("launch"), record["why"])

    def test_a_hang_that_a_watchdog_ends(self):
        done = self.watch(DIES, "watchdog", "gate", "launch", "finish")
        [record] = done.records
        self.assertEqual((done.returncode, record["rule"]), (3, "stuck-on-user-event"))
        self.assertIn("exited with status 3", record["why"])

    def test_a_fork_that_waits_for_its_parents_driver_is_told_so(self):
        self.interrupt("live_on", "fork", "handle", "launch", "finish").wait()
        self.assertIn("`spawn`", self.records()[0]["fix"])

    def test_a_signal_that_is_ignored_as_under_nohup_interrupts_nothing(self):
        run = self.interrupt("nohup", "gate", "launch", "finish", number=signal.SIGHUP)
        time.sleep(1)
        self.assertEqual((run.poll(), self.records()), (None, []))

    def leave_behind(self, ending):
        """A launcher that ends so, while its worker waits."""
        script = f"""
            "$0" gate launch say finish >"$1" 2>&1 &
            read -r worker <"$1"; echo $worker; sleep 1.5; {ending}"""
        os.mkfifo(fifo := self.report.with_name("worker"))
        done = self.watch("sh", "-c", script, DIES, fifo)
        fifo.unlink()
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(done.stdout), signal.SIGKILL)
        return done.records

    def test_a_worker_that_outlives_its_killed_launcher(self):
        [record] = self.leave_behind("kill -KILL $$")
        self.assertEqual(record["rule"], "stuck-on-user-event")
        self.assertIn("its job got signal 9", record["why"])

    def test_a_worker_that_is_killed_just_after_its_launcher_has_failed(self):
        [record] = self.leave_behind("(sleep 0.1; kill -KILL $worker) & exit 124")
        self.assertEqual(record["rule"], "stuck-on-user-event")

    def test_a_worker_that_is_left_to_its_work_gets_no_record(self):
        self.assertEqual(self.leave_behind("exit 150"), [])

    def test_a_program_that_waits_for_something_else_gets_no_record(self):
        self.assertEqual(self.interrupt("gate", "pause").wait(), -signal.SIGINT)
        self.assertEqual(self.records(), [])


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    unittest.main()
