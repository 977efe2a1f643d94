"""The C text that comes from catalog/apis.toml, and the statuses' numbers as C names."""

import textwrap

from c_text import BANNER, api_constant, c_string
from catalog import API_ROWS, Api, Entry

FAMILIES = list(dict.fromkeys(api.family for api in API_ROWS.values() if api.family))


def api_row(api: Api) -> str:
    texts = ("name", "title", "prefix", "other_name", "renumbered_in", "hook", "watching_needs")
    flags = (
        "layered",
        "hex",
        "negative_codes",
        "names_as_text",
        "rarely_quoted",
        "positive_is_success",
        "hook_is_list",
    )
    fields = [f".{key} = {c_string(getattr(api, key))}" for key in texts if getattr(api, key)]
    fields += [f".{key} = true" for key in flags if getattr(api, key)]
    fields.append(f".frequency = {api.frequency or len(API_ROWS)}")
    if api.family:
        fields.append(f".family = GWI_FAMILY_{api.family.upper()}")
    return "{" + ", ".join(fields) + "},\n"


def api_rows() -> str:
    return BANNER + "".join(map(api_row, API_ROWS.values()))


def api_definitions() -> str:
    families = "".join(f"GWI_FAMILY_{family.upper()}, " for family in FAMILIES)
    first, *others = (it.name + f" ({it.note})" * bool(it.note) for it in API_ROWS.values())
    return (
        f"{BANNER}typedef enum gwi_family {{GWI_NO_FAMILY, {families}GWI_FAMILY_END}} gwi_family;\n"
        f"#define GWI_API_NAMES {c_string(', '.join([*others, first]))}\n"
    )


def vendor_codes(entries: list[Entry]) -> str:
    failures = (it for it in entries if it.failure and it.api != "gpuwhy")
    return BANNER + "".join(f"GWI_VENDOR_CODE({it.name}, {it.code})\n" for it in failures)


def benign_test(api: Api, entries: list[Entry]) -> str:
    if api.positive_is_success:
        return "code > 0"
    codes = [it.code for it in entries if it.api == api.name and it.code and not it.failure]
    return " || ".join(f"code\0==\0{hex(code) if api.hex else code}" for code in codes)


def public_header(entries: list[Entry]) -> str:
    apis = ",\n".join(
        f"    {api_constant(it.name)}" + f" /* {it.note} */" * bool(it.note)
        for it in API_ROWS.values()
    )
    own = ",\n".join(f"    {it.name} = {it.code}" for it in entries if it.api == "gpuwhy")
    benign = ""
    for api in API_ROWS.values():
        if test := benign_test(api, entries):
            lines = textwrap.fill(f"        return {test};", 100, subsequent_indent=" " * 15)
            benign += f"    if (api == {api_constant(api.name)})\n{lines}\n".replace("\0", " ")
    return f"""{BANNER}#ifndef GPUWHY_CODES_H
#define GPUWHY_CODES_H

#include "base.h"

/* clang-format off */

/* Whose number a code is. Later releases add to the end. */
typedef enum gw_api {{
{apis}
}} gw_api;

#define GW_API_COUNT_ {len(API_ROWS)}

/* The codes of GW_API_GPUWHY. `gpuwhy list gpuwhy` describes them. */
enum {{
{own}
}};

/* The statuses that are not 0 and are no failures, for code that does without the library. */
GW_INLINE_ bool gw_benign_(gw_api api, int32_t code) {{
{benign}    return false;
}}

/* clang-format on */

#endif
"""
