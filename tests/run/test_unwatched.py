"""What `gpuwhy run` says where no driver started its hook. unwatched/ has the doubles."""

import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from watching import GPUWHY, HERE, SUBJECT, Watching

BUILT = Path(tempfile.mkdtemp()).resolve()
PROGRAM, OLD_PROGRAM = BUILT / "program", BUILT / "old/program"
KERNEL = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
FAILS = ("--error-exitcode", "9")


def build(output, source, *flags):
    """`source` is a file in unwatched/, or else the code itself."""
    (BUILT / output).parent.mkdir(exist_ok=True)
    code = (HERE / "unwatched" / source).read_text() if source.endswith(".c") else source
    kind = ["-shared", "-fPIC", f"-Wl,-soname,{Path(output).name}"] if ".so" in output else []
    command = ["cc", "-w", "-DCL_TARGET_OPENCL_VERSION=300", *kind, "-rdynamic", "-o", output]
    command += ["-xc", "-", "-xnone", "-Wl,--no-as-needed", *flags, "-ldl"]
    subprocess.run(command, input=code, text=True, cwd=BUILT, check=True)
    return BUILT / output


def needing(library):
    return library, f"-Wl,-rpath,{Path(BUILT, library).parent}"


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, BUILT)
    (BUILT / "versions").write_text("OLD { base_old; }; NEW { base_new; } OLD;")
    (BUILT / "old_versions").write_text("OLD { base_old; };")
    build("old/libbase.so", "base.c", "-Wl,--version-script=old_versions")
    build("new/libbase.so", "base.c", "-DNEWER", "-Wl,--version-script=versions")
    build("libplain.so", "driver.c")
    build("libpicky.so", "driver.c", "-DNEWER", *needing("new/libbase.so"))
    build("libdated.so", "driver.c", *needing("old/libbase.so"))
    for kind in ("NONE", "DROPS", "STARTS"):
        build(f"{kind}/libOpenCL.so.1", "loader.c", f"-D{kind}")
    # It binds no symbol versions, and so takes any loader.
    build("program", "program.c", "NONE/libOpenCL.so.1")
    build("old/program", "program.c", "NONE/libOpenCL.so.1", *needing("old/libbase.so"))
    build("libprogram.so", "program.c", "NONE/libOpenCL.so.1", "-Dmain=act")


def python_that(*actions, then="", first=""):
    words = [b"", *map(str.encode, actions)]
    script = f"""import ctypes; {first}
status = ctypes.CDLL("{BUILT}/libprogram.so").act({len(words)}, (ctypes.c_char_p * 9)(*{words}))
{then}
exit(status)"""
    return sys.executable, "-c", script


class WithDoubles(Watching):
    def on(self, drivers, *command, loader=None, env=None, **options):
        vendors = Path(tempfile.mkdtemp(dir=self.folder))
        for name in drivers.split():
            (vendors / f"{name}.icd").write_text(f"{BUILT}/lib{name}.so")
        env = {"OCL_ICD_VENDORS": str(vendors), **(env or {})}
        if loader:
            env["LD_LIBRARY_PATH"] = str(BUILT / loader)
        return self.watch(*command, env=env, **options)

    def only(self, done, rule, severity=None):
        found = [(it.get("rule"), it.get("facts", {}).get("severity")) for it in done.records]
        self.assertEqual(found, [(rule, severity)], done.stderr)
        return done.records[0]

    def assert_as_the_doctor(self, record, env):
        """The doctor's record, with a last reason that ties it to the process."""
        printed = self.gpuwhy("doctor", "--json", env=env).stdout.splitlines()
        [doctors] = [it for it in map(json.loads, printed) if it["rule"] == record["rule"]]
        if record["rule"] == "opencl-icd-broken":  # run gives the status that the program got
            [status] = self.gpuwhy("explain", "--json", "opencl", "-1001").stdout.splitlines()
            doctors |= {key: json.loads(status)[key] for key in ("api", "code", "what")}
        for key in ("api", "code", "what", "fix"):
            self.assertEqual(record[key], doctors[key])
        reason, need = record["why"].split("; process ")
        self.assertEqual(reason, doctors["why"])
        self.assertIn("nothing shows whether it failed for this", need)

    def assert_no_cause(self, done):
        self.assertEqual(done.records, [], done.stderr)
        self.assertNotIn("cause", done.stderr)


