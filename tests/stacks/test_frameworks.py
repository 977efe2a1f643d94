"""pip's CuPy, JAX and onnxruntime without a GPU: each falls back to the CPU, with one warning."""

import functools
import tempfile
import unittest
from pathlib import Path

from installing import FOLDER, cuda_major_of, from_pip, linked_copy, nvidias_driver, pip_in
from stack import Stack, has_a_driver, share_bytecode

CUPY = """
import cupy, numpy

try:
    arrays = cupy if cupy.cuda.is_available() else numpy  # MISTAKE
except cupy.cuda.runtime.CUDARuntimeError:
    arrays = numpy
print(arrays.__name__, arrays.arange(4).sum())
"""
JAX = """
import jax

total = jax.numpy.arange(4).sum()  # MISTAKE
print(total.device.platform, total)
"""
ONNXRUNTIME = """
import numpy, onnxruntime, onnxruntime.datasets

onnxruntime.set_default_logger_severity(4)  # its complaints have the time of day
onnxruntime.preload_dlls()
model = onnxruntime.datasets.get_example("sigmoid.onnx")
session = onnxruntime.InferenceSession(model, providers=PROVIDERS)  # MISTAKE
[result] = session.run(None, {"x": numpy.zeros((3, 4, 5), "float32")})
print(*session.get_providers(), result.max())
"""


def setUpModule():
    share_bytecode()


@functools.cache
def python():
    """A copy of PyTorch's environment, which has NVIDIA's wheels already."""
    pytorch = from_pip("pytorch", "torch", "numpy").parents[1]
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(dir=FOLDER))).resolve()
    prefix, major = linked_copy(pytorch, folder / "env"), cuda_major_of(pytorch)
    install = "install", "--no-cache-dir", "--no-compile", "--no-warn-conflicts"
    pip_in(prefix, *install, f"cupy-cuda{major}x", f"jax[cuda{major}]", "onnxruntime-gpu")
    # As JAX alone would get. PyTorch pins one that overflows its stack where there is no driver.
    pip_in(prefix, *install, "--upgrade", "nvidia-cuda-cupti")
    return prefix / "bin/python"


class WithoutAGpu:
    notice = r"gpuwhy: saw no OpenCL or CUDA call.*\n\Z"

    def test_cupy(self):
        app = self.script(CUPY)
        self.assert_fell_back(self.both_ways(python(), app), "numpy 6\n", app)

    def test_jax(self):
        app = self.script(JAX)
        self.assert_fell_back(self.both_ways(python(), app), "cpu 6\n", app)

    def test_onnxruntime(self):
        providers = '["CUDAExecutionProvider", "CPUExecutionProvider"]'
        app = self.script(ONNXRUNTIME.replace("PROVIDERS", providers))
        done = self.both_ways(python(), app)
        self.assertTrue(done.stdout.endswith("CPUExecutionProvider 0.5\n"), done.stdout)
        self.assert_fell_back(done, done.stdout, app)

    def test_a_program_that_never_wants_a_gpu_is_silent(self):
        on_the_cpu = ONNXRUNTIME.replace("PROVIDERS", '["CPUExecutionProvider"]')
        app = self.script("import cupy, jax", on_the_cpu)
        self.assert_silent(self.both_ways(python(), app), "CPUExecutionProvider 0.5\n")

    def test_cupy_that_insists_gets_an_error_and_no_warning(self):
        app = self.script("import cupy\ncupy.zeros(2)  # MISTAKE")
        self.assert_explained(self.both_ways(python(), app), self.rule, app)


class OnNvidiasDriver(WithoutAGpu, Stack):
    rule = "cuda-no-device"

    @classmethod
    def setUpClass(cls):
        driver = nvidias_driver("frameworks")
        cls.variables = {"LD_LIBRARY_PATH": str(driver), "CUDA_VISIBLE_DEVICES": ""}


@unittest.skipIf(has_a_driver(), "this machine has NVIDIA's driver")
class WithoutADriver(WithoutAGpu, Stack):
    rule = "cuda-no-driver"
