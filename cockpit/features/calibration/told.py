"""This records what a thread has been told since its last compaction. The prompt's hook reads it."""

import os
from contextlib import AbstractContextManager
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.state_records import Count
from cockpit.features.calibration import places


class Told(TypedDict, total=False):
    given: list[str]
    """These are the preferences, by their `uid`."""
    turn: Count
    mode: str | None
    prompt_id: object


def _path(thread: str) -> str:
    return os.path.join(places.folder(), "told", f"{thread}.json")


def already_given(thread: str) -> set[str]:
    return set(state_file.load(_path(thread), Told, lean=True).get("given", ()))


def edit_told(thread: str) -> AbstractContextManager[Told]:
    return state_file.edit(_path(thread), Told, lean=True, hurried=True)


def forget_told(thread: str) -> None:
    if os.path.exists(_path(thread)):
        with edit_told(thread) as told:
            told.update({"given": [], "mode": None})
