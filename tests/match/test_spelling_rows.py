"""A spelling's rule is checked when the tables are generated."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from catalog import CatalogError, read_entries
from log_patterns import Writer, check_row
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
            ({"status": "cudaErrorAssert", "match": "pool (is"}, "missing closing parenthesis"),
            ({"rule": "brand-new"}, "give it a meaning and a fix"),
            ({"status": "JOB_PROCESS_KILLED"}, "needs a rule"),
            ({"rule": "collective-timeout", "fix": "wait"}, "needs a rule and a meaning"),
            ({"rule": "collective-timeout", "status": "ncclTimeout"}, "does not have the status"),
        ):
            with self.subTest(keys), self.assertRaisesRegex(CatalogError, words):
                row(**keys)

    def test_a_row_of_the_wrong_shape_is_named(self):
        good = {"example": "x", "keys": ["x"], "match": "x"}
        for wrong, words in (
            ({"example": "x", "match": "x"}, r"`x` lacks \['keys'\]"),
            (good | {"keys": "x"}, "a list in lower case"),
            (good | {"keys": ["X"]}, "a list in lower case"),
            (good | {"status": 2}, "`status` is one text"),
            (good | {"stauts": "x"}, "stauts"),
        ):
            with self.subTest(wrong), self.assertRaisesRegex(CatalogError, words):
                check_row("spelling", wrong)

    def test_an_example_that_scan_would_skip_is_noticed(self):
        self.assertFalse(WRITER.is_read("mysim: pool is dry on card 0"))
        self.assertTrue(WRITER.is_read("mysim: Error: pool is dry on GPU 0"))


if __name__ == "__main__":
    unittest.main()
