"""Help, version, and wrong usage."""

import re
import shlex
import tempfile
import unittest
from pathlib import Path

from command import ROOT, output, run

COMMANDS = re.findall(r"^  ([a-z]+)  +\w", output("--help").partition("Examples")[0], re.MULTILINE)


class Help(unittest.TestCase):
    def test_every_example_in_every_help_runs(self):
        self.assertLessEqual({"explain", "list"}, set(COMMANDS))
        for command in ([], *([name] for name in COMMANDS)):
            text = output(*command, "--help").partition("Examples:")[2]
            examples = re.findall(r"^  gpuwhy (.+?)(?:  .*| \|.*)?$", text, re.MULTILINE)
            self.assertTrue(examples, command)
            for example in examples:
                example = re.sub(r"^((?:run|sweep) .*)-- .*", r"\1-- true", example)
                example = re.sub(r"^(scan (?:--\S+ )*).*", r"\1/dev/null", example)
                example = re.sub(r"^(inspect .*?)\S+$", r"\1/bin/true", example)
                with self.subTest(example), tempfile.TemporaryDirectory() as folder:
                    done = run(*shlex.split(example), cwd=folder)
                    if command == ["sweep"]:
                        self.assertIn("the program made no GPU call", done.stderr)
                    elif example.startswith("doctor"):  # this machine need not be healthy
                        self.assertIn(done.returncode, (0, 1), done.stderr)
                    else:
                        self.assertEqual(done.returncode, 0, done.stderr)
                        self.assertTrue(done.stdout or done.stderr)

    def test_every_help_ends_with_the_exit_statuses(self):
        for command in COMMANDS:
            self.assertRegex(output(command, "--help"), r"\n\nExit status: .*\b2 .*\n$")

    def test_the_version_is_the_headers(self):
        header = (ROOT / "include/gpuwhy/base.h").read_text()
        version = ".".join(re.findall(r"#define GW_VERSION_\w+ (\d+)", header))
        self.assertEqual(output("--version"), f"gpuwhy {version}\n")

    def test_no_advice_names_a_command_that_does_not_exist(self):
        named = {
            (command, path.name)
            for pattern in ("catalog/*/*.toml", "catalog/guides/*", "src/*/*.c", "include/gpuwhy/*")
            for path in ROOT.glob(pattern)
            for command in re.findall(r"`gpuwhy\s+([a-z]+)", path.read_text(encoding="utf-8"))
        }
        self.assertTrue(named)
        self.assertEqual({each for each in named if each[0] not in COMMANDS}, set())


class WrongUsage(unittest.TestCase):
    def complaint(self, *arguments):
        done = run(*arguments)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        return done.stderr

    def test_each_mistake_is_named(self):
        for arguments, words in (
            ([], "Commands:"),
            (["explain"], "give a number, a name or a message"),
            (["explain", ""], "give a number, a name or a message"),
            (["explain", "--jsno", "700"], "--jsno"),
            (["--jsno"], "--jsno"),
            (["--json"], "`--json` goes with a command"),
            (["explian", "700"], "Did you mean `explain`?"),
            (["out", "of", "memory"], "put `explain` before it"),
            (["opencl"], "`gpuwhy list opencl`"),
            (["list", "cuda", "opencl"], "Too many arguments"),
            (["explain", "--> CUDA error 700"], "Put `--` before"),
        ):
            with self.subTest(arguments):
                self.assertIn(words, self.complaint(*arguments))

    def test_help_is_a_word_too(self):
        self.assertEqual(output("help"), output("--help"))
        self.assertEqual(output("help", "list"), output("list", "--help"))
        self.assertEqual(output("version"), output("--version"))
        for command in ([], *([name] for name in COMMANDS)):
            self.assertEqual(output(*command, "-h"), output(*command, "--help"))

    def test_a_log_is_sent_to_scan_and_its_name_is_not_explained(self):
        with tempfile.TemporaryDirectory() as folder:
            for name in ("cuda error 700.log", "output", "700"):
                Path(folder, name).touch()
            for arguments in (
                ["explain", "cuda error 700.log"],
                ["cuda error 700.log"],
                ["explain", folder],
                ["explain", "-"],
                ["output"],
            ):
                done = run(*arguments, cwd=folder)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn("put `scan` before", done.stderr)
            self.assertEqual(run("700", cwd=folder).returncode, 0)

    def test_a_query_past_the_limit_is_refused_and_not_echoed(self):
        self.assertIn("cudart 700", output("explain", "CUDA error 700".rjust(4096)))
        for query in (["x" * 4097], ["x" * 100_000] * 5, ["-" + "9" * 100_000], ["x"] * 20_000):
            complaint = self.complaint("explain", *query)
            self.assertIn("more than 4096 bytes", complaint)
            self.assertLess(len(complaint), 500)

    def test_a_huge_word_is_echoed_only_in_part(self):
        for arguments in (["x" * 100_000], ["list", "x" * 100_000], ["--" + "x" * 100_000]):
            complaint = self.complaint(*arguments)
            self.assertIn("xxx[...]", complaint)
            self.assertLess(len(complaint), 1000)

    def test_control_characters_stay_text_wherever_they_are_echoed(self):
        word = b"zq\x1b]0;title\x07\r\n\xc2\x9b\xe2\x80\xae\xff"
        for arguments in (
            [word],
            ["explain", word],
            ["explain", "opencl", word],
            ["explain", b"--" + word],
            ["explain", b"--json=" + word],
            ["explain", b"-5" + word],
            ["list", word],
            ["list", "--", word],
            [b"-" + word],
            ["--", word],
        ):
            with self.subTest(arguments):
                done = run(*arguments)
                self.assertIn(r"zq\x1b]0;title\x07\x0d\x0a\u009b\u202e\xff", done.stderr)
                self.assertTrue(done.stderr.replace("\n", "").isprintable())


if __name__ == "__main__":
    unittest.main()
