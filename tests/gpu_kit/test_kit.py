"""The kit itself, moved to another folder: on the doubles of CUDA, and on PoCL."""

import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["PROGRAMS"])
DOUBLES = PROGRAMS / "doubles"

# It takes the place of PyTorch's program, and calls the double of the driver.
STAND_IN = """
import ctypes, os, subprocess, sys, common
from common import the_next_line_is_the_mistake

driver = ctypes.CDLL("libcuda.so.1")
is_watched = "CUDA_INJECTION64_PATH" in os.environ
driver.__wrap_cuInit(0)
canary = common.fail_in_the_driver

def hang():
    subprocess.run(["sh", "-c", "trap '' TERM; echo $$ > $PID_FILE; exec sleep 600"])

def prepare_to_allocate(size):
    context = ctypes.c_void_p()
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxPushCurrent_v2(context)
    return ctypes.byref(context), ctypes.c_size_t(size)

{}
common.main(globals())
"""
OUT_OF_MEMORY = """
def out_of_memory():
    arguments = prepare_to_allocate(common.TOO_MANY_BYTES)
    the_next_line_is_the_mistake()
    {}driver.__wrap_cuMemAlloc_v2(*arguments); raise RuntimeError("CUDA is out of memory")
"""
RETRIED_ALLOCATION = """
driver.cuDeviceGet = driver.__wrap_cuDeviceGet  # so that the double of CUPTI sees the canary
ctypes.CDLL = lambda _: driver

def retried_allocation():
    for size in {}:
        driver.__wrap_cuMemAlloc_v2(*prepare_to_allocate(size))
"""


class Kit(unittest.TestCase):
    name = "the kit"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.kit = Path(shutil.copytree(os.environ["KIT"], self.folder / self.name))
        shutil.copy(PROGRAMS / "mistakes_on_doubles", self.kit / "programs/mistakes")
        self.out = self.folder / "out"
        self.environment = os.environ | {
            "OUT": str(self.out),
            "LD_LIBRARY_PATH": str(DOUBLES),
            "DOUBLE_PTX": str(PROGRAMS / "mistakes.ptx"),
            "OCL_ICD_VENDORS": os.environ["POCL_ICD"],
            "VIRTUAL_ENV": str(self.folder),  # which keeps the doctor from this machine's Python
            "CONDA_PREFIX": "",
            "PID_FILE": str(self.folder / "pid"),
        }

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            [self.kit / "run", "--jobs=2", *arguments],
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process, status):
        """Returns each case's verdict and remark."""
        output = process.communicate(timeout=240)[0]
        self.assertEqual(process.returncode, status, output)
        self.assertEqual((self.out / "summary.txt").read_text(), output)
        found = re.findall(r"(?m)^(passed|FAILED|NOT RUN) +(\S+?)(?:: (.*))?$", output)
        return {name: f"{verdict} {remark}".strip() for verdict, name, remark in found}

    def run_kit(self, status, *arguments, **variables):
        return self.finish(self.start(*arguments, **variables), status)

    def log(self):
        return (self.out / "cases.log").read_text()


