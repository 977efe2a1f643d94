"""Leaks under --check-memory, and the lines that hold the memory when it runs out."""

import os
import shutil
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "run"))

from watching import Watching, line_of  # noqa: E402

LEAKS = os.environ["LEAKS"]


def line(mark):
    return line_of(mark, HERE / "leaks.c")


class Leaks(Watching):
    def leaks(self, name, **options):
        done = self.watch(LEAKS, name, flags=["--check-memory"], **options)
        self.assertEqual(done.returncode, name == "gives_up", done.stderr)
        return done.records

    def install_keeper(self):
        (self.folder / "site-packages").mkdir()
        return {"LD_PRELOAD": shutil.copy(os.environ["KEEPER"], self.folder / "site-packages")}

    def test_a_buffer_for_each_frame(self):
        (leak,) = self.leaks("frames")
        self.assertEqual((leak["name"], leak["rule"]), ("JOB_LEAK", "object-leak"))
        self.assertEqual((leak["line"], leak["call"]), (line("helper"), "clCreateBuffer"))
        self.assertEqual(leak["facts"]["severity"], "warning")
        self.assertRegex(leak["why"], "^100 buffers .* 100.0 KiB")
        self.assertIn("clReleaseMemObject", leak["fix"])

    def test_an_event_for_each_launch(self):
        (leak,) = self.leaks("events")
        self.assertEqual(leak["line"], line("launch"))
        self.assertRegex(leak["fix"], "clReleaseEvent .* pass NULL")

    def test_each_kind_names_its_release(self):
        kinds = ("MemObject", "Kernel", "Program", "CommandQueue", "Context", "Sampler")
        self.assertCountEqual(
            [it["fix"].split()[1] for it in self.leaks("kinds")],
            ["clSVMFree", *(f"clRelease{it}" for it in kinds)],
        )

    def test_two_stacks_of_one_line_are_one_group(self):
        (leak,) = self.leaks("two_stacks")
        self.assertRegex(leak["why"], "^80 buffers")

    def test_what_a_clean_up_has_missed(self):
        (leak,) = self.leaks("missed")
        self.assertIn("released its contexts", leak["why"])

    def test_correct_programs_are_silent(self):
        keeping = ("few", "pool", "uploads", "working_set", "model", "kernel_table", "timed")
        for name in (*keeping, "at_exit", "destructor", "forks", "gives_up"):
            with self.subTest(name):
                self.assertEqual(self.leaks(name), [])

    def test_a_launch_uses_the_arguments_that_were_set_long_before(self):
        self.assertEqual(self.leaks("bound") + self.leaks("bound_svm"), [])

    def test_a_cache_is_a_leak_only_in_a_library_that_is_not_installed(self):
        self.assertEqual(len(self.leaks("cache")), 1)
        self.assertEqual(self.leaks("cache", env=self.install_keeper()), [])

    def test_an_installed_library_makes_events_for_its_caller(self):
        (leak,) = self.leaks("marks", env=self.install_keeper())
        self.assertEqual(leak["line"], line("mark"))

    def test_programs_and_their_kernels_are_a_leak_only_if_they_are_the_same(self):
        self.assertEqual(self.leaks("variants"), [])
        calls = [it["call"] for it in self.leaks("rebuilds")]
        self.assertCountEqual(calls, ["clCreateProgramWithSource", "clCreateKernel"])

    def test_it_takes_the_flag(self):
        self.assertEqual(self.watch(LEAKS, "frames").records, [])

    def test_memory_is_flat_over_a_million_objects(self):
        done = self.watch(LEAKS, "million", flags=["--check-memory"])
        self.assertEqual(done.records, [])
        self.assertLess(int(done.stdout), 2048, "KiB")


class Holders(Watching):
    HOLDER = rf"\S*leaks.c:{line('helper')} in buffer"

    def failure(self, name, *flags):
        double = {"OPENCL_LAYERS": os.environ["DOUBLE"], "POCL_MEMORY_LIMIT": "1"}
        (record,) = self.watch(LEAKS, name, "fills", flags=flags, env=double).records
        self.assertIn(record["facts"].get("held_by", ""), record.get("why", ""))
        return record

    def test_the_limit_lists_three_lines_and_blames_the_first(self):
        record = self.failure("limit", "--memory-limit", "100M")
        self.assertEqual(record["line"], line("last"))
        self.assertRegex(
            record["why"],
            rf"held by 80.0 MiB in 20 buffers made at {self.HOLDER}, "
            rf"1.0 MiB in 1 SVM allocation made at \S*:{line('svm')} in fill_memory, "
            rf"4.0 KiB in 1 buffer made at \S*:{line('first')} in set_up$",
        )
        self.assertRegex(record["fix"], f"^release the buffers made at {self.HOLDER}.*raise the")

    def test_a_driver_that_fails_late(self):
        for name in ("lazy", "command", "full"):
            with self.subTest(name):
                fix = self.failure(name)["fix"]
                self.assertRegex(fix, f"^release the buffers made at {self.HOLDER}")

    def test_the_total_includes_svm(self):
        self.assertIn("23 memory objects in this context, of 81.0 MiB", self.failure("lazy")["why"])

    def test_one_large_buffer_or_many_small_ones_are_listed_and_not_blamed(self):
        for record in self.failure("large", "--memory-limit", "100M"), self.failure("small"):
            self.assertRegex(record["why"], self.HOLDER)
            self.assertNotIn("leaks.c", record["fix"])

    def test_a_fault_on_a_device_with_room_lists_nothing(self):
        self.assertNotIn("held by", self.failure("fault").get("why", ""))


if __name__ == "__main__":
    unittest.main()
