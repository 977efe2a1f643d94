"""The manual agrees with the tree: its links, names, flags, tables and excerpts."""

import os
import posixpath
import re
import subprocess
import unittest

from manual import BLOCKS, HEADERS, PAGES, ROOT, WRITTEN, code_in, fits, one_line, prose, prototypes

PUBLIC_NAME = r"\b(?:gw|GW)_\w*[A-Za-z0-9]\b"
SOURCES = [path.read_text() for path in ROOT.glob("src/**/*.[ch]")]
CODE = [(page, code) for page in PAGES for code in code_in(page)]


def links(page):
    """Each link within the project, as a path from the root and an anchor."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        folder = posixpath.dirname(page)
        yield posixpath.normpath(posixpath.join(folder, path)) if path else page, anchor


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def help_of(*command):
    return subprocess.check_output([os.environ["GPUWHY"], *command, "--help"], text=True)


class Pages(unittest.TestCase):
    maxDiff = None

    def assert_none(self, found):
        self.assertEqual(sorted(set(found)), [])


class Links(Pages):
    def test_each_leads_to_a_file_and_a_heading(self):
        self.assert_none(
            (page, path, anchor)
            for page in PAGES
            for path, anchor in links(page)
            if not (ROOT / path).exists() or (anchor and anchor not in anchors(path))
        )

    def test_the_readme_links_every_page(self):
        pages = {page for page in PAGES if not page.endswith("README.md")}
        self.assert_none(pages - {path for path, _ in links("README.md")})


class Length(Pages):
    def test_the_written_pages_stay_a_short_manual(self):
        self.assertIn("docs/run.md", WRITTEN)
        words = sum(len(PAGES[page].split()) for page in WRITTEN if page != "CHANGELOG.md")
        self.assertLess(words, 18_000)

    def test_a_page_that_says_it_is_generated_has_a_generator(self):
        generator = (ROOT / "tools/generate_tables.py").read_text()
        generated = set(re.findall(r'"(docs/[\w-]+\.md)"', generator))
        self.assertEqual(set(PAGES) - set(WRITTEN), generated)


class Names(Pages):
    def test_each_public_name_exists(self):
        known = set(re.findall(PUBLIC_NAME, HEADERS))
        self.assert_none(
            (page, name)
            for page, code in CODE
            for name in re.findall(PUBLIC_NAME, code)
            if name not in known
        )

    def test_each_path_exists(self):
        self.assert_none(
            (page, code)
            for page, code in CODE
            if re.fullmatch(r"(bench|catalog|cmake|examples|src|tests|tools)/[a-z_./-]*", code)
            and not (ROOT / code).exists()
        )

    def test_each_command_of_dev_exists(self):
        usage = subprocess.check_output([ROOT / "dev", "help"], text=True)
        self.assert_none(
            (page, command)
            for page, code in CODE
            for command in re.findall(r"\./dev ([a-z-]+)", code)
            if not re.search(rf"(?m)^  {command} ", usage)
        )

    def test_each_flag_exists_and_is_described(self):
        commands = re.findall(r"(?m)^  ([a-z]+)  +\w", help_of().partition("Examples")[0])
        self.assertIn("run", commands)
        spans = " ".join(code for _, code in CODE)
        for command in commands:
            flags = set(re.findall(r"(?m)^  (?:-., |    )(--[a-z-]+)", help_of(command)))
            self.assert_none(it for it in flags - {"--usage", "--version"} if it not in spans)
            self.assert_none(
                (page, flag)
                for page, code in CODE
                for words in re.findall(rf"\bgpuwhy {command} (.*?)(?:-- |\||$)", code)
                for flag in re.findall(r"--[a-z-]+", words)
                if flag not in flags
            )

    def test_each_name_that_releases_keep_can_be_found(self):
        held = (ROOT / "tests/interface/held/names.txt").read_text()
        names = re.findall(
            r"(?m)^(?:macro|function|type|constant|rule|variable) (\S*[^_\s])\s", held
        )
        self.assertLessEqual({"GW_FIELD_WHY", "launch-divisibility", "GPUWHY_SYNC"}, set(names))
        self.assert_none(set(names) - set(re.findall(r"[\w-]+", " ".join(PAGES.values()))))

    def test_the_list_of_variables_has_those_of_the_source(self):
        sections = re.findall(r"(?s): environment\n(.*?)\n#", PAGES["docs/command.md"])
        listed = set(re.findall(r"`([A-Z][A-Z0-9_]+)`", "".join(sections)))
        hooks = (ROOT / "catalog/apis.toml").read_text()
        quoted = set(re.findall(r'"([A-Z][A-Z0-9_]+)"', "".join([*SOURCES, hooks])))
        build_options = re.findall(r"option\((\w+)", (ROOT / "CMakeLists.txt").read_text())
        own = {name for name in quoted if name.startswith("GPUWHY_")} - set(build_options)
        self.assertIn("GPUWHY_THREADS", own)
        self.assert_none(own - listed)
        self.assert_none(name for name in listed - quoted if not name.startswith("GW_"))


class Reference(Pages):
    code = code_in("docs/reference.md")

    def test_it_has_each_function_as_it_is_declared(self):
        declared = set(prototypes().values())
        self.assertIn("bool gw_failed(gw_status status)", declared)
        shown = re.findall(r"(?m)^(?!typedef)(\w+ [^=\n]*\));", PAGES["docs/reference.md"])
        self.assertEqual(set(shown), declared)

    def test_it_has_each_macro_and_type(self):
        kinds = r"#define (\w+)|#ifdef (GW_\w+)|typedef (?:struct|enum) (\w+)|typedef \w+ \(\*(\w+)"
        defined = " ".join("".join(groups) for groups in re.findall(kinds, HEADERS))
        public = set(re.findall(PUBLIC_NAME, defined))
        self.assertLessEqual({"GW_CHECK", "GW_IGNORE_ERRORS", "gw_span", "gw_barrier"}, public)
        self.assert_none(public - set(re.findall(PUBLIC_NAME, " ".join(self.code))))


def is_excerpt(block):
    return block.language == "c" and not block.file


def runs_only_gpuwhy(block):
    return not re.search(r"(?m)^\$ (?!(?:\S+/stubs )?gpuwhy )", block.text)


class Fences(Pages):
    def test_an_excerpt_is_in_the_tree(self):
        files = [*SOURCES, *(path.read_text() for path in ROOT.glob("tests/**/*.c"))]
        for block in filter(is_excerpt, BLOCKS):
            start = one_line(block.text.splitlines()[0])
            found = any(fits(text, f"...{block.text}...") for text in files if start in text)
            self.assertTrue(found, block)

    def test_the_cmake_lines_are_those_of_the_project_that_is_built(self):
        consumer = (ROOT / "tests/install/consumer/CMakeLists.txt").read_text()
        for block in (block for block in BLOCKS if block.language == "cmake"):
            for line in block.text.splitlines():
                line = re.sub(r"(?<=\()app\b|file://\S+", "...", line)
                self.assertTrue(fits(consumer, f"...{line}..."), line)

    def test_an_example_of_data_is_in_the_catalogue(self):
        files = [path.read_text() for path in ROOT.glob("catalog/**/*.toml")]
        for block in (block for block in BLOCKS if block.language == "toml"):
            if block.text.startswith("# Add to"):  # test_extending.py does so
                continue
            start = block.text.splitlines()[0].strip()
            found = any(fits(text, f"...{block.text}...") for text in files if start in text)
            self.assertTrue(found, block)

    def test_each_is_of_a_kind_that_is_checked(self):
        """By test_docs.py, by this file, or by a test that names the page.

        In an `sh` fence that test_docs.py does not run, only the names and flags are checked.
        """
        tests = "".join(path.read_text() for path in ROOT.glob("tests/**/*.py"))
        self.assert_none(
            (block.page, block.text)
            for block in BLOCKS
            if block.language not in ("c", "cmake", "sh", "toml")
            and not (block.language == "console" and runs_only_gpuwhy(block))
            and not block.file
            and not block.text.startswith("error: cuDriverGetVersion")
            and " <- " not in block.text  # a diagram
            and f'"{block.page}"' not in tests
        )


if __name__ == "__main__":
    unittest.main()
