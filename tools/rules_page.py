"""The reference page of the rules."""

import re
from itertools import groupby

from pages import banner, sentence
from rules import Rule

HEAD = f"""{banner("catalog/")}
# Rules

A status says what kind of failure it is. A rule names the particular cause, and stands in a
record's `rule` field. Scripts and suppressions can rely on these names. `gpuwhy explain RULE`
prints the same text as this page.

A real record also has the names and numbers of your failure, and often a more exact fix.
A call that the driver refuses keeps the driver's status, even if that is not listed here.

"""


def entry(rule: Rule) -> str:
    statuses = ", ".join(f"`{it.name}`" for it in rule.statuses) or "that of the failed call"
    return (
        f"\n### {rule.name}\n\n"
        f"- **Meaning:** {sentence(rule.meaning)}\n"
        f"- **Fix:** {sentence(rule.fix)}\n"
        f"- **Status:** {statuses}\n"
    )


def rules_page(rules: list[Rule]) -> str:
    ordered = sorted(rules, key=lambda rule: (rule.subject.lower(), rule.name))
    contents = sections = ""
    for subject, group in groupby(ordered, key=lambda rule: rule.subject):
        anchor = re.sub(r"[^\w -]", "", subject.lower()).replace(" ", "-")
        contents += f"- [{subject}](#{anchor})\n"
        sections += f"\n## {subject}\n" + "".join(map(entry, group))
    return HEAD + contents + sections
