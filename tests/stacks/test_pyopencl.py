"""pip's pyopencl, with the OpenCL loader that it bundles, on the system's PoCL."""

from installing import from_pip
from stack import Stack

START = """
import numpy as np
import pyopencl as cl

SOURCE = "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }"
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
numbers = np.zeros(1000, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, numbers.nbytes)
"""
# pyopencl looks for a kernel named _source in such a program, and goes on without it.
FROM_A_BINARY = """
program = cl.Program(context, context.devices, program.binaries).build()
program.count(queue, (1000,), None, buffer)
cl.enqueue_copy(queue, numbers, buffer)
print(numbers.sum())
"""
KEEPS_FRAMES = """
import ctypes
kept = []
ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))  # so that it outlasts the interpreter
for _ in range(100):
    kept.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, 1 << 20))  # MISTAKE
    kept.append(cl.enqueue_fill_buffer(queue, kept[-1], np.int32(0), 0, 1 << 20))
queue.finish()
"""


class Pyopencl(Stack):
    variables = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}

    @classmethod
    def setUpClass(cls):
        cls.python = from_pip("pyopencl", "pyopencl", "mako")

    def test_it_uses_its_own_loader(self):
        app = self.script(
            START, "print(*[it for it in open('/proc/self/maps') if 'libOpenCL' in it])"
        )
        self.assertIn("/site-packages/", self.watch(self.python, app, env=self.variables).stdout)

    def test_an_uncaught_mistake_has_its_python_line(self):
        app = self.script(START, "program.count(queue, (1000,), (64,), buffer)  # MISTAKE")
        record = self.assert_explained(self.both_ways(self.python, app), "launch-divisibility", app)
        self.assertEqual(record["code"], -54)
        self.assertIn("round the global size up to 1024", record["fix"])

    def test_a_caught_mistake_has_it_too(self):
        app = self.script(
            START,
            """
            try:
                program.count(queue, (1000,), (64,), buffer)  # MISTAKE
            except cl.Error as error:
                print("error", error.code)
            """,
        )
        done = self.both_ways(self.python, app)
        self.assert_explained(done, "launch-divisibility", app)
        self.assertEqual((done.returncode, done.stdout), (0, "error -54\n"))

    def test_a_misspelt_kernel_in_a_thread_has_it_too(self):
        app = self.script(
            START,
            """
            import threading
            threading.Thread(target=lambda: program.cont).start()  # MISTAKE
            """,
        )
        record = self.assert_explained(self.both_ways(self.python, app), "kernel-name", app)
        self.assertEqual(record["facts"]["nearest"], "count")

    def test_asking_for_a_variant_of_a_kernel_is_silent(self):
        app = self.script(START, "print(hasattr(program, 'count2'))\nprogram.count")
        self.assert_silent(self.both_ways(self.python, app), "False\n")

    def test_a_program_from_a_binary_is_silent(self):
        done = self.both_ways(self.python, self.script(START, FROM_A_BINARY))
        self.assert_silent(done, "499500\n")

    def test_objects_that_outlast_the_interpreter_are_no_leak(self):
        app = self.script(START, KEEPS_FRAMES)
        done = self.watch(self.python, app, flags=["--check-memory"], env=self.variables)
        self.assertEqual((done.returncode, done.records), (0, []))

    def test_the_holder_of_the_memory_is_a_line_of_the_script(self):
        app = self.script(START, KEEPS_FRAMES)
        done = self.watch(self.python, app, flags=["--memory-limit", "50M"], env=self.variables)
        record = self.assert_explained(done, "memory-limit", app)
        self.assertIn(f"49.0 MiB in 49 buffers made at app.py:{record['line']}", record["why"])
        self.assertNotIn("clRelease", record["fix"])

    def test_arrays_are_silent(self):
        app = self.script(
            START,
            """
            import pyopencl.array
            numbers = cl.array.arange(queue, 1000, dtype=np.int32)
            print(cl.array.sum(numbers * 2 + 1).get(), numbers[10:13].get())
            """,
        )
        self.assert_silent(self.both_ways(self.python, app), "1000000 [10 11 12]\n")

    def test_a_lookup_that_was_survived_is_not_blamed_for_a_later_exception(self):
        app = self.script(START, FROM_A_BINARY, "int('many')")
        self.assert_not_blamed(self.both_ways(self.python, app), "ValueError")
