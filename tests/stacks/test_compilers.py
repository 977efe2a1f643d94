"""Failures of NVRTC, nvJitLink and NCCL under pip's CuPy, PyTorch and cuda.bindings."""

import functools
import subprocess

from installing import FOLDER, from_pip
from stack import Stack

SOURCE = """
SOURCE = '''extern "C" __global__ void scale(float *x) {
    x[0] *= factor;
}'''
"""
CUPY = """
from cupy.cuda import compiler

# CuPy remembers this answer for each device, which is all that it needs a GPU for here.
compiler._get_arch_for_options_for_nvrtc = compiler._get_arch_for_options_for_nvrtc.__wrapped__
"""


@functools.cache
def python():
    return from_pip("pytorch", "torch", "numpy")


@functools.cache
def cupy_folder():
    """Only CuPy's own wheel, which then uses NVIDIA's wheels in PyTorch's environment."""
    folder = FOLDER / "cupy-alone/site-packages"
    install = ["install", "--quiet", "--upgrade", "--no-deps", "--no-compile", "--target", folder]
    pip = [python(), "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
    subprocess.run([*pip, *install, "cupy-cuda13x"], check=True)
    return folder


class Compiling(Stack):
    def assert_has_the_first_error(self, app):
        record = self.assert_explained(self.both_ways(python(), app), "build-error", app)
        self.assertRegex(record["why"], r':2: .*"factor".*\n2 \|     x\[0\] \*= factor;')


class CuPy(Compiling):
    @classmethod
    def setUpClass(cls):
        cls.variables = {"PYTHONPATH": str(cupy_folder())}

    def test_an_error_that_ends_the_process_has_its_python_line(self):
        call = 'compiler.compile_using_nvrtc(SOURCE, arch="80")  # MISTAKE'
        self.assert_has_the_first_error(self.script(SOURCE, CUPY, call))

    def test_a_refused_option_has_its_python_line(self):
        app = self.script(CUPY, 'compiler.compile_using_nvrtc("", ("-Wall",), "80")  # MISTAKE')
        self.assert_explained(self.both_ways(python(), app), "build-option", app)

    def test_an_error_that_is_caught_is_silent(self):
        caught = """
            try:
                compiler.compile_using_nvrtc(SOURCE, arch="80")
            except compiler.CompileException:
                print("another way")
            """
        app = self.script(SOURCE, CUPY, caught)
        self.assert_silent(self.both_ways(python(), app), "another way\n")
        app = self.script(SOURCE, CUPY, caught, "1 / 0")
        self.assert_not_blamed(self.both_ways(python(), app), "ZeroDivisionError")


class PyTorch(Compiling):
    def test_an_error_of_nvrtc_has_its_python_line(self):
        call = """
            from torch.cuda._utils import _nvrtc_compile
            _nvrtc_compile(SOURCE, "scale", compute_capability="80")  # MISTAKE
            """
        self.assert_has_the_first_error(self.script(SOURCE, call))

    def test_a_failure_of_nccl_has_its_own_words(self):
        app = self.script("import torch\ntorch.cuda.nccl.unique_id()  # MISTAKE")
        done = self.both_ways(python(), app, NCCL_SOCKET_IFNAME="=absent")
        record = self.assert_explained(done, None, app)
        self.assertIn("no socket interface found", record["why"])
        self.assertIn("NCCL_SOCKET_IFNAME", record["fix"])


class Bindings(Compiling):
    def test_a_status_that_cuda_bindings_returns_is_the_programs_own(self):
        call = """
            from cuda.bindings import nvrtc
            _, program = nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"scale.cu", 0, [], [])
            nvrtc.nvrtcCompileProgram(program, 0, [])  # MISTAKE
            """
        self.assert_has_the_first_error(self.script(SOURCE, call))

    def test_so_is_one_that_ctypes_returns(self):
        call = """
            import ctypes
            from cuda.pathfinder import load_nvidia_dynamic_lib
            nvrtc = ctypes.CDLL(load_nvidia_dynamic_lib("nvrtc").abs_path)
            program = ctypes.c_void_p()
            nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.encode(), None, 0, None, None)
            nvrtc.nvrtcCompileProgram(program, 0, None)  # MISTAKE
            """
        self.assert_has_the_first_error(self.script(SOURCE, call))

    def test_an_exception_for_nvjitlink_has_its_reason(self):
        app = self.script(
            'from cuda.bindings import nvjitlink\nnvjitlink.create(1, ["-arch=sm_20"])  # MISTAKE'
        )
        self.assert_explained(self.both_ways(python(), app), "compiler-architecture", app)
