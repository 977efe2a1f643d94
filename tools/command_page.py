"""docs/command.md, from the man pages. It knows as much of scdoc's markup as they use."""

import re
from collections.abc import Iterator

from catalog import ROOT
from pages import banner, wrapped

OTHER_PAGE = r"\*gpuwhy-(?P<command>\w+)\*\(1\)"
BOLD = r"\*(?P<bold>(?:\\.|[^*\\])+)\*"
UNDERLINED = r"(?<![\w\\])_(?P<underlined>[^_]+)_(?!\w)"
MARKUP = re.compile(f"{OTHER_PAGE}|{BOLD}|{UNDERLINED}")
LEFT_OUT = ("NAME", "SEE ALSO")


def plain(text: str) -> str:
    return MARKUP.sub(lambda it: (it["bold"] or it["underlined"]).replace("\\", ""), text)


def prose(text: str) -> str:
    def convert(found: re.Match[str]) -> str:
        if command := found["command"]:
            return f"[`gpuwhy {command}`](#gpuwhy-{command})"
        return f"`{plain(found[0])}`"

    return MARKUP.sub(convert, " ".join(text.split()))


def term(text: str) -> str:
    """A flag with its value, or the like, as one piece of code."""
    if re.fullmatch(OTHER_PAGE, text) or not MARKUP.match(text):
        return prose(text)
    return ", ".join(f"`{plain(part)}`" for part in text.split(", "))


def paragraph(text: str) -> str:
    if text.startswith("```"):
        return "```sh" + text.removeprefix("```")
    if text.startswith("- "):
        return "\n".join(wrapped(f"- {prose(it)}", "  ") for it in re.split(r"(?m)^- ", text)[1:])
    head, indented, description = text.partition("\n\t")
    if indented:
        return wrapped(f"- {term(head)}: {prose(description)}", "  ")
    return wrapped(prose(text))


def man_page(name: str) -> Iterator[str]:
    text = (ROOT / f"man/{name}.1.scd").read_text(encoding="utf-8")
    command = name.replace("-", " ")
    yield f"## {command}"
    for title, body in re.findall(r"(?ms)^# ([A-Z ]+)\n\n(.*?)\n*(?=^# [A-Z ]+$|\Z)", text):
        if title == "SYNOPSIS":
            yield "```\n" + plain(body).replace("\n\n", "\n") + "\n```"
        elif title not in LEFT_OUT:
            if title != "DESCRIPTION":
                yield f"### {command}: {title.lower()}"
            yield from map(paragraph, body.split("\n\n"))


def command_page() -> str:
    first = (ROOT / "man/gpuwhy.1.scd").read_text(encoding="utf-8")
    commands = re.findall(r"(?m)^\*(gpuwhy-\w+)\*\(1\)$", first)
    parts = [
        banner("man/") + "\n# Command reference",
        "Every command, flag, exit status and environment variable. The man pages say the same.",
        *(part for name in ("gpuwhy", *commands) for part in man_page(name)),
    ]
    return "\n\n".join(parts) + "\n"
