"""This module keeps where each session's branch went: into a merge, or into a pull request."""

from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.workspace.workspace import Workspace


class Landing(TypedDict):
    branch: str
    tip: str
    into: str
    url: str
    """This is the pull request's address. It is empty for a merge that Cockpit made."""
    state: str
    """The state is "merged", or for a pull request also "open", "draft", "approved" and the like."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "landings.json"


def read_landings(workspace: Workspace) -> dict[str, Landing]:
    return state_file.load(_path(workspace), dict[str, Landing])


def note_landing(workspace: Workspace, session: str, landing: Landing) -> None:
    with state_file.edit(_path(workspace), dict[str, Landing]) as landings:
        landings[session] = landing


def pull_request_words(landing: Landing | None) -> str:
    if not (landing and landing["url"]):
        return ""
    return f"#{landing['url'].rpartition('/')[2]} {landing['state']}"
