"""--fail and sweep on the real NVRTC and cuRAND. $SUBJECT is sweep_subject.c, built."""

import json
import shlex
import unittest

from watching import SUBJECT, Watching


class Failing(Watching):
    def test_the_real_call_is_not_made(self):
        for status in "CURAND_STATUS_LAUNCH_FAILURE", "launch_failure", "201":
            done = self.watch(
                SUBJECT, "careless", flags=["--fail", f"curandGenerateNormal={status}"]
            )
            self.assertEqual(done.stdout, "compiled\n0.000000\n")
            [record] = done.records
            self.assertEqual((record["code"], record["rule"]), (201, "injected"))
            self.assertEqual(record["function"], "draw")

    def test_a_bad_spec_is_refused_with_what_would_do(self):
        for spec, advice in (
            ("curandGenerateNormal=cudaErrorInvalidValue", "`gpuwhy list curand`"),
            ("curandGenerateNormal=0", "`gpuwhy list curand`"),
            ("curandGenerateNormle=201", "did you mean `curandGenerateNormal`?"),
        ):
            done = self.watch(SUBJECT, flags=["--fail", spec])
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(advice, done.stderr)

    def test_a_call_is_named_as_the_source_has_it(self):
        specs = (
            "cublasSgemm=13,cublasSgemm_v2#2=13,cusolverDnSgetrf_bufferSize=3,hipMalloc=OutOfMemory"
        )
        done = self.watch(SUBJECT, flags=["--fail", specs])
        self.assertEqual((done.returncode, done.stderr.count("failed nothing")), (0, 4))


class Sweeping(Watching):
    def sweep(self, manner):
        done = self.gpuwhy("sweep", "--json", "--", SUBJECT, manner)
        return done, {it["call"]: it for it in map(json.loads, done.stdout.splitlines())}

    def test_a_careful_program_handles_each(self):
        done, sites = self.sweep("careful")
        self.assertEqual((done.returncode, len(sites)), (0, 7), done.stdout + done.stderr)
        self.assertEqual(
            {(it["outcome"], it["facts"].get("leaked", 0)) for it in sites.values()},
            {("handled", 0)},
        )

    def test_a_careless_program_is_told_what_it_ignores_and_leaks(self):
        done, sites = self.sweep("careless")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(sites["curandGenerateNormal"]["outcome"], "ignored")
        self.assertIn(sites["curandCreateGeneratorHost"]["outcome"], ("ignored", "crashed"))
        self.assertEqual(sites["nvrtcCompileProgram"]["facts"]["leaked"], 1)
        again = self.gpuwhy(*shlex.split(sites["curandGenerateNormal"]["facts"]["command"])[1:])
        self.assertEqual(again.stdout, "compiled\n0.000000\n")


if __name__ == "__main__":
    unittest.main()
