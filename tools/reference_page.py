"""docs/reference.md, from the public headers.

Blank lines divide a header into groups. Each group is a comment and the declarations that it
describes. Names that end in an underscore are left out, and so are the bodies of macros and of
inline functions.
"""

import itertools
import re
import textwrap
from collections.abc import Iterator

from catalog import ROOT, CatalogError
from pages import banner, wrapped

FOLDER = ROOT / "include/gpuwhy"
# In the order in which a newcomer needs them.
HEADERS = (
    "gpuwhy.h", "base.h", "check.h", "status.h", "record.h", "json.h", "handler.h", "retry.h",
    "gpuwhy.hpp", "catalog.h", "codes.h", "device.h", "buffer.h", "launch.h", "kernel.h",
    "native.h", "span.h", "move.h",
)  # fmt: skip
PRIVATE_HEADERS = ("dispatch.h",)

COMMENT = re.compile(r"/\*.*?\*/\n|(?://[^\n]*\n)+", re.DOTALL)
DECLARATION = re.compile(
    r"""^\#define\ (?P<macro>\w+)(?P<parameters>\([^)]*\))?(?P<body>(?:[^\n]*\\\n)*[^\n]*)
      | ^GW_(?:EXPORT|INLINE)_\ (?P<prototype>[^;{(]*?(?P<function>\w+)\([^;{]*)
        (?:;(?P<remark>[^\n]*)|\{)
      | ^(?P<block>(?:typedef\ \w+\ (?P<tag>\w+)|enum)\ \{\n.*?^\}[^\n]*)
      | ^typedef\ [^;\n]*?(?:\(\*|\ )(?P<alias>gw_\w+)(?:\)\([^;]*)?;""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
PRIVATE_MEMBERS = re.compile(r"(?:^ +[^/\n]*\w_(?:\[\w+\])?;.*\n)+", re.MULTILINE)
# What a comment means as code: a span in backticks, a name with an underscore or a capital inside
# it, or what a parameter points to.
CODE_IN_PROSE = re.compile(
    r"`[^`]*`|\*[a-z]\w*|FILE \*"
    r"|\b(?:\w+::\w+|\w+_\w+|[a-z]+[A-Z][a-z]\w*)(?:\.h\b|\([\w, ]*\)|=\w+)?"
)


def lines_of(comment: str) -> list[str]:
    text = comment.rstrip().removesuffix("*/")
    return [re.sub(r"^(/\*| \*|//) ?", "", line).rstrip() for line in text.splitlines()]


def as_markdown(comment: str) -> Iterator[str]:
    """Indented lines are an example, and the rest are paragraphs."""

    def kind(line: str) -> str:
        return "example" if line.startswith("    ") else "prose" if line else "gap"

    for its_kind, lines in itertools.groupby(lines_of(comment), kind):
        if its_kind == "example":
            yield "```\n" + textwrap.dedent("\n".join(lines)) + "\n```"
        elif its_kind == "prose":
            yield wrapped(CODE_IN_PROSE.sub(lambda it: f"`{it[0].strip('`')}`", " ".join(lines)))


def declaration(found: re.Match[str]) -> tuple[str, str]:
    """Its name, and the text that a user needs of it."""
    if found["macro"]:
        value = found["body"] if re.fullmatch(r" (\d+|UINT64_MAX)", found["body"]) else ""
        remark = "".join(re.findall(r" /\*.*\*/$", found["body"]))
        return found["macro"], f"#define {found['macro']}{found['parameters'] or ''}{value}{remark}"
    if found["function"]:
        prototype = " ".join(found["prototype"].split("GW_PRINTF_")[0].split())
        return found["function"], f"{prototype};{found['remark'] or ''}"
    if found["block"]:
        first_constant = found["block"].split()[2].rstrip(",")
        shown = PRIVATE_MEMBERS.sub("    /* private members */\n", found["block"])
        return found["tag"] or first_constant, shown
    return found["alias"], found[0]


def header_section(header: str) -> Iterator[str]:
    # gpuwhy.hpp describes its classes in its first comment.
    text = (FOLDER / header).read_text(encoding="utf-8").partition("\nnamespace gw {")[0]
    head, *groups = text.split("\n\n")
    yield f"## {header}"
    if (opening := COMMENT.match(head)) and "Generated from" not in opening[0]:
        yield from as_markdown(opening[0])
    seen = set()  # a macro may have a definition for each compiler
    for group in groups:
        public = {
            name: shown
            for name, shown in map(declaration, DECLARATION.finditer(group))
            if not name.endswith("_") and name not in seen
        }
        if not public:
            continue
        seen |= set(public)
        first, *others = public
        comment = COMMENT.match(group)
        if not comment:
            raise CatalogError(f"include/gpuwhy/{header}: {first} needs a comment above it")
        is_list = others or public[first].startswith("enum")
        yield f"### {first}" + ", ..." * bool(is_list)
        yield "```c\n" + "\n".join(public.values()) + "\n```"
        yield from as_markdown(comment[0])


def reference_page() -> str:
    if unlisted := {it.name for it in FOLDER.iterdir()} - {*HEADERS, *PRIVATE_HEADERS}:
        raise CatalogError(f"tools/reference_page.py: HEADERS lacks {sorted(unlisted)}")
    parts = [
        banner("include/gpuwhy/") + "\n# C reference",
        "Every public function, type and macro. [The guide](guide.md) has whole programs.",
        " |\n".join(f"[{header}](#{header.replace('.', '')})" for header in HEADERS),
        *(part for header in HEADERS for part in header_section(header)),
    ]
    return "\n\n".join(parts) + "\n"
