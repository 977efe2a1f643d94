"""GPU libraries that are missing, loaded twice or unseen, and the fallback to the CPU."""

import ctypes.util
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from watching import GPUWHY, Watching

TOOLKIT = Path(os.environ["RUNTIME"]).parent
ON_THE_DRIVER = {"LD_LIBRARY_PATH": str(Path(os.environ["DRIVER"]).parent)}
SHARED, STATIC = ["-lcudart"], ["-lcudart_static", "-lpthread", "-lrt"]
HEADERS = "dlfcn.h stdio.h stdlib.h cuda_runtime_api.h curand.h CL/cl.h"
ASKS = "int count; cudaGetDeviceCount(&count); /* HERE */\n"
FALLBACK = ("fell-back-to-cpu", "warning")
MISSING = ("gpu-library-missing", None)
OPENS_THE_DRIVER = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcuda.so.1')"]
needs_no_driver = unittest.skipIf(
    subprocess.run(OPENS_THE_DRIVER, capture_output=True).returncode == 0,
    "this machine has a driver",
)
needs_no_gpu = unittest.skipIf(Path("/proc/driver/nvidia").exists(), "this machine has a GPU")


class Loading(Watching):
    def build(self, output, code, *flags):
        path = self.folder / output
        path.parent.mkdir(parents=True, exist_ok=True)
        source = self.folder / f"{path.name}.c"
        source.write_text(code)
        command = ["cc", "-g", "-w", f"-I{TOOLKIT.parent}/include", source, "-o", path]
        command += [f"-include{it}" for it in HEADERS.split()]
        command += ["-shared", "-fPIC", f"-Wl,-soname,{path.name}"] if ".so" in output else []
        command += [f"-L{TOOLKIT}", f"-Wl,-rpath,{TOOLKIT},--no-as-needed", *flags, "-ldl"]
        subprocess.run([*command, "-DCL_TARGET_OPENCL_VERSION=300"], check=True)
        return path

    def program(self, body, *flags):
        return self.build("app", f"int main(int argc, char **argv) {{\n{body}\n}}\n", *flags)

    def python(self, code):
        (self.folder / "app.py").write_text(f"import ctypes, sys\n{code}\n")
        return sys.executable, "app.py"

    def installed(self, name, code):
        """A module of a package. Returns the variables with which it is found."""
        path = self.folder / "site-packages" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"import ctypes\n{code}\n")
        return {"PYTHONPATH": str(self.folder / "site-packages")}

    def needing(self, output, library, code=""):
        """Builds a file against a library that is then removed."""
        gone = self.build(f"gone/{library}", "")
        built = self.build(output, code, gone)
        gone.unlink()
        return built

    def hip_with_a_gpu(self):
        """The flags that link a test double."""
        code = "int hipMalloc() { return 0; } int hipGetDeviceCount(int *n) { *n = 1; return 0; }"
        double = self.build("double/libamdhip64.so.6", code)
        return double, f"-Wl,-rpath,{double.parent}"

    def only(self, done, *wanted):
        found = [(it.get("rule"), it.get("facts", {}).get("severity")) for it in done.records]
        self.assertEqual(found, list(wanted), done.stderr)
        return done.records[0] if wanted else None

    def assert_here(self, record):
        lines = (self.folder / record["file"]).read_text().splitlines()
        self.assertIn("HERE", lines[record["line"] - 1])


