"""What `gpuwhy run --check-memory` adds to real programs on PoCL, beside Oclgrind. Then what it
adds to the smallest launch, to each live buffer, and as buffers come and go."""

import argparse
import hashlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import geometric_mean, median, stdev

from run import ask

ROOT = Path(__file__).resolve().parents[1]
OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# The ways to watch, and the arguments of `env` for each. `bytes` forces the path for GPUs.
GUARDS = {"checked": ["-u", "GPUWHY_GUARDS"], "bytes": ["GPUWHY_GUARDS=bytes"]}
TARGET = 1.09
LIVE_BUFFERS = 2000
Command = list[str]


def programs(build: Path) -> dict[str, Command]:
    """Each prints its result, or a digest of it."""
    python, folder = f"{ROOT}/.deps/programs/bin/python", ROOT / "bench/programs"
    # Without a fixed size of launch, hashcat tunes itself, and each run does other work.
    hashcat = "hashcat --quiet --force --potfile-disable --restore-disable --logfile-disable"
    attack = "--backend-ignore-cuda --backend-ignore-hip -D 1 -O -n 256 -u 256 -m 0 -a 3"
    md5 = hashlib.md5(b"gpuwhy").hexdigest()
    return {
        "clblast": [f"{build}/bin/clblast_solver"],
        "opencv": [python, f"{folder}/opencv_frames.py"],
        "hashcat": [*hashcat.split(), *attack.split(), md5, "?l" * 6],
        "tinygrad": [python, f"{folder}/tinygrad_training.py"],
        "pyopencl": [python, f"{folder}/pyopencl_arrays.py"],
    }


def in_way(way: str, build: Path, report: Path, command: Command) -> Command:
    if way == "alone":
        return command
    gpuwhy = [f"{build}/bin/gpuwhy", "run", "--check-memory", "--report", str(report), "--"]
    return ["env", *GUARDS[way], *gpuwhy, *command]


def timed(command: Command, limit: float | None = None, **variables: str) -> tuple[float, str]:
    """The seconds that it took, and what it printed."""
    start, env = time.perf_counter(), os.environ | variables
    done = subprocess.run(
        command, input="", capture_output=True, text=True, env=env, timeout=limit, check=True
    )
    return time.perf_counter() - start, done.stdout


def is_silent(report: Path) -> bool:
    """Print the report's records. Return whether there were none."""
    lines = report.read_text().splitlines() if report.exists() else []
    records = {(it.get("rule") or it["name"], it.get("why", "")) for it in map(json.loads, lines)}
    # tinygrad asks for a GPU first, so any `run` rightly says that it fell back.
    unexpected = sorted(it for it in records if it[0] != "fell-back-to-cpu")
    for rule, why in unexpected:
        print(f"    RECORD {rule}: {why}")
    return not unexpected


def heading(ways: list[str]) -> str:
    return "".join(f"{way:>20}" for way in ways)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def launches_of(command: Command, scratch: Path) -> int:
    """Counted by PoCL, which shows that the program did not go on without OpenCL."""
    trace = scratch / "trace"
    trace.write_text("")
    timed(command, POCL_TRACING="text", POCL_TRACING_OPT=str(trace))
    return trace.read_text().count("ndrange_kernel | complete")


def on_oclgrind(command: Command, alone: float, most_times: float, scratch: Path) -> str:
    if not OCLGRIND.exists():
        return "not installed"
    # As the only driver: the command `oclgrind` is bypassed by programs that use dlopen.
    icd = scratch / "oclgrind.icd"
    icd.write_text(str(OCLGRIND))
    try:
        seconds, _ = timed(command, alone * most_times, OCL_ICD_VENDORS=str(icd))
    except subprocess.TimeoutExpired:
        return f"over {most_times:g} times"
    except subprocess.CalledProcessError as failure:
        lines = (failure.stdout + failure.stderr).strip().splitlines()
        return f"does not run: {lines[-1] if lines else f'status {failure.returncode}'}"
    return f"{seconds / alone:.1f} times"


def compare(
    name: str, ways: list[str], options: argparse.Namespace, scratch: Path
) -> tuple[dict[str, list[float]], bool]:
    """Print a program's row. Return each way's ratios, and whether the check changed nothing."""
    command, report = programs(options.build)[name], scratch / f"{name}.jsonl"
    commands = {way: in_way(way, options.build, report, command) for way in ways}
    # These first runs also fill the kernel caches, in which each way may have its own entries.
    if not (launches := launches_of(command, scratch)):
        sys.exit(f"{name} launched no kernel on PoCL")
    results = {(way, timed(commands[way])[1]) for way in ways[1:]}
    times: dict[str, list[float]] = {way: [] for way in ways}
    for turn in range(options.rounds):
        for step in range(len(ways)):
            way = ways[(turn + step) % len(ways)]
            seconds, result = timed(commands[way])
            times[way].append(seconds)
            results.add((way, result))
    alone = median(times["alone"])
    ratios = {
        way: [it / base for it, base in zip(times[way], times["alone"], strict=True)]
        for way in ways[1:]
    }
    spread = (max(times["alone"]) - min(times["alone"])) / alone / 2
    row = f"  {name:16}{launches:10,}{alone:10.2f} s {f'±{spread:.0%}':>7}"
    row += "".join(f"{geometric_mean(it):20.3f}" for it in ratios.values())
    if "oclgrind" in options.ways:
        row += f"   {on_oclgrind(command, alone, options.oclgrind_limit, scratch)}"
    print(row, flush=True)

    if not (same := len({result for _, result in results}) == 1):
        for way, result in sorted(results):
            print(f"    THE RESULTS DIFFER, {way}: {result.strip()}")
    return ratios, is_silent(report) and same


