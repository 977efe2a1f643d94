"""pip's PyTorch without a GPU: on NVIDIA's real user-space driver, and with no driver at all."""

import functools
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from installing import from_pip, nvidias_driver
from stack import BUILD, Stack, has_a_driver, share_bytecode

TRAINING = """
import torch
from torch.utils.data import DataLoader, TensorDataset

device = "cuda" if torch.cuda.is_available() else "cpu"  # MISTAKE
inputs = torch.linspace(-1, 1, 64).unsqueeze(1)
batches = DataLoader(TensorDataset(inputs, 3 * inputs), batch_size=8, num_workers=WORKERS)
weight = torch.zeros(1, device=device, requires_grad=True)
for epoch in range(3):
    for x, y in batches:
        ((x * weight - y) ** 2).mean().backward()
        weight.data -= weight.grad
        weight.grad = None
print(device, round(weight.item(), 2))
"""
TWO_RANKS = """
import torch
import torch.distributed as dist

dist.init_process_group("nccl" if torch.cuda.is_available() else "gloo")  # MISTAKE
total = torch.tensor([dist.get_rank() + 1])
dist.all_reduce(total)
"""


def setUpModule():
    share_bytecode()


@functools.cache
def python():
    return from_pip("pytorch", "torch", "numpy")


class WithoutAGpu:
    def torchrun(self, app):
        launcher = python().with_name("torchrun")
        options = ["--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
        # Without that variable it warns, with the time of day in its words.
        return self.both_ways(launcher, *options, app, OMP_NUM_THREADS="1")

    def test_training_on_the_cpu_after_looking_for_a_gpu_gets_one_warning(self):
        for workers in "0", "2":
            with self.subTest(workers=workers):
                app = self.script(TRAINING.replace("WORKERS", workers))
                self.assert_fell_back(self.both_ways(python(), app), "cpu 3.0\n", app)

    def test_the_users_question_counts_after_pytorchs_own(self):
        app = self.script(
            "import torch\ntorch.ones(1, requires_grad=True).backward()\n",
            "print(torch.cuda.is_available())  # MISTAKE",
        )
        self.assert_fell_back(self.both_ways(python(), app), "False\n", app)

    def test_pytorchs_own_searches_and_torchruns_are_silent(self):
        app = self.script(
            (TWO_RANKS + TRAINING)
            .replace("torch.cuda.is_available()", "False")
            .replace("WORKERS", "1")
            .replace("print(", "dist.get_rank() or print("),
            "torch.optim.Adam([weight]).step()\ndist.destroy_process_group()",
        )
        self.assert_silent(self.torchrun(app), "cpu 3.0\n")

    def test_two_ranks_get_one_warning(self):
        app = self.script(
            TWO_RANKS,
            """
            if dist.get_rank() == 0:
                print(total.item())
            dist.destroy_process_group()
            """,
        )
        self.assert_fell_back(self.torchrun(app), "3\n", app)

    def test_a_ranks_own_exception_is_not_blamed_on_the_gpu(self):
        app = self.script(
            TWO_RANKS,
            """
            if dist.get_rank() == 1:
                raise ValueError("the batch is empty")
            dist.barrier()
            """,
        )
        self.assert_not_blamed(self.torchrun(app), "ValueError: the batch is empty")

    def test_an_exception_right_after_looking_for_a_gpu_is_not_blamed_on_it(self):
        app = self.script("import torch\ntorch.cuda.is_available(); 1 / 0")
        self.assert_not_blamed(self.both_ways(python(), app), "ZeroDivisionError")

    def test_using_the_missing_gpu_has_its_python_line(self):
        for earlier in "", "torch.cuda.is_available()":
            with self.subTest(earlier=earlier):
                app = self.script(f"import torch\n{earlier}\ntorch.ones(2).cuda()  # MISTAKE")
                record = self.assert_explained(self.both_ways(python(), app), self.rule, app)
                self.assertIn(record["call"], ("cuInit", "cudaGetDeviceCount"))

    def test_insisting_on_a_gpu_is_told_why_there_is_none(self):
        app = self.script("import torch\nassert torch.cuda.is_available()  # MISTAKE")
        self.assert_explained(self.both_ways(python(), app), self.rule, app)
        app = self.script("import torch\ntorch.cuda.is_available()\nraise OSError('needs a GPU')")
        self.assertIn("right after this search", self.both_ways(python(), app).stderr)


class OnNvidiasDriver(WithoutAGpu, Stack):
    rule = "cuda-no-device"

    @classmethod
    def setUpClass(cls):
        driver = nvidias_driver("pytorch")
        cls.variables = {"LD_LIBRARY_PATH": str(driver), "CUDA_VISIBLE_DEVICES": ""}

    def test_pips_cupti_is_found_and_is_loaded_only_on_request(self):
        app = self.script(
            """
            import ctypes
            ctypes.CDLL("libcuda.so.1").cuInit(0)
            print(*{it.split()[-1] for it in open("/proc/self/maps") if "libcupti" in it})
            """
        )
        self.assertEqual(self.watch(python(), app, env=self.variables).stdout, "\n")
        done = self.watch(python(), app, env=self.variables | {"GPUWHY_CUPTI": "1"})
        self.assertRegex(done.stdout, r"^\S+/site-packages/nvidia/\w+/lib/libcupti\S+$")


@unittest.skipIf(has_a_driver(), "this machine has NVIDIA's driver")
class WithoutADriver(WithoutAGpu, Stack):
    rule = "cuda-no-driver"


class OnStandInsForTheDriver(Stack):
    def driver(self, target, file):
        if subprocess.run(
            ["cmake", "--build", BUILD, "-t", target], capture_output=True
        ).returncode:
            self.skipTest(f"{target} needs CUDA's toolkit")
        (self.folder / "libcuda.so.1").symlink_to(BUILD / file)
        return {"LD_LIBRARY_PATH": str(self.folder)}

    def test_a_driver_that_is_too_old_is_held_against_pytorchs_own_file(self):
        variables = self.driver("old_driver", "tests/watch/cuda/libold_driver.so")
        app = self.script("import torch\ntorch.ones(2).cuda()")
        done = self.watch(python(), app, env=variables)
        self.assertIn("too old", done.stderr)
        [record] = done.records
        self.assertEqual((record["code"], record["facts"]["package"]), (35, "torch"))
        self.assertIn("pip install", record["fix"])

    def test_no_kernel_image_is_held_against_pytorchs_own_file(self):
        """The real runtime cannot run on the double, so the script makes the call that fails."""
        variables = self.driver("watched_driver", "tests/watch/cuda/doubles/libcuda.so.1")
        app = self.script(
            """
            import ctypes, torch
            driver = ctypes.CDLL("libcuda.so.1")
            driver.__wrap_cuInit(0)
            driver.cuda_double_fail(None, 1, 209)
            driver.__wrap_cuCtxSynchronize()  # MISTAKE
            """
        )
        done = self.watch(python(), app, env=variables | {"CUDA_DOUBLE_CAPABILITY": "52"})
        record = self.assert_explained(done, "file-lacks-architecture", app)
        self.assertEqual(Path(record["facts"]["binary"]).name, "libtorch_cuda.so")


class Doctor(Stack):
    # What is left of collect_env's fields is about compilers, the CPU, or Intel's GPUs.
    SAID_AS_THEY_ARE = [
        "torch_version",
        "cuda_compiled_version",
        "hip_compiled_version",
        "rocm_compiled_version",
        "hip_runtime_version",
        "miopen_runtime_version",
        "cuda_runtime_version",
        "nvidia_driver_version",
    ]
    ASK = """
        import json, torch.utils.collect_env as it
        print(json.dumps(it.get_env_info()._asdict()))
        """

    def setUp(self):
        super().setUp()
        self.variables = {
            "VIRTUAL_ENV": str(python().parents[1]),
            "CONDA_PREFIX": "",
            "CUDA_MODULE_LOADING": "EAGER",
            "PYTORCH_ALLOC_CONF": "expandable_segments:True",
            "PATH": f"/usr/local/cuda/bin:{os.environ['PATH']}",
        }

    def ask(self, code):
        command = [python(), self.script(code)]
        return subprocess.check_output(command, env=os.environ | self.variables, text=True)

    def test_the_report_has_what_collect_env_has_about_gpus(self):
        theirs = json.loads(self.ask(self.ASK))
        report = self.gpuwhy("doctor", "--markdown", env=self.variables).stdout
        wanted = [theirs[it] for it in self.SAID_AS_THEY_ARE if theirs[it] not in (None, "N/A")]
        wanted += [it.lower().replace("_", "-") for it in theirs["pip_packages"].splitlines()]
        wanted += re.findall(r"GPU \d+: (.*)", theirs["nvidia_gpu_models"] or "")
        wanted += re.findall(r"libcudnn\.so\S*", theirs["cudnn_version"] or "")
        wanted += [f"{name}={value}" for name, value in theirs["caching_allocator_config"].items()]
        wanted += [
            "CUDA_MODULE_LOADING=EAGER",
            theirs["libc_version"].replace("-", " "),
            "Python     " + re.match(r"\d+\.\d+", theirs["python_version"])[0],
        ]
        self.assertGreater(len(wanted), 15)
        self.assertEqual([it for it in wanted if it not in report], [], report)
        self.assertEqual("a debug build" in report, theirs["is_debug_build"] == "True")

    def test_the_libraries_that_it_says_pytorch_loads_are_those_that_it_does(self):
        maps = self.ask("import torch\nprint(open('/proc/self/maps').read())")
        printed = self.gpuwhy("doctor", env=self.variables).stdout
        machine, _, loads = printed.partition("\nLoads ")
        for name in "libcudart", "libcublas", "libcudnn", "libnccl":
            [loaded] = set(re.findall(rf"site-packages/(\S+/{name}\.so\S*)", maps))
            self.assertIn(loaded, loads)
            self.assertNotRegex(machine, rf"loads +\S*/{name}\.so")
        self.assertNotIn("site-packages", printed.partition("\nerror: ")[2])