class Missing(Loading):
    def test_a_name_that_is_not_found_has_the_line_the_wheel_and_the_other_release(self):
        app = self.program('return !dlopen("libnvrtc.so.12", RTLD_NOW); /* HERE */')
        record = self.only(self.watch(app), MISSING)
        self.assert_here(record)
        self.assertEqual(record["facts"]["library"], "libnvrtc.so.12")
        self.assertRegex(record["why"], "libnvrtc.so.1[3-9].* another major release")
        self.assertRegex(record["fix"], "nvidia-cuda-nvrtc-cu12.*ask for libnvrtc.so.1. instead")

    def test_a_library_whose_calls_are_not_watched(self):
        done = self.watch(*self.python('ctypes.CDLL("libnvinfer.so.7")  # HERE'))
        self.assert_here(self.only(done, MISSING))

    def test_what_an_opened_file_needs(self):
        plug_in = self.needing("libeffects.so", "libcublas.so.11")
        app = self.program(f'if (!dlopen("{plug_in}", RTLD_NOW)) return puts(dlerror()), 1;')
        for command in [app], self.python(f'ctypes.CDLL("{plug_in}")'):
            done = self.watch(*command)
            record = self.only(done, MISSING)
            self.assertIn("libeffects.so needs libcublas.so.11", record["why"])
            self.assertIn("nvidia-cublas-cu11", record["fix"])
            self.assertIn("libcublas.so.11: cannot open", done.stdout + done.stderr)

    def test_a_file_that_is_no_library(self):
        (self.folder / "libcufft.so.10").write_text("cut short")
        command = self.python('ctypes.CDLL("libcufft.so.10")')
        done = self.watch(*command, env={"LD_LIBRARY_PATH": str(self.folder)})
        self.only(done, ("gpu-library-unloadable", None))

    def test_a_program_that_cannot_start(self):
        done = self.watch(self.needing("app", "libcudart.so.12", "int main() {}"))
        self.assertEqual(done.returncode, 127)
        self.assertIn("nvidia-cuda-runtime-cu12", self.only(done, MISSING)["fix"])
        self.only(self.watch(self.needing("app", "libother.so.1", "int main() {}")))

    @needs_no_driver
    def test_a_program_that_cannot_start_without_the_driver(self):
        app = self.needing("app", "libcuda.so.1", "int main() {}")
        self.only(self.watch(app), ("libcuda-missing", None))

    def test_a_search_that_succeeds_under_another_name_is_no_failure(self):
        tries = 'dlopen("libnvrtc.so.99", RTLD_NOW); dlerror(); dlopen("libnvrtc.so", RTLD_NOW);'
        for flags in [], ["-lnvrtc"]:
            self.only(self.watch(self.program(f"{tries} return 1;", *flags)))

    def test_a_symbol_that_is_not_found_is_no_missing_library(self):
        asks = 'dlsym(dlopen("libnvrtc.so", RTLD_NOW), "nvrtcOfTomorrow"); dlerror(); return 1;'
        self.only(self.watch(self.program(asks)))

    def test_a_program_that_does_without_it_is_told_nothing(self):
        self.only(self.watch(self.program('dlopen("libcudnn.so.7", RTLD_NOW); dlerror();')))

    def test_an_optional_library_is_not_the_cause_of_another_failure(self):
        tries = 'try: ctypes.CDLL("libcudnn.so.7")\nexcept OSError: pass'
        self.only(self.watch(*self.python(f"{tries}\n1 / 0")))
        env = self.installed("extras.py", tries)
        self.only(self.watch(*self.python('import extras\nsys.exit("usage")'), env=env))
        probe = 'void probe(void) { dlopen("libcudnn.so.7", RTLD_NOW); }'
        early = self.build("libearly.so", f"__attribute__((constructor)) {probe}")
        self.only(self.watch(self.program("return 1;", early, f"-Wl,-rpath,{self.folder}")))
        late = self.build("liblate.so", probe)
        done = self.watch(self.program("probe(); return 1;", late, f"-Wl,-rpath,{self.folder}"))
        self.only(done, ("gpu-library-missing", "probe"))
        self.assertNotIn("cause", done.stderr)

    def test_what_was_missing_before_a_gpu_was_used_is_no_cause(self):
        asks, works = 'dlopen("libcudnn.so.7", RTLD_NOW);', "void *it; hipMalloc(&it, 8);"
        flags = self.hip_with_a_gpu()
        self.only(self.watch(self.program(f"{asks} {works} return 1;", *flags)))
        self.only(self.watch(self.program(f"{works} {asks} return 1;", *flags)), MISSING)

    @needs_no_driver
    def test_a_driver_that_lacks_only_the_short_name_is_not_called_missing(self):
        (self.folder / "libcuda.so.1").symlink_to(os.environ["DRIVER"])
        app = self.program('return !dlopen("libcuda.so", RTLD_NOW);')
        done = self.watch(app, env={"LD_LIBRARY_PATH": str(self.folder)})
        record = self.only(done, ("driver-library-missing", None))
        self.assertIn("ask for libcuda.so.1", record["fix"])

    def test_a_library_that_aborts_for_lack_of_one(self):
        code = 'void start(void) { if (!dlopen("libcudnn_ops.so.7", RTLD_NOW)) abort(); }'
        app = self.program("start();", self.build("libnet.so", code), f"-Wl,-rpath,{self.folder}")
        self.assertIn("likely cause", self.only(self.watch(app), MISSING)["why"])

    def test_work_on_the_host_needs_no_driver(self):
        work = """curandGenerator_t it; float numbers[8];
            curandCreateGeneratorHost(&it, CURAND_RNG_PSEUDO_DEFAULT);
            curandGenerateNormal(it, numbers, argc == 2 ? 7 : 8, 0, 1); return argc > 1;"""
        app = self.program(work, "-lcurand")
        for env in {}, ON_THE_DRIVER:
            self.assertEqual(self.watch(app, env=env).stderr, "")
            self.only(self.watch(app, "wrong", "usage", env=env))
            [record] = self.watch(app, "odd", env=env).records
            self.assertEqual(record["call"], "curandGenerateNormal")
            self.assertNotIn("libcuda", record.get("why", ""))

    @needs_no_driver
    def test_the_static_runtime_without_a_driver(self):
        app = self.program("void *it; return cudaMalloc(&it, 8) != 0; /* HERE */", *STATIC)
        record = self.only(self.watch(app), ("cuda-no-driver", None))
        self.assertEqual(record["call"], "cudaMalloc")
        self.assert_here(record)


