"""Lists what users' code and scripts rely on and abidiff cannot see, as lines of `KIND NAME`."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import usage

INCLUDE = usage.ROOT / "include"
# Words of messages, and keys of facts, that look like the name of a rule.


def code_of(pattern):
    text = "".join(path.read_text() for path in sorted(INCLUDE.glob(f"gpuwhy/{pattern}")))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)


def constants():
    """With their values, which are compiled into programs. So those that end in _ count too."""
    bodies = "".join(re.findall(r"\benum\b[\w\s]*\{(.*?)\}", code_of("*.h"), re.DOTALL))
    names = set(re.findall(r"\bGW_\w+", bodies))
    names |= {"GW_RECORD_", "GW_REPORT_", "GW_ABORT_", "GW_LISTED_", "GW_NO_LIMIT"}
    prints = "".join(f'printf("constant {name} %lld\\n", (long long){name});' for name in names)
    source = f"#include <gpuwhy/gpuwhy.h>\n#include <stdio.h>\nint main(void) {{ {prints} }}"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "constants")
        compiler = (os.environ["CC"], f"-I{INCLUDE}", "-xc", "-", "-o", program)
        subprocess.run(compiler, input=source, text=True, check=True)
        return set(subprocess.check_output([program], text=True).splitlines())


def declarations():
    public = r"((?:GW|gw)_\w*[^\W_])(?<!_\d)\b"  # not NAME_, nor what a macro pastes onto it
    code = code_of("*.h*")
    found = {
        "header": [path.name for path in INCLUDE.glob("gpuwhy/*")],
        "macro": re.findall(rf"(?m)^#(?:define|ifdef) {public}", code),
        "function": re.findall(rf"(?m)^GW_(?:INLINE|EXPORT)_ [^;(]*?\b{public}\(", code),
        "type": re.findall(rf"(?m)^(?:\}} |typedef [^;{{(]*(?:\(\*|\b)){public}[;)]", code),
        "member": [
            f"{struct}.{member}"
            for struct, body in re.findall(r"typedef struct (\w+[^_]) \{(.*?)\}", code, re.DOTALL)
            for member in re.findall(r"(\w*[^\W_])(?:\[\w+\])?[;,]", body)
        ],
        "class": re.findall(r"(?m)^class (\w*error|out_of_memory)\b", code_of("*.hpp")),
    }
    return {f"{kind} {name}" for kind, names in found.items() for name in names}


def rules():
    rows = (usage.ROOT / "src/catalog/rules.inc").read_text()
    return {f"rule {name}" for name in re.findall(r'^{"([^"]+)"', rows, re.MULTILINE)}


def names():
    statuses = [json.loads(line) for line in usage.printed("list", "--json").splitlines()]
    return {
        *constants(),
        *declarations(),
        *rules(),
        *(f"flag {name} {flag}" for name in usage.commands() for flag in usage.flags(name)),
        *(f"variable {name}" for name in usage.variables()),
        *(f"value {key} {each[key]}" for key in ("api", "class", "recovery") for each in statuses),
    }


def fields():
    """The JSON fields and facts, with their types, that real runs of the commands print."""
    blur = Path(usage.GPUWHY).with_name("blur")
    runs = (
        ("explain", "--json", "700"),
        ("list", "--json"),
        ("scan", "--json", "examples/job.log"),
        ("scan", "--json", "tests/interface/format-1/library.jsonl"),
        ("doctor", "--json"),
        ("devices", "--json", "--backend=opencl"),
        ("run", "--report=/dev/stdout", "--", blur),
        ("sweep", "--json", "--jobs=2", "--", blur),
    )
    found = set()
    for arguments in runs:
        variables = {"RANK": "1", "WORLD_SIZE": "2"}
        if arguments[0] == "doctor":  # a problem that any machine has, whatever its GPUs
            variables["GPUWHY_THREADS"] = "many"
        done = subprocess.run(
            [usage.GPUWHY, *arguments],
            cwd=usage.ROOT,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        for line in re.findall(r"(?m)^\{.*", done.stdout):
            record = json.loads(line)
            if arguments[0] == "doctor" and record.get("rule") != "setting":
                continue
            record |= {f"facts.{key}": value for key, value in record.get("facts", {}).items()}
            found |= {f"{arguments[0]} {key} {type(it).__name__}" for key, it in record.items()}
    return found
