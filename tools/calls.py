"""Reads and checks catalog/calls, and writes the tables of the calls that can be made to fail."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from c_text import BANNER, api_constant
from catalog import APIS, CATALOG, CatalogError, Entry, read_toml

CALLS = CATALOG / "calls"
EFFECTS = ("allocation", "managed_allocation", "wait", "free_memory", "total_memory")
Sets = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Call:
    """The files of catalog/calls say what each field means."""

    api: str
    name: str
    statuses: Sequence[str] = ()

    # CUDA
    cupti_ids: Mapping[str, int] = field(default_factory=dict)
    effect: str = ""

    # OpenCL
    shape: str = "plain"
    parameters: str = ""
    makes: str = ""
    returns: str = "cl_int"
    allocates: str = ""
    required: Mapping[str, str] = field(default_factory=dict)
    looks_up: Sequence[str] = ()
    validate: str = ""
    through: str = ""
    after: str = ""
    after_failure: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)

    def demand(self, holds: bool, demand: str) -> None:
        if not holds:
            raise CatalogError(f"catalog/calls/{self.api}.toml: {self.name}: {demand}")


def expand(names: Sequence[str], sets: Sets) -> list[str]:
    return [it for name in names for it in (expand(sets[name], sets) if name in sets else [name])]


def make_call(api: str, name: str, row: dict[str, Any], sets: Sets, entries: list[Entry]) -> Call:
    try:
        call = Call(api, name, **row)
    except TypeError as error:
        raise CatalogError(f"catalog/calls/{api}.toml: {name}: {error}") from error
    call.demand(api in APIS, "its file must be named after an API")
    statuses = expand(call.statuses, sets)
    # gpuwhy's own functions pass on the statuses of any driver.
    failures = {it.name for it in entries if it.failure and api in (it.api, "gpuwhy")}
    for status in statuses:
        call.demand(status in failures, f"{status} is no failure of this API, by its main name")
        call.demand(statuses.count(status) == 1, f"{status} is listed twice")
    call.demand(
        call.effect in EFFECTS if call.cupti_ids else not call.effect,
        f"cupti_ids goes with an effect, which is one of {EFFECTS}",
    )
    call.demand(
        all(version.startswith(name) for version in call.cupti_ids),
        "each key of cupti_ids must be the call's name, with any suffix",
    )
    return replace(call, statuses=statuses)


def read_calls(entries: list[Entry]) -> list[Call]:
    """Return the checked calls, in the order of their files."""
    files = {path.stem: read_toml(path) for path in sorted(CALLS.glob("*.toml"))}
    sets = {name: it for file in files.values() for name, it in file.get("sets", {}).items()}
    return [
        make_call(api, name, row, sets, entries)
        for api, file in files.items()
        for name, row in file.items()
        if name not in ("sets", "constants")
    ]


def known_call(call: Call) -> str:
    lines = textwrap.wrap(" ".join(call.statuses), 94)
    statuses = ' "\n "'.join(lines)
    fields = f'{api_constant(call.api)}, "{call.name}"'
    return f'{{{fields},\n "{statuses}"}},\n'


def known_calls(calls: list[Call]) -> str:
    """The rows of gwi_known_calls."""
    can_fail = sorted((it for it in calls if it.statuses), key=lambda it: (it.api, it.name))
    return BANNER + "".join(map(known_call, can_fail))


def cuda_failing_calls(calls: list[Call]) -> str:
    rows = [
        f"X({call.name}, {version.removeprefix(call.name)}, {number}, {call.effect.upper()})"
        for call in calls
        for version, number in call.cupti_ids.items()
    ]
    return BANNER + " \\\n    ".join(["#define GWI_CUDA_FAILING_CALLS(X)", *rows]) + "\n"
