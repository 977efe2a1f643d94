"""The programs and commands in the manual work as it shows them.

A fence whose first line is a comment with a file's name is a whole file. One of C or C++ is built
against the installed tree and run, and a `text` fence right after it is what it prints. A fence
that starts with `$ ` holds gpuwhy commands and what they print. In both, `...` stands for any
text, and line breaks do not count. test_pages.py checks what needs nothing to be run.
"""

import os
import re
import shutil
import subprocess
import unittest

from installed import CC, CXX, ROOT, STRICT, Installed, run
from manual import BLOCKS, PAGES, fits

PROGRAMS = [block for block in BLOCKS if block.file and block.language in ("c", "cpp")]
COMMANDS = [
    part.partition("\n")[::2]
    for block in BLOCKS
    if block.language == "console"
    for part in re.split(r"(?m)^\$ ", block.text)[1:]
]
OPENCL = ("-DCL_TARGET_OPENCL_VERSION=300", "-lOpenCL")
TRACEBACK = """Traceback (most recent call last):
  File "train.py", line 41, in <module>
    loss.backward()
RuntimeError: CUDA error: an illegal memory access was encountered
"""


def telling_header(source):
    headers = ('"gpuwhy_core.h"', "<CL/cl.h>", "<cuda_runtime_api.h>", "<gpuwhy/kernel.h>")
    return next((header for header in headers if f"#include {header}" in source), None)


def fences(page, language):
    found = [it.text for it in BLOCKS if (it.page, it.language) == (f"docs/{page}", language)]
    assert found, f"{page} has no `{language}` fence"
    return found


class Docs(Installed):
    def setUp(self):
        super().setUp()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        for block in BLOCKS:
            if block.file:
                (self.folder / block.file).write_text(block.text)

    def shell(self, script, **variables):
        variables["PATH"] = f"{self.prefix / 'bin'}:{os.environ['PATH']}"
        variables["PKG_CONFIG_PATH"] = str(self.libdir / "pkgconfig")
        return subprocess.run(
            ["sh", "-ec", script],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.folder,
            env=os.environ | variables,
        )

    def assert_shows(self, printed, shown):
        if not fits(printed, shown):
            self.fail(f"the manual shows:\n{shown}\nbut it prints:\n{printed}")

    def check_programs(self, header, *flags):
        chosen = [program for program in PROGRAMS if telling_header(program.text) == header]
        self.assertTrue(chosen)
        for program in chosen:
            with self.subTest(program.file):
                (self.folder / program.file).write_text(program.text)
                compiler = (CXX, "-std=c++17") if program.language == "cpp" else (CC, "-std=c11")
                run(*compiler, *STRICT, program.file, *flags, cwd=self.folder)
                printed = run("./a.out", cwd=self.folder)
                if program.output:
                    self.assert_shows(printed, program.output)

    def check_commands(self, pattern):
        chosen = [(command, shown) for command, shown in COMMANDS if re.match(pattern, command)]
        self.assertTrue(chosen)
        for command, shown in chosen:
            with self.subTest(command):
                self.assert_shows(self.shell(command).stdout, shown)


class Plain(Docs):
    def test_programs_without_a_vendor(self):
        self.check_programs(None, *self.shared_flags())

    def test_programs_on_the_two_file_core(self):
        shutil.copytree(self.prefix / "share/gpuwhy/core", self.folder, dirs_exist_ok=True)
        self.check_programs('"gpuwhy_core.h"', "gpuwhy_core.c", "-pthread")

    def test_commands(self):
        self.check_commands(r"gpuwhy (?!run |sweep )")

    def test_each_query_in_the_table_of_explain_finds_something(self):
        (self.folder / "traceback.txt").write_text(TRACEBACK)
        rows = "".join(re.findall(r"(?m)^\|.*", PAGES["docs/explain.md"]))
        commands = re.findall(r"`(gpuwhy [^`]+)`", rows)
        self.assertIn("gpuwhy 700", commands)
        for command in commands:
            with self.subTest(command):
                done = self.shell(command)
                self.assertEqual(done.returncode, 0, done.stdout)


