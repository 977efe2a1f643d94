"""Asks PCRE2, which the command links, whether a pattern compiles."""

import ctypes

from catalog import CatalogError

LIBRARY = ctypes.CDLL("libpcre2-8.so.0")
LIBRARY.pcre2_compile_8.restype = ctypes.c_void_p


def check_pattern(regex: str) -> None:
    text, error, offset = regex.encode(), ctypes.c_int(), ctypes.c_size_t()
    compiled = LIBRARY.pcre2_compile_8(
        text, ctypes.c_size_t(len(text)), 0, ctypes.byref(error), ctypes.byref(offset), None
    )
    if not compiled:
        reason = ctypes.create_string_buffer(256)
        LIBRARY.pcre2_get_error_message_8(error, reason, ctypes.c_size_t(len(reason)))
        raise CatalogError(f"`{regex}`: {reason.value.decode()}, at byte {offset.value}")
    LIBRARY.pcre2_code_free_8(ctypes.c_void_p(compiled))
