"""`gpuwhy sweep`. $EXAMPLES is the folder of the built examples."""

import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from watching import GPUWHY, HERE, SUBJECT, Watching

EXAMPLES = Path(os.environ["EXAMPLES"])


class Sweep(Watching):
    def sweep(self, *command, flags=()):
        done = self.gpuwhy("sweep", "--json", "--jobs", "2", *flags, "--", *command)
        done.sites = {site["call"]: site for site in map(json.loads, done.stdout.splitlines())}
        return done

    def test_the_careless_example_ignores_and_crashes(self):
        odd = "<a&b>'\033[0m"
        done = self.sweep(EXAMPLES / "careless", odd, flags=["--junit", "junit.xml"])
        self.assertEqual(done.returncode, 1)
        outcomes = {call: site["outcome"] for call, site in done.sites.items()}
        self.assertEqual(outcomes["clCreateContextFromType"], "handled")
        self.assertEqual(outcomes["clSetKernelArg"], "ignored")
        self.assertEqual(outcomes["clEnqueueNDRangeKernel"], "ignored")
        self.assertEqual(outcomes["clEnqueueMapBuffer"], "crashed")
        self.assertIn("went on to call clSetKernelArg", done.sites["clCreateKernel"]["why"])
        self.assertEqual(done.sites["clBuildProgram"]["facts"]["leaked"], 3)

        source = (HERE.parents[1] / "examples/careless.c").read_text().splitlines()
        for call, site in done.sites.items():
            self.assertIn(call, source[site["line"] - 1])

        command = done.sites["clEnqueueMapBuffer"]["facts"]["command"]
        path = f"{Path(GPUWHY).parent}:{os.environ['PATH']}"
        again = subprocess.run(
            ["bash", "-c", command],
            env={**os.environ, "PATH": path},
            capture_output=True,
            cwd=self.folder,
        )
        self.assertEqual(again.returncode, -signal.SIGSEGV)
        last_word = ["bash", "-c", f'set -- {command}; printf %s "${{@: -1}}"']
        self.assertEqual(subprocess.check_output(last_word, text=True), odd)

        suite = ElementTree.parse(self.folder / "junit.xml").find("testsuite")
        failures = [failure.get("type") for failure in suite.iter("failure")]
        self.assertCountEqual(failures, [one for one in outcomes.values() if one != "handled"])
        self.assertEqual(suite.get("tests"), str(len(outcomes)))

    def test_the_careful_example_handles_all_and_leaks_nothing(self):
        done = self.gpuwhy("sweep", "-j2", "--", EXAMPLES / "careful")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"16 call sites\n +16 handled\n(.*\n){3} +0 left objects")

    def test_a_crash_under_a_shell_is_a_crash(self):
        done = self.sweep("sh", "-c", '"$0" crash; exit $?', SUBJECT)
        self.assertEqual(done.sites["clCreateBuffer"]["outcome"], "crashed")
        self.assertEqual(done.sites["clGetContextInfo"]["outcome"], "handled")

    def test_a_crash_that_a_sanitizer_catches_is_a_crash(self):
        flags = ["-g", "-fsanitize=address", "-DCL_TARGET_OPENCL_VERSION=300"]
        source, program = Path(__file__).with_name("subject.c"), self.folder / "program"
        if subprocess.run(["cc", *flags, source, "-o", program, "-lOpenCL"]).returncode:
            self.skipTest("cc has no AddressSanitizer")
        done = self.sweep(program, "crash")
        self.assertEqual(done.sites["clCreateBuffer"]["outcome"], "crashed")
        self.assertEqual(done.sites["clGetContextInfo"]["outcome"], "handled")

    def test_a_site_is_not_handled_because_another_one_is(self):
        done = self.sweep(SUBJECT, "vary", "mark")
        self.assertNotIn("clCreateBuffer", done.sites)
        self.assertIn("2 of the sites were not tested", done.stderr)

    def test_it_needs_no_standard_input(self):
        script = 'exec "$0" sweep -j2 -- "$1" crash <&- 2>&-'
        done = subprocess.run(["sh", "-c", script, GPUWHY, SUBJECT], capture_output=True, text=True)
        self.assertRegex(done.stdout, r"2 handled\n +0 ignored\n +1 crashed")

    def assert_gone(self, pid_file):
        self.assertFalse(Path("/proc", pid_file.read_text()).exists())

    def test_a_hang_is_ended_with_all_that_it_started(self):
        done = self.sweep(SUBJECT, "hang", "daemon", flags=["--timeout", "4"])
        self.assertEqual(done.sites["clCreateBuffer"]["outcome"], "hung")
        self.assert_gone(self.folder / "daemon")

    def test_an_interrupted_sweep_ends_all_that_it_started(self):
        daemon = self.folder / "daemon"
        with subprocess.Popen(
            [GPUWHY, "sweep", "--timeout", "200", SUBJECT, "hang", daemon]
        ) as sweep:
            while sweep.poll() is None and not (daemon.exists() and daemon.read_text()):
                time.sleep(0.02)
            sweep.terminate()
        self.assertEqual(sweep.returncode, -signal.SIGTERM)
        self.assert_gone(daemon)

    def test_numbers_that_vary_are_not_compared(self):
        done = self.sweep(SUBJECT, "print")
        self.assertEqual(done.sites["clCreateBuffer"]["outcome"], "ignored")
        self.assertIn("its numbers were not compared", done.stderr)

    def test_a_loop_is_one_site(self):
        done = self.gpuwhy("sweep", "--json", "--", SUBJECT, "pattern", "50")
        self.assertEqual(len(done.stdout.splitlines()), 3)

    def test_what_cannot_be_swept_is_said(self):
        for arguments, complaint in (
            (["false"], "exited with 1"),
            (["true"], "no GPU call"),
            (["no-such-program"], "cannot be run"),
            (["--timeout", "0.2", "sleep", "60"], "passed the time limit"),
            (["--junit", "no/folder.xml", "true"], "cannot write"),
            (["--jobs", "0", "true"], "from 1 to"),
        ):
            done = self.gpuwhy("sweep", *arguments)
            self.assertEqual(done.returncode, 2, arguments)
            self.assertIn(complaint, done.stderr)
            self.assertEqual("GW_CANNOT_SWEEP" in done.stderr, len(arguments) != 3, arguments)


if __name__ == "__main__":
    unittest.main()
