"""--fail and --memory-limit, over the test doubles of the driver, the runtime and CUPTI."""

import unittest

from watched import Watched

GOOD, FAILED = "allocation 0 memory", "allocation 2 null"


def run_with(*flags, **variables):
    run = Watched("allocates", flags=flags, **variables)
    return run, run.done.stdout.splitlines()


class Failing(unittest.TestCase):
    def test_an_allocation_fails_through_the_runtime_and_is_freed(self):
        run, said = run_with("--fail", "cuMemAlloc#2=CUDA_ERROR_OUT_OF_MEMORY")
        self.assertEqual(said[:4], [GOOD, FAILED, GOOD, "last 2"])
        self.assertEqual(said[-1], "used 20 of 1024 and 1024")
        record = run.only_record()
        self.assertEqual((record["rule"], record["call"]), ("injected", "cuMemAlloc"))
        self.assertEqual(record["facts"]["requested"], 10 << 20)
        self.assertEqual(record["function"], "main")

    def test_the_call_that_loads_the_watcher_can_fail(self):
        run, said = run_with("--fail", "cuMemAlloc#1=2")
        self.assertEqual(said[:3], [FAILED, GOOD, GOOD])
        self.assertEqual(run.only_record()["rule"], "injected")

    def test_a_wait_fails_once_and_the_context_still_works(self):
        for call, wanted in (
            ("cuStream", ["stream 700", "device 0"]),
            ("cuCtx", ["stream 0", "device 700"]),
        ):
            run, said = run_with("--fail", f"{call}Synchronize=ILLEGAL_ADDRESS")
            self.assertEqual(said[4:6], wanted)
            self.assertEqual(run.only_record()["rule"], "injected")

    def test_a_real_failure_is_not_hidden(self):
        flags = ["--fail", "cuMemAlloc#2=CUDA_ERROR_INVALID_VALUE"]
        record = Watched("mistakes_on_doubles", "huge_allocation", flags=flags).only_record()
        self.assertEqual(record["rule"], "cuda-out-of-memory")

    def test_what_no_hook_can_do_is_refused(self):
        for spec, reason, instead in (
            ("cuGetProcAddress=1", "no call that gpuwhy can make fail", "fix:"),
            ("gw_launch=CL_OUT_OF_RESOURCES", "no hook sees", "GPUWHY_FAIL"),
        ):
            run, said = run_with("--fail", spec)
            self.assertEqual((run.done.returncode, said), (2, []))
            self.assertIn(reason, run.done.stderr)
            self.assertIn(instead, run.done.stderr)


class Limit(unittest.TestCase):
    def test_the_device_looks_small_and_runs_out(self):
        for limit in "25MiB", "2.5%":
            run, said = run_with("--memory-limit", limit)
            self.assertEqual(said[:3], [GOOD, GOOD, FAILED])
            self.assertEqual(said[-1], "used 20 of 25 and 25")
            record = run.only_record()
            self.assertEqual(record["rule"], "memory-limit")
            self.assertEqual(record["facts"]["limit"] - record["facts"]["free"], 20 << 20)
            self.assertEqual(record["facts"]["injected"], "--memory-limit")

    def test_memory_can_be_filled_to_the_limit(self):
        run, said = run_with("--memory-limit", "30MiB")
        self.assertEqual((run.records, said[-1]), ([], "used 30 of 30 and 30"))


class WithoutCupti(unittest.TestCase):
    def test_the_run_says_that_nothing_took_effect(self):
        for flags in ("--fail", "cuMemAlloc=2"), ("--memory-limit", "1MiB"):
            run, said = run_with(*flags, GPUWHY_CUPTI="0")
            self.assertEqual(said[:3], [GOOD] * 3)
            self.assertEqual(run.only_record()["rule"], "needs-cupti")
            self.assertIn("has no effect on what the runtime asks", run.done.stderr)

    def test_a_spec_for_opencl_needs_no_warning(self):
        self.assertEqual(run_with("--fail", "clFinish=-5", GPUWHY_CUPTI="0")[0].records, [])


if __name__ == "__main__":
    unittest.main()
