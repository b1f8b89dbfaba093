"""Turning a file's bytes into text. It needs only the standard library, so hooks read as the app does."""

import codecs
import json
import re

# In cp1252, a word's last letter and the mark after it can be valid UTF-8 by chance, as in „Fuß“ or “CAFÉ”.
_BY_CHANCE = rb"(?<=[A-Za-z])[\xc7-\xcb\xcd-\xe1\xe3-\xef][\x85\x91-\x94\x96\x97\x99\xa0\xab\xae\xbb]"


def exact_name(encoding: str, start: bytes) -> str:
    """The codec that neither drops nor adds a byte-order mark, for a file that begins with `start`."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    return name + ("-le" if start[:1] == b"\xff" else "-be") if name in ("utf-16", "utf-32") else name


def _is_in_a_code_page(data: bytes) -> bool:
    """Whether the bytes are in a code page: some are not UTF-8, and none beyond ASCII forms a UTF-8
    character.
    """
    if data.isascii() or data.decode("utf-8", "ignore").encode() == data:
        return False
    return re.sub(_BY_CHANCE, b" ", data).decode("utf-8", "ignore").isascii()


def decode(data: bytes, code_page: str = "cp1252") -> tuple[str, str]:
    """This gives the text, with any byte-order mark, and its encoding. A stray byte spoils only itself."""
    encoding = exact_name(json.detect_encoding(data), data)
    if encoding == "utf-8" and _is_in_a_code_page(data):
        encoding = code_page
    return data.decode(encoding, "replace"), encoding
