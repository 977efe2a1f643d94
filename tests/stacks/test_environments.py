"""`inspect` on real environments, healthy and broken. The real import or load has the last word."""

import functools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from installing import FOLDER, cuda_major_of, from_conda_forge, from_pip, linked_copy, pip_in
from manual import BLOCKS, fits

ANY_DRIVER = "--driver=999"
MAPS = "\nprint(open('/proc/self/maps').read())"
# cuDNN loads its engines for the first handle, which needs a GPU. These two functions do not.
CUDNN_ENGINES = """
import ctypes, torch
torch.backends.cudnn.version()
graph = ctypes.CDLL("libcudnn_graph.so.9")
loader = graph._ZN5cudnn5graph13LibraryLoader11getInstanceEv
loader.restype = ctypes.c_void_p
status = graph._ZN5cudnn5graph13LibraryLoader13loadLibrariesEv(ctypes.c_void_p(loader()))
assert status == 0, f"cuDNN's status {status}"
"""
START_JAX = """
import importlib
plugin = importlib.import_module("jax_plugins.xla_cuda{major}")
plugin._load_nvidia_libraries()
plugin._import_extensions()
plugin.cuda_versions.cudnn_get_version()
"""
START_CUPY = """
import cupy
from cupy.cuda import cufft
from cupy_backends.cuda.libs import cublas, curand, cusolver, cusparse, nvrtc
nvrtc.getVersion()
"""
KERNEL = '__global__ void {0}_kernel() {{}}\nextern "C" void {0}() {{ {0}_kernel<<<1, 1>>>(); }}\n'


@functools.cache
def scratch():
    """On the file system of the stacks, since the copies are hard links."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    return Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(dir=FOLDER))).resolve()


def setUpModule():
    """The cases share their downloads and their bytecode, which stays out of the copies."""
    for name in "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE":
        os.environ.pop(name, None)
    os.environ["PIP_CACHE_DIR"] = str(scratch() / "wheels")
    os.environ["PIP_COMPILE"] = "0"
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch() / "bytecode")


@functools.cache
def pytorch():
    return from_pip("pytorch", "torch", "numpy").parents[1]


@functools.cache
def cuda_major():
    return cuda_major_of(pytorch())


@functools.cache
def older_driver():
    """NVIDIA's real user-space driver 575, which has CUDA 12.9."""
    prefix = from_conda_forge("older-nvidia", "cuda-compat-impl=575", options=["--no-deps"])
    return prefix / "cuda-compat"


def vendors_libraries(text, site):
    found = re.findall(r"\S*/lib(?:cu(?!da\.|rl)|nv(?!idia)|nccl)\S*\.so[.\d]*", text)
    return {(site / it).resolve() for it in found}


class InACopy(unittest.TestCase):
    """Each test has its own copy of PyTorch's environment, with NVIDIA's wheels."""

    def setUp(self):
        self.folder = scratch() / "case"
        self.folder.mkdir()
        self.addCleanup(shutil.rmtree, self.folder)
        self.prefix = linked_copy(pytorch(), self.folder / "env")
        [self.site] = self.prefix.glob("lib/*/site-packages")
        self.variables = {}

    def run_there(self, *command):
        return subprocess.run(
            command,
            env=os.environ | self.variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def python(self, code):
        return self.run_there(self.prefix / "bin/python", "-c", code)

    def install(self, *packages):
        pip_in(self.prefix, "install", "--no-warn-conflicts", *packages)

    def uninstall(self, *packages):
        pip_in(self.prefix, "uninstall", "--yes", *packages)

    def inspect(self, *flags):
        done = self.run_there(os.environ["GPUWHY"], "inspect", "--json", *flags, self.prefix)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]

    def assert_works(self, code):
        done = self.python(code)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_fails(self, code, pattern):
        done = self.python(code)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(f"{done.stderr}status {done.returncode}", pattern)

    def assert_named(self, rule, file, *flags, severity="error"):
        """It is the only record of that severity, and the first. Returns it."""
        status, records = self.inspect(*flags or [ANY_DRIVER])
        found = [it for it in records if it["facts"].get("severity", "error") == severity]
        self.assertEqual([it["rule"] for it in found], [rule], json.dumps(records, indent=1))
        self.assertEqual((status, records[0]), (int(severity == "error"), found[0]))
        self.assertRegex(found[0]["file"], file)
        return found[0]

    def assert_mended(self, record, code):
        """Pastes the first command of the fix into a shell, and goes on in that shell."""
        command = re.search("`([^`]+)`", record["fix"])[1]
        rest = '"$0/bin/python" -c "$1" && "$GPUWHY" inspect --json "$2" "$0"'
        shell = ["bash", "-c", f"{{ {command}; }} </dev/null >&2 && {rest}"]
        done = self.run_there(*shell, self.prefix, code, ANY_DRIVER)
        self.assertEqual((done.returncode, done.stdout), (0, ""), f"{command}\n{done.stderr}")


