"""Times every contestant on one cell, after checking that they all give the same bytes."""

import ctypes
import math
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from movement import libraries, native
from movement.cells import OURS, PEERS, Cell, Form, Inputs, Timing
from movement.machine import Cores

ROUNDS = 4  # in each pass
TURN = 0.003  # seconds for which a contestant repeats its call
HOPELESS = 2  # a form that is this much slower than the best peer has one round in each pass


@dataclass
class Entry:
    contestant: str
    form: Form
    timing: Timing


def forms(inputs: Inputs, build: Path) -> Iterator[tuple[str, Form]]:
    offers = {
        "NumPy": libraries.numpy_forms(inputs),
        "Arrow": libraries.arrow_forms(inputs),
        "Polars": libraries.polars_forms(inputs),
        "Highway": native.forms_of(build, "highway", inputs),
        "loop": native.forms_of(build, "loops", inputs),
    }
    yield from zip(OURS, native.forms_of(build, "gpuwhy", inputs), strict=False)
    for peer, offered in offers.items():
        yield from ((peer, form) for form in offered)
    out, data = inputs.out, inputs.data
    yield "memcpy", partial(ctypes.memmove, out.ctypes.data, data.ctypes.data, out.nbytes)


def check_agreement(entries: list[Entry], inputs: Inputs) -> None:
    first = None
    for entry in (entry for entry in entries if entry.contestant != "memcpy"):
        inputs.out.view("u1").fill(0)
        result = entry.form()
        in_place = isinstance(result, int) or result is inputs.out
        entry.timing.allocates = not in_place and inputs.cell.operation != "scatter"
        output = libraries.bytes_of(result, inputs)
        if first is None:
            first = output.copy()
        elif first.shape != output.shape or (first != output).any():
            sys.exit(f"{inputs.cell.label}: {entry.contestant} and gpuwhy give different bytes")


def take_turn(entry: Entry) -> None:
    stop, end = time.perf_counter() + TURN, 0.0
    while end < stop:
        start = time.perf_counter()
        result = entry.form()
        end = time.perf_counter()
        del result  # freeing it is not timed
        entry.timing.seconds = min(entry.timing.seconds, end - start)


def measure(cell: Cell, build: Path, cores: Cores) -> None:
    inputs, is_new = Inputs(cell), not cell.timings
    offered = list(forms(inputs, build))
    if is_new:
        cell.timings = [Timing(contestant, math.inf) for contestant, _ in offered]
    entries = [Entry(*pair, timing) for pair, timing in zip(offered, cell.timings, strict=True)]
    if is_new:
        check_agreement(entries, inputs)
    for _ in range(ROUNDS):
        cores.wait_until_idle()
        for entry in random.sample(entries, len(entries)):
            take_turn(entry)
        limit = HOPELESS * cell.best(PEERS).seconds
        entries = [e for e in entries if e.contestant not in PEERS or e.timing.seconds < limit]


def peers(build: Path) -> str:
    highway = native.description(build, "highway") or "no Highway, which is not installed"
    return f"{libraries.VERSIONS}, {highway}"


def describe(build: Path, passes: int) -> list[str]:
    return [
        f"- gpuwhy: {native.description(build, 'gpuwhy')}.",
        f"- Peers: {peers(build)}.",
        f"- Rounds: {ROUNDS} in each of {passes} passes over all cells.",
    ]
