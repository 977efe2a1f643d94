"""Which rank of a failed job is named."""

import re
import sys
import unittest

from watching import HERE, SUBJECT, Watching, line_of

KILL = "os.kill(os.getpid(), signal.SIGKILL)"
LOST = "raise RuntimeError('[gloo/transport/tcp/pair.cc:534] Connection closed by peer [::1]:4')"
FAIL = "cl.clFinish(None)"


def named(done):
    return re.findall(r"^gpuwhy: rank (.*)", done.stderr, re.MULTILINE)


class Job(Watching):
    def job(self, *steps, **variables):
        command = [sys.executable, HERE / "launcher.py", *steps]
        self.done = self.watch(*command, env={"RANKS": "3", **variables})
        return named(self.done)


class Named(Job):
    def test_an_exception_of_its_own_needs_no_record(self):
        self.assertEqual(
            self.job("2:raise KeyError('no\\x1b label')", f"0:{LOST}", "end(1)"),
            [r"2 failed first: it raised KeyError: 'no\x1b label'"],
        )
        self.assertEqual(self.done.records, [])

    def test_a_rank_that_was_killed(self):
        self.assertEqual(
            self.job(f"1:{KILL}", "0:sys.exit(1)", "end(2)"),
            ["1 failed first: it died of signal 9 (Killed)"],
        )

    def test_a_launchers_sigkill_is_no_cause(self):
        self.assertEqual(
            self.job("1:sys.exit(3)", "end(0, 2, by=signal.SIGKILL)"),
            ["1 failed first: it exited with status 3"],
        )

    def test_the_rank_that_left_comes_before_those_that_noticed_sooner(self):
        self.assertEqual(
            self.job(f"0:{LOST}", "2:sys.exit(3)", "end(1)"),
            ["2 failed first: it exited with status 3"],
        )

    def test_a_failed_call_with_its_line(self):
        script = 'RANK=1 "$0" empty 4; RANK=0 "$0" inlined 1'
        [line] = named(self.watch("sh", "-c", script, SUBJECT, env={"WORLD_SIZE": "2"}))
        self.assertRegex(
            line,
            f"^1 failed first: CL_INVALID_BUFFER_SIZE in clCreateBuffer at .*:{line_of('empty')}$",
        )

    def test_a_death_comes_before_the_calls_that_fail_after_it(self):
        [line] = self.job("2:raise ValueError(5)", f"0:{FAIL}", "0:sys.exit(1)", "end(1)")
        self.assertEqual(line, "2 failed first: it raised ValueError: 5")

    def test_an_error_in_a_rank_that_ended_well_is_passed_over(self):
        [line] = self.job(f"0:{FAIL}", "0:sys.exit(0)", "1:sys.exit(2)", "end(2)")
        self.assertEqual(line, "1 failed first: it exited with status 2")

    def test_a_cause_that_came_later_is_not_called_first(self):
        lacks = "raise RuntimeError('CUDA out of memory. Tried to allocate 2.00 GiB')"
        [line] = self.job(f"0:{FAIL}", f"1:{lacks}", "end(0, 2)")
        self.assertIn("1 has the likeliest cause, though another rank failed before it", line)

    def test_after_a_restart_the_last_attempt_counts(self):
        again = "[start(it) for it in range(3)]"
        [line] = self.job("0:sys.exit(2)", "end(1, 2)", again, "2:sys.exit(3)", "end(0, 1)")
        self.assertEqual(line, "2 failed first: it exited with status 3")

    def test_a_launcher_with_a_rank_of_its_own_is_no_rank(self):
        script = (
            "import ctypes, runpy, sys; sys.argv.pop(0)\n"
            "cl = ctypes.CDLL('libOpenCL.so.1')\n"
            "cl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))\n"
            "runpy.run_path(sys.argv[0])"
        )
        command = [sys.executable, "-c", script, HERE / "launcher.py", "0:sys.exit(5)", "end(1)"]
        done = self.watch(*command, env={"RANKS": "2", "SLURM_PROCID": "0"})
        self.assertEqual(named(done), ["0 failed first: it exited with status 5"])


class NotNamed(Job):
    def test_in_a_job_that_succeeds(self):
        self.assertEqual(self.job("1:sys.exit(3)", "end(0, 2)", STATUS="0"), [])

    def test_in_a_job_of_one_rank(self):
        self.assertEqual(self.job("0:sys.exit(3)", RANKS="1"), [])

    def test_when_all_were_stopped_or_only_noticed(self):
        self.assertEqual(self.job("end(0)", f"1:{LOST}", "end(2, by=signal.SIGKILL)"), [])

    def test_when_the_job_was_already_being_stopped(self):
        self.assertEqual(self.job("end(0)", f"2:{FAIL}; sys.exit(0)", "1:sys.exit(1)"), [])

    def test_when_two_died_between_two_looks(self):
        pause, resume = (f"os.kill(os.getppid(), signal.{it})" for it in ("SIGSTOP", "SIGCONT"))
        self.assertEqual(self.job(pause, "end(0, 1, by=signal.SIGKILL)", resume, "end(2)"), [])


if __name__ == "__main__":
    unittest.main()
