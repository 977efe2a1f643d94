"""Reads and checks catalog/functions, and writes the tables of the functions that `run` watches."""

import fnmatch
import functools
import re
from collections.abc import Iterator
from pathlib import Path

from c_text import BANNER, api_constant
from catalog import API_ROWS, CATALOG, CatalogError, read_toml

FOLDER = CATALOG / "functions"
WATCHED = [api for api in API_ROWS.values() if api.files]
SUFFIXES = re.compile(r"(_v\d+)?(_64)?(_pt[sd][sz]|_spt)?$")
PARAMETER = re.compile(r"\w*/([hspxiulzfdcCD]|[3-9]|[1-9]\d+)")
LONGEST_SYMBOL = 67  # as in gwi_function


def list_of(api: str) -> Path:
    return FOLDER / f"{api}.txt"


def read_list(api: str) -> dict[str, str]:
    """Return the parameters of each symbol."""
    path = list_of(api)
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    rows = (line.partition(":") for line in lines if not line.startswith("#"))
    return {name: parameters.strip() for names, _, parameters in rows for name in names.split()}


def write_list(api: str, functions: dict[str, str]) -> None:
    sharing: dict[str, list[str]] = {}
    for name in sorted(functions):
        sharing.setdefault(functions[name], []).append(name)
    lines = (f"{' '.join(names)}: {parameters}".rstrip() for parameters, names in sharing.items())
    head = "# Written by `./dev new-functions`. actions.toml has the format."
    list_of(api).write_text("\n".join([head, *lines, ""]), encoding="utf-8")


def plain_name(symbol: str) -> str:
    return SUFFIXES.sub("", symbol.lstrip("_"), count=1)


def matcher(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def each_function() -> Iterator[tuple[str, str, str, str]]:
    """Yield the symbol, the API, the action and the parameters."""
    known = read_toml(FOLDER / "actions.toml")
    left_alone = matcher(known["left_alone"])
    actions = {name: matcher(patterns) for name, patterns in known["actions"].items()}
    for api in WATCHED:
        listed = read_list(api.name)
        if not listed:
            raise CatalogError(f"{api.name} has `files`, so run ./dev new-functions for its list")
        for symbol, parameters in (listed | known["more"].get(api.name, {})).items():
            if len(symbol) > LONGEST_SYMBOL or not all(
                map(PARAMETER.fullmatch, parameters.split())
            ):
                raise CatalogError(
                    f"catalog/functions: {symbol} is too long or has a bad parameter"
                )
            name = plain_name(symbol)
            if not left_alone.match(name):
                action = next((key for key, it in actions.items() if it.match(name)), "other")
                yield symbol, api.name, action, parameters


@functools.cache
def functions() -> list[tuple[str, str, str, str]]:
    found = sorted(each_function())
    names = [plain_name(symbol) for symbol, *_ in found]
    for action, patterns in read_toml(FOLDER / "actions.toml")["actions"].items():
        for pattern in patterns:
            if not fnmatch.filter(names, pattern):
                raise CatalogError(
                    f"catalog/functions/actions.toml: {action}: no {pattern} is listed"
                )
    return found


def parameter_lists() -> dict[str, int]:
    return {it: number for number, it in enumerate(sorted({row[3] for row in functions()}))}


def function_rows() -> str:
    numbers = parameter_lists()
    return BANNER + "".join(
        f'F("{symbol}", {len(plain_name(symbol))}, {api.upper()}, {action.upper()}, '
        f"{numbers[parameters]})\n"
        for symbol, api, action, parameters in functions()
    )


def parameter_rows() -> str:
    return BANNER + "".join(f'"{it}",\n' for it in parameter_lists())


def usual_failures() -> str:
    rows = (
        f"[{api_constant(api.name)}] = {{GWI_{', GWI_'.join(api.usual_failures)}}},\n"
        for api in WATCHED
    )
    return BANNER + "".join(rows)


def file_rows() -> str:
    rows = (f'{{"{file}", {api_constant(api.name)}}},\n' for api in WATCHED for file in api.files)
    return BANNER + "".join(rows)
