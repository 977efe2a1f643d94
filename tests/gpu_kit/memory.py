"""Checks of `--check-memory` on an OpenCL device, which are like those of watching.py."""

from processes import KIT, NotRun
from watching import expect, expect_unchanged, flattened, outline

FLAGS = ["--check-memory"]


def is_unchanged(trial, device, program, *words):
    command, variables = [KIT / "programs" / program, *words], {"GPUWHY_DEVICE": device}
    alone = trial.run(command, variables, hang=NotRun)
    if alone.status != 0:
        raise NotRun(f"it fails unwatched too, with {alone.last_words()}")
    done = trial.run(command, variables, FLAGS)
    expect(not done.records, f"a correct program got {outline(done.records)}")
    expect_unchanged(alone, done)


def overrun_is_found(trial, device, index, *words):
    is_unchanged(trial, device, "kit_overruns", *words, "sound")
    done = trial.run([KIT / "programs/kit_overruns", *words], {"GPUWHY_DEVICE": device}, FLAGS)
    expect(done.status == 0, f"it ended with {done.last_words()}")
    expect(len(done.records) == 1, f"it should get one record, and got {outline(done.records)}")
    found = [flattened(done.records[0]).get(it) for it in ("rule", "kernel", "index")]
    wanted = ["buffer-overrun-write", "store", index]
    expect(found == wanted, f"its record has {found}, and should have {wanted}")
