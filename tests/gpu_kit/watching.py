"""Checks of `gpuwhy run`. Each raises Failed or NotRun, or returns a remark for the summary."""

import dataclasses
import re
import sys
from pathlib import Path

from processes import Failed, NotRun


@dataclasses.dataclass(frozen=True)
class Subject:
    """A program whose argument names a case. A mistake first prints its own line's number."""

    name: str
    command: list
    source_file: str
    default_source: str  # "stubs" or "cupti": what the watcher takes when it is not told
    seconds: int
    variables: dict = dataclasses.field(default_factory=dict)
    canary: str = "canary"  # a plain mistake, which shows that a silence means something
    logged_call: str = "cuDriverGetVersion"  # a pattern for the canary's call in the driver's log
    cupti_rule: str = "cuda-device-ordinal"  # the log alone does not give the canary this

    def watched_variables(self, source):
        if source == self.default_source:
            return {}
        uses_stubs, uses_cupti = source == "stubs", source == "cupti"
        return {"GPUWHY_LIBRARIES": str(int(uses_stubs)), "GPUWHY_CUPTI": str(int(uses_cupti))}


def expect(condition, complaint):
    if not condition:
        raise Failed(complaint)


def outline(records):
    named = (f"{it.get('name')} in {it.get('call')} ({it.get('rule')})" for it in records)
    return "; ".join(named) or "no record"


def unwatched(trial, subject, case, variables):
    return trial.run([*subject.command, case], subject.variables | variables, hang=NotRun)


def watched(trial, subject, case, source, variables, alone, flags=()):
    """A hang is cut short, so that a few of them do not use up the kit's time."""
    variables = subject.variables | variables | subject.watched_variables(source)
    return trial.run([*subject.command, case], variables, [*flags], seconds=30 + 4 * alone.seconds)


def expect_unchanged(alone, done):
    expect(done.status == alone.status, f"it ended with {done.last_words()}, not {alone.status}")
    expect(done.stdout == alone.stdout, "watching changed its output")


def line_of_mistake(alone):
    found = re.search(r"(?m)^\d+$", alone.stdout)
    if not found:
        raise NotRun(f"it fails unwatched too, with {alone.last_words()}")
    return int(found[0])


def flattened(record):
    return record.get("facts", {}) | record


def cuptis_at_hand(subject, done):
    """Those that the canary says it has loaded, or else pip's if it is a Python program."""
    folders = sys.path if subject.command[0] == sys.executable else []
    of_pip = [str(it) for at in folders for it in Path(at).glob("nvidia/*/lib/libcupti.so.1[2-9]")]
    return re.findall(r"\S*libcupti\S*\.so\S*", done.stderr) or of_pip


def canary_records(trial, subject, source):
    """Only those of its own mistake, since a framework's start may get others."""
    alone = unwatched(trial, subject, subject.canary, {})
    line_of_mistake(alone)
    done = watched(trial, subject, subject.canary, source, {}, alone)
    expect_unchanged(alone, done)
    if source == "log":
        return [it for it in done.records if re.match(subject.logged_call, it.get("call", ""))]
    own = [it for it in done.records if it.get("rule") == subject.cupti_rule]
    if not own and source == "cupti":
        unused = " ".join(cuptis_at_hand(subject, done))
        expect(not unused, f"the watcher did not see it through CUPTI, though there is {unused}")
        raise NotRun("CUPTI was not found, or did not take the watcher")
    return own


def is_seen(trial, subject, source):
    expect(canary_records(trial, subject, source), "a plain mistake got no record")


def sees_mistakes(trial, subject, source):
    """What is_seen reports as a failure is no news in the other cases."""
    try:
        return bool(canary_records(trial, subject, source))
    except Failed as failure:
        raise NotRun(f"with a plain mistake, {failure}") from None


