"""What `gpuwhy run` adds to a library's calls, to `import torch`, and to a process's start."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median

TORCH = Path(__file__).resolve().parents[1] / ".deps/stacks/pytorch/bin/python"
PASSING = ("curandSetGeneratorOffset", "curandGenerateUniform, 4 numbers")
IMPORT = """import time
start = time.perf_counter()
import torch
print("import", time.perf_counter() - start, sep="\\t")"""
STARTS = """import os, time
def start():
    before = time.perf_counter()
    os.waitpid(os.posix_spawn("/bin/true", ["true"], os.environ), 0)
    return time.perf_counter() - before
print("start", min(start() for _ in range(500)), sep="\\t")"""
Figures = list[dict[str, float]]


def figures_of(command: list[str]) -> dict[str, float]:
    printed = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    return {name: float(it) for name, it in (line.split("\t") for line in printed.splitlines())}


def compare(build: Path, pairs: int, *command: str) -> tuple[Figures, Figures]:
    """Return the figures of each run alone, and of each watched one. They take turns."""
    commands = [*command], [f"{build}/bin/gpuwhy", "run", "--", *command]
    sides: tuple[Figures, Figures] = [], []
    for turn in range(pairs):
        for side in turn % 2, 1 - turn % 2:
            sides[side].append(figures_of(commands[side]))
    return sides


def show(title: str, name: str, sides: tuple[Figures, Figures], unit: str, scale: float) -> float:
    """Print the best time of each side, and return the difference."""
    alone, watched = (min(it[name] for it in side) * scale for side in sides)
    print(
        f"  {title:36}" + "".join(f"{it:9.1f} {unit}" for it in (alone, watched, watched - alone))
    )
    return watched - alone


def verdict(target: str, is_met: bool) -> None:
    print(f"  target, {target}: {'met' if is_met else 'MISSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a release build with -DGPUWHY_BENCHMARKS=ON")
    build = parser.parse_args().build
    print(f"  {'The best of many':36}{'alone':>12}{'watched':>12}{'added':>12}")
    starts = compare(build, 5, sys.executable, "-c", STARTS)
    show("a process without GPU libraries", "start", starts, "µs", 1e6)

    if (build / "bin/library_cost").exists():
        calls = compare(build, 3, f"{build}/bin/library_cost")
        added = {it: show(it, it, calls, "ns", 1) for it in calls[0][0] if it != "growth"}
        growth = max(it["growth"] for it in calls[1])
        verdict("at most 30 ns added to a passing call", max(added[it] for it in PASSING) <= 30)
        verdict(f"flat memory ({growth:.0f} KiB more after a million of each)", growth < 1024)
    else:
        print("  The calls were left out: they need cuRAND.")

    if TORCH.exists():
        imports = compare(build, 21, str(TORCH), "-c", IMPORT)
        show("import torch", "import", imports, "ms", 1e3)
        ratio = median(b["import"] / a["import"] for a, b in zip(*imports, strict=True))
        verdict(f"at most 3% added to it (the pairs' median is {ratio - 1:.1%})", ratio <= 1.03)
    else:
        print("  import torch was left out: ./dev test-stacks pytorch installs it.")


if __name__ == "__main__":
    main()
