"""A Python program's calls, over the doubles of the driver and the runtime."""

import sys
import unittest

from watched import PROGRAMS, Watched

ALLOCATING = f"""
import ctypes
driver, handle = ctypes.CDLL("{PROGRAMS}/doubles/libcuda.so.1"), ctypes.c_void_p()
driver.__wrap_cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(handle), 0)
driver.cuCtxPushCurrent_v2(handle)
def allocate(size):
    return driver.__wrap_cuMemAlloc_v2(ctypes.byref(handle), ctypes.c_size_t(size)) == 0 or fail()
"""


class Allocation(unittest.TestCase):
    def allocate(self, on_failure, *flags):
        script = f"{ALLOCATING}def fail(): {on_failure}\nallocate(1 << 40)"
        records = Watched(sys.executable, "-c", script, flags=flags).records
        return [(it["code"], it["facts"].get("severity", "error")) for it in records]

    def test_one_that_is_retried_is_a_probe(self):
        self.assertEqual(self.allocate("allocate(8)"), [])
        self.assertEqual(self.allocate("allocate(8)", "--all"), [(2, "probe")])

    def test_one_that_the_process_dies_of_is_an_error(self):
        self.assertEqual(self.allocate("raise RuntimeError('out of memory')"), [(2, "error")])


class SharedRuntime(unittest.TestCase):
    def watch(self, code, **variables):
        script = f"""import ctypes, os, threading, time
runtime, memory = ctypes.CDLL("{PROGRAMS}/doubles/libcudart.so.13"), ctypes.c_void_p()
framework = ctypes.CDLL("{PROGRAMS}/site-packages/libframework.so")
runtime.cudaMalloc(ctypes.byref(memory), 4)
"""
        return Watched(sys.executable, "-c", script + code, **variables)

    def test_an_abort_during_a_long_wait_is_a_hang(self):
        code = "threading.Thread(target=runtime.cudaDeviceSynchronize).start()\n"
        record = self.watch(code + "time.sleep(2); os.abort()", DOUBLE_NEVER_ENDS="1").only_record()
        self.assertEqual(
            (record["rule"], record["call"]), ("stuck-in-call", "cudaDeviceSynchronize")
        )

    def test_a_failure_that_was_outlived_is_blamed_only_by_its_own_words(self):
        code = """allocate, host = framework._Z17allocate_too_muchv, ctypes.create_string_buffer(4)
allocate(); runtime.cudaMemcpy(host, memory, 4, 2); raise OSError("{}")"""
        self.assertEqual(self.watch(code.format("CUDA error: operation not permitted")).records, [])
        self.assertEqual(
            self.watch(code.format("CUDA error: out of memory")).only_record()["code"], 2
        )


if __name__ == "__main__":
    unittest.main()
