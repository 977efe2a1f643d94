"""A program does under the hook what it does alone, and its failures are seen.

For another processor, $EMULATOR runs the programs, and $PRELOAD stands in for the command. The
watcher then prints for itself.
"""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "harmless"
EMULATOR = os.environ.get("EMULATOR", "").split()
CC, CXX, PRELOAD = os.environ["CC"], os.environ["CXX"], os.environ["PRELOAD"]
WATCH = [os.environ["GPUWHY"], "run", "--"]
ONE = {"cublasSetMathMode"}
EACH_WAY = ONE | {"cublasSetAtomicsMode", "cublasSetPointerMode", "cublasSetSmCountTarget"}
natively = unittest.skipIf(EMULATOR, "it needs this processor's own programs and libraries")


def setUpModule():
    os.chdir(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    Path("versions").write_text("libcublas.so.13 { global: *; };")


@functools.cache
def build(source, *flags, compiler=CC, name=None):
    path = Path(tempfile.mkdtemp(dir=".")).resolve() / (name or Path(source).stem)
    command = [compiler, "-g", "-D_GNU_SOURCE", SOURCES / source, *flags, "-pthread", "-ldl"]
    subprocess.run([*command, "-o", path], check=True)
    return path


def library(source, *flags, **options):
    return build(source, "-shared", "-fPIC", *flags, **options)


def stand_in(*flags, name="libcublas.so.13"):
    return library("stand_in.c", "-Wl,--version-script=versions", *flags, name=name)


def linked(source, *flags, **options):
    return build(source, *flags, "-Wl,--no-as-needed", stand_in(), **options)


def run(command, variables):
    if EMULATOR:
        settings = [word for key, it in variables.items() for word in ("-E", f"{key}={it}")]
        command = [*EMULATOR, *settings, *command]
    environment = os.environ | ({} if EMULATOR else variables)
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def watch(command, variables):
    if not EMULATOR:
        return run([*WATCH, "env", *(f"{key}={it}" for key, it in variables.items()), *command], {})
    others = variables.get("LD_PRELOAD", "")
    return run(command, variables | {"LD_PRELOAD": f"{others}:{PRELOAD}"})


class Harmless(unittest.TestCase):
    def check(self, failures, *command, **variables):
        with self.subTest(command=command, **variables):
            alone, watched = run(command, variables), watch(command, variables)
            self.assertEqual(alone.returncode, 0, alone.stdout + alone.stderr)
            self.assertEqual(watched.returncode, 0, watched.stdout + watched.stderr)
            self.assertEqual(watched.stdout, alone.stdout)
            seen = set(re.findall(r"(?m)^error: (\w+) failed", watched.stderr))
            self.assertEqual(seen, failures, watched.stderr)
            self.assertNotRegex(watched.stderr, "Sanitizer|runtime error|ld.so")

    def need(self, program):
        return shutil.which(program) or self.skipTest(f"{program} is not installed")


class Linking(Harmless):
    def test_each_way_to_link(self):
        for flags in "-zlazy", "-znow", "-fno-plt", "-fno-pie -no-pie", "-no-pie -fno-plt -znow":
            self.check(EACH_WAY, linked("linked.c", *flags.split()))

    def test_a_plug_in_that_brings_the_library(self):
        plug_in = linked("linked.c", "-shared", "-fPIC")
        for way in "local", "global", "deep", "library_first":
            self.check(EACH_WAY, build("loads.c"), way, plug_in, stand_in())

    def test_lookups_by_name_and_by_version(self):
        for way in "by_name", "by_version", "errors", "small_stack", "cancelled", "no_environment":
            self.check(ONE, build("loads.c"), way, stand_in())

    def test_a_wheels_file_name_and_other_layouts_of_the_file(self):
        flags = "-Wl,--hash-style=sysv,-z,noseparate-code,-Bsymbolic"
        self.check(ONE, build("loads.c"), "by_name", stand_in(flags, name="libcublas-1f2e.so.13"))

    def test_a_file_that_was_rewritten_as_for_a_wheel(self):
        copy = stand_in(name="libcublas-5a6b7c8d.so.13")
        subprocess.run([self.need("patchelf"), "--set-soname", copy.name, copy], check=True)
        self.check(EACH_WAY, build("linked.c", copy, f"-Wl,-rpath,{copy.parent}"))

    def test_a_library_of_another_name_is_left_alone(self):
        self.check(set(), build("loads.c"), "by_name", stand_in(name="libcublasish.so"))

    def test_a_library_without_start_up_code_is_seen_if_the_program_starts_with_it(self):
        bare = stand_in("-nostartfiles")
        self.check(EACH_WAY, build("linked.c", bare))
        self.check(set(), build("loads.c"), "by_name", bare)

    def test_two_copies_and_reloading(self):
        copies = stand_in(), stand_in(name="libcublas.so.12")
        self.check(ONE | {"cublasSetAtomicsMode"}, build("loads.c"), "two_copies", *copies)
        self.check(ONE, build("loads.c"), "reloads", *copies)
        self.check(ONE, build("loads.c"), "forks", *copies)

    def test_dlopen_searches_for_its_caller(self):
        relative = f"$ORIGIN/../{stand_in().parent.name}"
        program = build("loads.c", f"-Wl,--enable-new-dtags,-rpath,{relative}")
        self.check(ONE, program, "by_name", "libcublas.so.13")
        self.check(ONE, program, "by_name", f"{relative}/libcublas.so.13")

    def test_a_constructor_and_its_thread(self):
        early = linked("constructor.c", "-shared", "-fPIC")
        failures = ONE | {"cublasSetAtomicsMode", "cublasSetPointerMode"}
        self.check(failures, build("loads.c"), "by_name", early)
        self.check(failures, linked("habits.c", "-Wl,--no-as-needed", early), "plainly")

    @natively
    def test_ctypes_finds_the_librarys_folder(self):
        script = """if True:
            import ctypes, sys
            describe, info = ctypes.CDLL("libdl.so.2").dladdr, (ctypes.c_char_p * 4)()
            function = ctypes.CDLL(sys.argv[1]).cublasSetMathMode
            print(describe(function, info), info[0], info[2], function(1, 7))"""
        self.check(ONE, sys.executable, "-c", script, stand_in())

    def test_a_program_without_gpu_libraries_gets_no_watcher(self):
        self.check(set(), build("loads.c"), "nothing_of_a_gpu")

    def test_a_static_program(self):
        self.check(set(), build("habits.c", SOURCES / "stand_in.c", "-static"), "plainly")

    @unittest.skipUnless(os.environ.get("CURAND"), "cuRAND is not installed")
    def test_the_real_curand(self):
        curand = Path(os.environ["CURAND"])
        flags = f"-I{os.environ['CURAND_INCLUDE']}", curand, f"-Wl,-rpath,{curand.parent}"
        self.check({"curandGenerateNormal"}, build("real.c", *flags))
        self.check({"curandGenerateNormal"}, build("real.c", *flags, "-fno-plt"))
        plug_in = library("real.c", *flags, "-Wl,-znow")
        self.check({"curandGenerateNormal"}, build("loads.c"), "local", plug_in)


class Habits(Harmless):
    def test_each_habit(self):
        for habit in run([linked("habits.c")], {}).stdout.split():
            self.check(ONE, linked("habits.c"), habit)

    def test_exceptions(self):
        self.check(ONE, linked("throws.cpp", compiler=CXX))


class OtherTools(Harmless):
    def test_another_preloaded_library(self):
        for what in "THE_FUNCTION", "MALLOC", "DLOPEN", "DLSYM":
            tool = library("other_tool.c", f"-DWRAPS_{what}")
            self.check(ONE, linked("habits.c"), "threads", LD_PRELOAD=tool)
            self.check(ONE, build("loads.c"), "by_name", stand_in(), LD_PRELOAD=tool)

    def test_an_audit_library(self):
        self.check(EACH_WAY, linked("linked.c"), LD_AUDIT=library("other_tool.c"))
        self.check(ONE, build("loads.c"), "by_name", stand_in(), LD_AUDIT=library("other_tool.c"))

    @natively
    def test_other_allocators(self):
        for name in "libjemalloc.so.2", "libtcmalloc_minimal.so.4":
            with self.subTest(name):
                if run(["true"], {"LD_PRELOAD": name}).stderr:
                    self.skipTest(f"{name} is not installed")
                self.check(ONE, linked("habits.c"), "threads", LD_PRELOAD=name)
                self.check(ONE, build("loads.c"), "by_name", stand_in(), LD_PRELOAD=name)

    def check_sanitizer(self, compiler, *flags):
        options = {"ASAN_OPTIONS": "abort_on_error=1"}
        self.check(ONE, linked("habits.c", *flags, compiler=compiler), "threads", **options)
        self.check(
            ONE, build("loads.c", *flags, compiler=compiler), "errors", stand_in(), **options
        )

    @natively
    def test_the_sanitizers_of_gcc(self):
        for flags in "address,undefined", "address -static-libasan", "thread", "leak":
            self.check_sanitizer(self.need("gcc"), *f"-fsanitize={flags}".split())

    @natively
    def test_the_sanitizers_of_clang(self):
        folder = run([self.need("clang"), "-print-runtime-dir"], {}).stdout.strip()
        shared = f"address -shared-libsan -Wl,-rpath,{folder}"
        for flags in "address,undefined", shared, "thread", "memory":
            self.check_sanitizer("clang", *f"-fsanitize={flags}".split())

    def test_gprof_gets_its_profile(self):
        program = linked("habits.c", "-pg")
        self.check(ONE, program, "plainly")
        Path("gmon.out").unlink()
        watch([program, "plainly"], {})
        self.assertTrue(Path("gmon.out").exists())

    @natively
    def test_valgrind(self):
        valgrind = self.need("valgrind"), "-q", "--error-exitcode=9"
        self.check(ONE, *valgrind, linked("habits.c"), "small_stack")


@natively
class Children(Harmless):
    def test_a_script_that_overwrites_the_variable(self):
        habit = linked("habits.c"), "plainly"
        self.check(ONE, "env", "LD_PRELOAD=libm.so.6", *habit)
        self.check(ONE, "bash", "-c", 'LD_PRELOAD=libm.so.6 "$@"; exit', "bash", *habit)
        own = "os.environ | {'LD_PRELOAD': 'libm.so.6'}"
        for start in (
            f"subprocess.run(sys.argv[1:], env={own})",
            f"os.waitpid(os.posix_spawn(sys.argv[1], sys.argv[1:], {own}), 0)",
        ):
            self.check(ONE, sys.executable, "-c", f"import os, subprocess, sys; {start}", *habit)

    def test_a_script_that_unsets_the_variable_has_its_way(self):
        self.check(set(), "env", "-u", "LD_PRELOAD", linked("habits.c"), "plainly")

    def test_a_child_that_cannot_read_the_library_starts_quietly(self):
        copy = Path(shutil.copy(PRELOAD, ".")).resolve()
        script = f"rm {copy}; printenv LD_PRELOAD"
        done = run(["sh", "-c", script], {"LD_PRELOAD": f"libm.so.6:{copy} libdl.so.2"})
        self.assertEqual((done.stdout.split(":"), done.stderr), (["libm.so.6", "libdl.so.2\n"], ""))

    def test_a_child_of_32_bits_starts_quietly(self):
        program = Path("/lib32/libc.so.6")  # which prints its version
        if not program.exists():
            self.skipTest("libc6-i386 is not installed")
        self.check(set(), "sh", "-c", f"{program}; exit")


if __name__ == "__main__":
    unittest.main()
