"""Programs built by nvcc, against NVIDIA's own user-space driver, which finds no GPU."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

from watched import PROGRAMS, Watched

BUILDS_WITH_LINES = ["start_static", "start_shared"]


def on_driver(*arguments, **options):
    folder = str(Path(os.environ["DRIVER"]).parent)
    return Watched(*arguments, LD_LIBRARY_PATH=folder, CUDA_VISIBLE_DEVICES="", **options)


class Runtime(unittest.TestCase):
    def test_a_failed_start_has_its_reason_and_the_programs_line(self):
        for build in BUILDS_WITH_LINES:
            for case, call in [("allocate", "cudaMalloc"), ("launch", "cudaLaunchKernel")]:
                with self.subTest(build=build, case=case):
                    run = on_driver(build, case)
                    record = run.only_record()
                    self.assertEqual(record["code"], 100)
                    self.assertEqual(record["rule"], "cuda-no-device")
                    self.assertIn("found no GPU", record["why"])
                    self.assertEqual(record["facts"].get("runtime_call", record["call"]), call)
                    self.assertEqual(Path(record["file"]).name, "start.cu")
                    self.assertEqual([record["line"]], run.lines)
                    self.assertEqual(run.done.stdout, run.unwatched().stdout)

    def test_without_debug_information_the_function_is_the_programs(self):
        for case in ["allocate", "launch", "null"]:
            record = on_driver("start_plain", case).only_record()
            self.assertEqual(record["function"], "main")
            self.assertEqual(Path(record["facts"]["module"]).name, "start_plain")

    def test_the_runtimes_own_refusal_is_kept_when_the_process_ends_at_once(self):
        for build in BUILDS_WITH_LINES:
            run = on_driver(build, "null")
            record = run.only_record()
            self.assertEqual(record["call"], "cudaDriverGetVersion")
            self.assertEqual(record["name"], "cudaErrorInvalidValue")
            self.assertIn("driverVersion cannot be NULL", record["why"])
            self.assertEqual([record["line"]], run.lines)

    def test_work_after_a_failed_start_gets_one_record(self):
        for build in BUILDS_WITH_LINES:
            run = on_driver(build, "ignore")
            record = run.only_record()
            self.assertEqual((record["call"], record["name"]), ("cudaMalloc", "cudaErrorNoDevice"))
            self.assertEqual((record["rule"], [record["line"]]), ("cuda-no-device", run.lines))
            self.assertEqual(run.done.stdout, run.unwatched().stdout)

    def test_counting_devices_is_a_fallback_unless_the_program_then_fails(self):
        for build in BUILDS_WITH_LINES:
            run = on_driver(build, "count")
            self.assertEqual((run.records, [it["line"] for it in run.fallbacks]), ([], run.lines))
            run = on_driver(build, "need")
            self.assertEqual([run.only_record()["line"]], run.lines)
            self.assertEqual((run.done.returncode, run.fallbacks), (1, []))


class DriverApi(unittest.TestCase):
    def test_each_failure_has_the_drivers_reason_and_repeats_are_counted(self):
        run = on_driver("driver_api", "wrongly")
        flags, null = run.records
        self.assertEqual((flags["call"], flags["rule"]), ("cuInit", "cuda-flags"))
        self.assertEqual(flags["why"], "Check failed: Invalid flags, must be zero")
        self.assertEqual(null["why"], "Parameter driverVersion cannot be NULL")
        self.assertEqual((null["call"], null["count"]), ("cuDriverGetVersion", 400))
        self.assertEqual([flags["line"], null["line"]], run.lines[:2])

    def test_a_thread_with_a_small_stack_gets_its_record(self):
        run = on_driver("driver_api", "on", "a small stack")
        self.assertEqual((run.done.returncode, [run.only_record()["line"]]), (0, run.lines[:1]))

    def test_probing_is_shown_only_with_all(self):
        self.assertEqual(on_driver("driver_api").records, [])
        calls = [record["call"] for record in on_driver("driver_api", flags=["--all"]).records]
        self.assertEqual(calls, ["cuInit", "cuGetErrorName", "cuGetProcAddress"])

    def test_another_tools_library_is_started_once(self):
        tool = str(PROGRAMS / "libother_tool.so")
        run = on_driver("driver_api", "wrongly", CUDA_INJECTION64_PATH=tool)
        self.assertEqual(run.done.stdout.count("other tool"), 1)
        self.assertEqual(len(run.records), 2)

    def test_another_tools_library_may_be_missing(self):
        run = on_driver("driver_api", "wrongly", CUDA_INJECTION64_PATH="/nonexistent.so")
        self.assertEqual((len(run.records), run.done.returncode), (2, 0))


class Python(unittest.TestCase):
    def line_of_a_call_through(self, loader):
        with tempfile.NamedTemporaryFile("w", suffix=".py") as script:
            script.write(f"import ctypes\ncuda = ctypes.{loader}('libcuda.so.1')\ncuda.cuInit(0)\n")
            script.write("def ask():\n    cuda.cuDriverGetVersion(None)\nask()\n")
            script.flush()
            record = on_driver(sys.executable, script.name).only_record()
        self.assertEqual((record["file"], record["function"]), (script.name, "ask"))
        return record["line"]

    def test_a_call_that_keeps_the_lock(self):
        self.assertEqual(self.line_of_a_call_through("PyDLL"), 5)

    def test_a_call_that_gives_up_the_lock(self):
        self.assertEqual(self.line_of_a_call_through("CDLL"), 5)

    def test_no_finalizer_runs_within_the_call(self):
        script = """
import ctypes, gc
cuda = ctypes.PyDLL("libcuda.so.1")
cuda.cuInit(0)
ask, collections = cuda.cuDriverGetVersion, []
gc.callbacks.append(lambda *_: collections.append(1))
def descend(depth):
    if depth:
        return descend(depth - 1)
    gc.collect()
    collections.clear()
    gc.set_threshold(20)
    ask(None)
    print(len(collections))
descend(50)
"""
        run = on_driver(sys.executable, "-c", script)
        self.assertEqual((run.done.stdout, run.only_record()["line"]), ("0\n", 13))


class BeforeAnyHook(unittest.TestCase):
    def test_no_driver(self):
        run = Watched("start_static", "need", LD_LIBRARY_PATH="")
        if "last error 35" not in run.done.stdout:
            self.skipTest("this machine has a driver of its own")
        self.assertEqual(run.only_record()["rule"], "cuda-no-driver")

    def test_a_driver_that_is_older_than_the_runtime(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libcuda.so.1").symlink_to(PROGRAMS / "libold_driver.so")
            for build in ["start_plain", *BUILDS_WITH_LINES]:
                run = Watched(build, "need", LD_LIBRARY_PATH=folder)
                self.assertIn("last error 35", run.done.stdout)
                record = run.only_record()
                self.assertEqual(record["rule"], "runtime-newer-than-driver")
                self.assertRegex(record["why"], r"CUDA [\d.]+, and the driver is for CUDA 10.2")
                self.assertEqual(record["facts"]["binary"], str(PROGRAMS / build))

    def test_the_stub(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libcuda.so.1").symlink_to(os.environ["STUB"])
            record = Watched("start_static", "need", LD_LIBRARY_PATH=folder).only_record()
        self.assertEqual(record["rule"], "cuda-stub-library")


if __name__ == "__main__":
    unittest.main()
