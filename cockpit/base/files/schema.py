"""What each file of private state holds, so that valid JSON of the wrong shape counts as damaged.

A shape is a type, a range of numbers, a set of the strings allowed, `[shape]` for a list, a tuple for a
list of fixed length, or a dict. In a dict, `*` stands for every other key and `key!` must be there.
Keys that a shape does not name are let through, so a later release can add some.
"""

from __future__ import annotations

import os


class _OrNull:
    def __init__(self, shape: object) -> None:
        self.shape = shape


_TIME = range(32_000_000_000)
_NUMBER = range(-(10**15), 10**15)
_TEXT, _WHOLE, _MOMENT = _OrNull(str), _OrNull(int), _OrNull(_TIME)
_TIMES = {"*": _TIME}
_NOTHING: set[str] = set()

_CARD = {
    **dict.fromkeys(("session", "before", "parent"), _TEXT),
    **dict.fromkeys(("how", "role", "failure", "seen_open"), str),
    **dict.fromkeys(("covers", "launched", "pid_at", "vanished"), _MOMENT),
    **dict.fromkeys(("banked", "wrapped", "has_plugin", "dismissed"), bool),
    "at": _TIME,
    "banks_before": int,
    "pid": _WHOLE,
    "window_size": _WHOLE,
}
_STATUS = {
    **dict.fromkeys(("session", "label", "warning", "thread"), str),
    **{key: [str] for key in ("notices", "orders", "collisions")},
    "prompts": int,
    "files": int,
    "window": _WHOLE,
    "looked": _TIME,
    "warned": {"ok", "warn", "critical"},
    "spoke": (str, bool, _TIME),
    "runs": {"*": {"skill!": str, "at!": _TIME, "prompt!": object}},
}
_TICKET = {
    **dict.fromkeys(("cwd!", "root!", "card!"), str),
    "argv!": [str],
    "env!": {"*": str},
    "carried!": [str],
    "fork!": _TEXT,
    "own_prompt!": object,
}
_ALLOWANCE = {"counted!": int, "at!": _TIME, "since!": list, "extra!": int, "warned!": bool}
_CYCLE = {"ts!": _TIME, "session!": str, "thread!": str, "compacted!": bool, "before!": _WHOLE}
_ANSWER = {"choice": str, "state": {"selected", "confirmed", "cleared"}, "note": str, "*": _NOTHING}

# By the file's name, or else by its folder's.
SHAPES: dict[str, object] = {
    "threads": _CARD,
    "status": _STATUS,
    "tickets": _TICKET,
    "outbox": {"*": str},
    "told": {"given": [str], "turn": int, "mode": _TEXT},
    "spool": {"thread!": str, "turn!": int, "at!": _TIME, "prompt!": str, "rows!": {"*": _OrNull(_NUMBER)}},
    "edit-queue": {"path": str, "changes": [(str, str)]},
    "alerts.json": {"snoozed": _TIMES, "said": {"*": str}},
    "answers.json": {"*": {"question!": list, "answer!": _ANSWER}},
    "brief.json": {"read": _TIME, "since": _TIME},
    "coverage.json": {"*": {"entry!": list, "until!": _TIME}},
    "cycles.json": {"cycles": [{**_CYCLE, "after": _WHOLE, "*": _NOTHING}]},
    "dismissed.json": {"*": _NUMBER},
    "fanout-budget.json": {"day!": str, "sessions!": {"*": _ALLOWANCE}},
    "first-seen.json": {"items": {"*": (_TIME, str)}},
    "inbox-settled.json": _TIMES,
    "job-homes.json": {"*": str},
    "jobs.json": {"*": range(10**8, _TIME.stop)},
    "limits.json": {"*": {"resets!": _NUMBER, "samples!": [(_TIME, _NUMBER)]}},
    "memory-budget.json": {
        "baseline": {"tokens!": int, "files!": {"*": int}, "accepted!": _TIME},
        "refused": int,
    },
    "read.json": _TIMES,
    "reflected.json": _TIMES,
    "reviews.json": {"*": {"kind!": str, "reviewers!": [str], "took": [str]}},
    "tally.json": {"*": {"*": int}},
    "touched.json": {"log": (str, int), "files": {"*": _TIMES}},
    "triage-trend.json": {"items": {"*": (_MOMENT, _MOMENT)}, "days": {"*": {"*": int}}},
    "undo.json": {"steps": [[{"path!": str, "id!": str, "offset!": int, "old!": str, "new!": str}]]},
}


def is_sound(path: str | os.PathLike[str], state: dict[str, object]) -> bool:
    folder, name = os.path.split(path)
    return not state or fits(state, SHAPES.get(name) or SHAPES.get(os.path.basename(folder), dict))


def fits(value: object, shape: object) -> bool:
    if isinstance(shape, _OrNull):
        return value is None or fits(value, shape.shape)
    if isinstance(shape, range):
        return isinstance(value, (int, float)) and shape.start <= value < shape.stop
    if isinstance(shape, type):
        return isinstance(value, shape) and (shape is not int or fits(value, _NUMBER))
    if isinstance(shape, tuple):
        return isinstance(value, list) and len(value) == len(shape) and all(map(fits, value, shape))
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        if not isinstance(value, dict) or any(key[-1] == "!" and key[:-1] not in value for key in shape):
            return False
        other = shape.get("*", object)
        return all(fits(item, shape.get(key) or shape.get(f"{key}!", other)) for key, item in value.items())
    return isinstance(shape, set) and isinstance(value, str) and value in shape
