"""The catalogue's words are specific, agree with the header, and break no rule unnoticed."""

import re
import sys
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import catalog  # noqa: E402
import vendor_headers  # noqa: E402

ENTRIES, GUIDES = catalog.read_catalog()
FAILURES = [entry for entry in ENTRIES if entry.failure]
HEADER = vendor_headers.COMMENT_OR_STRING.sub(
    "", "".join((ROOT / "include/gpuwhy" / it).read_text() for it in ("codes.h", "catalog.h"))
)
VAGUE = re.compile(
    r"(check|verify) (your|the) (arguments|parameters|inputs?|code|installation)(;|$)"
    r"|(see|read|consult) the (documentation|manual)(;|$)|(^|; )(try again|update your driver)$"
)


def words_of(text):
    return set(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


class Header(unittest.TestCase):
    def test_own_codes_equal_the_data(self):
        own = {entry.name: entry.code for entry in ENTRIES if entry.api == "gpuwhy"}
        self.assertEqual(vendor_headers.enum_statuses(HEADER, "GW_SUCCESS"), own)

    def test_apis_classes_and_recoveries_equal_the_generators(self):
        for prefix, names in (
            ("GW_API_", catalog.APIS),
            ("GW_CLASS_", catalog.CLASSES),
            ("GW_RECOVERY_", catalog.RECOVERIES),
        ):
            wanted = [prefix + name.upper() for name in names]
            declared = vendor_headers.enum_statuses(HEADER, wanted[0])
            self.assertEqual([name for name in declared if name != prefix + "UNKNOWN"], wanted)


class Wording(unittest.TestCase):
    def test_no_two_failures_of_an_api_share_a_meaning_or_a_fix(self):
        owners = defaultdict(list)
        for entry in FAILURES:
            owners[entry.api, entry.what].append(entry.name)
            owners[entry.api, entry.fix].append(entry.name)
        self.assertEqual([names for names in owners.values() if len(names) > 1], [])

    def test_a_meaning_says_more_than_the_name_and_the_vendors_message(self):
        echoes = [
            entry.name
            for entry in FAILURES
            if any(words_of(entry.what) <= words_of(t) for t in (entry.name, *entry.messages))
        ]
        self.assertEqual(echoes, [])

    def test_a_fix_is_an_instruction_of_some_substance(self):
        self.assertRegex("check your arguments", VAGUE)
        vague = [e.name for e in FAILURES if len(e.fix.split()) < 8 or VAGUE.search(e.fix)]
        self.assertEqual(vague, [])

    def test_backticks_are_closed(self):
        self.assertEqual(
            [e.name for e in ENTRIES if e.what.count("`") % 2 or e.fix.count("`") % 2], []
        )

    def test_the_failures_that_people_meet_most_have_a_guide(self):
        guided = {(entry.api, entry.code) for entry in ENTRIES if entry.guide}
        common = {
            "cudart": (2, 35, 100, 209, 700, 710, 802, 804, 999),
            "opencl": (-4, -5, -11, -52, -54, -1001),
            "cublas": (1, 13),
            "nccl": (1, 2),
            "nvml": (18,),
            "vulkan": (-2, -4, -9),
            "xid": (13, 31, 48, 79),
        }
        self.assertEqual({(api, code) for api in common for code in common[api]} - guided, set())

    def test_a_guide_ranks_causes_and_tells_them_apart(self):
        for guide in GUIDES:
            with self.subTest(guide.name):
                self.assertRegex(guide.text, r"(?s)likeliest first.*\n1\. .*\n2\. .*apart")


class Rules(unittest.TestCase):
    GOOD = {
        "api": "cuda",
        "code": 1,
        "class": "setup",
        "recovery": "fix_setup",
        "what": "a meaning",
        "fix": "a fix",
    }

    def test_each_broken_rule_is_named(self):
        self.assertEqual(catalog.broken_rules(catalog.make_entry("X", self.GOOD)), [])
        for change, rule in (
            ({"code": 2**31}, "32 signed bits"),
            ({"code": 0}, "0 must not be a failure"),
            ({"class": "odd"}, "the class must be"),
            ({"recovery": "pray"}, "the recovery must be"),
            ({"failure": False}, "go together"),
            ({"fix": ""}, "needs a fix"),
            ({"poisons": True}, "poisons needs"),
            ({"what": "x" * 161}, "1 to 160 bytes"),
            ({"fix": "two\nlines"}, "printable ASCII"),
            ({"fix": "a fix."}, "full stop"),
        ):
            with self.subTest(change):
                (problem,) = catalog.broken_rules(catalog.make_entry("X", self.GOOD | change))
                self.assertIn(rule, problem)

    def test_a_misspelt_key_is_refused(self):
        with self.assertRaisesRegex(catalog.CatalogError, "unknown keys .*mesage"):
            catalog.make_entry("X", self.GOOD | {"mesage": "x"})


if __name__ == "__main__":
    unittest.main()