class NoCause(WithDoubles):
    def test_it_says_when_it_saw_no_gpu_call(self):
        done = self.watch("true")
        self.assertEqual((done.returncode, done.records), (0, []))
        self.assertEqual(done.stderr, "gpuwhy: saw no OpenCL or CUDA call.\n")

    def test_a_failing_script_is_told_nothing_about_drivers(self):
        script = self.folder / "script"
        script.write_text("#!/bin/sh\n# libcuda.so libOpenCL.so clGetPlatformIDs\nexit 1\n")
        script.chmod(0o755)
        for command in ([script], [sys.executable, "-c", "1/0"]):
            done = self.on("", *command)
            self.assertEqual((done.returncode, done.records), (1, []))
            self.assertNotIn("driver", done.stderr)

    def test_python_that_loaded_opencl_and_failed_is_pointed_to_the_doctor(self):
        done = self.on("", *python_that("1", "seen", then="raise ValueError"))
        self.assert_no_cause(done)
        self.assertIn("gpuwhy doctor", done.stderr)

    def test_a_library_that_is_linked_and_not_called_is_no_need(self):
        for library in ("-lOpenCL", BUILT / "libprogram.so"):
            program = build("idle", "int main() { return 1; }", *needing(library))
            self.assert_no_cause(self.on("", program))

    def test_a_usage_error_comes_before_any_driver(self):
        self.assert_no_cause(self.on("", PROGRAM, "fail"))
        self.assert_no_cause(self.on("picky", OLD_PROGRAM, "fail"))
        self.assert_no_cause(self.on("", PROGRAM, "fail", loader="STARTS"))

    def test_death_by_a_signal_is_not_blamed_on_a_driver(self):
        done = self.on("", PROGRAM, "1", "abort")
        self.assertEqual(done.returncode, -signal.SIGABRT)
        self.assert_no_cause(done)

    def test_a_failure_that_the_script_handled_is_no_error(self):
        self.assert_no_cause(self.on("", "sh", "-c", '"$0" 1 seen || true', PROGRAM))


class NoPlatform(WithDoubles):
    def test_a_missing_platform_is_diagnosed_when_the_program_fails(self):
        done = self.on("", SUBJECT)
        self.assertEqual(done.returncode, 1)
        self.assertIn(
            "needs OpenCL; nothing shows whether", self.only(done, "opencl-no-icd")["why"]
        )

    def test_a_driver_that_loads_nowhere_has_the_loaders_error(self):
        record = self.only(self.on("gone lost", PROGRAM, "1"), "opencl-icd-broken")
        self.assertIn("unset OCL_ICD_VENDORS", record["fix"])
        why = record["why"]
        self.assertRegex(why, "gone.icd names .*libgone.so: cannot open")
        self.assertRegex(why, "lost.icd names .*liblost.so: cannot open")

    def test_the_record_is_the_doctors(self):
        vendors = self.folder / "vendors"
        vendors.mkdir()
        env = {"OCL_ICD_VENDORS": str(vendors), "NO_PLATFORM": "1"}
        for driver, rule in (
            (None, "opencl-no-icd"),
            ("gone", "opencl-icd-broken"),
            ("plain", "opencl-no-platform"),
        ):
            if driver:
                (vendors / "one.icd").write_text(f"{BUILT}/lib{driver}.so")
            self.assert_as_the_doctor(self.only(self.watch(PROGRAM, "1", env=env), rule), env)

    def test_a_loader_that_passes_over_the_systems_drivers_is_named(self):
        done = self.on("", PROGRAM, "1", loader="NONE", env={"OCL_ICD_VENDORS": ""})
        why = self.only(done, "opencl-loader-misses-icd")["why"]
        self.assertIn(f"the loader {BUILT}/NONE/libOpenCL.so.1 does not read", why)

    @unittest.skipIf(KERNEL < (6, 15), "the kernel does not tell how a script's child ended")
    def test_a_child_is_judged_by_its_own_environment(self):
        script = 'mkdir none; OCL_ICD_VENDORS=none "$0" 1 seen; exit 1'
        done = self.on("plain", "sh", "-c", script, PROGRAM)
        self.assertIn('OCL_ICD_VENDORS is "none"', self.only(done, "opencl-no-icd")["why"])


