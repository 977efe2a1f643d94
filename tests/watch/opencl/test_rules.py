"""Runs the cases (see cases.h) under `gpuwhy run`, and compares each with its record."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "tools"))

import catalog  # noqa: E402
import rules  # noqa: E402

RULES = {rule.name: rule for rule in rules.read_rules(catalog.read_entries())}
SEVERITIES = {"accepted": "warning", "fatal": "warning", "warned": "warning", "probe": "probe"}
NO_STATUS = "1"  # of a call that only returns NULL


def statement(file, line):
    """Compilers differ on which of a statement's lines is its own, so this gives the first."""
    name = Path(file).name
    lines = (HERE / name).read_text().splitlines()
    while lines[line - 2].strip() and not lines[line - 2].endswith((";", ") {", "*/")):
        line -= 1
    return f"{name}:{line}"


def faults(kind, rule, words, status, records):
    if (status == "") != (kind == "fatal") or (status == "0") != (
        kind in ("fine", "accepted", "reveals")
    ):
        yield f"the driver gave {status or 'no status'} for a case that is {kind}"
    if len(records) != (kind != "fine"):
        yield f"{len(records)} records"
    for record in records:
        if record.get("rule", "") != rule:
            yield f"the rule is not {rule!r}"
        if record.get("facts", {}).get("severity") != SEVERITIES.get(kind):
            yield "the severity is wrong"
        if status not in ("", "0", NO_STATUS, str(record["code"])):
            yield f"the status is not {status}"
        listed = [it.name for it in RULES[rule].statuses] if rule else []
        if listed and record.get("name") not in listed:
            yield f"the row of {rule} does not list {record.get('name')}"
        said = f"{record.get('why', '')} {record['fix']}"
        yield from (f"it does not say {part!r}" for part in words.split("|") if part not in said)


class Cases(unittest.TestCase):
    def check(self, *groups, flags=(), **variables):
        """The cases have their records and no others, and end as they do unwatched."""
        program = [os.environ["CASES"], *groups]
        options = {"capture_output": True, "text": True, "timeout": 120}
        options["env"] = os.environ | variables
        with tempfile.NamedTemporaryFile("r") as report:
            command = [os.environ["GPUWHY"], "run", "--all", "--report", report.name, *flags, "--"]
            watched = subprocess.run(command + program, **options)
            records = defaultdict(list)
            for record in map(json.loads, report):
                self.assertIn("line", record)
                records[statement(record["file"], record["line"])].append(record)

        problems, kind = [], None
        for case in watched.stdout.splitlines():
            file, line, kind, *expected = case.split("\t")
            place = statement(file, int(line))
            own = records.pop(place, [])
            shown = [(it.get("rule"), it.get("why"), it["fix"]) for it in own]
            problems += [f"{place}: {fault}: {shown}" for fault in faults(kind, *expected, own)]
        problems += [f"{place}: a record with no case: {own}" for place, own in records.items()]
        if problems:
            self.fail("\n" + "\n".join(problems))
        self.assertIsNotNone(kind, watched.stderr)
        self.assertEqual(watched.returncode != 0, kind == "fatal", watched.stderr[-4000:])

        unwatched = subprocess.run(program, **options)
        self.assertEqual(watched.stdout, unwatched.stdout)
        self.assertEqual(watched.returncode, unwatched.returncode)
        return watched.stderr


class OnPocl(Cases):
    def test_mistakes(self):
        self.check("buffers", "images", "kernels", "events", "programs", "handles")

    def test_mistakes_in_setting_up(self):
        self.check("setup", POCL_DEVICES="pthread basic", POCL_MAX_PTHREAD_COUNT="2")

    def test_correct_calls_are_silent(self):
        self.assertEqual(self.check("correct", "correct_on_pocl"), "")

    def test_a_warning_outlives_the_process(self):
        for name in re.findall(r"^static void (\w+)", (HERE / "fatal.c").read_text(), re.M):
            with self.subTest(name):
                self.check(name)


class OnPoclsCompiler(Cases):
    def test_mistakes_in_sources(self):
        self.check("sources")


class OnOclgrind(Cases):
    def test_correct_calls_are_silent(self):
        self.assertEqual(self.check("correct", OCL_ICD_VENDORS=os.environ["OCLGRIND_ICD"]), "")

    def test_devices_of_two_platforms(self):
        with tempfile.TemporaryDirectory() as vendors:
            shutil.copy(os.environ["OCL_ICD_VENDORS"], vendors)
            Path(vendors, "oclgrind.icd").write_text(os.environ["OCLGRIND_ICD"] + "\n")
            self.check("two_platforms", OCL_ICD_VENDORS=vendors)


class OnTheDouble(Cases):
    def test_what_only_a_gpu_does(self):
        self.check("double", OPENCL_LAYERS=os.environ["DOUBLE"])

    def test_sync_names_the_kernel(self):
        self.check("sync", flags=["--sync"], OPENCL_LAYERS=os.environ["DOUBLE"])


class Rows(unittest.TestCase):
    def test_each_rule_has_a_case(self):
        case = r'\b(?:REFUSED|ACCEPTED|WARNED|PROBE|FATAL|REVEALS)\(\s*"([a-z-]+)"'
        tested = {name for file in HERE.glob("*.c") for name in re.findall(case, file.read_text())}
        own = catalog.read_toml(catalog.CATALOG / "rules/opencl.toml").keys() - {"title"}
        self.assertIn("handle-null", own)
        self.assertEqual(own - tested, set())
        self.assertEqual(tested - RULES.keys(), set())


if __name__ == "__main__":
    unittest.main()
