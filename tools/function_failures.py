"""Checks catalog/functions/failures.toml, and writes its tables for the watcher's rules."""

import fnmatch
from collections.abc import Iterator
from typing import Any

from c_text import BANNER, c_list, c_string
from catalog import CatalogError, Entry, read_toml
from functions import FOLDER, functions, plain_name
from rules import Rule

BOUNDS = ("least", "most", "below")
DEMAND_KEYS = {"rule", "functions", "parameters", "null", "zero", "each", "wide", *BOUNDS}


def fail(complaint: str) -> CatalogError:
    return CatalogError(f"catalog/functions/failures.toml: {complaint}")


class FunctionFailures:
    def __init__(self, entries: list[Entry], rules: list[Rule]) -> None:
        self.tables = read_toml(FOLDER / "failures.toml")
        self.statuses = [it.name for it in entries]
        self.rules = {rule.name: rule.identifier for rule in rules}
        self.parameters = {
            plain_name(symbol): {it.partition("/")[0] for it in parameters.split()}
            for symbol, _, _, parameters in functions()
        }

    def patterns(self, patterns: list[str], parameters: list[str]) -> str:
        """Each must fit a function, and one of those must have each parameter."""
        known: set[str] = set()
        for pattern in patterns:
            names = fnmatch.filter(self.parameters, pattern)
            if not names:
                raise fail(f"no {pattern} is listed")
            known.update(*(self.parameters[name] for name in names))
        if unknown := [it for it in parameters if it.isidentifier() and it not in known]:
            raise fail(f"{patterns[0]} and its kin have no parameter {unknown[0]}")
        return c_list(tuple(patterns))

    def outcomes(self, table: str) -> Iterator[str]:
        for status, patterns in self.tables[table].items():
            if not fnmatch.filter(self.statuses, status):
                raise fail(f"there is no status {status}")
            yield f"{c_string(status)}, {self.patterns(patterns, [])}"

    def demand(self, row: dict[str, Any]) -> str:
        if not set(row) <= DEMAND_KEYS or row["rule"] not in self.rules:
            raise fail(f"a demand for {row['rule']} has an unknown key or rule")
        texts = {key: str(row[key]) for key in (*BOUNDS, "each") if key in row}
        named = [*row["parameters"], *" ".join(texts.values()).split()]
        fields = [
            self.patterns(row["functions"], named),
            c_list(tuple(row["parameters"])),
            f".rule = {self.rules[row['rule']]}",
            *(f".{key} = {c_string(text)}" for key, text in texts.items()),
            *([f".null = '{row['null']}'"] if "null" in row else []),
            f".zero = {int(row.get('zero', True))}",
            f".wide = {int(row.get('wide', False))}",
        ]
        return ", ".join(fields)

    def matrices(self) -> Iterator[str]:
        for row in self.tables["matrices"]:
            for name in (key for key in row if key != "functions"):
                words = " ".join(row[name]).split()
                if len(words) not in (2, 5):
                    raise fail(f"{name} of {row['functions'][0]} has a malformed shape")
                shape = [*words, "", "", ""][:5]
                patterns = self.patterns(row["functions"], [name, *words])
                yield ", ".join([patterns, *map(c_string, [name, *shape])])

    def c_tables(self) -> dict[str, str]:
        """Return the text of each file."""
        rows = {
            "probes.inc": self.outcomes("probes"),
            "starts.inc": self.outcomes("starts"),
            "demands.inc": map(self.demand, self.tables["demand"]),
            "matrices.inc": self.matrices(),
        }
        return {file: BANNER + "".join(f"{{{it}}},\n" for it in rows[file]) for file in rows}
