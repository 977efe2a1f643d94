"""What the generated pages of the manual share."""

import re
import textwrap

WIDTH = 110


def banner(source: str) -> str:
    return f"<!-- Generated from {source} by `./dev generate`. Do not edit. -->"


def wrapped(text: str, indent: str = "") -> str:
    """Fills the lines, and keeps each span in backticks on one."""
    text = re.sub(r"`[^`]*`", lambda span: span[0].replace(" ", "\0"), text)
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ).replace("\0", " ")


def sentence(text: str) -> str:
    """Markdown for a clause of the catalogue, in which only backticks are markup."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([\\<*\[]|(?<!\w)_)", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts) + "."
