"""Reads the names and numbers of statuses from the vendors' C headers."""

import re
from pathlib import Path

from catalog import API_ROWS


class HeaderError(Exception):
    """A header has a status whose value cannot be worked out."""


HEADERS = {name: api for name, api in API_ROWS.items() if api.headers}

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
ENUM_BODY = re.compile(r"\benum\b[^{};]*\{([^{}]*)\}")
# Attributes may stand between a name and its value.
ENUMERATOR = re.compile(r"(\w+)[^=,]*(?:=([^,]*))?")
ATTRIBUTE_ARGUMENTS = re.compile(r"(?<=\w)\s*\((?:[^()]|\([^()]*\))*\)")
NUMBER = re.compile(r"(-?)\s*(0[xX][0-9a-fA-F]+|0[0-7]*|[1-9]\d*)[uUlL]*")
FILLER = re.compile(r"\w+_(FORCE_U?INT\d*|MAX_ENUM|(BEGIN|END)_RANGE|RANGE_SIZE)")
END_MARKERS = {"ncclNumResults", "hipErrorTbd"}
OPENCL_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(CL_\w+)[ \t]+(.+)", re.MULTILINE)
# Negative, but build states, ends of lists and floating-point limits.
OPENCL_NON_STATUS = re.compile(r"CL_BUILD_(NONE|ERROR|IN_PROGRESS)|\w+_LIST_END\w*|\w+_MIN\w*_EXP")


def evaluate(expression: str, known: dict[str, int]) -> int | None:
    """Return the value of a literal or an earlier name, or None for all else."""
    text = expression.strip("() \t\n")
    literal = NUMBER.fullmatch(text)
    if not literal:
        return known.get(text)
    sign, digits = literal.groups()
    base = 16 if "x" in digits.lower() else 8 if digits.startswith("0") else 10
    return int(sign + digits, base)


def enum_statuses(source: str, success: str) -> dict[str, int]:
    bodies = ENUM_BODY.findall(DIRECTIVE.sub("", source))
    body = next((body for body in bodies if re.search(rf"\b{success}\b", body)), "")
    statuses: dict[str, int] = {}
    following = 0
    for name, expression in ENUMERATOR.findall(ATTRIBUTE_ARGUMENTS.sub("", body)):
        if FILLER.fullmatch(name):
            continue
        value = evaluate(expression, statuses) if expression else following
        if value is None:
            raise HeaderError(f"cannot work out {name} = {expression.strip()}")
        statuses[name] = (value + 2**31) % 2**32 - 2**31  # signed, as in the catalogue
        following = value + 1
    return {name: value for name, value in statuses.items() if name not in END_MARKERS}


def opencl_statuses(source: str) -> dict[str, int]:
    statuses: dict[str, int] = {}
    for name, expression in OPENCL_DEFINE.findall(source):
        value = evaluate(expression, statuses)
        if value is None or OPENCL_NON_STATUS.fullmatch(name):
            continue
        if value < 0 or name == "CL_SUCCESS":
            statuses[name] = value
    return statuses


def find_headers(api: str, folders: list[Path]) -> list[Path]:
    """Return each distinct file in these folders that may declare the API's statuses."""
    paths = (
        path.resolve()
        for folder in folders
        for pattern in HEADERS[api].headers
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    )
    return list(dict.fromkeys(paths))


def read_header(api: str, path: Path) -> dict[str, int]:
    """Return the number of each status name, from all branches of the conditionals."""
    source = path.read_text(encoding="utf-8", errors="replace").replace("\\\n", "")
    source = COMMENT_OR_STRING.sub(" ", source)
    success = HEADERS[api].success
    if not success:
        return opencl_statuses(source)
    if statuses := enum_statuses(source, success):
        return statuses
    raise HeaderError(f"no enum has {success}")
