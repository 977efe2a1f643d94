"""Every case of the kit, the riskiest first."""

import dataclasses
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import inspecting
import library
import memory
import watching
from processes import KIT
from watching import Subject


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    check: Callable  # takes a Trial
    seconds: int  # for each program that it starts
    device: str
    alone: bool = False  # it fills the GPU's memory, or measures


FIRST_GPU = "cuda:0"


def framework(name, **variables):
    script = f"{name}_cases.py"
    command = [sys.executable, "-B", KIT / "programs" / script]
    return Subject(name, command, script, "stubs", 120, variables)


def library_path():
    """NVIDIA's shared libraries are the user's own, pip's, or the toolkit's."""
    of_pip = [str(it) for at in sys.path for it in Path(at).glob("nvidia/*/lib")]
    folders = [os.environ.get("LD_LIBRARY_PATH"), *of_pip, "/usr/local/cuda/lib64"]
    return {"LD_LIBRARY_PATH": ":".join(filter(None, folders))}


def compiled(name):
    canary = {"canary": "huge_allocation", "cupti_rule": "cuda-out-of-memory"}
    canary["logged_call"] = "cuMemAlloc|cudaMalloc"
    return Subject(name, [KIT / "programs" / name], f"{name}.cu", "cupti", 60, **canary)


PYTORCH = framework("pytorch")
CUPY = framework("cupy")
JAX = framework("jax", JAX_PLATFORMS="cuda", XLA_PYTHON_CLIENT_PREALLOCATE="false")
RUNTIME = compiled("runtime")
MISTAKES = compiled("mistakes")
SHARED = dataclasses.replace(
    MISTAKES, name="shared", command=[KIT / "programs/mistakes_shared"], variables=library_path()
)
LIBRARIES = Subject(
    "libraries",
    [KIT / "programs/with_a_context_on_gpu"],
    "with_a_context.c",
    "stubs",
    60,
    library_path(),
    canary="row_major",
    cupti_rule="leading-dimension",
)
SUBJECTS = [PYTORCH, RUNTIME, CUPY, JAX, MISTAKES]

OUT_OF_MEMORY = {"code": "^2$"}
ILLEGAL_ADDRESS = {"code": "^700$"}
LOST_TO_AN_ASSERT = {"code": "^710$", "recovery": "new_process"}


def watch(check, subject, source, name, *arguments, alone=False, **options):
    return Case(
        f"{subject.name}.{name}.{source}",
        lambda trial: check(trial, subject, source, *arguments, **options),
        subject.seconds,
        FIRST_GPU,
        alone,
    )


def silent(subject, source, case, **options):
    return watch(watching.is_silent, subject, source, case, case, **options)


def retried(subject, source, case="retried_allocation"):
    return watch(watching.is_retried, subject, source, case, case, alone=True)


def explained(subject, source, case, **options):
    name = f"{case}_with_sync" if options.get("sync") else case
    return watch(watching.is_explained, subject, source, name, case, **options)


def of_pytorch(source):
    pool = {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}
    # From the log alone, a record must say how to get the kernel's name.
    advice = {"fix": "GPUWHY_CUPTI=1"}
    named = advice if source == "log" else {"kernel": "nll_loss"}
    listed = advice if source == "log" else {"why": "elementwise_kernel"}
    return [
        silent(PYTORCH, source, "training"),
        silent(PYTORCH, source, "nccl"),
        explained(PYTORCH, source, "out_of_memory", **OUT_OF_MEMORY),
        explained(PYTORCH, source, "device_assert", **LOST_TO_AN_ASSERT),
        explained(PYTORCH, source, "illegal_address", **ILLEGAL_ADDRESS, **listed),
        explained(PYTORCH, source, "device_assert", sync=True, rule="kernel-fault", **named),
        silent(PYTORCH, source, "graph"),
        silent(PYTORCH, source, "malloc_async", variables=pool),
    ]


def of_cupy(source):
    return [
        *(silent(CUPY, source, case) for case in ("arrays", "graph", "malloc_async")),
        explained(CUPY, source, "out_of_memory", **OUT_OF_MEMORY),
        explained(CUPY, source, "device_assert", **LOST_TO_AN_ASSERT),
        explained(CUPY, source, "illegal_address", **ILLEGAL_ADDRESS),
    ]


def of_jax(source):
    # JAX's usual allocator refuses a request above its limit without calling the driver.
    direct = {"XLA_PYTHON_CLIENT_ALLOCATOR": "platform"}
    return [
        silent(JAX, source, "training"),
        explained(JAX, source, "out_of_memory", variables=direct, **OUT_OF_MEMORY),
    ]


def of_runtime(source):
    return [silent(RUNTIME, source, case) for case in ("malloc_async", "graph")]


def listed_by(program):
    """The cases that it prints when it gets no argument. That starts no driver."""
    done = subprocess.run([program], capture_output=True, text=True, timeout=30)
    return [line.split() for line in done.stdout.splitlines()]


def of_mistakes(source, subject=MISTAKES):
    # Without a driver it does not load. The case that is left then says why.
    listed = listed_by(MISTAKES.command[0]) or [("correct", "none")]
    cases = []
    for name, rule in listed:
        wanted = {"rule": f"^{rule}$"} if source != "log" else {}
        wanted |= LOST_TO_AN_ASSERT if name == "failed_assert" else {}
        is_correct = rule == "none"
        cases += [
            silent(subject, source, name)
            if is_correct
            else explained(subject, source, name, **wanted)
        ]
    return [*cases, explained(subject, source, "fault", sync=True, rule="kernel-fault")]


