"""Reads and checks the catalogue. Run it to check the data without generating anything."""

import re
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CATALOG = ROOT / "catalog"
STATUSES = CATALOG / "statuses"

CLASSES = (
    "ok", "invalid_argument", "invalid_state", "out_of_memory", "out_of_resources", "unsupported",
    "build", "device_fault", "hardware", "setup", "unavailable", "internal",
)  # fmt: skip
RECOVERIES = (
    "none", "fix_call", "retry", "reclaim", "new_context", "new_process", "fix_setup", "reset_gpu",
)  # fmt: skip
INHERITED = ("class", "recovery", "failure", "poisons", "asynchronous", "what", "fix")
KEYS = {*INHERITED, "code", "message", "other_messages", "aliases", "old_code", "like"}
MAX_WHAT = 160
MAX_FIX = 400
MAX_GUIDE_COLUMNS = 92


class CatalogError(Exception):
    """The data breaks a rule of catalog/README.md."""


@dataclass(frozen=True)
class Api:
    """catalog/apis.toml says what each field means."""

    name: str
    title: str
    note: str = ""
    family: str = ""
    layered: bool = False
    frequency: int = 0
    prefix: str = ""
    other_name: str = ""
    hex: bool = False
    negative_codes: bool = False
    names_as_text: bool = False
    rarely_quoted: bool = False
    renumbered_in: str = ""
    positive_is_success: bool = False
    headers: Sequence[str] = ()
    success: str = ""
    files: Sequence[str] = ()
    declared_in: Sequence[str] = ()
    status_type: str = ""
    usual_failures: Sequence[str] = ()
    hook: str = ""
    hook_is_list: bool = False
    watching_needs: str = ""


@dataclass(frozen=True)
class Entry:
    api: str
    name: str
    code: int
    error_class: str
    recovery: str
    failure: bool
    poisons: bool
    asynchronous: bool
    what: str
    fix: str
    messages: tuple[str, ...]
    aliases: tuple[str, ...]
    old_code: int | None
    guide: str | None = None


@dataclass(frozen=True)
class Guide:
    name: str
    statuses: tuple[str, ...]
    text: str


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise CatalogError(f"{path.parent.name}/{path.name}: {error}") from error


def read_apis() -> dict[str, Api]:
    apis = {}
    for name, row in read_toml(CATALOG / "apis.toml").items():
        try:
            apis[name] = Api(name, **row)
        except TypeError as error:
            raise CatalogError(f"catalog/apis.toml: {name}: {error}") from error
    for api in apis.values():
        if api.family and api.family not in apis:
            raise CatalogError(f"catalog/apis.toml: {api.name}: the family is no API")
    return apis


API_ROWS = read_apis()
APIS = tuple(API_ROWS)  # in the order of enum gw_api