class NoCudaDriver(WithDoubles):
    CALLS = "int cuInit(int); int main() { return cuInit(0) != 0; }"

    def stub(self):
        return needing(build("stub/libcuda.so.1", "int cuInit(int flags) { return 34; }"))

    def nvcc(self, code, *flags):
        if not shutil.which("nvcc"):
            self.skipTest("not installed: nvcc")
        (self.folder / "a.cu").write_text(code)
        subprocess.run(["nvcc", "a.cu", *flags], cwd=self.folder, check=True)
        (self.folder / "libcuda.so.1").write_text("so that no driver loads")
        return self.watch("./a.out", env={"LD_LIBRARY_PATH": str(self.folder)})

    def test_the_stub_that_the_program_called_is_named(self):
        done = self.watch(build("calls", self.CALLS, *self.stub()))
        record = self.only(done, "cuda-stub-library")
        self.assertIn(str(BUILT / "stub"), record["why"])
        self.assertIn("rpath", record["fix"])

    def test_without_the_hook_on_libraries_the_record_is_the_doctors(self):
        code = "int cuInit(int); int main() { usleep(200000); return cuInit(0) != 0; }"
        program = build("calls", code, self.stub()[0])
        for env in {"LD_LIBRARY_PATH": str(BUILT / "stub")}, {"LD_PRELOAD": str(self.stub()[0])}:
            done = self.watch(program, env=env | {"GPUWHY_LIBRARIES": "0"})
            self.assert_as_the_doctor(self.only(done, "cuda-stub-library"), env)

    def test_a_program_that_lacks_another_library_never_started(self):
        lost = build("lost/liblost.so", "")
        done = self.watch(build("calls", self.CALLS, *self.stub(), lost))
        self.assertEqual(done.returncode, 127)
        self.assert_no_cause(done)

    def test_being_built_by_nvcc_is_no_need(self):
        self.assert_no_cause(self.nvcc("int main() { return 1; }"))

    def test_a_call_of_the_static_runtime_is_a_need(self):
        done = self.nvcc("int main() { return cudaFree(0) != 0; }")
        self.only(done, "cuda-driver-broken")

    def test_a_kernel_is_a_need_even_without_symbols(self):
        done = self.nvcc(
            "__global__ void k() {} int main() { k<<<1, 1>>>(); return 1; }", "-Xlinker=-s"
        )
        self.only(done, "cuda-driver-broken")


class NotWatched(WithDoubles):
    def warning(self, done, reason):
        self.assertEqual(done.returncode, 9, done.stderr)
        record = self.only(done, "opencl-not-watched", "warning")
        self.assertIn(reason, record["why"])
        return record

    def test_a_loader_without_layers_is_named(self):
        for command in (
            (PROGRAM, "1", "seen"),
            ("sh", "-c", '"$0" 1 seen; true', PROGRAM),
            python_that("1", "seen"),
        ):
            done = self.on("plain", *command, loader="NONE", flags=FAILS)
            record = self.warning(done, "no support for layers")
            self.assertIn(f"through {BUILT}/NONE/libOpenCL.so.1", record["why"])
            self.assertRegex(record["why"], r"process \d+ \(.*/(program|python[\d.]*)\)")
            self.assertIn("ocl-icd", record["fix"])

    def test_a_loader_that_drops_the_layer(self):
        done = self.on("plain", PROGRAM, "1", "seen", loader="DROPS", flags=FAILS)
        self.warning(done, "does not accept")

    def test_a_cleared_environment_counts_though_another_process_was_watched(self):
        for name in ("OPENCL_LAYERS", "GPUWHY_WATCH"):
            script = f'"$0" 1; env -u {name} "$0" 1 seen; "$0" 1'
            done = self.on("plain", "sh", "-c", script, PROGRAM, flags=FAILS)
            self.warning(done, f"without gpuwhy's value of {name}")

    def test_a_variable_that_the_program_clears_itself(self):
        done = self.on("plain", PROGRAM, "clear", "1", "seen", flags=FAILS)
        self.warning(done, "changed OPENCL_LAYERS as it ran")

    def test_a_driver_that_is_linked_directly(self):
        program = build("direct", "program.c", *needing("libplain.so"))
        self.warning(self.on("", program, "1", flags=FAILS), "linked or preloaded")

    def test_a_watcher_without_the_layer(self):
        watcher = Path(self.watch("printenv", "OPENCL_LAYERS").stdout.strip())
        command = self.folder / "bin/gpuwhy"
        copy = command.parent / os.path.relpath(watcher, Path(GPUWHY).resolve().parent)
        command.parent.mkdir()
        copy.parent.mkdir(parents=True)
        shutil.copy(GPUWHY, command)
        shutil.copy(build("libnolayer.so", ""), copy)
        done = self.on("plain", "env", "-u", "OPENCL_LAYERS", command, "run", PROGRAM, "1", "seen")
        self.assertIn(
            "built with -DGPUWHY_OPENCL=OFF",
            self.only(done, "opencl-not-watched", "warning")["why"],
        )

    def test_it_is_kept_among_many_other_processes(self):
        script = '"$0" 1 seen; for i in $(seq 600); do sleep 0.3 & done; wait'
        done = self.on("plain", "sh", "-c", script, PROGRAM, loader="NONE", flags=FAILS)
        self.warning(done, "no support for layers")

    def test_a_run_within_the_run_reports_for_itself(self):
        done = self.on("plain", GPUWHY, "run", PROGRAM, "1", "seen", loader="NONE", flags=FAILS)
        self.assertEqual(self.warning(done, "no support for layers")["count"], 1)
        self.assertEqual(done.stderr.count("  why:"), 1)

    def test_a_name_cannot_act_on_the_terminal(self):
        program = shutil.copy(PROGRAM, self.folder / "a\033[2Jb")
        done = self.on("plain", program, "1", "seen", loader="NONE", flags=FAILS)
        self.warning(done, "a\033[2Jb")
        self.assertNotIn("\033", done.stderr)

    def test_cudas_driver_without_the_injection(self):
        driver = build("stub/libcuda.so.1", "int cuInit(int flags) { return 34; }")
        command = python_that("seen", first=f"ctypes.CDLL('{driver}')")
        self.assertEqual(self.on("", *command).records, [])
        done = self.on("", "env", "-u", "CUDA_INJECTION64_PATH", *command)
        self.assertIn(str(driver), self.only(done, "cuda-not-watched", "warning")["why"])

    def test_a_loader_that_was_never_called_gets_no_record(self):
        self.assertEqual(self.on("plain", PROGRAM, "seen", loader="NONE").records, [])

    def test_a_driver_without_a_platform_leaves_nothing_to_watch(self):
        done = self.on("plain", PROGRAM, "0", "seen", loader="NONE", env={"NO_PLATFORM": "1"})
        self.assertEqual(done.records, [])

    def test_a_process_that_dies_before_the_layer_loads_gets_no_warning(self):
        for layers in ("", os.environ["OTHER_LAYER"]):
            env = {"DIES_WHILE_LOADING": "1", "OPENCL_LAYERS": layers}
            done = self.on("plain", PROGRAM, "1", env=env)
            self.assertEqual((done.returncode, done.records), (-signal.SIGKILL, []))

    def test_a_correct_watched_program_gets_no_word_and_no_probe(self):
        counter = "int creat(), getpid(); __attribute__((constructor)) void note() {"
        counter += 'char name[32]; sprintf(name, "loaded-%d", getpid()); creat(name, 0600); }'
        build(
            "libcounted.so",
            "driver.c",
            *needing(build("libcounter.so", f"#include <stdio.h>\n{counter}")),
        )
        done = self.on("counted", "sh", "-c", '"$0" seen; "$0" 1 fork; true', PROGRAM)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(len(list(self.folder.glob("loaded-*"))), 1)


