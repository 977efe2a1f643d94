"""Input at and past the limits that the manual states, under caps on memory and processor time."""

import gzip
import io
import json
import os
import resource
import subprocess
import unittest
import zipfile

GPUWHY = os.environ["GPUWHY"]
READ_RECORD = os.environ["READ_RECORD"]
MIB = 1 << 20
FAILURE = b"CUDA error: out of memory\n"


def capped(*command, given=b"", mebibytes=36):
    """The cap on time is far above what is needed: it is there to end what is not linear.

    The cap on memory leaves out the libraries' files: on Debian, libarchive maps 40 MiB of them.
    """

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MIB, mebibytes * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    given = given.encode() if isinstance(given, str) else given
    done = subprocess.run(command, input=given, capture_output=True, preexec_fn=cap, timeout=120)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


class Capped(unittest.TestCase):
    def assert_refused(self, done, cause, fix):
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertIn(fix, done.stderr)
        self.assertLess(len(done.stderr), 1000)


class Records(Capped):
    def filled(self, start, piece, end):
        pieces = (piece.replace("#", f"{number:06}") for number in range(MIB // len(piece)))
        size = len(piece.replace("#", "000000"))
        body = "".join(pieces)[: (MIB - len(start) - len(end)) // size * size]
        return (start + body + end).ljust(MIB)

    def test_a_mebibyte_of_any_shape_is_read(self):
        for piece in ('"#":1,', '"#":{},', f'"{"k" * 300}#":1,', f'"#":{"[" * 500}{"]" * 500},'):
            text = self.filled('{"code":700,"facts":{', piece, '"last":0}}')
            done = capped(READ_RECORD, given=text, mebibytes=128)
            record = json.loads(done.stdout)
            self.assertEqual((record["code"], record["truncated"]), (700, True))

    def test_memory_that_runs_out_is_not_blamed_on_the_text(self):
        text = self.filled('{"code":700,"later":[', "{},", "{}]}")
        self.assertEqual(capped(READ_RECORD, given=text, mebibytes=128).returncode, 0)
        self.assert_refused(capped(READ_RECORD, given=text), "GW_OUT_OF_MEMORY", "fix:")

    def test_more_is_refused(self):
        done = capped(READ_RECORD, given='{"code":700}'.ljust(MIB + 1))
        self.assert_refused(done, "1048577 bytes", "one record at a time")

    def test_deep_nesting_is_refused(self):
        for text in ("[" * MIB, '{"code":1,"cause":' * 2000 + "null" + "}" * 2000):
            self.assert_refused(capped(READ_RECORD, given=text), "TOO_DEEP", "at most 16")


class Logs(Capped):
    def scan(self, log):
        done = capped(GPUWHY, "scan", "--json", given=log)
        self.assertEqual(done.returncode, 1, done.stderr)
        done.records = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    def test_one_line_may_be_larger_than_memory(self):
        (record,) = self.scan(b"step ok, " * (8 * MIB) + FAILURE).records
        self.assertEqual((record["code"], record["facts"]["log_line"]), (2, 1))

    def test_gzip_may_expand_far_past_memory(self):
        (record,) = self.scan(gzip.compress(b"\n" * MIB) * 128 + gzip.compress(FAILURE)).records
        self.assertEqual(record["facts"]["log_line"], 128 * MIB + 1)

    def test_an_archive_may_expand_far_past_memory(self):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("job.log", b"\n" * (64 * MIB) + FAILURE)
        (record,) = self.scan(packed.getvalue()).records
        self.assertEqual(record["facts"]["log_line"], 64 * MIB + 1)

    def test_packing_may_be_eight_deep(self):
        packed = FAILURE
        for _ in range(8):
            packed = gzip.compress(packed)
        self.assertEqual(len(self.scan(packed).records), 1)
        done = capped(GPUWHY, "scan", given=gzip.compress(packed))
        self.assert_refused(done, "more than 8 times", "unpack it")

    def test_an_export_may_be_larger_than_memory(self):
        entry = b'{"message":"%s"},' % (b"step ok " * 500)
        last = json.dumps({"MESSAGE": list(FAILURE)}).encode()
        (record,) = self.scan(b'{"events":[' + entry * 12_000 + last + b"]}").records
        self.assertEqual(record["code"], 2)

    def test_an_entry_of_any_size_and_shape_is_read(self):
        start = b'{"time":1741083302,"host":"%s","message":"' % (b"n" * 99)
        for size in (MIB - 200, 3 * MIB):
            for log in (
                start + b"a\\n" * (size // 3) + b'"}',
                start + b'a","more":[' + b"{}," * (size // 3) + b"{}]}",
                b"[" * 30 + start + b"a" * size,
                b"[{" * (size // 2),
                b'time,message\n1741083302,"' + b"a\n" * (size // 2),
                (b"2025-03-04T10:15:02Z stdout P " + b"a" * 16384 + b"\n") * (size // 1024),
            ):
                records = self.scan(log + b"\n" + FAILURE).records
                self.assertEqual([record["code"] for record in records], [2], log[:200])

    def test_a_line_full_of_what_starts_a_match_is_read_to_its_end(self):
        for piece in (b"cuda error ", b"\x1b[cuda error", b'{"api""code" error ', b"NVRM: Xid ("):
            records = self.scan(piece * (2 * MIB // len(piece)) + b"\n" + FAILURE).records
            self.assertEqual([record["code"] for record in records], [2], piece)

    def test_a_record_past_the_limit_is_read_as_text(self):
        start = '{"api":"cuda","code":2,"name":"CUDA_ERROR_OUT_OF_MEMORY","rule":"own"'
        for size, rule in ((MIB, "own"), (MIB + 1, None)):
            (record,) = self.scan(start.ljust(size - 1) + "}\n").records
            self.assertEqual((record["code"], record.get("rule")), (2, rule))

    def test_places_past_the_limit_are_folded_and_still_counted(self):
        line = '{{"api":"cuda","code":2,"failure":true,"file":"a.cu","line":{}}}\n'
        records = self.scan("".join(map(line.format, range(5000)))).records
        self.assertEqual((len(records), sum(record["count"] for record in records)), (256, 5000))

    def test_unknown_numbers_cannot_crowd_out_a_known_failure(self):
        line = '{{"api":"cuda","code":{},"failure":true}}\n'
        done = self.scan("".join(map(line.format, range(5000, 10000))).encode() + FAILURE)
        self.assertEqual(done.records[0]["code"], 2)
        self.assertRegex(done.stderr, "4744 failures were left out: .* Scan fewer logs")

    def test_ranks_past_the_limit_are_not_counted(self):
        log = b"".join(b"[rank%d]: " % rank + FAILURE for rank in range(131070, 131080))
        (record,) = self.scan(log).records
        self.assertEqual((record["count"], record["facts"]["ranks"]), (10, 2))


class Arguments(Capped):
    def test_a_query(self):
        for piece in ("a", "a ", "cuda ", "xid (", "1 "):
            query = (piece * 4096)[:4072] + " cudaErrorIllegalAddress"
            self.assertIn("(cudart 700)", capped(GPUWHY, "explain", query).stdout, piece)
            self.assert_refused(capped(GPUWHY, "explain", "a" + query), "4096 bytes", "give only")

    def failing(self, *specs):
        return capped(GPUWHY, "run", *(f"--fail={spec}" for spec in specs), "true")

    def test_the_number_of_specs(self):
        self.assertEqual(self.failing("clFinish=-5," * 31, "clFlush=-5").returncode, 0)
        for specs in (["clFinish=-5," * 10000], ["clFinish=-5"] * 33):
            self.assert_refused(self.failing(*specs), "more than 32 specs", "join them")
        self.assert_refused(self.failing("," * 100000), "--fail is empty", "give it CALL=STATUS")

    def test_the_parts_of_a_spec(self):
        for good, bad, cause in (
            ("clFinish".ljust(156), "clFinish".ljust(157), "goes on for too long"),
            (f"clFinish#{2**64 - 1}", f"clFinish#{2**64}", "number is too large"),
            ("clFinish@0.0001%", "clFinish@0.00009%", "not from 0.0001% to 100%"),
            ("clFinish@100%", "clFinish@100.0001%", "not from 0.0001% to 100%"),
        ):
            self.assertEqual(self.failing(f"{good}=-5").returncode, 0, good)
            self.assert_refused(self.failing(f"{bad}=-5"), cause, "write CALL=STATUS")

    def test_the_numbers_of_run(self):
        for flag, good, bad, fix in (
            ("--seed", 2**64 - 1, 2**64, "from 0 to 2^64 - 1"),
            ("--memory-limit", "16777215TiB", "16777216TiB", "a size such as 2GiB"),
            ("--memory-limit", "9" * 19, "1" + "0" * 19, "a size such as 2GiB"),
            ("--memory-limit", "100%", "100.1%", "up to 100%"),
            ("--error-exitcode", 255, 256, "from 0 to 255"),
        ):
            self.assertEqual(capped(GPUWHY, "run", f"{flag}={good}", "true").returncode, 0, good)
            self.assert_refused(capped(GPUWHY, "run", f"{flag}={bad}", "true"), flag, fix)

    def test_the_numbers_of_sweep(self):
        done = capped(GPUWHY, "sweep", "--jobs=256", "--timeout=1000000", "true", mebibytes=128)
        self.assertIn("made no GPU call", done.stderr)
        for jobs in (0, 257, 2**64 + 1, 1 - 2**64):
            self.assert_refused(capped(GPUWHY, "sweep", f"-j{jobs}", "true"), "--jobs", "1 to 256")
        for seconds in (0, 1000001, "nan", "inf"):
            done = capped(GPUWHY, "sweep", f"--timeout={seconds}", "true")
            self.assert_refused(done, "--timeout", "0.001 to 1000000")

    def test_the_timeout_of_doctor(self):
        for seconds in (0, 3601, 2**64):
            done = capped(GPUWHY, "doctor", f"--timeout={seconds}")
            self.assert_refused(done, "--timeout", "1 to 3600")

    def test_suppressions(self):
        command = (GPUWHY, "run", "--suppressions", "/dev/stdin", "true")
        self.assertEqual(capped(*command, given="call=ab\n" * (MIB // 8)).returncode, 0)
        self.assert_refused(capped(*command, given="#" * (MIB + 1)), "more than 1 MiB", "join")
        endless = capped(GPUWHY, "run", "--suppressions", "/dev/zero", "true")
        self.assert_refused(endless, "more than 1 MiB", "join")


if __name__ == "__main__":
    unittest.main()
