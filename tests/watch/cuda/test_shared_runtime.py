"""Calls that come through stubs, over the test doubles of the driver, the runtime and CUPTI."""

import json
import os
import re
import subprocess
import unittest

from test_doubles import MISTAKES, PROGRAM, RULES
from watched import PROGRAMS, Watched

NO_CUPTI = {"GPUWHY_CUPTI": "0"}
HELPERS = [{}, NO_CUPTI, NO_CUPTI | {"DOUBLE_WITHOUT_LOG": "1"}]
GOOD, FAILED = "allocation 0 memory", "allocation 2 null"


def record_of(*arguments, **options):
    return Watched(PROGRAM, *arguments, **NO_CUPTI, **options).only_record()


class Runtime(unittest.TestCase):
    def test_a_mistake_gets_its_rule_and_line_once_with_and_without_cupti_and_the_log(self):
        # That case calls the double of the driver in a way that has no stub.
        for name in set(MISTAKES) - {"mangled_name"}:
            for variables in HELPERS:
                with self.subTest(case=name, **variables):
                    run = Watched(PROGRAM, name, **variables)
                    record = run.only_record()
                    self.assertEqual((record["api"], record["rule"]), ("cudart", RULES[name]))
                    self.assertEqual((record["line"], record["function"]), (run.lines[0], name))
                    self.assertEqual(record.get("count", 1), len(run.lines))
                    self.assertEqual(run.done.stdout, run.unwatched().stdout)

    def test_a_correct_program_gets_no_output(self):
        for variables in HELPERS:
            run = Watched(PROGRAM, "correct", **variables)
            self.assertEqual((run.records, run.done.returncode), ([], 0))
            self.assertNotIn("gpuwhy", run.done.stderr)

    def test_a_launch_has_its_kernel_and_shape(self):
        for name in "bounded_block", "bounded_by_address":
            record = record_of(name)
            facts = record["facts"]
            self.assertEqual((record["call"], facts["kernel"]), ("cudaLaunchKernel", "bounded"))
            self.assertEqual((facts["grid"], facts["block"]), ([1, 1, 1], [256, 1, 1]))
            self.assertIn("this kernel's limit of 128", record["why"])

    def test_an_allocation_has_its_size_also_as_the_first_call(self):
        for first in [], ["first"]:
            self.assertEqual(record_of("huge_allocation", *first)["facts"]["requested"], 1 << 42)

    def test_a_fault_lists_each_launch_since_the_last_wait_once(self):
        for variables in HELPERS:
            record = Watched(PROGRAM, "fault", **variables).only_record()
            self.assertEqual(record["facts"]["launches"], "image::stray<268435456>, fill (2 times)")
            self.assertEqual("may have launched others" in record["why"], bool(variables))

    def test_sync_gives_the_kernel_and_the_line_of_its_launch(self):
        run = Watched(PROGRAM, "fault", flags=["--sync"], **NO_CUPTI)
        record = run.only_record()
        self.assertEqual(record["facts"]["kernel"], "image::stray<268435456>")
        self.assertEqual(record["line"], int(re.search(r"stray at (\d+)", run.done.stderr)[1]))

    def test_what_a_library_or_a_retry_has_survived_is_no_error(self):
        for steps in ["start", "allocate"], ["halve"], ["new_thread", "1"]:
            self.assertEqual(Watched("survives", *steps, **NO_CUPTI).records, [])

    def test_a_librarys_failure_that_ends_the_process_is_shown(self):
        record = Watched("survives", "start", "allocate", "1", **NO_CUPTI).only_record()
        self.assertEqual((record["call"], record["rule"]), ("cudaMalloc", "cuda-out-of-memory"))


class Library(unittest.TestCase):
    def test_a_fault_that_it_meets_first_is_shown_once_with_the_launches(self):
        library = {"SCALES_WITH": f"{PROGRAMS}/site-packages/libfalls_back.so"}
        for variables in {}, NO_CUPTI:
            record = Watched("launches_by_driver", "1", **library, **variables).only_record()
            self.assertEqual(record["call"], "cublasSscal")
            self.assertEqual(record["facts"]["launches"], "stray, idle")
            self.assertIn("CUDA_ERROR_ILLEGAL_ADDRESS", record["why"])

    def test_after_an_assert_it_is_not_said_to_go_on_in_a_new_context(self):
        steps = "assert", "scale", PROGRAMS / "site-packages/libfalls_back.so", "read"
        self.assertNotIn("destroy the context", Watched("survives", *steps).only_record()["fix"])

    def test_work_that_a_plug_in_gets_done_another_way_is_no_error(self):
        steps = "scale", PROGRAMS / "plug-ins/libfalls_back.so"
        self.assertEqual(Watched("survives", *steps).records, [])
        records = Watched("survives", *steps, flags=["--all"]).records
        self.assertIn("cublasSscal", [it["call"] for it in records])


