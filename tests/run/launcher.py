"""Stands in for a launcher, so that ranks end in a given order. It starts $RANKS Python processes
that have loaded an OpenCL driver. An argument "N:CODE" has rank N run that code, and waits until
it has, or has ended. Any other is the launcher's own code. It ends with the status $STATUS, or 1.
"""

import os
import signal
import subprocess
import sys

RANK = """
import ctypes, os, signal, sys
cl = ctypes.CDLL("libOpenCL.so.1")
cl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
while print(flush=True) or (line := sys.stdin.readline()):
    exec(line)
"""


def start(rank):
    variables = {"RANK": str(rank), "WORLD_SIZE": os.environ["RANKS"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    ranks[rank] = subprocess.Popen(
        [sys.executable, "-c", RANK], env=os.environ | variables, **pipes
    )
    ranks[rank].stdout.readline()


def end(*chosen, by=signal.SIGTERM):
    for rank in chosen:
        ranks[rank].send_signal(by)
    for rank in chosen:
        os.waitid(os.P_PID, ranks[rank].pid, os.WEXITED | os.WNOWAIT)


ranks = {}
for number in range(int(os.environ["RANKS"])):
    start(number)
for step in sys.argv[1:]:
    if step[0].isdigit():
        rank = ranks[int(step[0])]
        print(step[2:], file=rank.stdin, flush=True)
        if not rank.stdout.readline():
            os.waitid(os.P_PID, rank.pid, os.WEXITED | os.WNOWAIT)
    else:
        exec(step)
# Before Linux 6.15, the command learns of a signal only until the process has been waited for.
os.environ.pop("SLURM_PROCID", None)
subprocess.run([sys.executable, "-c", RANK], input=b"", capture_output=True, check=True)
os._exit(int(os.environ.get("STATUS", "1")))