class TwoCopies(Loading):
    def loads(self, *names, then="return 1;"):
        opens = "".join(f'dlopen("{self.build(it, "")}", RTLD_NOW);' for it in names)
        return self.watch(self.program(opens + then))

    def test_both_paths_are_in_a_warning(self):
        for names in (
            ("a/libcudnn.so.8", "b/libcudnn.so.9"),
            ("a/libcudart.so.12", "b/libcudart-0a1b2c3d.so.12"),
        ):
            why = self.only(self.loads(*names), ("gpu-library-twice", "warning"))["why"]
            self.assertRegex(why, f"{names[0]}.* and .*{names[1]}.*is a warning")

    def test_they_do_not_matter_to_a_program_that_succeeds(self):
        self.only(self.loads("a/libcudnn.so.8", "b/libcudnn.so.9", then=""))

    def test_parts_and_neighbours_are_no_copies(self):
        names = "cudnn cudnn_ops cudnn_graph cublas cublasLt nvrtc nvrtc-builtins cuda cudart"
        self.only(self.loads(*(f"a/lib{it}.so.9" for it in names.split())))

    def test_one_that_was_unloaded_is_no_copy(self):
        first, second = self.build("a/libcudnn.so.8", ""), self.build("b/libcudnn.so.9", "")
        code = f'dlclose(dlopen("{first}", RTLD_NOW)); dlopen("{second}", RTLD_NOW); return 1;'
        self.only(self.watch(self.program(code)))


