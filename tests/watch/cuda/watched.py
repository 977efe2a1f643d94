"""Runs one of the programs in $PROGRAMS under the command that $GPUWHY names."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

PROGRAMS = Path(os.environ["PROGRAMS"])


class Watched:
    def __init__(self, program, *arguments, flags=(), **variables):
        self.command = [PROGRAMS / program, *arguments]
        self.options = {"capture_output": True, "text": True, "env": os.environ | variables}
        with tempfile.NamedTemporaryFile("r") as report:
            command = [os.environ["GPUWHY"], "run", "--report", report.name, *flags, "--"]
            self.done = subprocess.run(command + self.command, timeout=60, **self.options)
            records = [json.loads(line) for line in report]
        # Without a GPU, nearly every program has this one.
        self.fallbacks = [it for it in records if it.get("rule") == "fell-back-to-cpu"]
        self.records = [it for it in records if it not in self.fallbacks]
        self.lines = [int(line) for line in self.done.stdout.splitlines() if line.isdigit()]

    def only_record(self):
        if len(self.records) != 1:
            raise AssertionError(f"expected one record:\n{self.done.stderr}")
        return self.records[0]

    def unwatched(self):
        return subprocess.run(self.command, timeout=60, **self.options)
