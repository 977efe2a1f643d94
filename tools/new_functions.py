"""Adds the functions that the vendors' headers declare to the lists of catalog/functions.

Nothing is taken off a list, so it serves every release whose headers it has met.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path
from typing import Any

from catalog import Api
from functions import WATCHED, read_list, write_list
from new_codes import INCLUDE_FOLDERS, usual_folders

# A program that is compiled with the second calls other symbols, such as cudaMemcpy_ptds.
VARIANTS: tuple[list[str], ...] = (
    [],
    ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM", "-DHIP_API_PER_THREAD_DEFAULT_STREAM"],
)
STRUCTS = {"dim3": "D", "float2": "c", "double2": "C"}
INTEGERS = {"unsigned int": "u", "long": "l", "long long": "l", "unsigned long": "z"}
INTEGERS |= {"unsigned long long": "z", "float": "f", "double": "d", "int": "i"}
POINTER, STRUCT = 5, 12  # from __builtin_classify_type
# NULL is a good value of these.
NO_HANDLES = re.compile(r"[Ss]tream|Callback|Fn|Func$|Ptr|ptr")
SKIPPED = 77  # for CTest
Type = dict[str, str]


def clang(source: str, options: list[str], *more: str) -> str:
    command = ["clang", "-w", "-D__HIP_PLATFORM_AMD__", *options, *more, "-x", "c", "-"]
    return subprocess.run(
        command, input=source, text=True, check=True, stdout=subprocess.PIPE
    ).stdout


def measure(source: str, options: list[str], types: set[str]) -> dict[str, tuple[int, int]]:
    """Return each type's class and size."""
    lines = (
        f'printf("%d %zu\\n", __builtin_classify_type(*(__typeof__({it}) *)0), sizeof({it}));'
        for it in sorted(types)
    )
    with tempfile.TemporaryDirectory() as folder:
        program = f"{source}#include <stdio.h>\nint main(void) {{{''.join(lines)}}}"
        clang(program, options, "-o", f"{folder}/measure")
        answers = subprocess.check_output([f"{folder}/measure"], text=True).splitlines()
    pairs = ((int(it.split()[0]), int(it.split()[1])) for it in answers)
    return dict(zip(sorted(types), pairs, strict=True))


def kind_of(declared: Type, type_class: int, size: int) -> str | None:
    """None for a struct that would go in registers in a way that the watcher does not know."""
    written = declared["qualType"]
    bare = re.sub(r"\b(const|struct) ", "", declared.get("desugaredQualType", written))
    if type_class == POINTER:
        is_handle = "*" not in written and "(" not in bare and not NO_HANDLES.search(written)
        is_string = written.removesuffix("const") == "const char *"
        return "h" if is_handle else "s" if is_string else "p"
    if type_class == STRUCT:
        return STRUCTS.get(bare) or (
            "x" if size <= 8 else None if size <= 16 else str((size + 7) // 8)
        )
    return INTEGERS.get(bare, "i" if size == 4 else "x")


def declared_functions(api: Api, options: list[str]) -> dict[str, str]:
    source = "#include <stddef.h>\n#include <stdint.h>\n"
    source += "".join(f"#include <{it}>\n" for it in api.declared_in)
    tree = json.loads(clang(source, options, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    declared: dict[str, list[dict[str, Any]]] = {
        it["name"]: [part for part in it.get("inner", []) if part["kind"] == "ParmVarDecl"]
        for it in tree["inner"]
        if it["kind"] == "FunctionDecl"
        and it["type"]["qualType"].startswith(f"{api.status_type} (")
        and not it.get("variadic")
        and not it["name"].startswith("_")
    }
    types = {it["type"]["qualType"] for parameters in declared.values() for it in parameters}
    measures = measure(source, options, types)
    found = {}
    for name, parameters in declared.items():
        kinds = [kind_of(it["type"], *measures[it["type"]["qualType"]]) for it in parameters]
        if None not in kinds:
            pairs = zip(parameters, kinds, strict=True)
            found[name] = " ".join(f"{it.get('name', '')}/{kind}" for it, kind in pairs)
    return found


def reconcile(listed: str, declared: str) -> str:
    """From the first parameter whose kind differs between releases, only the room is kept."""
    old, new = listed.split(), declared.split()
    pairs = zip_longest(old, new, fillvalue="/")
    same = next(
        (n for n, (a, b) in enumerate(pairs) if a.partition("/")[2] != b.partition("/")[2]),
        len(old),
    )
    longer = max(old, new, key=len)
    return " ".join(old[:same] + ["/" + it.partition("/")[2] for it in longer[same:]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--include", action="append", type=Path, default=[], metavar="DIR")
    parser.add_argument("--check", action="store_true", help="only fail if a list would change")
    arguments = parser.parse_args()
    named, checked, stale = arguments.include, [], []
    folders = [*named, *usual_folders(INCLUDE_FOLDERS)]
    for api in WATCHED:
        if not any((it / api.declared_in[0]).exists() for it in named or folders):
            print(f"{api.name}: {api.declared_in[0]} was not found")
            continue
        listed = read_list(api.name)
        before = dict(listed)
        for variant in VARIANTS:
            options = [f"-I{it}" for it in folders] + variant
            for name, parameters in declared_functions(api, options).items():
                listed[name] = reconcile(listed.get(name, parameters), parameters)
        checked.append(api.name)
        if not arguments.check:
            write_list(api.name, listed)
        else:
            stale += [name for name in listed if listed[name] != before.get(name)]
        print(f"{api.name}: {len(listed) - len(before)} new, {len(listed)} in all")
    if stale:
        print(f"Run ./dev new-functions, which adds or changes: {' '.join(stale)}")
    return 1 if stale else SKIPPED if arguments.check and not checked else 0


if __name__ == "__main__":
    sys.exit(main())
