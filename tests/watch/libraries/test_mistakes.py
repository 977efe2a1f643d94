"""A mistake in a call of a library gets its status, line, reason and fix, and no other cause."""

import ctypes
import os
import sys
import tempfile
import unittest
from pathlib import Path

from watched import PROGRAMS, Watched

DRIVER, HIP, NVRTC = (Path(os.environ[name]) for name in ("DRIVER", "HIP", "NVRTC"))
WITH_DRIVER = {"LD_LIBRARY_PATH": str(DRIVER.parent)}

# For each case: its rule, and a pattern for its reason and then its fix.
ON_THE_HOST = {
    "odd": ("odd-normals", r"^9 numbers.*\nask for 10,"),
    "single": ("odd-normals", r"^1 number was asked for.*\nask for 2,"),
    "odd_quasi": ("quasirandom-count", r"3 dimensions\nask for 9,"),
    "odd_after_quasi": ("odd-normals", r"odd"),
    "odd_among_many": (None, r"^the call had n = 7, mean = 0, stddev = 1\n"),
    "dimensions": ("generator-dimensions", r"is 50000, and must be at most 20000"),
    "seed_quasi": ("generator-kind", r"is quasirandom"),
    "dimensions_pseudo": ("generator-kind", r"is pseudorandom"),
    "offset": ("generator-kind", r"Mersenne"),
    "long": ("generator-kind", r"32 bits"),
    "short": ("generator-kind", r"64 bits"),
    "null_generator": ("null-handle", r"^`generator` is NULL"),
    "lambda": (None, r"lambda = -2.5\n"),
    "no_channels": ("empty-dimension", r"^`c` is 0.*cuDNN says: .*c <= 0"),
    "no_height": ("empty-dimension", r"^`dimA\[2\]` is 0"),
    "stride": ("zero-step", r"^`u` is 0"),
    "padding": ("negative-size", r"^`pad_w` is -1"),
    "null_tensor": ("null-descriptor", r"^`tensorDesc` is NULL"),
    "groups": (None, r"^cuDNN says: groupCount.*groupCount = 0\n(?!.*cudnnGetLastErrorString)"),
    "descriptor_type": (None, r"descriptorType = 9999"),
    "negative": ("negative-size", r"^`cols` is -3"),
    "ld_columns": ("leading-dimension", r"^`ld` is 2, and must be at least 6.*\n.*ORDER_ROW"),
    "ld_rows": ("leading-dimension", r"at least 6.*by rows.*\npass the number"),
    "order": (None, r"order = 0\n"),
    "nnz": ("too-many-nonzeros", r"^`nnz` is 7, and must be at most 6"),
    "nnz_vector": ("too-many-nonzeros", r"at most 3"),
    "null_matrix": ("null-result", r"^`dnMatDescr` is NULL"),
    "null_cublas": ("null-handle", r"^`handle` is NULL"),
    "null_layout": ("null-descriptor", r"^`matLayout` is NULL"),
    "attribute_size": ("attribute-size", r"^`sizeInBytes` is 4, .* the size 8"),
    "attribute_unknown": (None, r"attr = 999"),
    "null_cusolver": ("null-handle", r"^`handle` is NULL"),
    "null_plan": ("null-result", r"^`plan` is NULL"),
    "null_comm": ("null-handle", r"NCCL says: AllReduce : comm"),
    "null_version": ("null-result", r"^`runtimeVersion` is NULL"),
    "increment": ("zero-step", r"^`incx` is 0"),
    "fft_rank": ("fft-rank", r"^`rank` is 4, and must be at most 3"),
    "group": (None, r"^NCCL says: .*not in a group.*\npair each"),
}
WITH_A_CONTEXT = {
    "row_major": ("leading-dimension", r"^`lda` is 2, .* least 6.*\n.*row-major.*swap A with B"),
    "turned": ("leading-dimension", r"^`ldb` is 5, .* least 6.*`transb` is 1\npass"),
    "negative": ("negative-size", r"^`n` is -2"),
    "letter": ("foreign-constant", r"^`transa` is 78"),
    "gemv": ("leading-dimension", r"^`lda` is 3, .* least 6"),
    "increment": ("zero-step", r"^`incy` is 0"),
    "syrk": ("leading-dimension", r"^`lda` is 3, .* least 6"),
    "trsm": ("leading-dimension", r"^`lda` is 2, .* least 6.*`side` is 1"),
    "batched": ("leading-dimension", r"^`ldc` is 5, .* least 6"),
    "layout": ("leading-dimension", r"^`Ddesc.ld` is 4, .* least 8"),
    "getrf": ("leading-dimension", r"^`lda` is 2, .* least 6"),
    "potrf": ("leading-dimension", r"^`lda` is 4, .* least 6"),
    "fft_batch": ("empty-dimension", r"^`batch` is 0"),
    "fft_size": ("empty-dimension", r"^`n\[1\]` is 0"),
    "fft_rank": ("fft-rank", r"^`rank` is 4"),
    "rank": ("rank-out-of-range", r"^`rank` is 2, and must be below 2"),
}
STARTS = ["cublas", "cublaslt", "copy", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl"]

SCALE = "__global__ void scale(float *x) {\n    x[0] *= factor;\n}"
PTX = """.version {version}
.target sm_80
.address_size 64
.extern .func helper();
.visible .entry scale() {{ {body} ret; }}
"""


def has_a_driver():
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


class Explaining(unittest.TestCase):
    def assert_says(self, record, rule, pattern):
        self.assertEqual(record.get("rule"), rule, record)
        self.assertRegex(f"{record['why']}\n{record['fix']}", pattern)

    def assert_cases(self, program, cases, **variables):
        for case, wanted in cases.items():
            with self.subTest(case):
                done = Watched(program, case, **variables)
                self.assert_says(done.only_record(), *wanted)
                self.assertEqual([done.only_record()["line"]], done.lines)


class Arguments(Explaining):
    def test_the_real_libraries_refusals_are_explained(self):
        self.assert_cases("on_the_host", ON_THE_HOST)

    def test_the_doubles_refusals_are_explained(self):
        self.assert_cases("with_a_context_on_doubles", WITH_A_CONTEXT)

    def test_a_search_for_an_algorithm_is_a_probe(self):
        for case in "correct", "search":
            self.assertEqual(Watched("with_a_context_on_doubles", case).records, [])
        record = Watched("with_a_context_on_doubles", "search", flags=["--all"]).only_record()
        self.assertEqual(record["facts"]["severity"], "probe")


class OwnWords(Explaining):
    def test_the_program_gets_cudnns_messages_as_it_does_unwatched(self):
        done = Watched("on_the_host", "messages")
        self.assertEqual(done.done.stdout, done.unwatched().stdout)
        self.assertEqual([len(it) > 2 for it in done.done.stdout.splitlines()], [1, 0, 1, 1, 0])

    def test_an_earlier_message_is_no_reason(self):
        records = Watched("on_the_host", "messages").records
        [silent] = [it for it in records if it["call"] == "cudnnSetStream"]
        self.assertEqual(silent["why"], "`handle` is NULL")
        earlier, later = Watched("on_the_host", "after_group").records
        self.assertIn("not in a group", earlier["why"])
        self.assertNotIn("not in a group", str(later))

    def refuse_after_a_search(self):
        script = f"""if True:
            import ctypes
            cudnn, out = ctypes.CDLL("{PROGRAMS}/doubles/libcudnn.so"), (ctypes.c_char * 99)()
            cudnn.cudnnBackendFinalize(out)
            cudnn.cudnnSetConvolutionGroupCount(out, 0)
            cudnn.cudnnGetLastErrorString(out, 99)
            print(out.value.decode())"""
        return Watched(sys.executable, "-c", script)

    def test_the_message_of_a_search_that_succeeded_is_only_the_programs(self):
        done = self.refuse_after_a_search()
        self.assertEqual(done.done.stdout, "an engine was passed over\n")
        self.assertNotIn("passed over", str(done.only_record()))

    def test_a_number_of_cudnn_8_gets_its_name(self):
        record = self.refuse_after_a_search().only_record()
        self.assertEqual(record["name"], "CUDNN_STATUS_BAD_PARAM")
        self.assertIn("the program got 3", record["why"])


@unittest.skipIf(has_a_driver(), "this machine has NVIDIA's driver")
class Starts(Explaining):
    def test_the_missing_driver_is_named(self):
        wanted = ("cuda-no-driver", "libcuda.so.1 was not found")
        self.assert_cases("on_the_host", {f"start_{it}": wanted for it in STARTS})

    @unittest.skipUnless(DRIVER.exists(), "NVIDIA's user-space driver is not installed")
    def test_the_missing_gpu_is_named_only_for_what_needs_one(self):
        cases = {f"start_{it}": ("cuda-no-device", "found no GPU") for it in STARTS}
        cases |= {it: ON_THE_HOST[it] for it in ("descriptor_type", "null_plan", "null_cublas")}
        self.assert_cases("on_the_host", cases, **WITH_DRIVER)


class Compilers(Explaining):
    def build(self, *arguments, **variables):
        done = Watched("compiles", *arguments, **variables)
        self.assertEqual(done.done.stdout, done.unwatched().stdout)
        self.assertEqual(Path(done.only_record()["file"]).name, "compiles.c")
        return done.only_record()

    def link(self, *options, version="8.0", body=""):
        return self.build("nvjitlink", PTX.format(version=version, body=body), *options)

    def test_the_first_error_has_its_line_of_source(self):
        record = self.build("nvrtc", SCALE, "-DWIDTH=4")
        self.assert_says(record, "build-error", r'^scale.cu:2: .*"factor".*\n2 \|     x\[0\] \*=')
        self.assertIn("1 error detected", record["facts"]["build_log"])
        self.assertEqual(record["facts"]["options"], "-DWIDTH=4")

    def test_habits_from_other_compilers_get_their_fixes(self):
        for source, fix in (
            ('#include "filters.h"', "-I FOLDER"),
            ("#include <cuda_fp16.h>", "toolkit's headers"),
            ("__global__ void f(uint32_t n) {}", "typedef"),
            ("int twice(int x) { return 2 * x; }", "`__device__`"),
            ("__kernel void f(__global float *x) {}", "this line is OpenCL C"),
            ("kernels/scale.cu", "read that file"),
            ("__device__ void f(); __global__ void g() { f(); }", "a body"),
        ):
            with self.subTest(source):
                self.assert_says(self.build("nvrtc", source, "-arch=sm_80"), "build-error", fix)

    def test_a_refused_name_is_quoted(self):
        script = f"""if True:
            import ctypes
            nvrtc, program = ctypes.CDLL("{NVRTC}"), ctypes.c_void_p()
            nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"", None, 0, None, None)
            nvrtc.nvrtcCompileProgram(program, 0, None)
            nvrtc.nvrtcAddNameExpression(program, b"scale<int>")"""
        record = Watched(sys.executable, "-c", script).only_record()
        self.assert_says(record, None, 'name_expression = "scale<int>"')

    def test_a_refused_option_is_named(self):
        self.assert_says(self.build("nvrtc", "", "-arch=sm_80", "-Wall"), "build-option", "-Wall")
        self.assert_says(self.build("nvrtc", "", "--std=c++5"), "build-option", "--std")
        self.assert_says(self.link("-arch=sm_80", "-fast"), "build-option", "-fast\n(?!.*get it)")

    def test_an_unsupported_architecture_gets_those_that_there_are(self):
        for options in ["-arch=sm_20"], ["--gpu-architecture", "sm_20"]:
            record = self.build("nvrtc", "", *options)
            self.assert_says(record, "compiler-architecture", r"`sm_20`.*NVRTC [\d.]+ has .*sm_80")

    def test_the_missing_builtins_are_named(self):
        with tempfile.TemporaryDirectory() as folder:
            builtins = min(NVRTC.parent.glob("libnvrtc-builtins.so.*.*"))
            (Path(folder) / builtins.name).write_text(
                "This is found first, and does not load.\n" * 9
            )
            variables = {"LD_LIBRARY_PATH": folder}
            record = self.build("nvrtc", "__global__ void f() {}", **variables)
        self.assert_says(record, "nvrtc-builtins", "libnvrtc-builtins.so")

    def test_the_linkers_errors_are_explained(self):
        record = self.link("-arch=sm_80", body="call helper;")
        self.assert_says(record, "build-error", "Undefined reference to 'helper'.*\n.*a body")
        self.assert_says(self.link("-arch=sm_80", version="99.0"), "ptx-newer-than-linker", "99.0")
        self.assert_says(self.link("-arch=sm_75"), "build-error", "raise `-arch`")
        self.assert_says(self.link("-lto"), "compiler-architecture", "no option names")
        self.assert_says(self.link("-arch=sm_50"), "compiler-architecture", "`sm_50`")
        self.assert_says(self.link(), None, "numOptions = 0.*\n.*-arch=")
        record = self.build("nvjitlink", "absent.ptx", "-arch=sm_80")
        self.assert_says(record, None, 'fileName = "absent.ptx"\npass the path')


@unittest.skipUnless(HIP.exists(), "HIP's runtime is not installed")
class Hip(Explaining):
    def call(self, *calls, **variables):
        lines = [f"import ctypes; hip = ctypes.CDLL('{HIP}'); out = (ctypes.c_char * 99)()"]
        lines += [f"print('status', hip.{it})" for it in calls]
        done = Watched(sys.executable, "-c", "\n".join(lines), **variables)
        self.assertEqual(done.done.stdout, done.unwatched().stdout)
        return done.only_record()

    @unittest.skipIf(Path("/dev/kfd").exists(), "this machine has AMD's kernel driver")
    def test_the_missing_gpu_is_reported_once_with_its_evidence(self):
        calls = "hipMalloc(out, 4)", "hipSetDevice(0)", "hipGetLastError()"
        record = self.call(*calls, HIP_VISIBLE_DEVICES="3")
        pattern = r'/dev/kfd.* does not exist; HIP_VISIBLE_DEVICES is "3"\n.*--device /dev/kfd'
        self.assert_says(record, "hip-no-device", pattern)
        self.assertEqual((record["call"], record["line"]), ("hipMalloc", 2))

    def test_a_refused_argument_is_not_blamed_on_the_gpu(self):
        self.assert_says(self.call("hipRuntimeGetVersion(None)"), "null-result", "is NULL")


if __name__ == "__main__":
    unittest.main()
