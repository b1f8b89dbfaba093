"""Editing JSON text in place, so that everything else keeps its order, spacing and escapes.

Each function takes valid JSON. `remove` undoes `append` exactly, unless the container was empty.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Steps = Sequence[str | int]
_GAP = re.compile(r"[\s,:]*")
_parse = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def _skip(text: str, index: int) -> int:
    gap = _GAP.match(text, index)
    return gap.end() if gap else index


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    index = _skip(text, opening + 1)
    while text[index] not in "]}":
        key, after = _parse(text, index) if text[opening] == "{" else (len(members), index)
        value = _skip(text, after)
        members.append(_Member(key, index, value, _parse(text, value)[1]))
        index = _skip(text, members[-1].end)
    return members


def _locate(text: str, steps: Steps) -> _Member:
    start = _skip(text, 0)
    member = _Member("", start, start, _parse(text, start)[1])
    for step in steps:
        member = [found for found in _members(text, member.value) if found.key == step][-1]
    return member


def _indent_at(text: str, index: int) -> str:
    line = text[text.rfind("\n", 0, index) + 1 : index]
    return line[: len(line) - len(line.lstrip(" \t"))]


def append(text: str, steps: Steps, key: str | None, value: object) -> str:
    """Add a member to the object at `steps`, or with no key an element to the array there."""
    holder = _locate(text, steps)
    members = _members(text, holder.value)
    newline = "\r\n" if "\r\n" in text else "\n"
    found = re.search(r'\n([ \t]+)"', text)
    unit = found[1] if found else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if members and "\n" not in text[holder.value : members[0].start]:
        return f"{text[: members[-1].end]}, {label}{json.dumps(value)}{text[members[-1].end :]}"
    outer = _indent_at(text, holder.value)
    inner = _indent_at(text, members[-1].start) if members else outer + unit
    added = newline + inner + label + json.dumps(value, indent=unit).replace("\n", newline + inner)
    if members:
        return f"{text[: members[-1].end]},{added}{text[members[-1].end :]}"
    return f"{text[: holder.value + 1]}{added}{newline}{outer}{text[holder.end - 1 :]}"


def remove(text: str, steps: Steps) -> str:
    holder, member = _locate(text, steps[:-1]), _locate(text, steps)
    members = _members(text, holder.value)
    index = members.index(member)
    if index:
        return text[: members[index - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: holder.value + 1] + text[holder.end - 1 :]


def replace(text: str, steps: Steps, value: object) -> str:
    member = _locate(text, steps)
    return text[: member.value] + json.dumps(value, ensure_ascii=False) + text[member.end :]
