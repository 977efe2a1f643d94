"""Python's values as C source."""

BANNER = "/* Generated from catalog/ by `./dev generate`. Do not edit. */\n"


def c_string(text: str) -> str:
    # A second question mark is escaped so that no trigraph forms.
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("??", "?\\?")
    escaped = escaped.replace("\n", "\\n").replace("\t", "\\t")
    return '"' + "".join(chr(b) if b < 128 else f"\\{b:03o}" for b in escaped.encode()) + '"'


def api_constant(name: str) -> str:
    return f"GW_API_{name.upper()}"


def c_list(texts: tuple[str, ...]) -> str:
    return f"LIST({', '.join(map(c_string, texts))})" if texts else "none"
