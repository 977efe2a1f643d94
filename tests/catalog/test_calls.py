"""The rows of catalog/calls: what a new one generates, and how a wrong one is refused."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import calls  # noqa: E402
import calls_opencl  # noqa: E402
import catalog  # noqa: E402

ENTRIES = catalog.read_entries()
SETS = {"no_resources": ["CL_OUT_OF_RESOURCES", "CL_OUT_OF_HOST_MEMORY"]}


def row(name="clNew", api="opencl", **keys):
    return calls.make_call(api, name, keys, SETS, ENTRIES)


def generated(*rows):
    """All of their C, on one line."""
    writers = (calls.known_calls, calls_opencl.prototypes, calls_opencl.wrappers)
    return " ".join(" ".join(write(list(rows)) for write in writers).split())


class NewRows(unittest.TestCase):
    def test_a_row_alone_is_checked_installed_and_can_be_failed(self):
        text = generated(
            row(shape="command", parameters="cl_mem source, cl_kernel kernel", statuses=[*SETS])
        )
        parts = [
            '{GW_API_OPENCL, "clNew", "CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY"}',
            'gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL)',
            "gwi_cl_check_wait_list(call, wait_count, wait_list)",
            'gwi_cl_need(call, "source", GWI_CL_MEMORY, source, NULL)',
            'gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, NULL)',
            "CL->clNew(command_queue, source, kernel, wait_count, wait_list, event)",
            "gwi_cl_note_command(call, event)",
            "table->clNew = watched_clNew;",
        ]
        self.assertRegex(text, ".*".join(map(re.escape, parts)))

    def test_a_handle_that_validate_looks_up_is_not_checked_twice(self):
        text = generated(row(parameters="cl_mem it", validate="own(call, it)", looks_up=["it"]))
        self.assertIn("gw_status own(gwi_cl_call *call, cl_mem it);", text)
        self.assertNotIn("gwi_cl_need", text)

    def test_rows_share_a_function(self):
        text = generated(
            row("clRead", parameters="void *ptr", after="own(ptr, reads=true, size=0)"),
            row(
                "clWrite", parameters="const void *ptr, size_t n", after="own(ptr, reads=false, n)"
            ),
        )
        self.assertIn("void own(const void *ptr, bool reads, size_t size);", text)
        self.assertIn("own(ptr, true, 0);", text)


class WrongRows(unittest.TestCase):
    def test_each_mistake_is_named(self):
        mistakes = {
            "unexpected keyword": {"paramters": "int a"},
            "CL_SUCCESS is no failure": {"statuses": ["CL_SUCCESS"]},
            "CUDA_ERROR_UNKNOWN is no failure of this API": {"statuses": ["CUDA_ERROR_UNKNOWN"]},
            "listed twice": {"statuses": ["no_resources", "CL_OUT_OF_RESOURCES"]},
            "cupti_ids goes with an effect": {"cupti_ids": {"clNew": 1}},
            "each key of cupti_ids": {"cupti_ids": {"cuOther": 1}, "effect": "wait"},
            "its shape must be": {"shape": "round"},
            "needs a type and name": {"parameters": "cl_mem"},
            "1 to 14 parameters": {"parameters": ", ".join(f"int a{n}" for n in range(15))},
            "cannot be given `made`": {"after": "own(made)"},
            "each handle in looks_up": {"looks_up": ["memobj"]},
            "must name its parameters": {"allocates": "size"},
            "has a parameter `query`": {"shape": "query"},
            "one parameter, a handle": {"shape": "retain", "parameters": "int a"},
            "after_failure goes with makes": {"after_failure": "own()"},
            "calls own in another way": {"validate": "own(call)", "after": "own(call)"},
        }
        for message, keys in mistakes.items():
            with self.subTest(message), self.assertRaisesRegex(catalog.CatalogError, message):
                generated(row(**{"parameters": "cl_mem memobj"} | keys))

    def test_rows_must_agree_on_a_functions_types(self):
        with self.assertRaisesRegex(catalog.CatalogError, "rows give own each of"):
            generated(*(row(parameters=f"{type} a", after="own(a)") for type in ("int", "char")))


class Rows(unittest.TestCase):
    def test_each_of_gpuwhys_own_is_a_public_function(self):
        headers = "".join(path.read_text() for path in (ROOT / "include/gpuwhy").glob("*.h"))
        declared = set(re.findall(r"^GW_\w+ [\w *]*\b(gw_\w+)\(", headers, re.MULTILINE))
        own = {call.name for call in calls.read_calls(ENTRIES) if call.api == "gpuwhy"}
        self.assertIn("gw_launch", own)
        self.assertEqual(own - declared, set())


if __name__ == "__main__":
    unittest.main()
