"""Each way to get gpuwhy does the main job outside the checkout. `./dev packages` runs this."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from installed import BUILD, CC, CMAKE, ROOT, run

PACKAGES = Path(os.environ["PACKAGES"])
CONSUMER = Path(__file__).with_name("consumer")
# A machine's drivers are its owner's choice, and gpuwhy works without them.
GPU_LIBRARIES = "lib(cu|nv|nccl|OpenCL)"


class MainJob(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_explains_a_check(self, program):
        self.assertRegex(
            run(program), r"CL_INVALID_WORK_GROUP_SIZE \(opencl -54\)\n.*\.c:\d+ in \w+\n  what: "
        )

    def assert_watches_and_scans(self, command):
        shutil.copy(ROOT / "examples/blur.c", self.folder)
        run(CC, "-g", "-DCL_TARGET_OPENCL_VERSION=300", "blur.c", "-lOpenCL", cwd=self.folder)
        printed = run(command, "run", "--", "./a.out", cwd=self.folder)
        self.assertRegex(printed, r"at: +blur\.c:\d+ in main")
        self.assertIn("= 64 does not divide global_work_size[0] = 1000", printed)
        if " " not in str(Path(command).resolve()):  # which LD_PRELOAD cannot hold
            preload = Path(run(command, "run", "--", "printenv", "LD_PRELOAD").splitlines()[0])
            self.assertTrue(preload.is_symlink() and preload.is_file(), preload)

        log = (ROOT / "examples/job.log").read_text()
        scan = subprocess.run([command, "scan", "-"], input=log, capture_output=True, text=True)
        self.assertIn("error: cudaErrorMemoryAllocation", scan.stdout)

    def build_consumer(self, *options):
        source = shutil.copytree(CONSUMER, self.folder / "consumer")
        build = source / "build"
        run(CMAKE, "-S", source, "-B", build, "-G", "Ninja", *options)
        run(CMAKE, "--build", build)
        self.assert_explains_a_check(build / "shared")
        self.assert_explains_a_check(build / "static")
        self.assert_watches_and_scans((build / "command.txt").read_text())
        return build

    def assert_serves(self, prefix, *files):
        build = self.build_consumer("-DLANGUAGE=C", f"-DCMAKE_PREFIX_PATH={prefix}")
        (link,) = prefix.rglob("libgpuwhy-preload.before-libasan.so")
        self.assertEqual(link.resolve(strict=True).name, "libgpuwhy-preload.so")
        self.assertEqual((build / "command.txt").read_text(), str(prefix / "bin/gpuwhy"))
        for file in ("bash-completion/completions/gpuwhy", "doc/gpuwhy/docs/install.md", *files):
            self.assertTrue((prefix / "share" / file).is_file(), file)
        for path in filter(Path.is_file, prefix.rglob("*")):
            for folder in (ROOT, BUILD):
                self.assertFalse(f"{folder}/".encode() in path.read_bytes(), path)


class Tarball(MainJob):
    def setUp(self):
        super().setUp()
        (tarball,) = PACKAGES.glob("*.tar.gz")
        run("tar", "-xf", tarball, cwd=self.folder)
        (unpacked,) = self.folder.iterdir()
        self.prefix = unpacked.rename(self.folder / "moved here")

    def test_it_works_wherever_it_is_put(self):
        self.assert_serves(self.prefix, "man/man1/gpuwhy-run.1", "zsh/site-functions/_gpuwhy")

    def test_the_command_works_through_a_link(self):
        (self.folder / "link").symlink_to(self.prefix / "bin/gpuwhy")
        self.assert_watches_and_scans(self.folder / "link")

    def test_its_two_file_core_needs_only_cc(self):
        shutil.copytree(self.prefix / "share/gpuwhy/core", self.folder, dirs_exist_ok=True)
        shutil.rmtree(self.prefix)
        (self.folder / "main.c").write_text(
            '#include "gpuwhy_core.h"\nint main(void) { GW_CHECK_CL(-54); }\n'
        )
        self.assertEqual(run("cc", "main.c", "gpuwhy_core.c", cwd=self.folder), "")
        self.assert_explains_a_check(self.folder / "a.out")


class Deb(MainJob):
    """It is unpacked and not installed, so that the test leaves the system alone."""

    def setUp(self):
        super().setUp()
        (self.deb,) = PACKAGES.glob("*.deb")
        run("dpkg-deb", "--extract", self.deb, self.folder)
        self.prefix = self.folder / "usr"

    def test_it_works_and_has_debians_layout(self):
        files = ("man/man1/gpuwhy.1.gz", "zsh/vendor-completions/_gpuwhy", "doc/gpuwhy/copyright")
        self.assert_serves(self.prefix, *files)

    def test_apt_can_install_it(self):
        self.assertRegex(run("apt-get", "--simulate", "reinstall", self.deb), r"(?m)^Inst gpuwhy ")

    def test_it_depends_on_each_library_that_it_links_or_loads(self):
        binaries = (self.prefix / "bin/gpuwhy", *self.prefix.rglob("*.so"))
        content = b"".join(path.read_bytes() for path in binaries).decode("latin-1")
        libraries = set(re.findall(r"(?<=\0)(lib[\w+-]+\.so\.\d+)\0", content))
        self.assertLessEqual({"libjansson.so.4", "libdw.so.1", "libarchive.so.13"}, libraries)
        depends = run("dpkg-deb", "--field", self.deb, "Depends")
        depends = {each.split()[0] for each in depends.split(",")}
        architecture = run("dpkg", "--print-architecture").strip()
        for library in sorted(libraries - {"libgpuwhy.so.0"}):
            if not re.match(GPU_LIBRARIES, library):
                owners = run("dpkg-query", "--search", f"*/{library}")
                # Debian 13 renamed some packages, which still provide their old names.
                owners = re.findall(rf"(?m)^(\S+?)(?:t64)?:{architecture}:", owners)
                self.assertTrue(depends & set(owners), f"{library} is in {owners}")


class FetchContent(MainJob):
    def test_a_cpp_project_builds_it_from_a_git_url(self):
        # A repository of the working tree, so that what is not yet committed is tested too.
        repository = self.folder / "repository"
        run("git", "init", "--bare", "--initial-branch=main", repository)
        git = ("git", f"--git-dir={repository}", f"--work-tree={ROOT}")
        run(*git, "add", "--all", cwd=ROOT)
        run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", ".")

        options = (f"-DGIT_URL={repository.as_uri()}", "-DBUILD_TESTING=ON")
        build = self.build_consumer("-DLANGUAGE=CXX", *options)
        for unwanted in ("CPackConfig.cmake", "_deps/gpuwhy-build/tests"):
            self.assertFalse((build / unwanted).exists(), unwanted)
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())

        prefix = self.folder / "prefix"
        run(CMAKE, "--install", build, "--prefix", prefix)
        self.assertFalse(prefix.exists())
        # SCDOC=OFF stands for a user without scdoc.
        run(CMAKE, "-DGPUWHY_INSTALL=ON", "-DSCDOC=OFF", build)
        run(CMAKE, "--build", build)
        run(CMAKE, "--install", build, "--prefix", prefix)
        self.assert_watches_and_scans(prefix / "bin/gpuwhy")


if __name__ == "__main__":
    unittest.main()
