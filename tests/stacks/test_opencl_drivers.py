"""C programs on the newest OpenCL drivers that run on a CPU."""

import functools
import platform
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from installing import from_conda_forge
from stack import BUILD, Stack
from watching import line_of

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "watch/opencl/memory"))

from guards import OnAnyDevice, OnHostMemory  # noqa: E402

installed = functools.cache(from_conda_forge)
on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "Intel's driver is only for x86-64")


class Installed:
    package = ""
    programs = BUILD / "tests/watch/opencl/memory"

    @classmethod
    def setUpClass(cls):
        cls.prefix = installed(cls.package, cls.package)
        cls.variables = {"OCL_ICD_VENDORS": str(cls.prefix / "etc/OpenCL/vendors")}


class OnADriver(Installed, OnHostMemory):
    def compiled(self, name, *options):
        command = ["cc", "-g", HERE / f"{name}.c", "-o", self.folder / name, *options]
        subprocess.run(command, check=True)
        return self.folder / name

    def only_record(self, done):
        self.assertEqual(len(done.records), 1, done.stderr)
        return done.records[0]

    def test_a_mistake_has_its_line_under_the_systems_loader_and_under_condas(self):
        for libraries in "", str(self.prefix / "lib"):
            with self.subTest(libraries=libraries):
                done = self.both_ways(BUILD / "bin/blur", LD_LIBRARY_PATH=libraries)
                record = self.only_record(done)
                self.assertEqual((record["code"], record["rule"]), (-54, "launch-divisibility"))
                source = Path(record["file"]).read_text().splitlines()
                self.assertIn("clEnqueueNDRangeKernel", source[record["line"] - 1])

    def test_a_build_error_has_the_line_of_the_call_and_of_the_kernel(self):
        source = "kernel void work(global int *out) {\n    int i = 0;\n    out[i] = missing;\n}\n"
        record = self.only_record(self.both_ways(self.compiled("launch", "-lOpenCL"), source))
        self.assertEqual(record["rule"], "build-error")
        self.assertEqual(record["line"], line_of("build", HERE / "launch.c"))
        self.assertEqual(record["facts"]["source_line"], 3)
        self.assertIn("out[i] = missing;", record["why"])

    def test_a_kernel_that_crashes_is_named_with_its_launch_and_its_buffer(self):
        source = "kernel void work(global int *out) { out[(get_global_id(0) + 1) << 45] = 1; }"
        done = self.both_ways(self.compiled("launch", "-lOpenCL"), source)
        record = self.only_record(done)
        self.assertEqual(record["rule"], "crash-in-flight")
        self.assertEqual(record["line"], line_of("launch", HERE / "launch.c"))
        self.assertEqual(record["facts"]["kernel"], "work")
        self.assertEqual(record["facts"]["signal"], signal.SIGSEGV)
        self.assertIn("`out` of 4000 bytes", record["why"])

    def test_the_correct_examples_are_silent(self):
        for name in "careful", "careless":
            with self.subTest(name):
                self.assert_silent(self.both_ways(BUILD / "bin" / name), "1 4 9 16\n")

    def test_mistakes_that_the_library_keeps_from_the_driver_get_no_record(self):
        done = self.both_ways(BUILD / "bin/every_device", CUDA_VISIBLE_DEVICES="")
        self.assertIn("GW_INDEX_OUT_OF_BOUNDS", done.stdout)
        # It also looks for CUDA's devices, and finds none.
        self.assertEqual([it["rule"] for it in done.records], ["fell-back-to-cpu"])
        self.assertEqual(done.returncode, 0)

    def test_the_librarys_own_gather_is_silent(self):
        library = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lgpuwhy"]
        gather = self.compiled("gather", f"-I{HERE.parents[1]}/include", *library)
        self.assert_silent(self.both_ways(gather), "40 10 10 30\n")


class IntelsDriver(Installed):
    package = "intel-opencl-rt"
    makes_images_of_sub_buffers = True

    @unittest.skip("Intel's driver now and then hangs in this program, also without gpuwhy")
    def test_the_same_results_from_threads_with_unordered_queues(self):
        pass


@on_x86
class Intel(IntelsDriver, OnADriver, Stack):
    pass


@on_x86
class IntelWithGuardBytes(IntelsDriver, OnAnyDevice, Stack):
    pass


class Pocl(OnADriver, Stack):
    package = "pocl-cpu"
