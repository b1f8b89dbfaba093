"""What a thread's hooks keep between calls. Unlike its binding, this can be lost without harm."""

import os
from contextlib import AbstractContextManager
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove
from cockpit.base.files.state_records import Count, Time


class StartedSkill(TypedDict):
    skill: str
    at: Time
    prompt: object


class ThreadStatus(TypedDict, total=False):
    """A field of type `object` holds what Claude Code sent, unchecked."""

    # For the status line.
    session: str
    label: str
    prompts: Count
    files: Count
    window: Count | None
    cost: object
    # When the session files were last searched for the thread, and for which binding.
    looked: Time
    looked_for: object
    # What waits for the next prompt.
    warning: str
    notices: list[str]
    reviews: list[str]
    reminded: list[str]
    # What was said or done already, so that it happens once.
    warned: str
    orders: list[str]
    opening: tuple[str, Count, list[str]]
    """What the start hook said: for which session, how many characters, and the ids of the standing lines."""
    collisions: list[str]
    spoke: tuple[str, bool, Time]
    prompt_id: object
    plan: object
    cited: object
    runs: dict[str, StartedSkill]


def status_folder(state: str | os.PathLike[str]) -> str:
    return os.path.join(state, "status")


def read_status(state: str | os.PathLike[str], thread: str) -> ThreadStatus:
    return state_file.load(_path(state, thread), ThreadStatus, lean=True)


def edit_status(state: str | os.PathLike[str], thread: str) -> AbstractContextManager[ThreadStatus]:
    return state_file.edit(_path(state, thread), ThreadStatus, lean=True, hurried=True)


def update_status(state: str | os.PathLike[str], thread: str, values: ThreadStatus) -> ThreadStatus:
    with edit_status(state, thread) as status:
        status.update(values)
    return status


def remove_status(state: str | os.PathLike[str], thread: str) -> None:
    remove(_path(state, thread))


def _path(state: str | os.PathLike[str], thread: str) -> str:
    return os.path.join(status_folder(state), f"{thread}.json")