class Healthy(InACopy):
    def assert_healthy(self, code):
        for flags in [ANY_DRIVER], ["--gpu=sm_90", "--driver=580"]:
            self.assertEqual(self.inspect(*flags), (0, []))
        loaded = vendors_libraries(self.assert_works(code + MAPS), self.site)
        table = self.run_there(os.environ["GPUWHY"], "inspect", "--all", self.prefix).stdout
        predicted = vendors_libraries(table, self.site)
        self.assertGreater(len(loaded), 5)
        self.assertEqual(loaded - predicted, set())
        later = r"cudnn_|nvrtc-builtins|nvJitLink"  # only work on a GPU may load these
        self.assertEqual([it for it in predicted - loaded if not re.search(later, it.name)], [])

    def test_pytorch(self):
        self.assert_healthy("import torch; torch.backends.cudnn.version()")

    def test_jax(self):
        self.uninstall("torch", "triton")
        self.install(f"jax[cuda{cuda_major()}]")
        self.assert_healthy(START_JAX.format(major=cuda_major()))

    def test_cupy(self):
        self.uninstall("torch", "triton")
        self.install(f"cupy-cuda{cuda_major()}x[ctk]")
        self.assert_healthy(START_CUPY)


class Broken(InACopy):
    def test_a_missing_library(self):
        self.uninstall(f"nvidia-cusparselt-cu{cuda_major()}")
        self.assert_fails("import torch", "libcusparseLt.so.0: cannot open")
        record = self.assert_named("gpu-library-missing", "libtorch_cuda.so$")
        self.assertIn("libcusparseLt.so.0", record["why"])
        self.assert_mended(record, "import torch")

    def test_a_cut_library(self):
        library = self.site / "nvidia/nccl/lib/libnccl.so.2"
        with library.open("rb") as whole:
            start = whole.read(1 << 20)
        library.unlink()
        library.write_bytes(start)
        self.assert_fails("import torch", f"status -{signal.SIGBUS}|libnccl.so.2")
        record = self.assert_named("gpu-library-unloadable", "libnccl.so.2$")
        self.assert_mended(record, "import torch")

    def test_an_older_nccl_of_another_cuda_in_the_same_place(self):
        self.install("--no-deps", "nvidia-nccl-cu12==2.21.5")
        self.assert_fails("import torch", "undefined symbol: nccl")
        record = self.assert_named("gpu-library-lacks-symbol", "libnccl.so.2$")
        self.assertRegex(record["why"], "nvidia-nccl-cu12 .* written over")
        self.assert_mended(record, "import torch")

    def test_wheels_of_two_cuda_majors(self):
        """Both cuSPARSEs are named libcusparse.so.12, and PyTorch preloads the older."""
        self.install("nvidia-cusparse-cu12==12.0.2.55", "nvidia-nvjitlink-cu12==12.1.105")
        code = "import torch; assert '/cu13/lib/libcusparse.so' in open('/proc/self/maps').read()"
        self.assert_fails(code, "AssertionError")
        record = self.assert_named("two-cuda-majors", "nvidia_cusparse_cu12", severity="warning")
        self.assert_mended(record, code)

    def test_an_older_cudnn_in_the_environment(self):
        self.install("--no-deps", f"nvidia-cudnn-cu{cuda_major()}==9.12.0.46")
        code = "import torch; torch.backends.cudnn.version()"
        self.assert_fails(code, "cuDNN version incompatibility")
        record = self.assert_named("cudnn-version-mismatch", "libcudnn_graph.so.9$")
        self.assert_mended(record, code)

    def test_an_older_cudnn_first_on_the_library_path(self):
        """PyTorch imports, so only a program with convolutions fails."""
        older = self.folder / "older"
        self.install("--no-deps", "--target", older, f"nvidia-cudnn-cu{cuda_major()}==9.12.0.46")
        self.variables = {"LD_LIBRARY_PATH": f"{older}/nvidia/cudnn/lib:{older_driver()}"}
        self.assert_fails(CUDNN_ENGINES, "cuDNN's status 100[28]")
        record = self.assert_named("cudnn-version-mismatch", "/older/", severity="warning")
        self.assert_mended(record, CUDNN_ENGINES)

    def test_an_extension_for_another_pytorch(self):
        self.install("--no-deps", "torchvision==0.21.0", "pillow")
        self.assert_fails("import torchvision", "torchvision::nms does not exist")
        record = self.assert_named("torch-companion-mismatch", "/torchvision")
        self.assert_mended(record, "import torchvision")

    def test_an_unknown_extension_for_another_pytorch(self):
        """It is torchaudio's library, in a package whose name and metadata tell nothing."""
        self.install("--no-deps", "--target", self.folder / "audio", "torchaudio==2.6.0")
        built = (self.folder / "audio/torchaudio/lib/libtorchaudio.so").rename(self.site / "ops.so")
        self.describe("ops.so")
        self.install("nvidia-cuda-runtime-cu12")
        self.variables = {"LD_LIBRARY_PATH": str(self.site / "nvidia/cuda_runtime/lib")}
        self.assert_fails(f"import ctypes, torch; ctypes.CDLL('{built}')", "undefined symbol: _Z")
        self.assert_named("extension-abi-mismatch", "/ops.so$")

    def describe(self, *files):
        (folder := self.site / "ops-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text("Name: ops\nVersion: 1.0\nRequires-Dist: torch\n")
        (folder / "RECORD").write_text("".join(f"{it},,\n" for it in files))

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is needed to build the extension")
    def test_an_extension_of_which_a_part_was_built_for_the_gpu(self):
        for name, architectures in ("fresh", (80, 90)), ("stale", (80,)):
            (self.folder / f"{name}.cu").write_text(KERNEL.format(name))
            codes = [f"-gencode=arch=compute_{it},code=sm_{it}" for it in architectures]
            self.run_there(
                "nvcc", "-c", "-Xcompiler=-fPIC", *codes, f"{name}.cu"
            ).check_returncode()
        built = self.site / "ops.so"
        self.run_there(
            "nvcc", "-shared", "-arch=sm_80", "-o", built, "fresh.o", "stale.o"
        ).check_returncode()
        self.describe("ops.so")
        tools = from_conda_forge("environment-tools", "cuda-cuobjdump", options=["--no-deps"])
        kernels = self.run_there(tools / "bin/cuobjdump", "-symbols", "-arch=sm_90", built).stdout
        self.assertEqual(set(re.findall("(fresh|stale)_kernel", kernels)), {"fresh"})
        self.assertEqual(self.inspect("--gpu=sm_80", ANY_DRIVER), (0, []))
        record = self.assert_named(
            "module-lacks-architecture", "/ops.so$", "--gpu=sm_90", ANY_DRIVER
        )
        self.assertEqual(record["code"], 209)

    def test_no_code_for_the_gpu(self):
        architectures = self.assert_works("import torch; print(torch._C._cuda_getArchFlags())")
        self.assertNotRegex(architectures, "_[56][0-9]\\b")
        record = self.assert_named("file-lacks-architecture", "libtorch_cuda.so$", "--gpu=sm_61")
        self.assertEqual(record["code"], 209)

    def test_a_runtime_that_is_too_new_for_the_driver(self):
        self.variables = {"LD_LIBRARY_PATH": str(older_driver())}
        self.assert_fails("import torch; torch.cuda.init()", "driver on your system is too old")
        record = self.assert_named("runtime-newer-than-driver", "/torch/", "--driver=575.57.08")
        self.assertEqual(record["code"], 35)

    def test_the_manuals_example(self):
        [shown] = [
            it.text for it in BLOCKS if (it.page, it.language) == ("docs/inspect.md", "text")
        ]
        flags = "--gpu", "H100", "--driver", "550"
        printed = self.run_there(os.environ["GPUWHY"], "inspect", *flags, self.prefix).stdout
        self.assertTrue(fits(printed, shown), printed)

    def test_a_pytorch_for_the_cpu_only(self):
        self.prefix = from_conda_forge("pytorch-cpu", "pytorch=*=cpu_generic*")
        self.assert_fails("import torch; torch.ones(1).cuda()", "not compiled with CUDA")
        self.assertEqual(self.inspect(ANY_DRIVER), (0, []))
        self.assert_named("pytorch-cpu-only", "/torch", "--gpu=sm_90")

    def test_a_jax_without_its_plugin(self):
        self.uninstall("torch", "triton")
        self.install("jax")
        self.assert_fails("import jax; jax.devices('cuda')", "Unknown backend|known backends")
        self.assert_named("jax-cpu-only", "jaxlib", "--gpu=sm_90")
