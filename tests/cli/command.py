"""Runs the command that $GPUWHY names."""

import json
import os
import subprocess
from pathlib import Path

GPUWHY = os.environ["GPUWHY"]
ROOT = Path(__file__).resolve().parents[2]


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run([GPUWHY, *arguments], encoding="utf-8", timeout=60, **options)


def output(*arguments):
    """Return what a run prints, which must succeed and complain of nothing."""
    done = run(*arguments)
    if done.returncode != 0 or done.stderr:
        raise AssertionError(f"{arguments} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def records(*arguments):
    return [json.loads(line) for line in output(*arguments).splitlines()]


def statuses(*arguments):
    return [(record["api"], record["code"]) for record in records(*arguments)]
