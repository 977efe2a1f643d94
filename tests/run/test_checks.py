"""A program that checks its own calls. $CHECKS is checks.c, with the shared library and with -g.
$BARE_CHECKS has the static library, and no debug information."""

import os
import signal
import unittest

from watching import Watching, line_of

CHECKS, BARE_CHECKS = os.environ["CHECKS"], os.environ["BARE_CHECKS"]
ADDS = "gpuwhy: the program adds to the record of "


def headlines(text):
    return [line for line in text.splitlines() if line.startswith("error: ")]


class OneRecord(Watching):
    def once(self, *command):
        done = self.watch(*command)
        self.assertEqual(len(headlines(done.stderr)), 1, done.stderr)
        self.assertEqual(len(done.records), 1)
        self.assertIn("gpuwhy: 1 error:", done.stderr)
        return done

    def test_a_check_with_nothing_to_add_prints_nothing(self):
        for action in ("check", "twice", "build"):
            with self.subTest(action):
                self.assertNotIn(ADDS, self.once(CHECKS, action).stderr)

    def test_the_checks_line_is_added_once_where_the_command_has_none(self):
        done = self.once(BARE_CHECKS, "check", "check", "check")
        self.assertEqual(done.records[0]["count"], 3)
        self.assertEqual(done.stderr.count(ADDS), 1)
        line = line_of("check", "checks.c")
        self.assertRegex(done.stderr, rf"{ADDS}clFinish:\n  at: .*checks.c:{line} in act\n")

    def test_the_programs_own_words_are_added(self):
        self.assertIn(
            f"{ADDS}clCreateBuffer:\n  why:  the mesh has no faces\n  with: mesh = teapot\n",
            self.once(CHECKS, "context").stderr,
        )

    def test_adding_allocates_nothing(self):
        done = self.once(CHECKS, "starved")
        self.assertEqual(done.stdout, "0 refused\n")
        self.assertIn("mesh = teapot", done.stderr)

    def test_checks_that_abort_still_do(self):
        for actions in (["must"], ["abort", "check"]):
            self.assertEqual(self.once(CHECKS, *actions).returncode, -signal.SIGABRT)

    def test_a_failure_in_the_clean_up_does_not_bring_the_first_back(self):
        done = self.watch(CHECKS, "clean-up")
        self.assertEqual((len(headlines(done.stderr)), len(done.records)), (2, 2))

    def test_a_held_failure_is_printed_by_the_program_and_gets_its_reason_later(self):
        done = self.once(CHECKS, "huge")
        self.assertIn("error: clCreateBuffer(context, ", done.stderr)
        self.assertIn("the run adds to the record of clCreateBuffer:\n  why: ", done.stderr)
        self.assertIn(done.records[0]["why"], done.stderr)


class NothingIsLost(Watching):
    def test_other_handlers_print(self):
        self.assertIn('{"format":1,', self.watch(CHECKS, "json", "check").stderr)
        self.assertIn("mine\nerror: clFinish(NULL)", self.watch(CHECKS, "custom", "check").stderr)
        self.assertEqual(len(headlines(self.watch(CHECKS, "stdout", "check").stdout)), 1)

    def test_a_process_with_a_log_of_its_own_prints(self):
        done = self.watch("sh", "-c", '"$0" check 2>log', CHECKS)
        self.assertEqual(len(headlines(done.stderr)), 1)
        self.assertEqual(len(headlines((self.folder / "log").read_text())), 1)

    def test_what_the_command_hides_is_printed_by_the_program(self):
        (self.folder / "known").write_text("call=clFinish\n")
        done = self.watch(CHECKS, "check", "probe", flags=["--suppressions", "known"])
        self.assertEqual((len(headlines(done.stderr)), done.records), (2, []))

    def test_an_earlier_failure_with_the_same_status_hides_nothing(self):
        self.assertIn("error: clOfOurOwn() failed", self.watch(CHECKS, "unseen").stderr)


if __name__ == "__main__":
    unittest.main()
