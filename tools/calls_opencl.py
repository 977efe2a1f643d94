"""Writes the OpenCL layer's wrappers from catalog/calls/opencl.toml, which explains the rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from c_text import BANNER, c_string
from calls import CALLS, Call
from catalog import read_toml

COLUMNS = 100
MOST_PARAMETERS = 14  # that GWI_WITH_ROOM passes on
KINDS = {
    "cl_platform_id": "GWI_CL_PLATFORM",
    "cl_device_id": "GWI_CL_DEVICE",
    "cl_context": "GWI_CL_CONTEXT",
    "cl_command_queue": "GWI_CL_QUEUE",
    "cl_mem": "GWI_CL_MEMORY",
    "cl_sampler": "GWI_CL_SAMPLER",
    "cl_program": "GWI_CL_PROGRAM",
    "cl_kernel": "GWI_CL_KERNEL",
    "cl_event": "GWI_CL_EVENT",
}
# Each shape, with the parameters that it puts before and after the row's own.
SHAPES = {
    "plain": ("", ""),
    "command": (
        "cl_command_queue command_queue",
        "cl_uint wait_count, const cl_event *wait_list, cl_event *event",
    ),
    "query": ("", "size_t size, void *value, size_t *size_ret"),
    "retain": ("", ""),
    "release": ("", ""),
    "extension": ("", ""),
}


class Variable(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return self.type + " " * (not self.type.endswith("*")) + self.name


CALL = Variable("gwi_cl_call *", "call")
EVENT = Variable("cl_event *", "event")
ERRCODE = Variable("cl_int *", "errcode_ret")


def split(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(",") if part.strip()]


def applied(function: str, arguments: Iterable[object]) -> str:
    return f"{function}({', '.join(map(str, arguments))})"


def names(variables: Iterable[Variable]) -> list[str]:
    return [it.name for it in variables]


def filled(lines: list[str], parts: list[str], indent: int) -> list[str]:
    for part in parts:
        if len(lines[-1] + part) > COLUMNS:
            lines.append(" " * indent + part.lstrip())
        else:
            lines[-1] += part
    return lines


def folded(line: str) -> str:
    """Break a long line between arguments, and go on under the first one if they fit there."""
    if len(line) <= COLUMNS or "," not in line:
        return line
    head, *parts = re.findall(r'^[^,]*\(|(?:"[^"]*"|[^,])+,?', line)
    lines = filled([head + parts[0]], parts[1:], len(head))
    if max(map(len, lines)) > COLUMNS:
        indent = len(line) - len(line.lstrip()) + 4
        lines = filled([head, " " * indent + parts[0]], parts[1:], indent)
    return "\n".join(lines)


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def definition(head: str, body: Iterable[str]) -> str:
    return "\n" + "".join(folded(line) + "\n" for line in (head + " {", *indented(body), "}"))


class Hook:
    """A function that a row names, as in `gwi_cl_note_wait(call, blocking=true)`."""

    def __init__(self, row: Call, text: str, result: str, scope: list[Variable]) -> None:
        function, _, arguments = text.strip().removesuffix(")").partition("(")
        row.demand(function.isidentifier(), f"`{text}` must be a call of a function")
        self.row, self.function, self.result = row, function, result
        self.parameters: list[Variable] = []  # that of a constant has no type
        self.values: list[str] = []
        types = {it.name: it.type for it in scope}
        for argument in split(arguments):
            name, _, constant = argument.partition("=")
            row.demand(bool(constant) or name in types, f"{function} cannot be given `{name}`")
            self.parameters.append(Variable("" if constant else types[name], name))
            self.values.append(constant or name)

    def __str__(self) -> str:
        return applied(self.function, self.values)


class Wrapper:
    """The C of one row: check_NAME, and watched_NAME, which runs that around the driver's call."""

    def __init__(self, row: Call) -> None:
        row.demand(row.shape in SHAPES, f"its shape must be one of {list(SHAPES)}")
        self.row = row
        before, after = map(self.parse, SHAPES[row.shape])
        self.own = self.parse(row.parameters)
        self.parameters = before + self.own + after + [ERRCODE] * bool(row.makes)
        self.result = row.makes or row.returns
        self.made = [Variable(self.result, "made")] * (self.result not in ("cl_int", "void"))
        self.kind = KINDS.get(row.makes)
        self.driver = row.through or f"CL->{row.name}"
        self.validate = self.hook(row.validate, "gw_status")
        self.after = self.hook(row.after, "void")
        self.after_failure = self.hook(row.after_failure, "void")
        self.check_row()

    def parse(self, text: str) -> list[Variable]:
        variables = []
        for part in split(text):
            name = re.split(r"[ *]", part)[-1]
            self.row.demand(part != name and name.isidentifier(), f"`{part}` needs a type and name")
            variables.append(Variable(part.removesuffix(name).strip(), name))
        return variables

    def hook(self, text: str, result: str) -> Hook | None:
        return Hook(self.row, text, result, [CALL, *self.parameters, *self.made]) if text else None

    def check_row(self) -> None:
        row, own = self.row, names(self.own)
        given = self.validate.values if self.validate else []
        row.demand(
            0 < len(self.parameters) <= MOST_PARAMETERS,
            f"it must have 1 to {MOST_PARAMETERS} parameters",
        )
        row.demand(
            set(row.looks_up) <= set(given), "validate must be given each handle in looks_up"
        )
        row.demand(
            {*row.required, *row.allocates.split()} <= set(own),
            "required and allocates must name its parameters",
        )
        row.demand(row.shape != "query" or "query" in own, "a query has a parameter `query`")
        row.demand(
            row.shape not in ("retain", "release")
            or [it.type in KINDS for it in self.own] == [True],
            "a retain or a release has one parameter, a handle",
        )
        row.demand(not row.after_failure or bool(self.kind), "after_failure goes with makes")

    def checks(self) -> Iterator[str]:
        """The expressions that give a status, in the order in which a mistake is looked for."""
        row = self.row
        if row.shape == "command":
            yield 'gwi_cl_need(call, "command_queue", GWI_CL_QUEUE, command_queue, NULL)'
            yield "gwi_cl_check_wait_list(call, wait_count, wait_list)"
        for it in self.own:
            if it.type in KINDS and it.name not in row.looks_up:
                handle = f'call, "{it.name}", {KINDS[it.type]}, {it.name}'
                releases = row.shape == "release"
                yield (
                    f"gwi_cl_check_release({handle})"
                    if releases
                    else f"gwi_cl_need({handle}, NULL)"
                )
        for name, wanted in row.required.items():
            yield f'gwi_cl_check_given("{name}", {name}, {c_string(wanted)})'
        if self.validate:
            yield str(self.validate)

    def check_body(self) -> Iterator[str]:
        checks = list(self.checks()) or ["gw_ok()"]
        if self.row.allocates:
            yield f"call->size = {self.row.allocates};"
        yield from (f"GWI_TRY({it});" for it in checks[:-1])
        if self.row.shape != "query":
            yield f"return {checks[-1]};"
            return
        yield f"GWI_TRY({checks[-1]});"
        yield "if (call->code == 0)"
        yield '    return gwi_cl_check_address("param_value", value, size);'
        yield "size_t needed = SIZE_MAX;"
        yield f"if ({applied(self.driver, [*names(self.own), '0', 'NULL', '&needed'])} != 0)"
        yield "    needed = SIZE_MAX;"
        yield "return gwi_cl_explain_query(call, query, size, value, needed);"

    def checked(self) -> list[Variable]:
        """The variables that the check uses."""
        words = re.findall(r"\w+", re.sub(r'"[^"]*"', "", " ".join(self.check_body())))
        return [it for it in (CALL, *self.parameters, *self.made) if it.name in words]

    def call_driver(self) -> Iterator[str]:
        call = applied(
            self.driver, ("code" if it == ERRCODE else it.name for it in self.parameters)
        )
        if self.made:
            code = "*code" if self.row.makes else "made ? 0 : GWI_CL_RETURNED_NULL"
            yield from (f"made = {call};", f"call->code = {code};")
        else:
            yield f"{call};" if self.result == "void" else f"call->code = {call};"
        yield "gwi_cl_leave_driver(call);"

    def on_success(self) -> Iterator[str]:
        if self.after:
            yield f"{self.after};"
        elif self.kind:
            yield f"gwi_cl_add_made(call, {self.kind}, made, (gwi_cl_object){{0}});"
        if self.row.shape == "retain":
            yield f"gwi_cl_note_retain(call, {KINDS[self.own[0].type]}, {self.own[0].name});"
        if EVENT in self.parameters:
            yield "if (event || call->wait_count > 0)"
            yield "    gwi_cl_note_command(call, event);"
        if self.row.makes == "cl_mem":
            refusal = "gwi_cl_refuse_object(call->name, made)"
            yield f"if (gwi_cl_injects && (call->code = {refusal}) != 0)"
            yield "    made = NULL;"

    def make_room(self) -> Iterator[str]:
        again = applied("GWI_WITH_ROOM", [f"watched_{self.row.name}", *names(self.parameters)])
        if self.result == "void":
            yield from ("if (gwi_lacks_room()) {", f"    {again};", "    return;", "}")
        else:
            yield from ("if (gwi_lacks_room())", f"    return ({self.result}){again};")

    def framed_body(self) -> Iterator[str]:
        row = self.row
        check = applied(f"check_{row.name}", names(self.checked()))
        failure = f"    gwi_cl_fail(call, {check});"
        success = indented(self.on_success())
        outcome = (
            ["if (call->code == 0) {", *success, "} else {", failure, "}"]
            if success
            else ["if (call->code != 0)", failure]
        )
        yield from self.make_room()
        if row.allocates and not row.makes:
            refusal = f'gwi_cl_refuse_bytes("{row.name}", context, {row.allocates})'
            yield f"if (gwi_cl_injects && {refusal} != 0)"
            yield "    return NULL;"
        if row.makes:
            yield "cl_int own_code = 0, *code = errcode_ret ? errcode_ret : &own_code;"
        yield from (f"{it} = NULL;" for it in self.made)
        yield "gwi_cl_call frame, *call = &frame;"
        yield f'gwi_cl_begin(call, "{row.name}", __builtin_return_address(0));'
        yield "if (!gwi_cl_is_made_to_fail(call)) {"
        yield f"    gw_status found = {check};"
        yield from indented(["gwi_cl_enter_driver(call, found);", *self.call_driver(), *outcome])
        yield "}"
        yield "gwi_cl_end(call);"
        if row.makes:
            yield "*code = call->code;"
        if self.kind:
            note = self.after_failure or f"gwi_cl_note_failed_maker(call, {self.kind}, made)"
            yield from ("if (call->code != 0)", f"    {note};")
        if self.result != "void":
            yield "return made;" if self.made else "return call->code;"

    def extension_body(self) -> Iterator[str]:
        if not self.row.through:
            yield "gwi_cl_expect_strangers();"
        result = applied(self.driver, names(self.parameters))
        shares = self.result == "cl_mem"
        yield f"return gwi_cl_count_shared({result});" if shares else f"return {result};"

    def text(self) -> str:
        name = self.row.name
        watched = Variable(self.result, f"CL_API_CALL watched_{name}")
        head = applied(f"static {watched}", self.parameters)
        if self.row.shape == "extension":
            return definition(head, self.extension_body())
        check = applied(f"static gw_status check_{name}", self.checked() or ["void"])
        return (
            "\n__attribute__((noinline))"
            + definition(check, self.check_body())
            + definition(head, self.framed_body())
        )