def print_mean(way: str, programs: list[list[float]]) -> None:
    mean = geometric_mean(map(geometric_mean, programs))
    errors = [stdev(map(math.log, it)) / math.sqrt(len(it)) for it in programs]
    margin = math.exp(2 * math.hypot(*errors) / len(programs))
    low, high = mean / margin, mean * margin
    outcome = verdict(high < TARGET) if high < TARGET or low >= TARGET else "within the noise"
    print(f"  geometric mean, {way}: {mean:.3f}, 95% interval {low:.3f} to {high:.3f}")
    print(f"  target, under {TARGET - 1:.0%} added, {way}: {outcome}")


def real_programs(ways: list[str], options: argparse.Namespace, scratch: Path) -> bool:
    peer = "   Oclgrind" if "oclgrind" in options.ways else ""
    print(f"  {f'{options.rounds} rounds':16}{'launches':>10}{heading(ways)}{peer}", flush=True)
    rows = [compare(name, ways, options, scratch) for name in options.programs]
    for way in ways[1:]:
        print_mean(way, [ratios[way] for ratios, _ in rows])
    unchanged = all(same for _, same in rows)
    print(f"  target, the same results and no record: {verdict(unchanged)}\n")
    return unchanged


@contextmanager
def plain_programs(
    ways: list[str], build: Path, report: Path
) -> Iterator[list[subprocess.Popen[str]]]:
    """plain_opencl in each way, waiting for orders."""
    pipe = subprocess.PIPE
    commands = [in_way(way, build, report, [f"{build}/bin/plain_opencl"]) for way in ways]
    with ExitStack() as stack:
        yield [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
            for command in commands
        ]


def show(title: str, figures: list[float], unit: str) -> None:
    print(f"  {title:26}" + "".join(f"{f'{it:,.0f} {unit}':>20}" for it in figures), flush=True)


def small_costs(ways: list[str], build: Path, report: Path) -> bool:
    print(f"  {'':26}{heading(ways)}")
    samples = []
    for _ in range(9):  # each process has its own luck with addresses and threads
        with plain_programs(ways, build, report) as processes:
            samples += [[ask(it, "set") for it in processes] for _ in range(9)]
    show("a launch of one work-item", [median(it) for it in zip(*samples, strict=True)], "ns")

    print("  Resident for each live buffer, beyond its size")
    for size in (64, 4000, 65536):
        with plain_programs(ways, build, report) as processes:
            each = [ask(it, f"hold {LIVE_BUFFERS} {size}") - size for it in processes]
        show(f"  of {size:,} bytes", each, "B")

    print("  Peak resident, as buffers are made, used and released")
    with plain_programs(ways, build, report) as processes:
        done, added = 0, []
        for total in (10_000, 100_000, 1_000_000):
            peaks = [ask(it, f"use {total - done}") for it in processes]
            done = total
            added.append([it - peaks[0] for it in peaks])
            show(f"  {total:,}", peaks, "KiB")
    growth = max(last - first for first, last in zip(added[0], added[-1], strict=True))
    print(f"  target, flat memory (under 2 MiB of growth): {verdict(growth < 2048)}")
    return is_silent(report)


def main() -> None:
    names, others = list(programs(Path())), [*GUARDS, "oclgrind"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a release build with -DGPUWHY_BENCHMARKS=ON")
    parser.add_argument("--programs", nargs="+", choices=names, default=names)
    parser.add_argument("--ways", nargs="+", choices=others, default=others, help="beside alone")
    parser.add_argument("--rounds", type=int, default=12, help="runs of each program in each way")
    parser.add_argument("--oclgrind-limit", type=float, default=5, metavar="TIMES")
    parser.add_argument("--only", choices=("programs", "small-costs"), help="one of the tables")
    options = parser.parse_args()
    if options.rounds < 2 or options.oclgrind_limit <= 0:
        parser.error("--rounds must be at least 2, and --oclgrind-limit positive")
    if not (options.build / "bin/clblast_solver").exists():
        parser.error(f"this needs {options.build}/bin/clblast_solver: run ./dev bench memory")
    caches = str(options.build.resolve() / "bench/caches")
    os.environ.update(XDG_CACHE_HOME=caches, XDG_DATA_HOME=caches)
    os.environ.update(OCL_ICD_VENDORS="/etc/OpenCL/vendors/pocl.icd")
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:", DEV="CL")  # the second is tinygrad's
    ways = ["alone", *(way for way in GUARDS if way in options.ways)]
    unchanged = True
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if options.only != "small-costs":
                unchanged &= real_programs(ways, options, Path(scratch))
        except subprocess.CalledProcessError as failure:
            sys.exit(f"{' '.join(failure.cmd)} failed:\n{failure.stdout}{failure.stderr}")
        if options.only != "programs":
            unchanged &= small_costs(ways, options.build, Path(scratch, "plain.jsonl"))
    sys.exit(not unchanged)


if __name__ == "__main__":
    main()
