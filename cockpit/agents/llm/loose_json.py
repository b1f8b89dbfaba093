"""This module finds the JSON in a model's reply, and has a library mend it.

The library would run a text with a stray quote on over later items, and close a reply that was cut off,
both in silence. So such items are taken out before it reads the rest.
"""

import contextlib
import json
import re
from typing import Any

Slip = tuple[str, str]
"""A part of a reply that could not be used, with the reason."""

_JSON = re.compile(r"(?s)(\[\s*\]|(?:\[\s*)?\{.*\}(?:\s*\])?)(.*)")
_GOES_ON = re.compile(r'[\s\]]*,\s*(?:["{]|\Z)')
_OPENS = r'\{\s*"\w+"\s*:'
_FLAT_OBJECT = rf"(?s:{_OPENS}(?:(?!{_OPENS}).)*?)(?:\}}(?=\s*,?\s*[{{\]])|\Z)"
_TEXT_ON_ITS_LINE = r'\r?\n[ \t]*+"(?!\w+"\s*:).*"(?=,?\r?\n)'
_ITEM = re.compile(rf"(?<=[\[,}}])(?:\s*+{_FLAT_OBJECT}|{_TEXT_ON_ITS_LINE})")
_SOUND_TEXT = re.compile(r'(?<![\w"\\])"(?:[^"\\]|\\["\'\\/bfnrtu])*+"(?=\s*[:,}\]]|\s+"|\s*//|\Z)')


def _has_stray_quote(part: str) -> bool:
    return '"' in _SOUND_TEXT.sub("", part)


def read_json(reply: str) -> tuple[list[Any], list[Slip]]:
    """Return each list or object in a reply, whatever fence or remark is around it, and what was left out.

    This raises ValueError if it has none that can be read.
    """
    import json_repair

    found = _JSON.search(reply.encode(errors="replace").decode())
    if not found:
        raise ValueError("it holds no whole JSON object")
    whole, rest, slips = found[1], found[2], list[Slip]()
    if _GOES_ON.match(rest):
        slips.append((f"whatever followed {whole[-60:]}", "the reply breaks off there"))
    with contextlib.suppress(ValueError):
        return [json.loads(whole)], slips

    def if_sound(item: re.Match[str]) -> str:
        if not _has_stray_quote(item[0]):
            return item[0]
        slips.append((item[0].strip(), "its JSON is broken"))
        return "null"

    sound = _ITEM.sub(if_sound, whole)
    if _has_stray_quote(sound):
        raise ValueError("a quote in it is out of place")
    value = json_repair.loads(sound)
    # The library gives objects that follow one another as a list.
    return (value if value and isinstance(value, list) and sound[0] == "{" else [value]), slips
