"""Python's values as C source."""

BANNER = "/* Generated from catalog/ by `./dev generate`. Do not edit. */\n"


def c_string(text: str) -> str:
    # A second question mark is escaped so that no trigraph forms.
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("??", "?\\?")
    return '"' + escaped.replace("\n", "\\n").replace("\t", "\\t") + '"'


def c_list(texts: tuple[str, ...]) -> str:
    return f"LIST({', '.join(map(c_string, texts))})" if texts else "none"
