"""Messages that wait for a session's next prompt or resume. Read by a hook, so it imports little."""

from __future__ import annotations

import os

from cockpit.base.files import state_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _path(state: str | os.PathLike[str], session: str) -> str:
    return os.path.join(state, "outbox", f"{session}.json")


def post(state: str | os.PathLike[str], session: str, key: str, text: str) -> None:
    """Replaces the message with that key. Empty text withdraws it."""
    state_file.update(
        _path(state, session), lambda box: box.update({key: text}) if text else box.pop(key, None)
    )


def waiting(state: str | os.PathLike[str], session: str) -> set[str]:
    return set(state_file.load(_path(state, session)))


def take(state: str | os.PathLike[str], session: str, room: int) -> list[str]:
    """The oldest messages that fit in `room` characters; the rest wait for the next time."""
    taken: list[str] = []

    def change(box: dict[str, Any]) -> None:
        for key in list(box):
            if len("\n".join([*taken, box[key]]).encode("utf-16-le")) // 2 <= room:
                taken.append(box.pop(key))

    if waiting(state, session):
        state_file.update(_path(state, session), change, hurried=True)
    return taken
