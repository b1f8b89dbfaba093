"""This module reads the JSON in a model's reply as models really write it."""

import re
from typing import Any, TypeVar

import msgspec

from cockpit.agents.llm.records import ModelError, ModelReply, malformed
from cockpit.base.files.phrases import shorten

T = TypeVar("T")


def _unusable(reply: ModelReply, why: str) -> ModelError:
    return ModelError("malformed", f"{reply.model}: {malformed(why)}.")


def _is_broken_off(json: str, rest: str) -> bool:
    """The library would close a cut-off reply, or run an open text on over later items, all in silence."""
    has_open_text = re.sub(r"\\.", "", json).count('"') % 2 == 1
    return has_open_text or bool(re.match(r'[\s\]]*,\s*(?:["{]|\Z)', rest))


def _values(reply: ModelReply) -> Any:
    """Return the JSON in the reply, whatever fence, remark or stray comma the model added."""
    import json_repair

    found = re.search(r"(?s)(\[\s*\]|(?:\[\s*)?\{.*\}(?:\s*\])?)(.*)", reply.text)
    if not found or _is_broken_off(found[1], found[2]):
        raise _unusable(reply, "it holds no whole JSON object")
    try:
        return json_repair.loads(found[1].encode(errors="replace").decode())
    except (ValueError, RecursionError) as error:
        raise _unusable(reply, str(error)) from None


def _converted(value: object, shape: type[T]) -> T:
    """A model writes null for a field that it means to leave out."""
    if isinstance(value, dict):
        value = {key: one for key, one in value.items() if one is not None}
    return msgspec.convert(value, shape, strict=False)


class JsonAnswer:
    """The lists that a model was asked for. A slip costs one item, and is recorded in `slips`."""

    def __init__(self, reply: ModelReply, *keys: str) -> None:
        self.slips: list[tuple[str, str]] = []
        """Each thing that could not be used, with the reason."""
        self._lists: dict[str, list[Any]] = {}
        self._keys = keys
        value = _values(reply)
        parts = value if isinstance(value, list) else [value]
        for part in parts:
            self._collect(part)
        if not self._lists and isinstance(value, list) and len(keys) == 1:
            self._lists[keys[0]], self.slips = value, []
        if not self._lists and self.slips:
            raise _unusable(reply, "it has none of the keys that were asked for")

    def _collect(self, part: object) -> None:
        """Take the wanted keys, also from under headings of the model's own."""
        if not isinstance(part, dict):
            self.slips.append((str(part), "it is not an object"))
            return
        for name, value in part.items():
            if (key := str(name).strip().lower().replace(" ", "_")) in self._keys:
                listed = value if isinstance(value, list) else [value]
                self._lists.setdefault(key, []).extend(one for one in listed if one)
            elif isinstance(value, dict):
                self._collect(value)
            elif value:
                self.slips.append((f"{name}: {value}", "it was not asked for"))

    def items(self, key: str, shape: type[T], text_is: str = "") -> list[T]:
        """Return the sound items of one list. `text_is` names the field that a bare text stands for."""
        sound = []
        for item in self._lists.get(key, []):
            try:
                sound.append(
                    _converted({text_is: item} if text_is and isinstance(item, str) else item, shape)
                )
            except msgspec.ValidationError as error:
                self.slips.append((str(item), f"it is malformed ({error})"))
        return sound

    def warnings(self) -> list[str]:
        return [f"Part of the reply was dropped, as {why}: {shorten(text, 100)}" for text, why in self.slips]


def one_object(reply: ModelReply, shape: type[T]) -> T:
    """Return a reply that is of use only as a whole. Of several objects, the last is the answer."""
    value = _values(reply)
    try:
        return _converted(value[-1] if isinstance(value, list) and value else value, shape)
    except msgspec.ValidationError as error:
        raise _unusable(reply, str(error)) from None
