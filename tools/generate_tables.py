"""Writes the C tables from the catalogue. With --check, fails if the committed ones are stale."""

import argparse
import re
import sys
from pathlib import Path

import api_tables
import calls_opencl
import functions
import python_packages
from c_text import BANNER, api_constant, c_list, c_string
from calls import cuda_failing_calls, known_calls, read_calls
from catalog import APIS, ROOT, CatalogError, Entry, Guide, read_catalog
from command_page import command_page
from function_failures import FunctionFailures
from gpu_libraries import library_rows, name_rows
from gpus import Gpus
from imports import Imports
from log_patterns import Writer, phrase_sizes
from reference_page import reference_page
from rules import Rule, read_rules
from rules_page import rules_page
from statuses_page import statuses_page


def entry_row(entry: Entry) -> str:
    flags = (entry.failure, entry.poisons, entry.asynchronous, entry.guide is not None)
    fields = (
        api_constant(entry.api),
        str(entry.code),
        c_string(entry.name),
        c_string(entry.what),
        c_string(entry.fix),
        c_list(entry.aliases),
        c_list(entry.messages),
        f"GW_CLASS_{entry.error_class.upper()}",
        f"GW_RECOVERY_{entry.recovery.upper()}",
        str(entry.old_code or 0),
        *(str(flag).lower() for flag in flags),
    )
    return "{" + ", ".join(fields) + "},\n"


def plain_text(markdown: str) -> str:
    """Turn fenced code into indented code."""
    lines = []
    for index, part in enumerate(re.split(r"^ *```.*\n?", markdown + "\n", flags=re.MULTILINE)):
        indent = "    " * (index % 2)
        lines += [(indent + line).rstrip() for line in part.splitlines()]
    return "\n".join(lines).strip("\n")


def guide_row(guide: Guide) -> str:
    lines = [c_string(line + "\n") for line in plain_text(guide.text).splitlines()]
    return "{" + c_list(guide.statuses) + ",\n " + "\n ".join(lines) + "},\n"


def rule_row(rule: Rule) -> str:
    codes = ", ".join(f"{{{api_constant(it.api)}, {it.code}}}" for it in rule.statuses)
    texts = ", ".join(map(c_string, (rule.name, rule.meaning, rule.fix)))
    statuses = f"(const gwi_api_code[]){{{codes}}}" if codes else "NULL"
    return f"{{{texts}, {len(rule.statuses)}, {statuses}}},\n"


def tables() -> dict[Path, str]:
    entries, guides = read_catalog()
    entries.sort(key=lambda entry: (APIS.index(entry.api), entry.code))
    rules = sorted(read_rules(entries), key=lambda rule: rule.name)
    calls = read_calls(entries)
    failures = FunctionFailures(entries, rules).c_tables()
    return {
        **{ROOT / "src/watch/libraries/rules" / file: text for file, text in failures.items()},
        ROOT / "include/gpuwhy/codes.h": api_tables.public_header(entries),
        ROOT / "src/catalog/apis.inc": api_tables.api_rows(),
        ROOT / "src/catalog/api_definitions.inc": api_tables.api_definitions(),
        ROOT / "src/catalog/codes.inc": api_tables.vendor_codes(entries),
        ROOT / "src/catalog/rules.inc": BANNER + "".join(map(rule_row, rules)),
        ROOT / "docs/rules.md": rules_page(rules),
        ROOT / "src/catalog/rule_ids.inc": BANNER + "".join(f"{it.identifier},\n" for it in rules),
        ROOT / "src/catalog/entries.inc": BANNER + "".join(map(entry_row, entries)),
        ROOT / "src/catalog/guides.inc": BANNER + "".join(map(guide_row, guides)),
        ROOT / "src/match/patterns.inc": BANNER + Writer(entries, rules).text(),
        ROOT / "src/match/phrase_sizes.inc": BANNER + phrase_sizes(entries),
        ROOT / "src/binary/loading/libraries.inc": library_rows(),
        ROOT / "src/inject/calls.inc": known_calls(calls),
        ROOT / "src/binary/python/known_packages.inc": python_packages.known_packages(rules),
        ROOT / "src/inspect/packages/offers.inc": python_packages.offered_builds(),
        ROOT / "src/watch/cuda/failing_calls.inc": cuda_failing_calls(calls),
        ROOT / "src/watch/libraries/functions.inc": functions.function_rows(),
        ROOT / "src/watch/libraries/parameters.inc": functions.parameter_rows(),
        ROOT / "src/watch/libraries/usual_failures.inc": functions.usual_failures(),
        ROOT / "src/watch/libraries/files.inc": functions.file_rows(),
        ROOT / "src/watch/libraries/names.inc": name_rows(),
        ROOT / "src/watch/opencl/prototypes.inc": calls_opencl.prototypes(calls),
        ROOT / "src/inspect/imports/knowledge.inc": Imports(rules).c_tables(),
        ROOT / "src/watch/opencl/wrappers.inc": calls_opencl.wrappers(calls),
        ROOT / "src/watch/opencl/rules/names.inc": calls_opencl.constants(calls),
        ROOT / "src/catalog/gpus.inc": Gpus().c_tables(),
        ROOT / "docs/gpus.md": Gpus().page(),
        ROOT / "docs/statuses.md": statuses_page(entries),
        ROOT / "docs/command.md": command_page(),
        ROOT / "docs/reference.md": reference_page(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    try:
        wanted = tables()
    except CatalogError as error:
        print(error, file=sys.stderr)
        return 1
    for path, text in wanted.items():
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if check:
            print(f"{path.relative_to(ROOT)} is stale: run ./dev generate", file=sys.stderr)
            return 1
        path.write_text(text, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
