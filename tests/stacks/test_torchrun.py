"""Real torchrun jobs under gloo, in which one of four ranks goes wrong: `scan` must name it."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from installing import from_pip

JOB = """
import ctypes, datetime, os, signal, sys, threading, time
import torch
import torch.distributed as dist

fault, at_fault = sys.argv[1], int(sys.argv[2])
dist.init_process_group("gloo")
rank = dist.get_rank()
dist.barrier()
seconds = 8 if fault in ("stall", "differ") else 120
group = dist.new_group(timeout=datetime.timedelta(seconds=seconds))


def dump():
    with open(f"dumps/trace_{rank}", "wb") as file:
        file.write(torch._C._distributed_c10d._dump_fr_trace())


for step in range(5):
    total = torch.ones(4)
    if step == 3 and fault in ("stall", "differ"):
        threading.Timer(seconds / 2, dump).start()
    if step == 3 and rank == at_fault:
        if fault == "raise":
            raise ValueError("a bad batch")
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "crash":
            ctypes.string_at(0)
        if fault == "stall":
            time.sleep(600)
        if fault in ("differ", "differ in detail"):
            dist.broadcast(total, 0, group=group)  # the odd call
    dist.all_reduce(total, group=group)  # the usual call
dump()
dist.barrier()
dist.destroy_process_group()
"""


@functools.cache
def python():
    return from_pip("pytorch", "torch", "numpy")


def line_of(words):
    return next(number for number, line in enumerate(JOB.splitlines(), 1) if words in line)


class Torchrun(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # Otherwise every rank of every job would compile PyTorch's sources again.
        cache = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.variables = {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}

    def launch(self, fault, rank, under=(), **variables):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "dumps").mkdir()
        (self.folder / "job.py").write_text(JOB)
        launcher = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
        variables |= {"TORCH_FR_BUFFER_SIZE": "100", "GLOO_SOCKET_IFNAME": "lo"}
        with (self.folder / "job.log").open("wb") as log:
            done = subprocess.run(
                [
                    *under,
                    python(),
                    "-m",
                    *launcher,
                    "--nproc-per-node=4",
                    "job.py",
                    fault,
                    str(rank),
                ],
                cwd=self.folder,
                env=os.environ | self.variables | variables,
                stdout=log,
                stderr=log,
                timeout=300,
            )
        self.log = (self.folder / "job.log").read_text(errors="replace")
        self.assertEqual(done.returncode != 0, fault != "none", self.log)

    def scan(self, *names):
        command = [os.environ["GPUWHY"], "scan", "--json", *names]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        records = [json.loads(line) for line in done.stdout.splitlines()]
        return done.returncode, [it for it in records if it["facts"].get("severity") != "probe"]

    def assert_named(self, rank, *names):
        status, records = self.scan(*names)
        named = records[0]["facts"].get("culprit_ranks") if records else None
        self.assertEqual((status, named), (1, [rank]), f"{records[:1]}\n{self.log}")
        return records[0]

    def test_a_rank_that_raises(self):
        self.launch("raise", 2)
        self.assertIn("a bad batch", self.assert_named(2, "job.log")["why"])

    def test_a_rank_that_is_killed(self):
        self.launch("kill", 1)
        self.assertEqual(self.assert_named(1, "job.log")["name"], "JOB_PROCESS_KILLED")

    def test_a_rank_that_crashes(self):
        self.launch("crash", 0)
        self.assertEqual(self.assert_named(0, "job.log")["name"], "JOB_PROCESS_CRASHED")

    def test_a_rank_that_stalls(self):
        self.launch("stall", 3)
        self.assert_named(3, "job.log")
        for names in (["dumps"], ["dumps", "job.log"]):
            record = self.assert_named(3, *names)
            self.assertEqual(record["rule"], "rank-never-arrived")
            self.assertEqual(record["line"], line_of("the usual call"))

    def test_a_rank_that_calls_another_collective(self):
        # Every rank times out alike, so only the dumps tell.
        self.launch("differ", 2)
        self.assertNotIn("culprit_ranks", self.scan("job.log")[1][0]["facts"], self.log)
        for names in (["dumps"], ["dumps", "job.log"]):
            record = self.assert_named(2, *names)
            self.assertEqual(record["rule"], "rank-made-other-call")
            self.assertEqual(record["line"], line_of("the odd call"))

    def test_with_pytorchs_debug_check_the_log_names_that_rank(self):
        self.launch("differ in detail", 2, TORCH_DISTRIBUTED_DEBUG="DETAIL")
        self.assertEqual(self.assert_named(2, "job.log")["rule"], "rank-made-other-call")

    def test_run_names_the_rank_and_how_it_ended(self):
        for fault, rank, ending in (
            ("raise", 2, "it raised ValueError: a bad batch"),
            ("kill", 1, "it died of signal 9 (Killed)"),
        ):
            self.launch(fault, rank, under=[os.environ["GPUWHY"], "run", "--"])
            self.assertIn(f"gpuwhy: rank {rank} failed first: {ending}\n", self.log)

    def test_a_healthy_job(self):
        self.launch("none", 0)
        self.assertEqual(self.scan("job.log", "dumps"), (0, []), self.log)