def of_libraries():
    cases = {
        "leading-dimension": "row_major turned gemv syrk trsm batched layout getrf potrf",
        "negative-size": "negative",
        "foreign-constant": "letter",
        "zero-step": "increment",
        "empty-dimension": "fft_batch fft_size",
        "fft-rank": "fft_rank",
        "rank-out-of-range": "rank",
    }
    return [
        *(silent(LIBRARIES, "stubs", case) for case in ("correct", "search")),
        *(
            explained(LIBRARIES, "stubs", case, rule=f"^{rule}$")
            for rule, names in cases.items()
            for case in names.split()
        ),
    ]


def plain(name, device, seconds, check, *arguments, alone=False):
    return Case(name, lambda trial: check(trial, *arguments), seconds, device, alone)


def tests(device, name, program, *arguments, seconds=60):
    name = f"library.{device}.{name}"
    return plain(name, device, seconds, library.tests_pass, device, program, *arguments)


def of_cuda_back_end(device):
    faults = [name for (name,) in listed_by(KIT / "bin/test_device_cuda_fault")]
    return [
        tests(device, "sharing_and_capture", "test_device_cuda_native"),
        *(tests(device, f"fault_{name}", "test_device_cuda_fault", name) for name in faults),
    ]


def of_any_back_end(device, effort):
    return [
        tests(device, "movement", "test_move_devices", str(effort), seconds=180),
        tests(device, "behaviour", "test_device_behaviour", seconds=180),
        tests(device, "movement_errors", "test_move_errors", seconds=180),
        tests(device, "over_4_gib", "test_move_over_4_gib"),
    ]


def of_guards(device):
    def case(words, check, argument):
        name = f"memory.{device}.{words.replace(' ', '_')}"
        return plain(name, device, 60, check, device, argument, *words.split())

    indices = {"rounded": 1023, "rounded sub": 1023, "before": -3, "before sub": -3}
    indices["held_back"] = 1023
    correct = ("queries", "mixture", "images")
    return [
        *(case(words, memory.overrun_is_found, index) for words, index in indices.items()),
        *(case(words, memory.is_unchanged, "kit_unchanged") for words in correct),
    ]


def of_inspect():
    def case(name, check, *arguments):
        return plain(f"inspect.{name}", FIRST_GPU, 120, check, *arguments)

    programs = [KIT / "programs" / f"adds_{it}" for it in ("old", "partly", "ptx")]
    fatbins = sorted(KIT.glob("fatbins/*"))
    return [
        *(case(it.stem, inspecting.fatbin_is_predicted, it) for it in fatbins),
        *(case(it.name, inspecting.program_is_predicted, it) for it in programs),
        *(
            case(f"{it.name}.run.{source}", inspecting.run_names_the_file, it, source)
            for it in programs[:2]
            for source in ("log", "cupti")
        ),
        case("pytorch", inspecting.pytorch_is_predicted),
    ]


def costs(*subjects):
    return [
        watch(watching.cost, subject, source, "cost", alone=True)
        for subject in subjects
        for source in ("stubs", "log", "cupti")
    ]


def all_cases(devices, effort):
    """Those of the first CUDA GPU are listed even where there is none, as what was not run."""
    others = [it for it in devices if it != FIRST_GPU]
    return [
        *(watch(watching.is_seen, it, it.default_source, "seen") for it in SUBJECTS),
        *of_pytorch("stubs"),
        silent(PYTORCH, "stubs", "profiler"),
        *of_mistakes("stubs", SHARED),
        plain("shared.injection", FIRST_GPU, 60, watching.shared_calls_can_fail, SHARED),
        *of_libraries(),
        *of_runtime("cupti"),
        *of_cupy("stubs"),
        *of_jax("stubs"),
        *of_inspect(),
        *(case for it in others if it.startswith("opencl") for case in of_guards(it)),
        *of_cuda_back_end(FIRST_GPU),
        watch(watching.is_seen, PYTORCH, "cupti", "seen"),
        *of_pytorch("cupti"),
        plain("doctor.healthy", FIRST_GPU, 60, library.doctor_finds_no_error, FIRST_GPU),
        plain("doctor.anonymous", FIRST_GPU, 60, library.doctors_report_is_anonymous, FIRST_GPU),
        *of_mistakes("cupti"),
        plain(
            "mistakes.injection", FIRST_GPU, 60, watching.injection_reaches_the_program, MISTAKES
        ),
        retried(PYTORCH, "stubs"),
        retried(PYTORCH, "cupti"),
        retried(CUPY, "stubs"),
        *costs(RUNTIME, PYTORCH),
        *of_any_back_end(FIRST_GPU, effort),
        *(watch(watching.is_seen, it, "cupti", "seen") for it in (CUPY, JAX)),
        *(watch(watching.is_seen, it, "log", "seen") for it in (PYTORCH, RUNTIME, MISTAKES)),
        *of_pytorch("log"),
        *of_jax("cupti"),
        *of_runtime("log"),
        *of_cupy("cupti"),
        *of_mistakes("log"),
        *(case for it in others if it.startswith("cuda") for case in of_cuda_back_end(it)),
        *(case for it in others for case in of_any_back_end(it, effort)),
        *costs(CUPY, JAX),
        plain("library.beside_cub", FIRST_GPU, 120, library.benchmark_beside_cub, alone=True),
    ]