def read_tables(apis: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {}
    for api in apis:
        for name, table in read_toml(STATUSES / f"{api}.toml").items():
            if name in tables:
                raise CatalogError(f"catalog/statuses/{api}.toml: {name} is in another file too")
            tables[name] = {**table, "api": api}
    return tables


def inherit(name: str, tables: dict[str, dict[str, Any]]) -> dict[str, Any]:
    table = tables[name]
    if "like" not in table:
        return table
    if table["like"] not in tables:
        raise CatalogError(f"{name}: like names {table['like']}, which is not in the catalogue")
    model = inherit(table["like"], tables)
    return {key: model[key] for key in INHERITED if key in model} | table


def make_entry(name: str, table: dict[str, Any]) -> Entry:
    if unknown := set(table) - KEYS - {"api"}:
        raise CatalogError(f"{name}: unknown keys {sorted(unknown)}")
    if missing := {"code", "class", "recovery", "what"} - set(table):
        raise CatalogError(f"{name}: missing keys {sorted(missing)}")
    current = [table["message"]] if "message" in table else []
    return Entry(
        api=table["api"],
        name=name,
        code=table["code"],
        error_class=table["class"],
        recovery=table["recovery"],
        failure=table.get("failure", True),
        poisons=table.get("poisons", False),
        asynchronous=table.get("asynchronous", False),
        what=table["what"],
        fix=table.get("fix", ""),
        messages=(*current, *table.get("other_messages", ())),
        aliases=tuple(table.get("aliases", ())),
        old_code=table.get("old_code"),
    )


def broken_rules(entry: Entry) -> list[str]:
    words = entry.what + entry.fix
    rules = {
        "the code must fit 32 signed bits": -(2**31) <= entry.code < 2**31,
        f"the class must be one of {CLASSES}": entry.error_class in CLASSES,
        f"the recovery must be one of {RECOVERIES}": entry.recovery in RECOVERIES,
        "failure = false, class ok and recovery none go together": (
            entry.failure == (entry.error_class != "ok") == (entry.recovery != "none")
        ),
        "0 must not be a failure": entry.code != 0 or not entry.failure,
        "a failure needs a fix": bool(entry.fix) or not entry.failure,
        "a status that poisons needs new_context, new_process or reset_gpu": (
            not entry.poisons or entry.recovery in ("new_context", "new_process", "reset_gpu")
        ),
        f"what must have 1 to {MAX_WHAT} bytes": 0 < len(entry.what) <= MAX_WHAT,
        f"fix must have at most {MAX_FIX} bytes": len(entry.fix) <= MAX_FIX,
        "what and fix must be printable ASCII": words.isascii() and words.isprintable(),
        "what and fix have no closing full stop": "." not in entry.what[-1:] + entry.fix[-1:],
    }
    return [f"{entry.name}: {rule}" for rule, holds in rules.items() if not holds]


def read_guides() -> list[Guide]:
    guides = []
    for path in sorted((CATALOG / "guides").glob("*.md")):
        head, _, text = path.read_text(encoding="utf-8").partition("\n")
        listed = re.fullmatch(r"<!-- for: (.+) -->", head)
        if not listed:
            raise CatalogError(f"{path.name}: the first line must be <!-- for: NAME... -->")
        if not text.isascii() or any(len(line) > MAX_GUIDE_COLUMNS for line in text.splitlines()):
            raise CatalogError(f"{path.name}: use ASCII lines of {MAX_GUIDE_COLUMNS} columns")
        guides.append(Guide(path.stem, tuple(listed[1].split()), text.strip("\n")))
    return guides


def read_entries(apis: tuple[str, ...] = APIS) -> list[Entry]:
    """Return the checked entries of these APIs, in the order of their files."""
    tables = read_tables(apis)
    entries = [make_entry(name, inherit(name, tables)) for name in tables]
    problems = [problem for entry in entries for problem in broken_rules(entry)]
    owners: dict[tuple[str, int], str] = {}
    for entry in entries:
        owner = owners.setdefault((entry.api, entry.code), entry.name)
        if owner != entry.name:
            problems.append(f"{entry.name}: {owner} has this number; make one an alias")
    if problems:
        raise CatalogError("\n".join(problems))
    return entries


def read_catalog() -> tuple[list[Entry], list[Guide]]:
    """Return every entry, each with the name of its guide, and the guides."""
    entries = {entry.name: entry for entry in read_entries()}
    guides = read_guides()
    for guide in guides:
        for name in guide.statuses:
            if name not in entries or entries[name].guide:
                raise CatalogError(f"{guide.name}.md: {name} is unknown, or has another guide")
            entries[name] = replace(entries[name], guide=guide.name)
    return list(entries.values()), guides


def main() -> int:
    try:
        entries = read_entries(tuple(sys.argv[1:])) if sys.argv[1:] else read_catalog()[0]
    except CatalogError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"{len(entries)} entries are in order")
    return 0


if __name__ == "__main__":
    sys.exit(main())
