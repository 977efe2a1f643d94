"""$CHECKS is cuda_checks.c, built. $DRIVER is NVIDIA's own driver, which finds no GPU."""

import os
import unittest
from pathlib import Path

from watching import Watching


class OneRecord(Watching):
    def once(self, action, call):
        driver = {"LD_LIBRARY_PATH": str(Path(os.environ["DRIVER"]).parent)}
        done = self.watch(os.environ["CHECKS"], action, env=driver | {"CUDA_VISIBLE_DEVICES": ""})
        self.assertEqual([record["call"] for record in done.records], [call], done.stderr)
        self.assertEqual(done.stderr.count(" failed: "), 1, done.stderr)
        return done.stderr

    def test_the_drivers_failure_within_a_static_runtime(self):
        self.assertNotIn("adds to the record", self.once("runtime", "cuInit"))

    def test_a_refusal_of_curand(self):
        self.assertNotIn("adds to the record", self.once("curand", "curandGenerateNormal"))

    def test_a_failed_build_of_nvrtc(self):
        printed = self.once("nvrtc", "nvrtcCompileProgram")
        self.assertEqual((printed.count("  why: "), printed.count("  fix: ")), (1, 1), printed)
        self.assertIn('identifier "missing" is undefined', printed)


if __name__ == "__main__":
    unittest.main()
