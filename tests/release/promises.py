"""Whether a result keeps what a release promised.

A promise is the release's own result, in which whatever is private or differs from run to run has been
replaced by `{"$type": NAME}`. For text, `"$has"` lists the user's own words that must still be in it.
A result may have more fields than its promise, and more entries in a list that may grow.
"""

import reprlib

_TYPES = {str: "text", int: "number", float: "number", bool: "boolean", list: "list", dict: "object"}
# What these hold depends on what Cockpit can do or say, and not only on the user's files.
_MAY_GROW = (
    *("argv", "changed", "created", "checks", "commands", "jobs", "findings", "at_risk"),
    *("notes", "notices", "advice", "evidence"),
)


def type_of(value):
    return _TYPES.get(type(value), "null")


def broken(promise, value, where=""):
    """A line for each way in which `value` breaks `promise`."""
    is_loose = isinstance(promise, dict) and "$type" in promise
    wanted = promise["$type"] if is_loose else type_of(promise)
    if type_of(value) != wanted:
        return [f"{where} was of type {wanted}, and is {reprlib.repr(value)}"]
    if is_loose:
        return [f"{where} no longer has {words!r}" for words in promise.get("$has", ()) if words not in value]
    if wanted == "object":
        lines = [f"{where}.{key} is gone" for key in promise if key not in value]
        shared = (key for key in promise if key in value)
        return lines + [line for key in shared for line in broken(promise[key], value[key], f"{where}.{key}")]
    if wanted == "list":
        return _broken_list(promise, value, where)
    if where.endswith(".required") and value < promise:
        return []
    if ".arguments." in where and where.endswith(".values") and (promise, value) == (1, -1):
        return []  # An argument that took one value now takes any number.
    return [] if value == promise else [f"{where} was {promise!r}, and is {value!r}"]


def _broken_list(promise, value, where):
    lines, start = [], 0
    for index, entry in enumerate(promise):
        tries = [broken(entry, candidate, f"{where}[{index}]") for candidate in value[start:]]
        if [] in tries:
            start += tries.index([]) + 1
        else:
            lines += min(tries, key=len, default=[f"{where}[{index}] is gone"])
    if len(value) > len(promise) and where.rpartition(".")[2] not in _MAY_GROW:
        lines.append(f"{where} had {len(promise)} entries, and has {len(value)}")
    return lines
