"""Decoding a transcript's line, of a format that is its agent's to change."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

T = TypeVar("T")


def lenient_decoder(kind: type[T]) -> Callable[[bytes], T | None]:
    """A decoder that gives None when a line is not a JSON object, as a half-written one is not."""
    strict = msgspec.json.Decoder(kind).decode

    def decode(line: bytes) -> T | None:
        try:
            return strict(line)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            return _salvage(line, strict)

    return decode


def _salvage(line: bytes, strict: Callable[[bytes], T]) -> T | None:
    """Read what msgspec refuses: half an emoji, stray bytes, or a field that has changed its type."""
    try:
        data = json.loads(line.decode("utf-8-sig", "replace"))
        for _ in range(20):
            text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(data, ensure_ascii=False))
            try:
                return strict(text.encode())
            except msgspec.ValidationError as error:
                steps = re.findall(r"\w+", str(error).partition("at `$")[2])
                *parents, last = (int(step) if step.isdigit() else step for step in steps)
                holder = data
                for step in parents:
                    holder = holder[step]
                del holder[last]
    except (ValueError, LookupError, RecursionError, msgspec.MsgspecError):
        pass
    return None
