"""This module reads the JSON in a model's reply as models really write it."""

from typing import Any, TypeVar

import msgspec

from cockpit.agents.llm.loose_json import Slip, read_json
from cockpit.agents.llm.records import ModelError, ModelReply, malformed
from cockpit.base.files.phrases import shorten

T = TypeVar("T")


def _unusable(reply: ModelReply, why: str) -> ModelError:
    return ModelError("malformed", f"{reply.model}: {malformed(why)}.")


def _values(reply: ModelReply) -> tuple[list[Any], list[Slip]]:
    try:
        return read_json(reply.text)
    except (ValueError, RecursionError) as error:
        raise _unusable(reply, str(error)) from None


def _listed(value: object) -> list[Any]:
    listed = value if isinstance(value, list) else [value]
    return [one for one in listed if one is not None]


def _converted(value: object, shape: type[T]) -> T:
    """A model writes null for a field that it means to leave out."""
    if isinstance(value, dict):
        value = {key: one for key, one in value.items() if one is not None}
    return msgspec.convert(value, shape, strict=False)


class JsonAnswer:
    """The lists that a model was asked for. A slip costs one item, and is recorded in `slips`."""

    def __init__(self, reply: ModelReply, *keys: str) -> None:
        values, broken = _values(reply)
        self.slips = list(broken)
        self._lists: dict[str, list[Any]] = {}
        self._keys = keys
        for value in values:
            self._take_answer(_listed(value))
        if not self._lists and len(keys) == 1 and (len(values) > 1 or isinstance(values[0], list)):
            self._lists[keys[0]] = [item for value in values for item in _listed(value)]
            self.slips = list(broken)
        if broken and not any(self._lists.values()):
            raise _unusable(reply, broken[0][1])
        if not self._lists and self.slips:
            raise _unusable(reply, "it has none of the keys that were asked for")

    def _take_answer(self, parts: list[Any]) -> None:
        """A model that answers a second time has thought again, so its later list replaces the earlier."""
        earlier, self._lists = self._lists, {}
        for part in parts:
            self._collect(part)
        for key, later in self._lists.items():
            withdrawn = (item for item in earlier.get(key, []) if item not in later)
            self.slips += [(str(item), "a second answer left it out") for item in withdrawn]
        self._lists = earlier | self._lists

    def _collect(self, part: object) -> None:
        """Take the wanted keys, also from under headings of the model's own."""
        if not isinstance(part, dict):
            self.slips.append((str(part), "it is not an object"))
            return
        for name, value in part.items():
            if (key := str(name).strip().lower().replace(" ", "_")) in self._keys:
                self._lists.setdefault(key, []).extend(one for one in _listed(value) if one)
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
    values, broken = _values(reply)
    if broken:
        raise _unusable(reply, broken[0][1])
    objects = [one for value in values for one in _listed(value) if one]
    try:
        return _converted(objects[-1] if objects else {}, shape)
    except msgspec.ValidationError as error:
        raise _unusable(reply, str(error)) from None
