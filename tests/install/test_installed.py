"""A program outside the checkout builds and runs against the installed tree."""

import re
import shutil
import unittest
from pathlib import Path

from installed import BUILD, CC, CMAKE, CXX, ROOT, STRICT, Installed, run

CONSUMER = Path(__file__).with_name("consumer")


def defined_symbols(*arguments):
    lines = run("nm", "--defined-only", "--format=posix", *arguments).splitlines()
    return {line.split()[0] for line in lines if not line.endswith(":")}


class Consumers(Installed):
    def setUp(self):
        super().setUp()
        shutil.copytree(CONSUMER, self.folder, dirs_exist_ok=True)

    def assert_works(self, program, shared):
        printed = run(program)
        self.assertIn("CUDA_ERROR_ILLEGAL_ADDRESS\n", printed)
        self.assertRegex(
            printed, r"CL_INVALID_WORK_GROUP_SIZE \(opencl -54\)\n.*main.c:\d+ in main"
        )
        self.assertEqual("[libgpuwhy.so.0]" in run("readelf", "--dynamic", program), shared)

    def assert_reloads(self, host, plugin):
        self.assertEqual(run(host, plugin), "nothing was left behind\n")

    def test_pkg_config_links_the_shared_library(self):
        run(CC, "-std=c11", *STRICT, "main.c", *self.shared_flags(), cwd=self.folder)
        self.assert_works(self.folder / "a.out", shared=True)

    def test_pkg_config_names_all_that_the_static_library_needs(self):
        flags = self.pkg_config("--static", "--cflags", "--libs")
        flags[flags.index("-lgpuwhy")] = "-Wl,--whole-archive,-l:libgpuwhy.a,--no-whole-archive"
        run(CC, *STRICT, "main.c", *flags, cwd=self.folder)
        self.assert_works(self.folder / "a.out", shared=False)

    def test_a_plugin_with_the_static_library_can_be_unloaded(self):
        run(CC, *STRICT, "host.c", "-ldl", "-o", "host", cwd=self.folder)
        listed = self.pkg_config("--static", "--libs")
        listed[listed.index("-lgpuwhy")] = "-l:libgpuwhy.a"
        for flags in (listed, [self.libdir / "libgpuwhy.a"]):
            with self.subTest(flags):
                options = (*STRICT, "-shared", "-fPIC", *self.pkg_config("--cflags"))
                run(CC, *options, "plugin.c", *flags, "-o", "plugin.so", cwd=self.folder)
                self.assert_reloads(self.folder / "host", self.folder / "plugin.so")

    def test_find_package_serves_projects_in_c_or_cpp_alone(self):
        for language in ("C", "CXX"):
            with self.subTest(language):
                build = self.folder / language
                options = (f"-DLANGUAGE={language}", f"-DCMAKE_PREFIX_PATH={self.prefix}")
                run(CMAKE, "-S", self.folder, "-B", build, *options)
                run(CMAKE, "--build", build)
                self.assert_works(build / "shared", shared=True)
                self.assert_works(build / "static", shared=False)
                self.assert_reloads(build / "host", build / "libplugin.so")


class Tree(Installed):
    def test_the_command_runs_and_has_the_packages_version(self):
        command = self.prefix / "bin/gpuwhy"
        self.assertIn("cudaErrorIllegalAddress", run(command, "700"))
        self.assertEqual(run(command, "--version").split()[1:], self.pkg_config("--modversion"))

    def test_no_package_file_holds_an_absolute_path_of_the_build(self):
        for path in (*self.prefix.rglob("*.pc"), *self.prefix.rglob("*.cmake")):
            for folder in (ROOT, BUILD, self.first_prefix):
                self.assertNotIn(f"{folder}/", path.read_text(), path.name)

    def test_each_header_stands_alone(self):
        flags = (*STRICT, "-Wpedantic", "-fsyntax-only", *self.pkg_config("--cflags"))
        headers = sorted((self.prefix / "include/gpuwhy").glob("*.h"))
        self.assertIn("gpuwhy.h", [header.name for header in headers])
        headers.remove(self.prefix / "include/gpuwhy/kernel.h")  # not for the host
        for header in headers:
            (self.folder / f"{header.stem}.c").write_text(f"#include <gpuwhy/{header.name}>\n")
        sources = sorted(self.folder.glob("*.c"))
        run(CC, "-std=c11", *flags, *sources)
        run(CXX, "-std=c++17", "-xc++", *flags, *sources)

    def test_the_shared_library_exports_exactly_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in (self.prefix / "include").rglob("*.h"))
        declared = set(re.findall(r"^GW_EXPORT_ [^;(]*?\b(gw_\w+)\(", headers, re.MULTILINE))
        self.assertIn("gw_format", declared)
        self.assertEqual(defined_symbols("--dynamic", self.libdir / "libgpuwhy.so"), declared)

    def test_the_watcher_exports_only_what_the_drivers_call(self):
        exported = defined_symbols("--dynamic", self.libdir / "gpuwhy/libgpuwhy-watch.so")
        layer = {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"}
        self.assertEqual(
            exported - layer, {"InitializeInjection", "gpuwhy_recall_1", "gpuwhy_watch_libraries"}
        )

    def test_the_preloaded_library_fits_any_glibc_and_defines_only_what_it_wraps(self):
        preload = self.libdir / "gpuwhy/libgpuwhy-preload.before-libasan.so"
        loading = {"__gmon_start__", "dlopen", "dlerror", "dladdr", "dladdr1"}
        starting = {"execv", "execve", "execvp", "execvpe", "posix_spawn", "posix_spawnp"}
        self.assertEqual(defined_symbols("--dynamic", preload), loading | starting)
        self.assertNotRegex(run("nm", "--dynamic", preload), r"GLIBC_2\.(1[89]|[2-9]\d)")

    def test_the_static_library_takes_no_name_that_a_program_may_use(self):
        symbols = defined_symbols("--extern-only", self.libdir / "libgpuwhy.a")
        self.assertIn("gw_format", symbols)
        names = {name for name in symbols if name.isidentifier() and not name.startswith("__")}
        self.assertEqual({name for name in names if not name.startswith(("gw_", "gwi_"))}, set())

    def test_no_gpu_library_and_no_openmp_runtime_is_linked(self):
        for path in (self.libdir / "libgpuwhy.so", self.prefix / "bin/gpuwhy"):
            needed = re.findall(r"\(NEEDED\).*\[(.+?)\.so", run("readelf", "--dynamic", path))
            self.assertIn("libc", needed)
            unwanted = "lib(cu|nv|OpenCL|vulkan|[gi]?omp)"
            self.assertEqual([name for name in needed if re.match(unwanted, name)], [])
        self.assertEqual(
            [it for it in self.pkg_config("--static", "--libs-only-l") if "omp" in it], []
        )


if __name__ == "__main__":
    unittest.main()
