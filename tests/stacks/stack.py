"""What every stack's tests ask: a mistake gets its record, and a correct program gets nothing."""

import ctypes
import os
import re
import subprocess
import tempfile
import textwrap
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from watching import Watching

BUILD = Path(os.environ["BUILD_DIR"])


def share_bytecode():
    """For setUpModule. Otherwise every run would compile the stack's sources again."""
    cache = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    os.environ |= {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}


def has_a_driver():
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


def marked_line(source):
    [line] = [n for n, text in enumerate(source.read_text().splitlines(), 1) if "MISTAKE" in text]
    return line


class Stack(Watching):
    variables = {}  # what selects the stack
    rule = None  # the reason why it has no GPU
    notice = ""  # the pattern of a line that gpuwhy may add to any run

    def script(self, *parts):
        path = self.folder / "app.py"
        path.write_text("".join(map(textwrap.dedent, parts)))
        return path

    def both_ways(self, *command, **variables):
        """Returns the watched run, which must have printed and ended as one that is not watched."""

        def environment(side):
            return {"XDG_CACHE_HOME": str(self.folder / side), **self.variables, **variables}

        with ThreadPoolExecutor() as pool:
            watched = pool.submit(self.watch, *command, env=environment("watched"))
            alone = subprocess.run(
                command,
                capture_output=True,
                text=True,
                timeout=120,
                cwd=self.folder,
                env=os.environ | environment("alone"),
            )
        done = watched.result()
        self.assertEqual(
            (done.returncode, done.stdout), (alone.returncode, alone.stdout), done.stderr
        )
        done.stderr_alone = alone.stderr
        return done

    def assert_explained(self, done, rule, source):
        """One record, at the line of the source that says MISTAKE. Returns it."""
        found = [
            (it.get("rule"), Path(it.get("file", "")).name, it.get("line")) for it in done.records
        ]
        self.assertEqual(found, [(rule, source.name, marked_line(source))], done.stderr)
        return done.records[0]

    def assert_fell_back(self, done, output, source):
        """One warning at that line, after all that the program prints by itself."""
        self.assertEqual((done.returncode, done.stdout), (0, output), done.stderr)
        facts = self.assert_explained(done, "fell-back-to-cpu", source)["facts"]
        self.assertEqual((facts["severity"], facts["search_rule"]), ("warning", self.rule))
        own, _ = re.split(r"(?m)^warning: .*JOB_CPU_ONLY.*", done.stderr)
        self.assertEqual(own, done.stderr_alone)

    def assert_silent(self, done, output):
        self.assertEqual((done.returncode, done.stdout), (0, output), done.stderr)
        self.assertEqual(done.records, [])
        self.assertEqual(re.sub(self.notice, "", done.stderr), done.stderr_alone)

    def assert_not_blamed(self, done, exception):
        """The program died of an exception that has nothing to do with a GPU."""
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(exception, done.stderr)
        others = [it for it in done.records if it["rule"] != "fell-back-to-cpu"]
        self.assertEqual(others, [], done.stderr)
        text = re.sub(r"(?m)^warning: .*JOB_CPU_ONLY.*\n(  .*\n)+", "", done.stderr)
        advice = re.compile(r"driver|likely cause|fix:", re.IGNORECASE)
        self.assertEqual(
            advice.findall(re.sub(self.notice, "", text)),
            advice.findall(done.stderr_alone),
            done.stderr,
        )
