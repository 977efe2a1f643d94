"""Times data movement in host memory beside NumPy, Arrow, Polars, Highway, loops and memcpy.

Cells have 64 Ki or 16 Mi elements of 1, 4, 8, 12 or 16 bytes. Indices are uniformly random, with
repeats, or the same sorted. Masks keep 1%, 50% or 99% at random, as bytes or as bits. Partitions
are of random bytes.

All outputs are compared first. In each round, every contestant then repeats its call for 3 ms, or
makes it once, in a shuffled order. A time is the shortest call of all rounds, since other programs
can only lengthen one. Every call is made from Python, which adds about 0.005 ns an element at
64 Ki.

A peer gets its inputs in its own types, and takes part only where it starts from the same kind of
mask. If it has several forms, the fastest counts. Highway and the loops are built with
-O3 -march=native, check each index as they write, and may write past their result. Arrow has no
scatter into an existing array.

In the tables, a dagger marks a time that includes allocating the result. The others write to a
NumPy array that exists, and NumPy asks for huge pages. The column AVX2 is gpuwhy on one thread
with AVX-512 turned off. memcpy only copies the data: it shows the speed of memory, and is no peer.
"""

import argparse
import re
from pathlib import Path

from movement import contest, machine, report
from movement.cells import COUNTS, PEERS, PYTHON_LIBRARIES, Cell, all_cells

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"


def write_means(text: str) -> None:
    start, end = "<!-- bench/move.py writes the means -->\n", "<!-- end of the means -->\n"
    before, rest = PAGE.read_text().split(start)
    PAGE.write_text(f"{before}{start}\n{text}\n\n{end}{rest.split(end)[1]}")


def sections(cells: list[Cell], setting: str) -> dict[str, str]:
    return {
        **{f"the times at {name}": report.times(cells, count) for count, name in COUNTS.items()},
        "the setting": setting,
        "the losses": report.losses(cells),
        "the means over NumPy, Arrow and Polars": report.means(cells, PYTHON_LIBRARIES),
        "the means over all peers": report.means(cells, PEERS),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("--passes", type=int, default=3, help="over all cells (default: 3)")
    parser.add_argument(
        "--patience", type=float, default=0, help="seconds in all to wait for idle cores"
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", help="a pattern for cells, such as '16 Mi gather, 4'")
    choice.add_argument("--write-docs", action="store_true", help=f"update {PAGE.name}")
    options = parser.parse_args()
    cells = [c for c in all_cells() if re.search(options.only, f"{COUNTS[c.count]} {c.label}")]
    if not cells or options.passes < 1:
        parser.error("nothing to measure")

    cores = machine.Cores(options.patience)
    for number in range(options.passes):
        print(f"Data movement: pass {number + 1} of {options.passes}", flush=True)
        for cell in cells:
            contest.measure(cell, options.build, cores)
    setting = "\n".join(
        [*machine.describe(), *contest.describe(options.build, options.passes), cores.describe()]
    )
    for name, text in sections(cells, setting).items():
        print(f"\n## {name}\n\n{text}")
    if options.write_docs:
        peers = contest.peers(options.build)
        write_means(f"{report.means(cells, PEERS)}\n\nThe peers are {peers}.")


if __name__ == "__main__":
    main()
