"""The guards of --check-memory, as tests for any driver. A class that uses them has `programs`, the
folder of overruns.c and unchanged.c built, and `variables`, which choose the driver."""

import os
import platform
import signal
import subprocess
import unittest
from pathlib import Path

from watching import line_of

HERE = Path(__file__).resolve().parent
KINDS = ("plain", "sub", "host", "svm")
on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "only there can a kernel be stepped")


def line(mark):
    return line_of(mark, HERE / "overruns.c")


class OnAnyDevice:
    guards = "bytes"
    makes_images_of_sub_buffers = False

    def checked(self, program, *words, flags=()):
        return self.watch(
            self.programs / f"opencl_{program}",
            *words,
            flags=["--check-memory", *flags],
            env={**self.variables, "GPUWHY_GUARDS": self.guards},
        )

    def found(self, rule, *words, at="launch", status=0, flags=()):
        """The one record of a case whose sound twin has none."""
        sound = self.checked("overruns", *words, "sound", flags=flags)
        self.assertEqual((sound.returncode, sound.records), (0, []), sound.stderr)
        done = self.checked("overruns", *words, flags=flags)
        self.assertEqual([it["rule"] for it in done.records], [rule], done.stderr)
        self.assertEqual((done.returncode, done.records[0]["line"]), (status, line(at)))
        return done.records[0]

    def assert_reach(self, record, kernel, index, element_count):
        self.assertEqual(record["name"], "GW_INDEX_OUT_OF_BOUNDS")
        facts = [record["facts"][it] for it in ("kernel", "argument", "index", "element_count")]
        self.assertEqual(facts, [kernel, 0, index, element_count], record["why"])

    def assert_unchanged(self, *words, flags=()):
        plain = subprocess.run(
            [self.programs / "opencl_unchanged", *words],
            env={**os.environ, **self.variables},
            capture_output=True,
            text=True,
            check=True,
        )
        done = self.checked("unchanged", *words, flags=flags)
        self.assertEqual((done.returncode, done.stdout), (0, plain.stdout), done.stderr)
        self.assertNotEqual(plain.stdout, "")
        if words != ("refusals",):
            self.assertEqual(done.records, [], done.stderr)
        return done

    def test_a_launch_that_was_rounded_up(self):
        for kind in KINDS:
            with self.subTest(kind):
                record = self.found("buffer-overrun-write", "rounded", kind)
                self.assert_reach(record, "store", 1023, 1000)
                self.assertIn("has 1024 work-items and `out` has 1000 floats", record["why"])
                self.assertIn(f"overruns.c:{line(kind)} ", record["facts"]["made_at"])
                self.assertIn("4096 bytes", record["fix"])

    def test_a_write_before_the_start(self):
        for kind in KINDS:
            with self.subTest(kind):
                record = self.found("buffer-overrun-write", "before", kind)
                self.assert_reach(record, "store", -3, 1000)
                self.assertNotIn("work-items", record["why"])

    def test_one_past_the_end_does_not_blame_the_launchs_size(self):
        record = self.found("buffer-overrun-write", "one_past")
        self.assert_reach(record, "store", 1000, 1000)
        self.assertNotIn("work-items", record["why"])
        self.assertIn("`<=`", record["fix"])

    def test_a_size_in_elements(self):
        record = self.found("buffer-overrun-write", "in_elements")
        self.assert_reach(record, "store", 999, 250)
        self.assertIn("4000 bytes, which is 1000 times sizeof(float)", record["fix"])

    def test_a_size_for_a_smaller_type(self):
        record = self.found("buffer-overrun-write", "as_halves")
        self.assertIn("2 bytes for each of 1000 elements, while a `float` has 4", record["why"])

    def test_the_first_advice_does_not_drop_half_of_the_work(self):
        record = self.found("buffer-overrun-write", "twice_too_many")
        self.assertRegex(record["fix"], "^make the buffer 7600 bytes; or ")

    def test_elements_of_the_programs_own_type(self):
        record = self.found("buffer-overrun-write", "points")
        self.assert_reach(record, "move", 101, 100)
        self.assertIn("2 elements of `point` past its end", record["why"])

    def test_the_guilty_one_of_three_launches_behind_a_user_event(self):
        for order in "ordered", "unordered":
            with self.subTest(order):
                record = self.found("buffer-overrun-write", "held_back", order, at="held")
                self.assert_reach(record, "store", 1023, 1000)

    def test_a_launch_that_still_runs_is_not_taken_for_the_next_one(self):
        for how in "released", "unordered":
            with self.subTest(how):
                record = self.found("buffer-overrun-write", "not_awaited", how, at="slow")
                self.assert_reach(record, "slow", 1000, 1000)

    def test_looks_go_on_once_destructors_have_run(self):
        self.found("buffer-overrun-write", "after_destructors", "rounded", "sub")

    def test_one_launch_in_thousands(self):
        self.assert_reach(self.found("buffer-overrun-write", "late"), "store", 1000, 1000)

    def test_sync_looks_at_each_launch_on_a_sub_buffer(self):
        record = self.found("buffer-overrun-write", "late", "sub", flags=["--sync"])
        self.assert_reach(record, "store", 1000, 1000)

    def test_launches_that_went_unchecked_are_counted(self):
        done = self.checked("overruns", "late", "sub")
        self.assertRegex(done.stderr, r"in \d+ launches, a sub-buffer .* had no guards. --sync")

    def test_svm_that_is_reached_through_a_stored_pointer(self):
        record = self.found("buffer-overrun-write", "stored_pointer")
        self.assertEqual([record["facts"][it] for it in ("kernel", "index")], ["chase", 43])
        self.assertIn(f"overruns.c:{line('numbers')} ", record["facts"]["made_at"])

    def test_a_read_of_a_copy_of_a_buffer_that_was_never_written(self):
        record = self.found("buffer-never-written", "read_fresh", at="read")
        self.assertIn(f"overruns.c:{line('fresh')} ", record["facts"]["made_at"])

    def test_a_program_that_only_tries_transfers_may_read_what_it_likes(self):
        self.assertEqual(self.checked("overruns", "read_fresh", "only_transfers").records, [])

    def test_a_launch_on_a_buffer_that_is_mapped_for_writing(self):
        record = self.found("buffer-still-mapped", "write_mapped")
        self.assertRegex(record["why"], f"for writing at .*overruns.c:{line('map')} ")

    def test_the_same_answers_and_results(self):
        for case in "queries", "refusals", "svm", "read_only", "not_yet_written", "many":
            with self.subTest(case):
                self.assert_unchanged(case)

    def test_memory_that_is_written_or_mapped_in_part(self):
        for case in "written_in_part", "half_mapped":
            with self.subTest(case):
                self.assert_unchanged(case)

    def test_a_launch_does_not_wait_for_a_callback_that_waits_for_it(self):
        for what in "of_a_buffer", "of_svm":
            with self.subTest(what):
                self.assert_unchanged("under_a_lock", what)

    def test_marks_that_were_cancelled_are_not_missed(self):
        if not self.variables:
            self.skipTest("PoCL 3.1 aborts when it cancels a command whose event nobody holds")
        self.guards = "bytes"
        self.assert_unchanged("cancelled")

    def test_the_same_results_from_threads_that_share_a_queue(self):
        self.assert_unchanged("shared_queue")

    def test_the_same_results_from_queues_events_and_threads(self):
        for words in "mixture", "mixture unordered gated", "threads", "threads gated":
            with self.subTest(words):
                self.assert_unchanged(*words.split())
        self.assert_unchanged("threads", flags=["--sync"])

    def test_the_same_results_from_threads_with_unordered_queues(self):
        self.assert_unchanged("threads", "unordered", "gated")

    def test_images_are_unchanged_and_counted(self):
        if self.guards == "bytes" and not self.makes_images_of_sub_buffers:
            refusal = self.checked("unchanged", "images").records[0]
            self.assertIn("the likely cause is --check-memory", refusal["why"])
        else:
            self.assertIn("could not guard 2 images.", self.assert_unchanged("images").stderr)


