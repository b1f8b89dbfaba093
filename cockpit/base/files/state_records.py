"""The types in which an owner declares what its state file holds, and the check of a file against them.

A record is a `TypedDict`, or a `dict[str, ...]` of them. Keys that it does not name are let through and
kept, so that a later release can add some. msgspec does the checking, except in a file that a quick hook
reads. `fits_lean` checks those with the standard library, so their modules must not postpone annotations.
"""

from types import UnionType
from typing import TYPE_CHECKING, Any, is_typeddict

if TYPE_CHECKING:
    Time = float
    Number = float
    Count = int
else:
    # Bounded, because valid JSON can hold a number that no date or float can.
    class Time(float):
        bounds = 0, 32_000_000_000

    class Number(float):
        bounds = -(10**15), 10**15

    class Count(int):
        bounds = Number.bounds


def fits(value: object, record: Any) -> bool:
    import msgspec

    def bounded(kind: Any, number: object) -> object:
        if not fits_lean(number, kind):
            raise ValueError
        return kind(number)

    try:
        msgspec.convert(value, record, dec_hook=bounded)
    except (msgspec.ValidationError, UnicodeError):
        return False
    return True


def fits_lean(value: object, kind: Any) -> bool:
    if parts := getattr(kind, "__args__", ()):
        if isinstance(kind, UnionType):
            return any(fits_lean(value, choice) for choice in parts)
        holder = kind.__origin__
        if holder is dict:
            return isinstance(value, dict) and all(fits_lean(item, parts[1]) for item in value.values())
        if holder is list:
            return isinstance(value, list) and all(fits_lean(item, parts[0]) for item in value)
        return isinstance(value, list) and len(value) == len(parts) and all(map(fits_lean, value, parts))
    if bounds := getattr(kind, "bounds", ()):
        is_number = isinstance(value, int) or (isinstance(value, float) and issubclass(kind, float))
        return is_number and bool(bounds[0] <= value < bounds[1])
    if is_typeddict(kind):
        if not isinstance(value, dict):
            return False
        fields = kind.__annotations__
        is_whole = not kind.__total__ or fields.keys() <= value.keys()
        return is_whole and all(fits_lean(item, fields[key]) for key, item in value.items() if key in fields)
    return isinstance(value, kind)
