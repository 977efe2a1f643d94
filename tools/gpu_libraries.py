"""Checks catalog/libraries.toml, and writes its table."""

import tomllib
from typing import Any

from c_text import BANNER, c_list, c_string
from catalog import CATALOG, CatalogError

KEYS = {
    "files",
    "symbols",
    "driver",
    "chooses",
    "pip",
    "suffixed",
    "conda",
    "before",
    "cuda",
    "release",
}
WAY_KEYS = {"function", "units", "beside", "numbered"}


def way_row(title: str, way: dict[str, Any]) -> str:
    units = way.get("units", [0, 0, 0])
    if way.keys() - WAY_KEYS or "function" not in way or len(units) != 3:
        raise CatalogError(
            f"libraries.toml: a release of {title} needs `function`, and three units"
        )
    texts = ", ".join(c_string(way.get(key, "")) for key in ("function", "beside"))
    numbered = str(way.get("numbered", False)).lower()
    return f"{{{texts}, {{{', '.join(map(str, units))}}}, {numbered}}}, "


def library_row(title: str, library: dict[str, Any]) -> str:
    if library.keys() - KEYS or not library.get("files"):
        raise CatalogError(f"libraries.toml: {title} needs `files`, and may have {sorted(KEYS)}")
    cuda = library.get("cuda", {})
    ways = "".join(way_row(title, it) for it in library.get("release", ()))
    fields = (
        c_string(title),
        *(str(library.get(key, False)).lower() for key in ("driver", "chooses", "suffixed")),
        *(c_string(library.get(key, "")) for key in ("pip", "conda", "before")),
        *(c_list(tuple(library.get(key, ()))) for key in ("files", "symbols")),
        c_string(cuda if cuda == "same" else "".join(f" {it}={cuda[it]}" for it in cuda)),
        f"(const gwi_release_source[]){{{ways}{{0}}}}",
    )
    return "{" + ", ".join(fields) + "},\n"


def name_rows() -> str:
    """The patterns that start with a name, for the watcher."""
    libraries = tomllib.loads((CATALOG / "libraries.toml").read_text(encoding="utf-8"))
    names = [name for it in libraries.values() for name in it["files"] if "*" not in name[:-1]]
    return BANNER + "".join(f"{c_string(name)},\n" for name in names)


def library_rows() -> str:
    libraries = tomllib.loads((CATALOG / "libraries.toml").read_text(encoding="utf-8"))
    return BANNER + "".join(library_row(*it) for it in libraries.items())