class OnHostMemory(OnAnyDevice):
    guards = ""

    def test_a_read_of_the_page_past_the_end(self):
        record = self.found("buffer-overrun-read", "read_a_row_past")
        self.assertGreaterEqual(record["facts"]["index"], 1024)

    @on_x86
    def test_a_read_of_one_element_too_many(self):
        for kind in KINDS:
            with self.subTest(kind):
                record = self.found("buffer-overrun-read", "read_one_past", "one_group", kind)
                self.assert_reach(record, "load", 1000, 1000)

    @on_x86
    def test_a_read_before_the_start(self):
        record = self.found("buffer-overrun-read", "read_before", "one_group")
        self.assert_reach(record, "load", -1, 1000)

    @on_x86
    def test_a_read_before_the_start_after_many_that_were_within(self):
        record = self.found("buffer-overrun-read", "sentinel", "one_group", flags=["--sync"])
        self.assert_reach(record, "pick", -1, 1000)

    def test_buffers_that_got_no_pages_are_counted(self):
        self.assertIn("could not guard 809 buffers.", self.checked("unchanged", "many").stderr)

    def test_a_wild_write_names_its_argument_and_still_crashes(self):
        record = self.found("buffer-overrun-write", "wild", status=-signal.SIGSEGV)
        self.assertIn("likely wrote to argument 0", record["why"])
        self.assertEqual(record["facts"]["index"] % (1 << 26), 0)

    def test_a_kernel_that_adds_to_a_buffer_that_was_never_written(self):
        record = self.found("buffer-never-written", "unwritten")
        self.assertIn("`float* sums`", record["why"])

    def test_a_kernel_that_writes_to_a_buffer_that_is_mapped_for_reading(self):
        self.assertIn("for reading", self.found("buffer-still-mapped", "read_mapped")["why"])

    def test_the_hosts_overrun_is_not_put_down_to_the_next_kernel(self):
        record = self.found("buffer-overrun-by-host", "by_the_host", at="unmap")
        self.assertIn("8 bytes past its end", record["why"])

    def test_a_program_keeps_its_own_handling_of_faults(self):
        for words in "own_handler", "own_handler later", "blocked":
            with self.subTest(words):
                done = self.checked("overruns", *words.split())
                self.assertEqual((done.returncode, done.records), (0, []), done.stderr)
