"""The guards on the system's PoCL, of both kinds."""

import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "run"))

from guards import OnAnyDevice, OnHostMemory  # noqa: E402
from watching import Watching  # noqa: E402


class OnPocl(Watching):
    programs = Path(os.environ["OVERRUNS"]).parent
    variables = {}


class Pages(OnHostMemory, OnPocl):
    pass


class Bytes(OnAnyDevice, OnPocl):
    pass


if __name__ == "__main__":
    unittest.main()
