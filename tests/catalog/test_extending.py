"""Makes the edits of docs/extending.md in a copy of the project, and tries its command."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EDITS = re.findall(
    r"```toml\n# Add to (\S+)\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL
)
SPELLING, FAILURE, CALL = (tomllib.loads(text) for _, text in EDITS)
BEFORE = os.environ["GPUWHY"]
PROGRAM = """
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_gl.h>
int main(void) {
    cl_uint count;
    clGetPlatformIDs(0, NULL, &count);
    return clGetGLObjectInfo(NULL, NULL, NULL) != CL_SUCCESS;
}
"""


def succeed(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def records(*command, given=""):
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


class OneEdit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.copy = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name in ("catalog", "cmake", "docs", "include", "man", "src", "tools"):
            shutil.copytree(ROOT / name, cls.copy / name)
        for name in ("CMakeLists.txt", "LICENSE"):
            shutil.copy(ROOT / name, cls.copy)
        for name, text in EDITS:
            with (cls.copy / name).open("a") as file:
                file.write("\n" + text)
        cmake, build = os.environ["CMAKE"], cls.copy / "build"
        succeed(sys.executable, "-B", cls.copy / "tools/generate_tables.py")
        options = ("-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF", "-DGPUWHY_INSTALL=OFF")
        succeed(cmake, "-S", cls.copy, "-B", build, "-DGPUWHY_WERROR=ON", *options)
        succeed(cmake, "--build", build, "--target", "gpuwhy_command", "--parallel", "2")
        cls.after = build / "bin/gpuwhy"

    def read(self, line):
        """Return the one record that both commands give, where before scan gave none."""
        self.assertEqual(records(BEFORE, "scan", "--json", "-", given=line), [])
        (scanned,) = records(self.after, "scan", "--json", "-", given=line)
        (explained,) = records(self.after, "explain", "--json", line)
        for key in ("name", "rule", "fix"):
            self.assertEqual(scanned.get(key), explained.get(key))
        return scanned

    def test_a_spelling(self):
        (row,) = SPELLING["spelling"]
        self.assertEqual(self.read(row["example"])["name"], row["status"])

    def test_a_failure_without_a_status(self):
        (row,) = FAILURE["spelling"]
        (explained,) = records(self.after, "explain", "--json", row["rule"])
        for record in (self.read(row["example"]), explained):
            found = [record[key] for key in ("api", "name", "rule", "fix")]
            self.assertEqual(found, ["job", row["status"], row["rule"], row["fix"]])
        self.assertIn(row["meaning"], (self.copy / "docs/rules.md").read_text())

    def test_a_watched_call(self):
        (call,) = CALL
        source, program = self.copy / "program.c", self.copy / "program"
        source.write_text(PROGRAM)
        succeed(os.environ["CC"], "-g", source, "-o", program, "-lOpenCL")

        def watch(command, *flags):
            report = self.copy / "report.jsonl"
            report.unlink(missing_ok=True)
            records(command, "run", "--report", report, *flags, "--", program)
            found = [json.loads(line) for line in report.read_text().splitlines()]
            return [(it["call"], it["name"], it["rule"], it["line"]) for it in found]

        self.assertEqual(watch(BEFORE), [])
        self.assertEqual(watch(self.after), [(call, "CL_INVALID_MEM_OBJECT", "handle-null", 7)])
        self.assertEqual(
            watch(self.after, "--fail", f"{call}=CL_INVALID_GL_OBJECT"),
            [(call, "CL_INVALID_GL_OBJECT", "injected", 7)],
        )


if __name__ == "__main__":
    unittest.main()
