"""A spelling's rule is checked when the tables are generated."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from catalog import CatalogError, read_entries
from log_patterns import Writer
from rules import read_rules

ENTRIES = read_entries()
WRITER = Writer(ENTRIES, read_rules(ENTRIES))


def row(**keys):
    return WRITER.spelling({"example": "x", "keys": ["x"], "match": "x", **keys})


class Rows(unittest.TestCase):
    def test_a_rule_alone_gives_its_status(self):
        wanted = "{GW_API_NCCL, 5}, &gwi_rules[GWI_RULE_NCCL_DUPLICATE_GPU]"
        self.assertIn(wanted, row(rule="nccl-duplicate-gpu"))

    def test_each_mistake_is_named(self):
        for keys, words in (
            ({"rule": "brand-new"}, "give it a meaning and a fix"),
            ({"status": "JOB_PROCESS_KILLED"}, "needs a rule"),
            ({"rule": "collective-timeout", "fix": "wait"}, "needs a rule and a meaning"),
            ({"rule": "collective-timeout", "status": "ncclTimeout"}, "does not have the status"),
        ):
            with self.subTest(keys), self.assertRaisesRegex(CatalogError, words):
                row(**keys)


if __name__ == "__main__":
    unittest.main()