@needs_no_gpu
class Fallback(Loading):
    def warning(self, done, reason):
        record = self.only(done, FALLBACK)
        self.assertEqual((record["name"], record["count"]), ("JOB_CPU_ONLY", 1))
        self.assertIn(reason, record["why"])
        self.assertNotIn("saw no", done.stderr)
        return record

    def test_each_runtime_on_a_driver_without_a_gpu(self):
        for runtime in SHARED, STATIC:
            done = self.watch(self.program(ASKS, *runtime), env=ON_THE_DRIVER)
            self.assert_here(self.warning(done, "found no GPU"))

    @needs_no_driver
    def test_each_runtime_without_a_driver(self):
        for runtime in SHARED, STATIC:
            done = self.watch(self.program(ASKS, *runtime))
            self.assert_here(self.warning(done, "libcuda.so.1"))

    @needs_no_driver
    def test_asking_for_the_drivers_version_first_changes_nothing(self):
        for runtime in SHARED, STATIC:
            app = self.program(f"int version; cudaDriverGetVersion(&version); {ASKS}", *runtime)
            self.warning(self.watch(app), "libcuda.so.1")
            self.warning(self.watch(app, env=ON_THE_DRIVER), "found no GPU")

    def test_each_runtime_on_a_driver_that_it_refuses(self):
        version = "int cuDriverGetVersion(int *it) { *it = 12040; return 0; }"
        old_double = self.build("old/libcuda.so.1", version).parent
        (self.folder / "libcuda.so.1").symlink_to(os.environ["STUB"])
        for runtime in SHARED, STATIC:
            app = self.program(ASKS, *runtime)
            for folder, reason in (old_double, "CUDA 12.4"), (self.folder, "stub"):
                done = self.watch(app, env={"LD_LIBRARY_PATH": str(folder)})
                self.assert_here(self.warning(done, reason))

    @needs_no_driver
    def test_python_that_opens_the_driver_itself(self):
        command = self.python('try: ctypes.CDLL("libcuda.so.1")  # HERE\nexcept OSError: pass')
        self.assert_here(self.warning(self.watch(*command), "libcuda.so.1"))

    @unittest.skipUnless(ctypes.util.find_library("amdhip64"), "not installed: HIP's runtime")
    @unittest.skipIf(Path("/dev/kfd").exists(), "this machine has a GPU")
    def test_hip(self):
        runtime = f'ctypes.CDLL("{ctypes.util.find_library("amdhip64")}")'
        command = self.python(f"{runtime}.hipGetDeviceCount(ctypes.byref(ctypes.c_int()))  # HERE")
        self.assert_here(self.warning(self.watch(*command), "/dev/kfd"))
        asks = f"def ask(): {runtime}.hipGetDeviceCount(ctypes.byref(ctypes.c_int()))"
        path = self.installed("framework.py", asks)
        command = self.python("import framework\nframework.ask()  # HERE")
        self.assert_here(self.warning(self.watch(*command, env=path), "/dev/kfd"))
        command = self.python(f"{runtime}.hipMalloc(ctypes.byref(ctypes.c_long()), 8)")
        self.only(self.watch(*command), ("hip-no-device", None))

    def test_a_provider_that_lacks_a_library(self):
        provider = self.needing("libproviders_cuda.so", "libcudnn.so.7")
        command = self.python(f'try: ctypes.CDLL("{provider}")  # HERE\nexcept OSError: pass')
        self.assert_here(self.warning(self.watch(*command), "needs libcudnn.so.7"))

    def test_hiding_the_gpus_on_purpose_is_named(self):
        env = ON_THE_DRIVER | {"CUDA_VISIBLE_DEVICES": ""}
        done = self.watch(self.program(ASKS, *SHARED), env=env)
        self.assertIn("suppress", self.warning(done, 'CUDA_VISIBLE_DEVICES is ""')["fix"])

    def test_many_ranks_and_repeats_give_one(self):
        app = self.program(f"for (int i = 0; i < 3; i++) {{ {ASKS} }} {ASKS}", *SHARED)
        script = 'for rank in 0 1 2; do RANK=$rank WORLD_SIZE=3 "$0" & done; wait'
        self.warning(self.watch("sh", "-c", script, app, env=ON_THE_DRIVER), "found no GPU")

    def test_it_does_not_fail_the_run_or_its_report(self):
        app, flags = self.program(ASKS, *SHARED), ["--error-exitcode", "9"]
        for command in [app], [GPUWHY, "run", "--", app]:
            done = self.watch(*command, flags=flags, env=ON_THE_DRIVER)
            self.warning(done, "found no GPU")
            self.assertEqual((done.returncode, done.stderr.count("  why:")), (0, 1))
        scanned = self.gpuwhy("scan", "--json", self.report)
        self.assertEqual(scanned.returncode, 0)
        self.assertEqual(json.loads(scanned.stdout)["facts"]["severity"], "warning")

    def test_it_can_be_suppressed(self):
        app = self.program(ASKS, *SHARED)
        self.watch(app, flags=["--gen-suppressions", "known"], env=ON_THE_DRIVER)
        done = self.watch(app, flags=["--suppressions", "known"], env=ON_THE_DRIVER)
        self.assertEqual((done.records, done.stderr), ([], ""))

    def test_it_is_no_cause_and_comes_after_what_is(self):
        asks = 'ctypes.CDLL("libcuda.so.1").cuInit(0)\n'
        done = self.watch(*self.python(f"{asks}1 / 0"), env=ON_THE_DRIVER)
        self.warning(done, "found no GPU")
        self.assertNotRegex(done.stderr, "cause|right after")
        mistake = "curandGenerator_t it; return curandCreateGeneratorHost(&it, 7) != 0;"
        done = self.watch(self.program(ASKS + mistake, *SHARED, "-lcurand"), env=ON_THE_DRIVER)
        self.assertEqual([it["api"] for it in done.records], ["curand", "job"])
        self.assertNotIn("Start with the first", done.stderr)

    def test_a_search_that_is_shown_as_the_failure_gives_none(self):
        for runtime in SHARED, STATIC:
            for env in {}, ON_THE_DRIVER:
                done = self.watch(self.program(f"{ASKS} return 1;", *runtime), env=env)
                self.assertEqual([it["facts"]["severity"] for it in done.records], ["probe"])
        app = self.program(f"{ASKS} void *it; cudaMalloc(&it, 8);", *SHARED)
        self.only(self.watch(app, env=ON_THE_DRIVER), ("cuda-no-device", None))

    def test_asking_for_a_version_or_having_a_kernel_is_no_search(self):
        for runtime in SHARED, STATIC:
            self.only(self.watch(self.program("int it; cudaRuntimeGetVersion(&it);", *runtime)))
        if not shutil.which("nvcc"):
            self.skipTest("not installed: nvcc")
        (self.folder / "a.cu").write_text(
            "__global__ void k() {} int main(int n) { return n - 1; }"
        )
        subprocess.run(["nvcc", "-w", "a.cu"], cwd=self.folder, check=True)
        for env in {}, ON_THE_DRIVER:
            self.only(self.watch("./a.out", env=env))
            self.only(self.watch("./a.out", "wrong usage", env=env))

    def test_a_launchers_search_and_an_imports_give_none(self):
        launcher = shutil.copy(self.program(ASKS, *SHARED), self.folder / "mpirun")
        self.only(self.watch(launcher, env=ON_THE_DRIVER))
        asks = 'def has_gpu(): ctypes.CDLL("libcuda.so.1").cuInit(0)\nhas_gpu()'
        env = ON_THE_DRIVER | self.installed("eager.py", asks)
        self.only(self.watch(*self.python("import eager"), env=env))
        done = self.watch(*self.python("import eager\neager.has_gpu()  # HERE"), env=env)
        self.assert_here(self.warning(done, "found no GPU"))

    def test_a_question_that_pytorch_answers_from_memory_has_its_line(self):
        rpath = f"-Wl,-rpath,{self.folder}/site-packages"
        counter = "_ZN3c104cuda12device_countEv"
        once = "static int asked; int n; if (!asked++) cudaGetDeviceCount(&n);"
        c10_double = self.build(
            "site-packages/libc10_cuda.so", f"int {counter}() {{ {once} return 0; }}", *SHARED
        )
        code = f"int {counter}(); int count() {{ return {counter}(); }}"
        for binding in "-Wl,-z,lazy", "-Wl,-z,now":
            double = self.build(
                "site-packages/libtorch_python.so", code, c10_double, rpath, binding
            )
            asks = f'def is_available(): return ctypes.CDLL("{double}").count() > 0'
            self.installed("torch/cuda/__init__.py", asks)
            eager = "import torch.cuda\ndef step(): torch.cuda.is_available()\nstep()"
            env = ON_THE_DRIVER | self.installed("eager.py", eager)
            first = "import torch.cuda, eager\neager.step()\n"
            self.only(self.watch(*self.python(first), env=env))
            command = self.python(f"{first}print(torch.cuda.is_available())  # HERE")
            done = self.watch(*command, env=env)
            self.assert_here(self.warning(done, "found no GPU"))
            self.assertEqual(done.stdout, "False\n")

    def test_a_library_that_always_looks_gives_none(self):
        double = self.build("libxgboost.so", f"void train() {{ {ASKS} }}", *SHARED)
        self.only(self.watch(*self.python(f'ctypes.CDLL("{double}").train()'), env=ON_THE_DRIVER))
        asks = 'def banner(): ctypes.CDLL("libcuda.so.1").cuInit(0)'
        env = ON_THE_DRIVER | self.installed("lightning/trainer/setup.py", asks)
        command = self.python("from lightning.trainer.setup import banner\nbanner()")
        self.only(self.watch(*command, env=env))

    def test_a_gpu_that_another_process_gets_by_another_api_gives_none(self):
        app = shutil.move(self.program(ASKS, *SHARED), self.folder / "asks")
        for code in "void *it; hipMalloc(&it, 8);", "int count; hipGetDeviceCount(&count);":
            works = self.program(code, *self.hip_with_a_gpu())
            for command in [works], [GPUWHY, "run", "--", works]:
                self.only(self.watch("sh", "-c", '"$0" && "$@"', app, *command, env=ON_THE_DRIVER))

    @unittest.skipUnless(os.path.exists(os.environ["OCLGRIND_ICD"]), "not installed: Oclgrind")
    def test_a_cpu_that_is_chosen_though_another_platform_has_a_gpu_gives_none(self):
        code = """cl_platform_id all[2], plain = NULL; cl_device_id device; cl_uint count;
            clGetPlatformIDs(2, all, &count);
            for (int i = 0; i < count; i++)
                if (clGetDeviceIDs(all[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL)) plain = all[i];
            clGetDeviceIDs(plain, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
            if (plain && clCreateContext(NULL, 1, &device, NULL, NULL, NULL))
                printf("%d", count);"""
        shutil.copy(os.environ["OCL_ICD_VENDORS"], self.folder / "pocl.icd")
        (self.folder / "oclgrind.icd").write_text(os.environ["OCLGRIND_ICD"])
        done = self.watch(self.program(code, "-lOpenCL"), env={"OCL_ICD_VENDORS": str(self.folder)})
        self.assertEqual((done.stdout, done.records), ("2", []))

    def test_opencl_counts_once_a_cpu_takes_the_gpus_place(self):
        code = """cl_platform_id platform; cl_device_id device;
            if (clGetPlatformIDs(1, &platform, NULL)) return 0;
            clGetDeviceIDs(platform, atoi(argv[1]), 1, &device, NULL); /* HERE */
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
            if (argc > 2) clCreateContext(NULL, 1, &device, NULL, NULL, NULL);"""
        app, gpu, accelerator = self.program(code, "-lOpenCL"), "4", "8"
        self.assert_here(self.warning(self.watch(app, gpu, "use"), "CL_DEVICE_TYPE_GPU"))
        self.only(self.watch(app, gpu))
        self.only(self.watch(app, accelerator, "use"))
        (self.folder / "none").mkdir()
        self.warning(self.watch(app, env={"OCL_ICD_VENDORS": str(self.folder / "none")}), "none")


