"""Lists the statuses that the installed toolkits have and the catalogue lacks or gets wrong.

Exits with 0 when all agree, 1 on differences, 2 on wrong usage or a catalogue that cannot be read,
and 77 when no header or library of the named APIs is installed.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import catalog
from vendor_headers import END_MARKERS, HEADERS, HeaderError, find_headers, read_header
from vendor_libraries import LIBRARIES, LibraryError, Status, ask_library, find_libraries

SKIPPED = 77
INCLUDE_FOLDERS = ("include", "include/*-linux-gnu", "targets/*/include", "extras/CUPTI/include")
LIB_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu", "targets/*/lib", "extras/CUPTI/lib64", "compat")


@dataclass
class Findings:
    """What one API's headers and libraries say that the catalogue does not."""

    sources: int = 0
    missing: dict[int, list[Status]] = field(default_factory=dict)
    differences: dict[str, Path] = field(default_factory=dict)  # each with where it was first seen


def usual_folders(patterns: tuple[str, ...]) -> list[Path]:
    roots = [Path(home)] if (home := os.getenv("CUDA_HOME")) else []
    if nvcc := shutil.which("nvcc"):
        roots.append(Path(nvcc).resolve().parents[1])
    roots += [Path("/usr/local/cuda"), Path("/usr"), Path("/opt/rocm")]
    return [found for root in roots for pattern in patterns for found in sorted(root.glob(pattern))]


def differences(status: Status, entry: catalog.Entry) -> Iterator[str]:
    """Compare a status with the entry that has its name or, failing that, its number."""
    if status.code not in (entry.code, entry.old_code):
        yield f"{status.name} is {status.code}, but the catalogue has {entry.code}"
    names = (entry.name, *entry.aliases)
    if status.name and status.name not in names:
        yield f"{entry.name} ({entry.code}) lacks the alias {status.name}"
    if status.message and status.message not in (*entry.messages, *names, status.name):
        yield f"{entry.name} ({entry.code}) lacks the message {json.dumps(status.message)}"


def read_sources(
    api: str, includes: list[Path], libs: list[Path], findings: Findings
) -> Iterator[tuple[Path, list[Status]]]:
    for path in find_headers(api, includes):
        try:
            yield path, [Status(code, name, None) for name, code in read_header(api, path).items()]
        except (HeaderError, OSError) as error:
            findings.differences.setdefault(f"a header cannot be read: {error}", path)
    for path in find_libraries(api, libs):
        try:
            yield path, [s for s in ask_library(api, path) if s.name not in END_MARKERS]
        except LibraryError as error:
            print(f"# {api}: left out {path}: {error}", file=sys.stderr)


def compare(
    api: str, entries: list[catalog.Entry], includes: list[Path], libs: list[Path]
) -> Findings:
    by_name = {name: entry for entry in entries for name in (entry.name, *entry.aliases)}
    by_code = {entry.code: entry for entry in entries}
    findings = Findings()
    for path, statuses in read_sources(api, includes, libs, findings):
        findings.sources += bool(statuses)
        for status in statuses:
            entry = by_name.get(status.name or "") or by_code.get(status.code)
            if not entry:
                findings.missing.setdefault(status.code, []).append(status)
                continue
            for difference in differences(status, entry):
                findings.differences.setdefault(difference, path)
    return findings


def stub(code: int, sightings: list[Status]) -> str:
    names = list(dict.fromkeys(status.name for status in sightings if status.name))
    messages = [s.message for s in sightings if s.message and s.message not in names]
    lines = [f"[{names[0] if names else f'UNNAMED_{code}'}]", f"code = {code}"]
    if names[1:]:
        lines.append(f"aliases = {json.dumps(names[1:])}")
    lines += ['class = ""', 'recovery = ""']
    if messages:
        lines.append(f"message = {json.dumps(messages[0])}")
    return "\n".join([*lines, 'what = ""', 'fix = ""', ""])


def report(api: str, findings: Findings) -> None:
    """Print all but the stubs as comments, so that the whole output is TOML."""
    print(
        f"# {api}: {len(findings.missing)} missing from catalog/statuses/{api}.toml, "
        f"{len(findings.differences)} different, in {findings.sources} headers and libraries"
    )
    for difference, path in findings.differences.items():
        print(f"#   {difference} ({path})")
    for code in sorted(findings.missing, key=abs):
        print(stub(code, findings.missing[code]))


def check(
    apis: list[str], entries: list[catalog.Entry], includes: list[Path], libs: list[Path]
) -> int:
    """Print what differs for these APIs, searching only these folders; return the exit status."""
    outcomes = []
    for api in apis:
        findings = compare(api, [entry for entry in entries if entry.api == api], includes, libs)
        if findings.sources or findings.differences:
            report(api, findings)
            outcomes.append(bool(findings.missing or findings.differences))
        else:
            library = [LIBRARIES[api].pattern] if api in LIBRARIES else []
            wanted = " or ".join([*HEADERS[api].headers, *library])
            print(f"# {api}: skipped, as no usable {wanted} is installed")
    return int(any(outcomes)) if outcomes else SKIPPED


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, holds in (("--include", "headers"), ("--lib", "libraries")):
        about = f"a folder of {holds} to search besides the usual ones; may be repeated"
        parser.add_argument(
            flag, action="append", default=[], type=folder, metavar="DIR", help=about
        )
    parser.add_argument("apis", nargs="*", metavar="API", help=f"default: {' '.join(HEADERS)}")
    options = parser.parse_intermixed_args()
    if unknown := [api for api in options.apis if api not in HEADERS]:
        parser.error(f"cannot check {', '.join(unknown)}; choose from {', '.join(HEADERS)}")
    # An API without a file yet gets a stub for every status.
    written = tuple(api for api in catalog.APIS if (catalog.STATUSES / f"{api}.toml").exists())
    try:
        entries = catalog.read_entries(written)
    except (catalog.CatalogError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    includes = options.include + usual_folders(INCLUDE_FOLDERS)
    libs = options.lib + usual_folders(LIB_FOLDERS)
    return check(options.apis or list(HEADERS), entries, includes, libs)


if __name__ == "__main__":
    sys.exit(main())
