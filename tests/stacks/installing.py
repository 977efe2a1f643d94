"""Installs the newest release of a stack under .deps/stacks, and prints its versions."""

import fcntl
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / ".deps/stacks"


def announce(name, versions, packages):
    names = [package.partition("=")[0] for package in packages]
    print(f"installed {name}:", ", ".join(f"{it} {versions[it]}" for it in names), flush=True)


def from_pip(name, *packages):
    """Returns the Python of a virtual environment that has them."""
    python = FOLDER / name / "bin/python"
    pip = [python, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / f"{name}.lock").open("w") as lock:  # two tests may share an environment
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (FOLDER / name / "bin/pip").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", FOLDER / name], check=True)
        install = ["install", "--quiet", "--upgrade", "--no-compile"]
        subprocess.run([*pip, *install, *packages], check=True)
    listed = json.loads(subprocess.check_output([*pip, "list", "--format=json"]))
    announce(name, {it["name"].lower(): it["version"] for it in listed}, packages)
    return python


def pip_in(prefix, *arguments):
    """Runs the pip of a virtual environment, which may be a copy."""
    pip = [prefix / "bin/python", "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, *arguments], check=True)


def linked_copy(prefix, copy):
    """A copy of a virtual environment that takes no room. Unlink a file before changing it."""
    subprocess.run(["cp", "--archive", "--link", prefix, copy], check=True)
    for script in copy.glob("bin/pip*"):  # each would change the original
        script.unlink()
    return copy


def from_conda_forge(name, *packages, options=()):
    """Returns a prefix that has them. It is made afresh, from micromamba's cache where it can."""
    if not shutil.which("micromamba"):
        raise RuntimeError(f"micromamba is needed to install {' '.join(packages)}")
    prefix = FOLDER / name
    shutil.rmtree(prefix, ignore_errors=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--no-pyc", "--prefix", prefix, *options]
    subprocess.run([*create, "--override-channels", "-c", "conda-forge", *packages], check=True)
    listed = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    announce(name, {it["name"]: it["version"] for it in listed}, packages)
    return prefix


def nvidias_driver(stack):
    """The folder of NVIDIA's real user-space driver. Stacks run at once, so each has its own."""
    prefix = from_conda_forge(f"nvidia-for-{stack}", "cuda-compat-impl", options=["--no-deps"])
    return prefix / "cuda-compat"


def cuda_major_of(pytorch):
    [version] = pytorch.glob("lib/*/site-packages/torch/version.py")
    return int(re.search(r"^cuda\b.*= '(\d+)", version.read_text(), re.MULTILINE)[1])