class DriverConflict(WithDoubles):
    def conflict(self, done, severity=None):
        record = self.only(done, "opencl-driver-conflict", severity)
        self.assertIn(f"{BUILT}/old/libbase.so: version `NEW' not found", record["why"])
        self.assertEqual("needs OpenCL" in record["why"], not severity)
        return record

    def test_it_has_the_loaders_error_and_a_fix_that_works(self):
        self.assertEqual(self.on("picky", PROGRAM, "1").returncode, 0)
        fix = self.conflict(self.on("picky", OLD_PROGRAM, "1"))["fix"]
        env = {"LD_PRELOAD": re.search("LD_PRELOAD=([^,]+)", fix)[1]}
        done = self.on("picky", OLD_PROGRAM, "1", env=env)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_under_a_loader_that_starts_the_layer_without_a_platform(self):
        self.conflict(self.on("picky", OLD_PROGRAM, "1", loader="STARTS"))

    def test_beside_a_driver_that_works(self):
        self.conflict(self.on("plain picky", OLD_PROGRAM, "2"), "warning")
        self.assertEqual(self.on("plain picky", OLD_PROGRAM, "1").stderr, "")

    def test_one_driver_may_spoil_the_next(self):
        self.conflict(self.on("dated picky", PROGRAM, "2", loader="STARTS"), "warning")

    def test_python_may_have_failed_for_another_reason(self):
        first = f"ctypes.CDLL('{BUILT}/old/libbase.so')"
        self.conflict(self.on("picky", *python_that("1", "seen", first=first)), "warning")
        self.assert_no_cause(self.on("picky", *python_that("fail", "seen", first=first)))

    def test_a_library_without_versions_lacks_a_symbol(self):
        build("bare/libbase.so", "base.c")
        build("full/libbase.so", "base.c", "-DNEWER")
        build("libeager.so", "driver.c", "-DNEWER", "-Wl,-z,now", *needing("full/libbase.so"))
        program = build("bare/program", "program.c", "-lOpenCL", *needing("bare/libbase.so"))
        record = self.only(self.on("eager", program, "1"), "opencl-driver-conflict")
        self.assertIn("undefined symbol: base_new", record["why"])


if __name__ == "__main__":
    unittest.main()
