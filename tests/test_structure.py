"""The source against the table of parts in docs/architecture.md."""

import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "src"
PAGE = (ROOT / "docs/architecture.md").read_text()
CORE = ("base", "catalog", "error")
# Each part in order, with the parts that the last column lets it use.
USES = {
    part: set(re.findall(r"\w+", uses))
    for part, uses in re.findall(r"(?m)^\| `src/(\w+)/` \|.*\|(.*)\|$", PAGE)
}
PARTS = list(USES)
TEXTS = {path: path.read_text() for path in SOURCE.rglob("*.[ch]")}


def includes(text):
    return re.findall(r'(?m)^#\s*include "(\w+/[^"]+)"', text)


def part_of(path):
    return path.relative_to(SOURCE).parts[0]


def twice(names):
    return [name for name, count in Counter(names).items() if count > 1]


class Parts(unittest.TestCase):
    def test_the_table_and_the_build_have_each_folder_in_one_order(self):
        self.assertEqual({it.name for it in SOURCE.iterdir() if it.is_dir()}, set(PARTS))
        built = re.search(r"set\(parts ([^)]*)", (SOURCE / "CMakeLists.txt").read_text())
        self.assertEqual(built[1].split(), PARTS)

    def test_a_part_includes_only_earlier_parts_that_its_row_allows(self):
        for path, text in TEXTS.items():
            part = part_of(path)
            earlier = set(PARTS[: PARTS.index(part)])
            allowed = earlier if USES[part] == {"all"} else earlier & {*CORE, *USES[part]}
            used = {name.split("/")[0] for name in includes(text)} & set(PARTS)
            self.assertLessEqual(used, allowed | {part}, path)

    def test_a_public_header_includes_no_internal_one(self):
        for path in (ROOT / "include/gpuwhy").iterdir():
            internal = [it for it in includes(path.read_text()) if (SOURCE / it).exists()]
            self.assertEqual(internal, [], path)

    def test_each_file_is_built_by_its_own_part(self):
        for path in (path for path in TEXTS if path.suffix == ".c"):
            folder = next(it for it in path.parents if (it / "CMakeLists.txt").exists())
            words = re.split(r"[\s()]+", (folder / "CMakeLists.txt").read_text())
            self.assertIn(str(path.relative_to(folder)), words)

    def test_rules_holds_only_what_two_parts_share(self):
        included = {path: includes(text) for path, text in TEXTS.items()}

        def users(header, seen):
            """The parts that include it, themselves or through another file of rules/."""
            seen.add(header)
            parts = set()
            for path in (path for path in included if header in included[path]):
                own = f"rules/{path.stem}.h"
                if part_of(path) != "rules":
                    parts.add(part_of(path))
                elif own not in seen:
                    parts |= users(own, seen)
            return parts

        for path in SOURCE.glob("rules/*.h"):
            self.assertGreater(len(users(f"rules/{path.name}", set())), 1, path)

    def test_the_doctors_judges_ask_the_machine_nothing(self):
        for path in SOURCE.glob("doctor/judge/*.[ch]"):
            asking = ("doctor/gather/", "device/", "vendor/", "binary/")
            self.assertEqual([it for it in includes(TEXTS[path]) if it.startswith(asking)], [])


class Names(unittest.TestCase):
    def test_no_type_has_two_definitions(self):
        texts = [*TEXTS.values(), *(path.read_text() for path in SOURCE.rglob("*.inc"))]
        types = re.findall(r"\b(?:struct|enum|union) (gwi_\w+) \{", "\n".join(texts))
        self.assertGreater(len(types), 100)
        self.assertEqual(twice(types), [])

    def test_no_function_has_two_definitions(self):
        """The library, the command and the watcher are linked apart, so no linker would say so."""
        definition = r"(?m)^(?!#|typedef|\s)[^;=(\n]*\b(gwi_\w+)\([^;{]*\) \{$"
        functions = [it for text in TEXTS.values() for it in set(re.findall(definition, text))]
        self.assertGreater(len(functions), 500)
        self.assertEqual(twice(functions), [])


if __name__ == "__main__":
    unittest.main()
