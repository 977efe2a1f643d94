"""Suspicious values and short heap blocks under --check-memory. $VALUES is values.c, built."""

import ctypes.util
import os
import signal
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "run"))

from watching import Watching, line_of  # noqa: E402

VALUES = os.environ["VALUES"]


def line(mark):
    return line_of(mark, HERE / "values.c")


class Scenes(Watching):
    def play(self, *scenes, flags=("--check-memory",), **env):
        done = self.watch(VALUES, *scenes, flags=flags, env=env)
        self.assertEqual((done.returncode, done.stdout.split()), (0, list(scenes)), done.stderr)
        return done

    def check(self, done, rule, expected):
        """Each marked line has one record, which matches its pattern. Returns them by mark."""
        found = {record["line"]: record for record in done.records}
        self.assertCountEqual([it["line"] for it in done.records], map(line, expected), done.stderr)
        for mark, pattern in expected.items():
            self.assertEqual(found[line(mark)]["rule"], rule)
            self.assertRegex(found[line(mark)]["why"], pattern)
        return {mark: found[line(mark)] for mark in expected}


class Values(Scenes):
    def test_an_integer_for_a_float(self):
        expected = {
            "float": r'"scale": argument 0 \(`float gain`\) .* bits of 2, .* 2\.80e-45',
            "negative": "bits of -3, .* NaN",
            "double": r"`double bias`.* bits of 1000, .* 4\.94e-321",
            "vector": r"`float4 tint`.* 255 in component 1, .* 3\.57e-43",
            "typedef": "`factor alpha`.* bits of 1,",
            "option": "`word bits`.* bits of 5,",
        }
        record = self.check(self.play("integers"), "argument-integer-for-float", expected)["float"]
        self.assertEqual(record["name"], "JOB_SUSPICIOUS_ARGUMENT")
        self.assertEqual(record["facts"]["severity"], "warning")
        self.assertIn("a cl_float, such as 2.0f", record["fix"])

    def test_sound_values_are_silent(self):
        done = self.play("sound_floats", "sound_library", "sound_typedefs", "sound_structs")
        self.assertEqual((done.records, done.stderr), ([], ""))

    def test_a_source_may_repeat_its_typedefs_thousands_of_times(self):
        self.assertEqual(self.play("sound_repeats").records, [])

    def test_nothing_is_checked_without_the_flag(self):
        self.assertEqual(self.play("integers", "short_blocks", flags=()).records, [])

    def builds(self, scene, **options):
        cache = self.folder / f"cache{len(list(self.folder.iterdir()))}"
        self.play(scene, POCL_CACHE_DIR=str(cache), POCL_KERNEL_CACHE="1", **options)
        return len(list(cache.rglob("program.bc")))

    def test_a_library_is_not_built_again(self):
        self.assertEqual(self.builds("sound_library"), 1)

    def test_one_more_build_answers_for_all_structs(self):
        self.assertIn(self.builds("sound_structs"), (1, 2))  # 1 if the driver checks sizes


class Sizes(Scenes):
    def check_sizes(self, **env):
        expected = {
            "smaller": "`body one`.* takes 32 bytes, and was given 16",
            "larger": "`struct span reach`.* takes 24 bytes, and was given 40",
            "other_build": "takes 32 bytes, and was given 24",
            "short": "`count n`.* takes 2 bytes, and was given 4",
            "real": "`factor alpha`.* takes 4 bytes, and was given 8",
        }
        records = self.check(self.play("sizes", **env), "argument-size", expected)
        self.assertIn("float3 takes 16 bytes", records["smaller"]["fix"])
        return records

    def test_both_sizes_are_given(self):
        self.check_sizes()

    @unittest.skipUnless(Path(os.environ.get("OCLGRIND_ICD", "")).is_file(), "needs Oclgrind")
    def test_a_driver_that_refuses_them(self):
        records = self.check_sizes(OCL_ICD_VENDORS=os.environ["OCLGRIND_ICD"])
        self.assertNotIn("accepted", records["smaller"]["why"])


class SoundBlocks(Scenes):
    def test_data_that_looks_like_a_header_is_silent(self):
        self.assertEqual(self.play("sound_blocks").records, [])


class HeapBlocks(Scenes):
    def test_each_kind_of_transfer(self):
        expected = {
            "write": "4000 bytes at ptr, .* at most 1000 bytes",
            "middle": "500 bytes at ptr, .* at most 400 bytes",
            "copy": "4000 bytes at host_ptr, .* at most 1000 bytes",
            "use": "41951232 bytes at host_ptr",
            "new_image": "1024 bytes at host_ptr, .* at most 264 bytes",
            "image": f"{15 * 80 + 64} bytes at ptr",
            "svm": "4000 bytes at src_ptr",
            "rect": f"{9 * 128 + 100} bytes at ptr",
            "thread": "4000 bytes at ptr, .* at most 1000 bytes",
        }
        records = self.check(self.play("short_blocks"), "host-block-too-short", expected)
        self.assertIn("allocate 4000 bytes", records["write"]["fix"])

    def test_the_record_outlives_a_corrupted_heap(self):
        done = self.watch(VALUES, "fatal_read", flags=["--check-memory"])
        self.assertIn(-done.returncode, (signal.SIGABRT, signal.SIGSEGV))
        first, crash = done.records
        self.assertEqual((first["rule"], first["line"]), ("host-block-too-short", line("fatal")))
        self.assertIn("writes 4000 bytes", first["why"])
        self.assertEqual(
            (crash["rule"], crash["line"]), ("crash-after-heap-overrun", line("fatal"))
        )
        self.assertIn("clEnqueueReadBuffer", crash["why"])

    def test_a_transfer_that_only_read_too_far_is_not_blamed_for_a_crash(self):
        done = self.watch(VALUES, "abort_after_a_long_write", flags=["--check-memory"])
        self.assertEqual(done.returncode, -signal.SIGABRT)
        self.assertEqual([it["rule"] for it in done.records], ["host-block-too-short"])

    def test_other_allocators_are_silent(self):
        for name in ("jemalloc", "tcmalloc_minimal"):
            with self.subTest(name):
                library = ctypes.util.find_library(name)
                if not library:
                    self.skipTest(f"needs {name}")
                self.assertEqual(self.play("sound_blocks", LD_PRELOAD=library).records, [])


if __name__ == "__main__":
    unittest.main()