class OpenCL(Docs):
    def test_programs(self):
        self.check_programs("<CL/cl.h>", *self.shared_flags(), *OPENCL)

    def test_programs_with_kernels(self):
        self.check_programs("<gpuwhy/kernel.h>", *self.shared_flags())

    def test_the_guides_compiler_line(self):
        for script in fences("guide.md", "sh"):
            done = self.shell(script)
            self.assertEqual(done.returncode, 0, done.stdout)


class Watched(Docs):
    def test_commands(self):
        for name in "blur", "overrun":
            run(CC, "-g", f"examples/{name}.c", "-o", name, *OPENCL, cwd=self.folder)
        self.check_commands(r"gpuwhy (run|sweep) ")

    def test_the_recipe_for_ci(self):
        run(CC, "examples/blur.c", "-o", "app", *OPENCL, cwd=self.folder)
        (script,) = fences("run.md", "sh")
        self.assertEqual(self.shell(script).returncode, 1)
        self.assertIn('"rule":"launch-divisibility"', (self.folder / "gpu.jsonl").read_text())

    def test_the_recipes_for_failing_calls(self):
        run(CC, "examples/every_device.c", "-o", "app", *self.shared_flags(), cwd=self.folder)
        mpirun_double = 'mpirun() { shift 2; OMPI_COMM_WORLD_RANK=0 "$@"; }\n'
        ranks = [script for script in fences("scan.md", "sh") if script.startswith("mpirun -n")]
        self.assertTrue(ranks)
        for script in fences("injection.md", "sh") + ranks:
            with self.subTest(script):
                done = self.shell(mpirun_double + script, POCL_DEVICES="pthread basic")
                self.assertIn(done.returncode, (0, 1), done.stdout)
                status = re.search(r"#\d+=(\w+)", script)
                wanted = f"failed: {status[1]}" if status else "GPU failure|Only warnings"
                self.assertRegex(done.stdout, wanted)


class Cuda(Docs):
    def test_programs(self):
        library = os.environ["CUDART_LIBRARY"]
        flags = ("-isystem", os.environ["CUDART_INCLUDE"], f"-Wl,-rpath,{os.path.dirname(library)}")
        self.check_programs("<cuda_runtime_api.h>", *self.shared_flags(), library, *flags)


class Driver(Docs):
    def test_the_doctor_on_the_stub(self):
        """The lines before the record describe the machine, so only their labels are compared."""
        stubs = self.folder / "stubs"
        stubs.mkdir()
        (stubs / "libcuda.so.1").symlink_to(os.environ["STUB"])
        ((command, shown),) = [it for it in COMMANDS if it[0].endswith("/stubs gpuwhy doctor")]
        printed = self.shell(command.replace("/opt/stubs", str(stubs))).stdout
        machine, _, record = shown.partition("error: ")
        for label in re.findall(r"(?m)^\w+ ", machine):
            self.assertRegex(printed, f"(?m)^{label}")
        record = re.sub(r"/\S+libcuda\.so|/opt/stubs|Found 1 error\.", "...", record)
        self.assert_shows(printed, f"... error: {record}")

    def test_the_record_from_the_drivers_log(self):
        driver = os.environ["DRIVER"]
        shutil.copy(ROOT / "tests/watch/cuda/driver_api.c", self.folder)
        flags = ("-isystem", os.environ["CUDA_INCLUDE"], driver, "-pthread")
        run(CC, "-g", "driver_api.c", *flags, cwd=self.folder)
        variables = {"LD_LIBRARY_PATH": os.path.dirname(driver), "CUDA_VISIBLE_DEVICES": ""}
        printed = self.shell("gpuwhy run -- ./a.out wrongly", **variables).stdout
        (shown,) = [it.text for it in BLOCKS if it.text.startswith("error: cuDriverGetVersion")]
        self.assert_shows(printed, f"... {shown} ...")


if __name__ == "__main__":
    unittest.main()