class Failing(unittest.TestCase):
    def allocate(self, *flags, **variables):
        run = Watched("allocates", flags=flags, **variables)
        return run.only_record(), run.done.stdout.splitlines()

    def test_the_real_call_is_not_made_and_the_last_error_has_the_status(self):
        for variables in HELPERS:
            record, said = self.allocate("--fail", "cudaMalloc#2=MemoryAllocation", **variables)
            self.assertEqual(said[:4], [GOOD, FAILED, GOOD, "last 2"])
            self.assertEqual(said[-1], "used 20 of 1024 and 1024")
            self.assertEqual((record["rule"], record["facts"]["requested"]), ("injected", 10 << 20))

    def test_a_launch_that_returns_nothing_fails_through_the_last_error(self):
        flags = ["--fail", "cudaLaunchKernel#1=cudaErrorLaunchOutOfResources"]
        run = Watched(PROGRAM, "failed_assert", flags=flags, **NO_CUPTI)
        self.assertIn("last error 701", run.done.stdout)
        self.assertEqual(run.only_record()["facts"]["kernel"], "check_label")

    def test_the_last_error_is_not_taken_for_a_real_failure(self):
        record, said = self.allocate("--fail", "cudaMalloc#3=cudaErrorNoDevice")
        self.assertEqual((record["rule"], said[3]), ("injected", "last 100"))

    def test_the_device_looks_small_and_runs_out(self):
        for variables in HELPERS:
            for limit in "25MiB", "2.5%":
                record, said = self.allocate("--memory-limit", limit, **variables)
                self.assertEqual(said[:4], [GOOD, GOOD, FAILED, "last 2"])
                self.assertEqual(said[-1], "used 20 of 25 and 25")
                self.assertEqual((record["rule"], record["call"]), ("memory-limit", "cudaMalloc"))

    def test_what_a_pool_hands_out_counts_until_it_is_freed(self):
        run = Watched("allocates", "pool", flags=["--memory-limit", "25MiB"], **NO_CUPTI)
        self.assertEqual(run.done.stdout.splitlines()[:4], [GOOD, GOOD, GOOD, FAILED])

    def test_the_runtimes_own_call_of_the_driver_still_needs_cupti(self):
        self.assertEqual(self.allocate("--fail", "cuMemAlloc#2=2")[1][:3], [GOOD, FAILED, GOOD])
        self.assertEqual(
            self.allocate("--fail", "cuMemAlloc=2", **NO_CUPTI)[0]["rule"], "needs-cupti"
        )


class Sweeping(unittest.TestCase):
    def test_what_a_graph_or_a_reset_ends_is_no_leak(self):
        command = [os.environ["GPUWHY"], "sweep", "--json", "--", PROGRAMS / "cleans_up"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        sites = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([it["facts"].get("leaked", 0) for it in sites], [0] * 5, done.stdout)


class Driver(unittest.TestCase):
    def launch(self, block, *flags):
        run = Watched("launches_by_driver", block, flags=flags, **NO_CUPTI)
        return [it for it in run.records if it["rule"] != "needs-cupti"], run.done.stdout

    def test_a_launch_has_its_kernel_and_shape(self):
        records, _ = self.launch("2000")
        self.assertEqual([it["facts"]["kernel"] for it in records], ["idle", "stray"])
        self.assertIn("a block of (2000, 1, 1)", records[0]["why"])

    def test_a_fault_lists_the_launches(self):
        [record], said = self.launch("1")
        self.assertEqual((said, record["facts"]["launches"]), ("0 0 0 700\n", "stray, idle"))

    def test_a_launch_that_is_made_to_fail_does_not_run(self):
        [record], said = self.launch("1", "--fail", "cuLaunchKernel#2=LAUNCH_OUT_OF_RESOURCES")
        self.assertEqual((said, record["facts"]["kernel"]), ("0 0 701 0\n", "stray"))

    def test_a_wrong_name_is_quoted(self):
        record = Watched("launches_by_driver", "1", "blur", **NO_CUPTI).only_record()
        self.assertEqual((record["rule"], record["facts"]["kernel"]), ("cuda-kernel-name", "blur"))

    def test_memory_is_limited(self):
        records, said = self.launch("1", "--memory-limit", "5MiB")
        self.assertEqual((said[0], records[0]["rule"]), ("2", "memory-limit"))


if __name__ == "__main__":
    unittest.main()