class Unseen(Loading):
    def line(self, done):
        self.only(done)
        [line] = done.stderr.splitlines()
        return line

    def test_a_static_library_is_named_only_if_the_program_fails(self):
        stand_in = """__attribute__((noinline)) curandStatus_t
            curandDestroyGenerator(curandGenerator_t it) {
                dlopen("libcuda.so.1", 1); return 101; }"""
        library = self.build("curand.o", stand_in, "-c", "-g0")
        for flags in [], ["-s"]:
            code = 'puts("curand"); return curandDestroyGenerator(NULL) && argc > 1;'
            app = self.program(code, library, *flags)
            self.assertRegex(self.line(self.watch(app, "fail")), "cuRAND .* statically. Link the")
            self.assertNotIn("cuRAND", self.line(self.watch(app)))

    def test_a_process_without_the_hook(self):
        app = self.program("usleep(200000); return 1;", "-lcurand")
        done = self.watch(app, env={"GPUWHY_LIBRARIES": "0"})
        self.assertRegex(self.line(done), "libcurand.* GPUWHY_LIBRARIES is 0. Change")
        done = self.watch("env", "-u", "LD_PRELOAD", app)
        self.assertRegex(self.line(done), "libcurand.* without gpuwhy's LD_PRELOAD. Pass it on")
        done = self.watch("false", env={"GPUWHY_LIBRARIES": "0"})
        self.assertEqual(self.line(done), "gpuwhy: saw no OpenCL or CUDA call.")

    def test_a_library_that_is_only_loaded_has_made_no_call(self):
        self.assertIn("saw no", self.line(self.watch(self.program("", "-lnvrtc"))))


if __name__ == "__main__":
    unittest.main()
