"""Turning a file's bytes into text."""

from __future__ import annotations

import codecs
import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _by_library(data: bytes, code_page: str) -> str:
    from charset_normalizer import from_bytes

    # Left free, it garbles short notes. Held to two encodings and to a sample of one character, it takes the
    # form of Unicode if the whole is valid in it.
    allowed = [json.detect_encoding(data).removesuffix("-sig"), code_page]
    match = from_bytes(data, 1, 1, float("inf"), allowed, preemptive_behaviour=False).best()
    return match.encoding if match else "utf-8"


_encoding_of: Callable[[bytes, str], str] = _by_library


def keep_to_the_standard_library(strictly: bool = True) -> None:
    """For the quick hooks, which write none of the user's notes. They then know only the forms of Unicode."""
    global _encoding_of
    _encoding_of = (lambda data, _: json.detect_encoding(data)) if strictly else _by_library


def exact_name(encoding: str, start: bytes) -> str:
    """The codec that neither drops nor adds a byte-order mark, for a file that begins with `start`."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    return name + ("-le" if start[:1] == b"\xff" else "-be") if name in ("utf-16", "utf-32") else name


def decode(data: bytes, code_page: str = "cp1252") -> tuple[str, str]:
    """The text, with its byte-order mark if it has one, and its encoding."""
    encoding = exact_name(_encoding_of(data, code_page), data)
    return data.decode(encoding, "replace"), encoding