def shared_type(hook: Hook, uses: Iterable[Variable]) -> str:
    """The type of a parameter that several rows pass. If all pass constants, it is a flag."""
    types = {it.type for it in uses if it.type}
    types -= {it.removeprefix("const ") for it in types if it.startswith("const ")}
    hook.row.demand(len(types) <= 1, f"rows give {hook.function} each of {sorted(types)}")
    return types.pop() if types else "bool"


def prototype(uses: list[Hook]) -> str:
    first = uses[0]
    for hook in uses:
        hook.row.demand(
            (hook.result, len(hook.values)) == (first.result, len(first.values)),
            f"{first.row.name} calls {first.function} in another way",
        )
    parameters = [
        Variable(shared_type(first, column), column[0].name)
        for column in zip(*(hook.parameters for hook in uses), strict=True)
    ]
    return applied(f"{first.result} {first.function}", parameters or ["void"])


def wrappers_of(calls: list[Call]) -> list[Wrapper]:
    return [Wrapper(call) for call in calls if call.api == "opencl"]


def prototypes(calls: list[Call]) -> str:
    """The declarations of the functions that the rows name."""
    uses: dict[str, list[Hook]] = defaultdict(list)
    heads = []
    for it in wrappers_of(calls):
        for hook in filter(None, (it.validate, it.after, it.after_failure)):
            uses[hook.function].append(hook)
        if it.row.through:
            heads.append(applied(str(Variable(it.result, it.row.through)), it.parameters))
    heads = [*map(prototype, uses.values()), *heads]
    return BANNER + "".join(folded(f"{head};") + "\n" for head in heads)


def wrappers(calls: list[Call]) -> str:
    """The wrappers, and install_wrappers, which puts them into the layer's table."""
    watched = wrappers_of(calls)
    installs = (f"table->{it.row.name} = watched_{it.row.name};" for it in watched)
    return (
        BANNER
        + "/* NOLINTBEGIN(performance-no-int-to-ptr) */\n"
        + "".join(it.text() for it in watched)
        + "/* NOLINTEND(performance-no-int-to-ptr) */\n"
        + definition("static void install_wrappers(cl_icd_dispatch *table)", installs)
    )


def constants(calls: list[Call]) -> str:
    """The rows of rules/names.c."""
    queries = [
        f'{{{name}, "{name}", "{answer}", "{call.name}"}},\n'
        for call in calls
        for name, answer in call.answers.items()
    ]
    groups = read_toml(CALLS / "opencl.toml")["constants"].values()
    others = [f'{{{name}, "{name}", NULL, NULL}},\n' for group in groups for name in group]
    return BANNER + "".join(queries + others)
