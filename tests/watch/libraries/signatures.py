"""Prints a function and a call of it for each list of parameters, for test_arguments.c."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tools"))
from functions import parameter_lists

# No function has these yet. They use up one kind of register, with a value left over for the last.
CROWDED = [
    "f" * 9 + "di",
    "d" * 7 + "Cdc",
    "f" * 7 + "cfC",
    "d" * 9 + "Cd",
    "i" * 5 + "Dip",
    "z" * 7 + "Dif",
]


def function(number: int, kinds: tuple[str, ...]) -> str:
    names = [f"large{it}" if it.isdigit() else f"kind_{it}" for it in kinds]
    parameters = ", ".join(f"{it} a{n}" for n, it in enumerate(names)) or "void"
    kept = "".join(f"KEEP(a{n});" for n in range(len(kinds)))
    values = ", ".join(f"VALUE({it}, {n})" for n, it in enumerate(names))
    text = " ".join(f"/{it}" for it in kinds)
    return f'SIGNATURE({number}, "{text}", ({parameters}), {kept}, ({values}))'


listed = {tuple(re.findall(r"/(\w+)", re.sub(r"/[hs]", "/p", it))) for it in parameter_lists()}
every = sorted(listed | set(map(tuple, CROWDED)))
sizes = sorted({kind for kinds in every for kind in kinds if kind.isdigit()})
print(*(f"LARGE({it})" for it in sizes), *map(function, range(len(every)), every), sep="\n")