def expect_silence(trial, subject, case, source, variables):
    is_watched = sees_mistakes(trial, subject, source)
    alone = unwatched(trial, subject, case, variables)
    if alone.status != 0:
        raise NotRun(f"it fails unwatched too, with {alone.last_words()}")
    done = watched(trial, subject, case, source, variables, alone)
    expect(not done.records, f"a correct program got {outline(done.records)}")
    expect(done.status == 0, f"it failed only when watched, with {done.last_words()}")
    remark = re.search(r"(?m)^gpuwhy: .*", done.stderr)
    expect(not remark, f"a correct program got: {remark and remark[0]}")
    if not is_watched:
        raise NotRun("it got no record, but neither did a plain mistake")
    return alone, done


def is_silent(trial, subject, source, case, variables=None):
    expect_unchanged(*expect_silence(trial, subject, case, source, variables or {}))


def is_retried(trial, subject, source, case):
    """Its silence means something only if the watcher saw the allocation fail."""
    alone, done = expect_silence(trial, subject, case, source, {})
    expect_unchanged(alone, done)
    records = watched(trial, subject, case, source, {}, alone, ["--all"]).records
    seen = [(it.get("severity"), it.get("code")) for it in map(flattened, records)]
    expect(("probe", 2) in seen, f"--all shows no probe with code 2, but {outline(records)}")


def is_explained(trial, subject, source, case, variables=None, sync=False, **wanted):
    """One record at the mistake's line, whose fields or facts each contain a wanted pattern."""
    sees_mistakes(trial, subject, source)
    variables, flags = variables or {}, ["--sync"] if sync else []
    blocking = {"CUDA_LAUNCH_BLOCKING": "1"} if sync else {}
    alone = unwatched(trial, subject, case, variables | blocking)
    line = line_of_mistake(alone)
    if sync and (launch := re.search(r"stray at (\d+)", alone.stderr)):
        line = int(launch[1])
    done = watched(trial, subject, case, source, variables, alone, flags)
    expect_unchanged(alone, done)
    if not done.records:  # for the log, which then shows what was taken for harmless
        watched(trial, subject, case, source, variables, alone, [*flags, "--all"])
    expect(len(done.records) == 1, f"it should get one record, and got {outline(done.records)}")
    record = flattened(done.records[0])
    for key, pattern in wanted.items():
        found = str(record.get(key, ""))
        expect(re.search(pattern, found), f"its {key} is '{found}', and should have '{pattern}'")
    expect("line" in record, "its record has no line")
    place = f"{Path(record['file']).name}:{record['line']}"
    expect(
        place == f"{subject.source_file}:{line}", f"its record is at {place}, not at line {line}"
    )


def injection_reaches_the_program(trial, subject):
    sees_mistakes(trial, subject, "cupti")
    done = trial.run([*subject.command, "correct"], flags=["--fail", "cuMemAlloc#1=2"])
    expect("last error 2\n" in done.stdout, "the runtime did not pass on the injected status")


def shared_calls_can_fail(trial, subject):
    """A launch that is made to fail never runs, so its assert does not fire."""
    sees_mistakes(trial, subject, "stubs")
    variables = subject.variables | subject.watched_variables("stubs")
    for case, flags, status in (
        ("failed_assert", ["--fail", "cudaLaunchKernel=701"], 701),
        ("correct", ["--fail", "cudaGetLastError=1"], 1),
        ("huge_allocation", ["--memory-limit", "50%"], 2),
    ):
        done = trial.run([*subject.command, case], variables, flags)
        expect(f"last error {status}\n" in done.stdout, f"{flags} did not reach the program")
        is_on_purpose = ["injected" in flattened(it) for it in done.records]
        expect(is_on_purpose == [True], f"{flags} gave {outline(done.records)}")


def cost(trial, subject, source):
    """The case `launches` prints the nanoseconds that the smallest launch takes."""
    alone, done = expect_silence(trial, subject, "launches", source, {})
    return (
        f"a launch takes {int(done.stdout)} ns, and {int(alone.stdout)} unwatched; "
        f"the process {done.seconds:.1f} s, and {alone.seconds:.1f}"
    )