class Packing(Kit):
    def test_each_library_but_the_c_and_cxx_ones_is_carried_and_found(self):
        files = [
            *self.kit.glob("bin/*"),
            *self.kit.glob("carried/*"),
            *self.kit.glob("lib*/**/gpuwhy/*"),
        ]
        self.assertIn(self.kit / "carried/libdw.so.1", files)
        for file in files:
            listed = subprocess.check_output(["ldd", file], text=True)
            for name, path in re.findall(r"(\S+) => (.*)", listed):
                is_systems = re.match(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so", name)
                self.assertEqual(path.startswith(str(self.kit)), not is_systems, (file, name))

    def test_the_watcher_brings_none_of_them_into_a_program(self):
        script = "import ctypes; ctypes.CDLL('libcuda.so.1').__wrap_cuInit(0)\n"
        script += "print(open('/proc/self/maps').read())"
        command = [self.kit / "bin/gpuwhy", "run", "--", "python3", "-c", script]
        maps = subprocess.check_output(command, env=self.environment, text=True)
        self.assertIn(str(self.kit / "lib"), maps)
        self.assertNotIn("carried", maps)

    def test_each_case_of_a_framework_is_a_function_of_its_program(self):
        names = self.start("--list", "pytorch.*", "cupy.*", "jax.*").communicate()[0].split()
        self.assertIn("pytorch.nccl.log", names)
        for name in names:
            framework, case, _ = name.replace("_with_sync", "").split(".")
            function = {"seen": "canary", "cost": "launches"}.get(case, case)
            source = (self.kit / f"programs/{framework}_cases.py").read_text()
            self.assertIn(f"\ndef {function}():", source)


class OnTheDoubles(Kit):
    def test_each_case_that_the_doubles_can_serve_passes(self):
        patterns = ["mistakes.*", "doctor.*", "library.cuda:0.fault_*", "library.*capture"]
        verdicts = self.run_kit(0, *patterns)
        self.assertEqual(verdicts["mistakes.failed_assert.log"], "passed")
        self.assertRegex(verdicts["library.cuda:0.sharing_and_capture"], r"passed \d+ passed")
        self.assertIn('"rule":"launch-group-limit"', self.log())

    def test_tests_that_all_skip_are_not_run(self):
        [verdict] = self.run_kit(3, "library.cuda:0.over_4_gib").values()
        self.assertIn("NOT RUN the device lacks room", verdict)


class ThroughStubs(Kit):
    name = "kit"  # LD_PRELOAD cannot hold a space

    def test_each_case_of_the_shared_runtime_passes_on_the_doubles(self):
        shutil.copy(PROGRAMS / "mistakes_on_doubles", self.kit / "programs/mistakes_shared")
        verdicts = self.run_kit(0, "shared.[!m]*")  # mangled_name calls the double past the stubs
        self.assertEqual(verdicts["shared.injection"], "passed")
        self.assertEqual(verdicts["shared.fault_with_sync.stubs"], "passed")

    def test_each_case_of_the_libraries_passes_on_their_double(self):
        on_doubles = PROGRAMS / "../libraries/mistakes/with_a_context_on_doubles"
        shutil.copy(on_doubles, self.kit / "programs/with_a_context_on_gpu")
        self.assertEqual(self.run_kit(0, "libraries.*")["libraries.trsm.stubs"], "passed")


class Predictions(Kit):
    def setUp(self):
        super().setUp()
        del self.environment["DOUBLE_PTX"]
        for program in self.kit.glob("programs/adds_*"):
            shutil.copy(PROGRAMS / f"{program.name}_on_doubles", program)

    def test_inspect_and_the_double_agree_on_each_kind_of_target(self):
        for capability, fitting in (
            ("90", "sm_90 sm_90a compute_75 compute_90 compute_90a"),
            ("103", "sm_100 sm_100f sm_103 compute_75 compute_90 compute_100f"),
        ):
            patterns = ["inspect.*_*"]
            verdicts = self.run_kit(0, *patterns, CUDA_DOUBLE_CAPABILITY=capability)
            self.assertEqual(
                {name[8:] for name, verdict in verdicts.items() if verdict == "passed both say 0"},
                {*fitting.split(), "old_cubin_and_ptx", "adds_ptx"},
            )
            self.assertEqual(verdicts["inspect.too_new_ptx"], "passed both say 222")
            self.assertEqual(verdicts["inspect.adds_partly"], "passed both say 209")

    def test_a_wrong_prediction_fails(self):
        (self.kit / "programs/launch.py").write_text("print(209)")
        [verdict] = self.run_kit(1, "inspect.sm_90").values()
        self.assertEqual(verdict, "FAILED inspect predicted 0, and the driver gave 209")

    def test_a_pytorch_that_fails_unforeseen_fails_and_a_missing_one_is_not_run(self):
        for status, error, verdict in (
            (1, "ImportError('undefined symbol')", "FAILED inspect found no error"),
            (3, "ModuleNotFoundError('torch')", "NOT RUN there is no PyTorch"),
        ):
            (self.folder / "torch.py").write_text(f"raise {error}")
            verdicts = self.run_kit(status, "inspect.pytorch", PYTHONPATH=str(self.folder))
            self.assertIn(verdict, verdicts["inspect.pytorch"])


class OnPocl(Kit):
    def test_the_library_passes_and_cudas_cases_are_not_run(self):
        cases = ["library.opencl:0.behaviour", "mistakes.correct.log"]
        variables = {"OCL_ICD_VENDORS": os.environ["POCL_ICD"], "CUDA_VISIBLE_DEVICES": ""}
        verdicts = self.run_kit(3, "--device=opencl:0", *cases, **variables, LD_LIBRARY_PATH="")
        self.assertRegex(verdicts[cases[0]], r"passed \d+ passed")
        self.assertEqual(verdicts[cases[1]], "NOT RUN there is no device cuda:0")

    def check_memory(self, status, device, case="*", **variables):
        pattern = f"memory.{device}.{case}"
        return self.run_kit(status, f"--device={device}", pattern, **variables, LD_LIBRARY_PATH="")

    def test_the_guards_pass(self):
        self.assertEqual(list(self.check_memory(0, "opencl:0").values()), ["passed"] * 8)

    def test_the_guards_are_tried_on_the_device_that_is_named(self):
        program = self.kit / "programs/kit_overruns"
        variables = self.environment | {"GPUWHY_DEVICE": "opencl:1", "LD_LIBRARY_PATH": ""}
        done = subprocess.run([program], env=variables, capture_output=True, text=True)
        self.assertIn("status -1", done.stderr)  # CL_DEVICE_NOT_FOUND
        self.check_memory(0, "opencl:1", "rounded", POCL_DEVICES="pthread pthread")
        self.assertIn("GPUWHY_DEVICE=opencl:1", self.log())

    def test_an_overrun_without_a_record_fails(self):
        shutil.copy(shutil.which("true"), self.kit / "programs/kit_overruns")
        [verdict] = self.check_memory(1, "opencl:0", "rounded").values()
        self.assertEqual(verdict, "FAILED it should get one record, and got no record")


class Verdicts(Kit):
    def stand_in(self, code):
        (self.kit / "programs/pytorch_cases.py").write_text(STAND_IN.format(code))

    def verdict(self, status, code, case="training", *options):
        self.stand_in(code)
        [verdict] = self.run_kit(status, f"pytorch.{case}.log", *options).values()
        return verdict

    def wait_for_the_hang(self):
        file = self.folder / "pid"
        while not (file.exists() and file.read_text().strip()):
            time.sleep(0.01)
        return Path("/proc", file.read_text().strip(), "cmdline")

    def assert_ends(self, command_line):
        """It is empty while the dead process waits for its parent."""
        for _ in range(3000):
            try:
                if not command_line.read_text():
                    return
            except OSError:
                return
            time.sleep(0.01)
        self.fail("the program was left running")

    def test_a_correct_program_passes(self):
        self.assertEqual(self.verdict(0, "def training(): pass"), "passed")

    def test_a_record_for_a_correct_program_fails(self):
        self.assertIn("a correct program got CUDA_ERROR", self.verdict(1, "training = canary"))

    def test_other_output_or_another_status_fails(self):
        self.assertIn("changed its output", self.verdict(1, "def training(): print(is_watched)"))
        self.assertIn("only when watched", self.verdict(1, "def training(): assert not is_watched"))

    def test_a_program_that_fails_by_itself_is_not_run(self):
        self.assertRegex(self.verdict(3, "def training(): 1 / 0"), "NOT RUN .*ZeroDivisionError")

    def test_silence_is_no_pass_where_a_mistake_is_silent_too(self):
        code = "def training(): pass\ncanary = the_next_line_is_the_mistake"
        self.assertIn("neither did a plain mistake", self.verdict(3, code))
        self.assertEqual(self.verdict(1, code, "seen"), "FAILED a plain mistake got no record")

    def test_a_mistake_must_have_a_record_with_its_status_and_its_line(self):
        self.assertEqual(self.verdict(0, OUT_OF_MEMORY.format(""), "out_of_memory"), "passed")
        for before, complaint in [
            ("pass\n    ", "not at line"),
            ("# ", "got no record"),
            ("driver.cuDriverGetVersion(None) # ", "its code is '1'"),
        ]:
            self.assertIn(complaint, self.verdict(1, OUT_OF_MEMORY.format(before), "out_of_memory"))

    def test_the_record_of_another_call_does_not_show_that_the_mistake_is_seen(self):
        code = "def canary(): the_next_line_is_the_mistake(); driver.__wrap_cuDeviceGet(None, 0)"
        self.assertEqual(self.verdict(1, code, "seen"), "FAILED a plain mistake got no record")
        self.assertIn('"call":"cuDeviceGet"', self.log())

    def test_a_retried_allocation_must_have_been_seen_to_fail(self):
        def verdict(status, sizes):
            self.stand_in(RETRIED_ALLOCATION.format(sizes))
            [found] = self.run_kit(status, "pytorch.retried_allocation.cupti").values()
            return found

        self.assertEqual(verdict(0, [1 << 40, 8]), "passed")
        self.assertIn("no probe with code 2", verdict(1, [8]))

    def test_a_cupti_that_is_loaded_or_installed_but_unused_fails(self):
        self.stand_in("canary = the_next_line_is_the_mistake")
        of_pip = self.folder / "packages/nvidia/cu13/lib/libcupti.so.13"
        of_pip.parent.mkdir(parents=True)
        of_pip.touch()
        verdicts = self.run_kit(1, "pytorch.seen.cupti", PYTHONPATH=str(self.folder / "packages"))
        self.assertIn(str(of_pip), verdicts["pytorch.seen.cupti"])

        self.stand_in(
            "from unittest.mock import Mock\nctypes.CDLL = Mock()  # it reaches no driver"
        )
        verdicts = self.run_kit(1, "pytorch.seen.cupti")
        self.assertIn(str(DOUBLES / "libcupti.so.13"), verdicts["pytorch.seen.cupti"])

    def test_the_cost_has_both_figures(self):
        verdict = self.verdict(0, "def launches(): print(7 if is_watched else 5)", "cost")
        self.assertIn("a launch takes 7 ns, and 5 unwatched", verdict)

    def test_a_hang_fails_with_its_place_and_the_next_case_runs(self):
        self.stand_in("def training(): is_watched and hang()\ndef nccl(): pass")
        verdicts = self.run_kit(1, "--limit=5", "--jobs=1", "pytorch.training.log", "*.nccl.log")
        self.assertIn("FAILED watched, it was stopped", verdicts["pytorch.training.log"])
        self.assertEqual(verdicts["pytorch.nccl.log"], "passed")
        self.assertRegex(self.log(), r"pytorch_cases.py\", line \d+ in hang")
        self.assert_ends(self.wait_for_the_hang())

    def test_a_kit_that_is_interrupted_stops_its_program_and_lists_the_rest(self):
        self.stand_in("training = hang")
        process = self.start("--jobs=1", "pytorch.training.log", "mistakes.correct.log")
        command_line = self.wait_for_the_hang()
        process.terminate()
        verdicts = self.finish(process, 3)
        self.assertIn("time ran out during it", verdicts["pytorch.training.log"])
        self.assertIn("time was used up", verdicts["mistakes.correct.log"])
        self.assert_ends(command_line)

    def test_without_time_nothing_passes(self):
        verdicts = self.run_kit(3, "--seconds=0")
        self.assertEqual({verdict[:7] for verdict in verdicts.values()}, {"NOT RUN"})

    def test_a_missing_framework_is_not_run(self):
        (self.folder / "torch.py").write_text("raise ModuleNotFoundError('torch')")
        verdicts = self.run_kit(3, "pytorch.*", PYTHONPATH=str(self.folder))
        self.assertIn("pytorch.device_assert.cupti", verdicts)
        for verdict in verdicts.values():
            self.assertRegex(verdict, "NOT RUN .*ModuleNotFoundError: torch")

    def test_a_mistake_without_its_line_fails(self):
        subprocess.run(["strip", "--strip-debug", self.kit / "programs/mistakes"], check=True)
        [verdict] = self.run_kit(1, "mistakes.large_block.cupti").values()
        self.assertRegex(verdict, "FAILED .*no line")

    def test_without_cupti_its_cases_are_not_run(self):
        doubles = Path(shutil.copytree(DOUBLES, self.folder / "doubles"))
        shutil.copy(PROGRAMS / "libother_tool.so", doubles / "libcupti.so.13")
        cases = ["mistakes.*.cupti", "mistakes.injection", "mistakes.correct.log"]
        verdicts = self.run_kit(3, *cases, LD_LIBRARY_PATH=str(doubles))
        self.assertEqual(verdicts.pop("mistakes.correct.log"), "passed")
        reason = "NOT RUN CUPTI was not found, or did not take the watcher"
        self.assertEqual(set(verdicts.values()), {reason})

    def test_a_pattern_that_names_no_case_is_refused(self):
        process = self.start("pytroch.*")
        self.assertIn("No case matches pytroch.*", process.communicate()[0])
        self.assertEqual(process.returncode, 2)


if __name__ == "__main__":
    unittest.main()
