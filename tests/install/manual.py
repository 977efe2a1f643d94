"""Reads the manual's pages and the public headers."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for pattern in ("README.md", "CHANGELOG.md", "catalog/README.md", "docs/*.md")
    for path in sorted(ROOT.glob(pattern))
}
WRITTEN = [page for page, text in PAGES.items() if not text.startswith("<!-- Generated from ")]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```\n", re.MULTILINE | re.DOTALL)
HEADERS = "".join(
    re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(), flags=re.DOTALL)
    for path in sorted(ROOT.glob("include/gpuwhy/*"))
)


class Block(NamedTuple):
    page: str
    language: str
    text: str
    file: str  # the name in a comment on its first line, or ""
    output: str  # for a program, the `text` fence right after it, or ""


def blocks_of(page):
    fences = list(FENCE.finditer(PAGES[page]))
    while fences:
        fence = fences.pop(0)
        named = re.match(r"(?:/\*|//|#) (\w+\.\w+)\b", fence[2])
        prints = named and fences and fences[0].start() == fence.end() + 1
        output = fences.pop(0)[2] if prints and fences[0][1] == "text" else ""
        language = "console" if fence[2].startswith("$ ") else fence[1]
        yield Block(page, language, fence[2], named[1] if named else "", output)


BLOCKS = [block for page in WRITTEN for block in blocks_of(page)]


def prose(page):
    return FENCE.sub("", PAGES[page])


def code_in(page):
    """Every line of its fences, and every span in backticks."""
    lines = [line for fence in FENCE.finditer(PAGES[page]) for line in fence[2].splitlines()]
    return lines + [one_line(span) for span in re.findall(r"`([^`]+)`", prose(page))]


def one_line(text):
    return " ".join(text.split())


def prototypes():
    """Each public function's declaration, by its name."""
    found = re.findall(r"^GW_(?:EXPORT|INLINE)_ ([^;{(]*\b(gw_\w*[^_])\([^;{]*)", HEADERS, re.M)
    return {name: one_line(text.split("GW_PRINTF_")[0]) for text, name in found}


def fits(printed, shown):
    """`...` stands for any text, and line breaks do not count."""
    pattern = ".*?".join(re.escape(one_line(part)) for part in shown.split("..."))
    return re.fullmatch(pattern, one_line(printed)) is not None
