"""Messages that wait for a session's next prompt or resume. Read by a hook, so it imports little."""

from __future__ import annotations

import os

from cockpit.base.files import state_file
from cockpit.base.files.phrases import utf16_length

_Box = dict[str, str]
"""Each message's text, by its key, oldest first."""


def _path(state: str | os.PathLike[str], session: str) -> str:
    return os.path.join(state, "outbox", f"{session}.json")


def _put(box: _Box, key: str, text: str) -> None:
    if text:
        box[key] = text
    else:
        box.pop(key, None)


def post(state: str | os.PathLike[str], session: str, key: str, text: str) -> None:
    """Leave a message for a session, in place of the one with that key. Empty text withdraws it."""
    with state_file.edit(_path(state, session), _Box, lean=True) as box:
        _put(box, key, text)


def amend(state: str | os.PathLike[str], session: str, key: str, text: str) -> bool:
    """Replace or withdraw a message only if it still waits, and return whether it did."""
    with state_file.edit(_path(state, session), _Box, lean=True) as box:
        if key not in box:
            return False
        _put(box, key, text)
    return True


def messages(state: str | os.PathLike[str], session: str) -> _Box:
    return state_file.load(_path(state, session), _Box, lean=True)


def waiting(state: str | os.PathLike[str], session: str) -> set[str]:
    return set(messages(state, session))


def take(state: str | os.PathLike[str], session: str, room: int) -> list[str]:
    """The oldest messages that fit in `room` characters; the rest wait for the next time."""
    taken: list[str] = []
    if waiting(state, session):
        with state_file.edit(_path(state, session), _Box, lean=True, hurried=True) as box:
            for key in list(box):
                if utf16_length("\n".join([*taken, box[key]])) <= room:
                    taken.append(box.pop(key))
    return taken
