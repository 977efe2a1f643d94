"""docs/statuses.md: the APIs, the classes and recoveries, and the statuses that gpuwhy defines."""

import re
from collections.abc import Iterator

from catalog import API_ROWS, ROOT, Entry
from pages import banner, sentence, wrapped

OWN_APIS = {"job": "Failures without a vendor's status", "gpuwhy": "gpuwhy's own errors"}


def api_table(entries: list[Entry]) -> str:
    rows = ["| API | Stands for | Statuses |", "|---|---|--:|"]
    for api in API_ROWS.values():
        count = sum(entry.api == api.name for entry in entries)
        rows.append(f"| `{api.name}` | {OWN_APIS.get(api.name, api.title)} | {count} |")
    return "\n".join(rows)


def enum_table(enum: str, meaning: str) -> str:
    """The names that JSON has for an enum of catalog.h, with the comments beside its values."""
    header = (ROOT / "include/gpuwhy/catalog.h").read_text(encoding="utf-8")
    values = re.findall(rf"GW_{enum.upper()}_(\w+),? +/\* (.*) \*/", header)
    rows = (f"| `{name.lower()}` | {comment} |" for name, comment in values)
    return "\n".join([f"| {enum} | {meaning} |", "|---|---|", *rows])


def own_statuses(entries: list[Entry]) -> Iterator[str]:
    for api, title in OWN_APIS.items():
        yield f"## {title}"
        for entry in (it for it in entries if it.api == api and it.failure):
            yield f"### {entry.name}"
            lines = (
                f"- **Meaning:** {sentence(entry.what)}",
                f"- **Fix:** {sentence(entry.fix)}",
                f"- **Number:** `{api} {entry.code}`",
            )
            yield "\n".join(wrapped(line, "  ") for line in lines)


def statuses_page(entries: list[Entry]) -> str:
    parts = [
        banner("catalog/") + "\n# Statuses",
        wrapped(
            "A status is an API and a number. `gpuwhy list API` prints all the statuses of one API,"
            " and `gpuwhy explain API NUMBER` explains one. This page describes only those that"
            " gpuwhy defines itself."
        ),
        api_table(entries),
        "## Classes",
        enum_table("Class", "The kind of failure"),
        "## Recoveries",
        enum_table("Recovery", "What makes the work succeed"),
        *own_statuses(entries),
    ]
    return "\n\n".join(parts) + "\n"
