"""Every rule is given by some code or spelling, is tested, and is on the reference page."""

import re
import sys
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import catalog  # noqa: E402
import rules  # noqa: E402

SUFFIXES = ("c", "cpp", "cu", "py")
ENTRIES = catalog.read_entries()
BY_NAME = {entry.name: entry for entry in ENTRIES}
RULES = rules.read_rules(ENTRIES)
# Each spelling has an example, which the tests of src/match read.
SPELLED = {
    spelling.get("rule")
    for path in (catalog.CATALOG / "logs").rglob("*.toml")
    for kind in ("spelling", "signal")
    for spelling in catalog.read_toml(path).get(kind, [])
}


def found(pattern, *globs):
    paths = (path for glob in globs for path in ROOT.glob(glob))
    return {it for path in paths for it in re.findall(pattern, path.read_text())}


class EachRule(unittest.TestCase):
    maxDiff = None

    def test_is_given_by_code_or_by_a_spelling(self):
        used = found(r"GWI_RULE_\w+", "src/**/*.[ch]", "src/**/demands.inc")
        unused = [it.name for it in RULES if it.identifier not in used and it.name not in SPELLED]
        self.assertEqual(unused, [])

    def test_is_named_by_a_test(self):
        named = found(r'"([a-z][a-z0-9-]*)"', *(f"tests/**/*.{it}" for it in SUFFIXES))
        self.assertEqual([it.name for it in RULES if it.name not in named | SPELLED], [])

    def test_has_a_heading_on_the_reference_page(self):
        self.assertEqual(found(r"(?m)^### (.*)", "docs/rules.md"), {it.name for it in RULES})

    def test_has_a_meaning_of_its_own(self):
        meanings = Counter([*(it.what for it in ENTRIES), *(it.meaning for it in RULES)])
        self.assertEqual([it.name for it in RULES if meanings[it.meaning] > 1], [])

    def test_lists_a_status_if_the_code_takes_one_from_its_row(self):
        calls = r"(?<!\w)(?:gwi_|gwi_kernel_)?broke\(([^;\"]*)"
        taken = set(re.findall(r"GWI_RULE_\w+", " ".join(found(calls, "src/**/*.c"))))
        self.assertGreater(len(taken), 100)
        self.assertEqual(
            [it.name for it in RULES if it.identifier in taken and not it.statuses], []
        )


class BadRows(unittest.TestCase):
    GOOD = {"status": "CL_INVALID_VALUE", "meaning": "a meaning", "fix": "a fix"}

    def test_each_mistake_is_named(self):
        self.assertEqual(rules.make_rule("a-b", "", self.GOOD, BY_NAME).identifier, "GWI_RULE_A_B")
        for name, change, words in (
            ("A_b", {}, "lower-case words"),
            ("a-b", {"advice": "x"}, "keys must be"),
            ("a-b", {"status": "CL_INVALID_VALEU"}, "each status"),
            ("a-b", {"status": ["CL_INVALID_VALUE", "CL_SUCCESS"]}, "each status"),
            ("a-b", {"meaning": ""}, "meaning must have"),
            ("a-b", {"fix": "x" * 401}, "fix must have"),
            ("a-b", {"fix": "two\nlines"}, "printable ASCII"),
            ("a-b", {"meaning": "a meaning."}, "full stop"),
        ):
            with self.subTest(change), self.assertRaisesRegex(catalog.CatalogError, words):
                rules.make_rule(name, "", self.GOOD | change, BY_NAME)


if __name__ == "__main__":
    unittest.main()
