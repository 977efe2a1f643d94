"""$CHECKS is cuda_checks.c, built. $DRIVER is NVIDIA's own driver, which finds no GPU."""

import os
import unittest
from pathlib import Path

from watching import Watching


class OneRecord(Watching):
    def assert_once(self, action, call):
        driver = {"LD_LIBRARY_PATH": str(Path(os.environ["DRIVER"]).parent)}
        done = self.watch(os.environ["CHECKS"], action, env=driver | {"CUDA_VISIBLE_DEVICES": ""})
        self.assertEqual([record["call"] for record in done.records], [call], done.stderr)
        self.assertEqual(done.stderr.count(" failed: "), 1, done.stderr)
        self.assertNotIn("adds to the record", done.stderr)

    def test_the_drivers_failure_within_a_static_runtime(self):
        self.assert_once("runtime", "cuInit")


if __name__ == "__main__":
    unittest.main()
