"""Which of a repository's settings may take effect: opening a repository must run nothing."""

import json
import os
from pathlib import Path
from typing import Any

from cockpit.base.files import state_file
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.config_file import SAFE, SETTINGS
from cockpit.base.workspace.root import state_of

SETTINGS_TOPIC = "accepted"
_Accepted = dict[str, object]
"""The settings that the user accepted, for each topic."""


def guarded(root: Path, values: dict[str, Any]) -> dict[str, Any]:
    """The settings among `values` that name a command, a prompt or a path outside the root."""

    def leaves_root(value: str | tuple[str, ...]) -> bool:
        for path in [value] if isinstance(value, str) else value:
            real = Path(os.path.realpath(root / os.path.expanduser(path)))
            if not is_inside(real, root) or is_inside(real, root / ".git"):
                return True
        return False

    guards = {key: SETTINGS[key].metadata["guard"] for key in values}
    found = {
        key: value
        for key, value in values.items()
        if guards[key] == "always" or (guards[key] == "path" and leaves_root(value))
    }
    # Safeguards hold without trust, so alone they leave nothing to accept.
    return {} if all(SAFE.get(key) == value for key, value in found.items()) else found


def _path(root: Path) -> Path:
    return Path(state_of(root), "trust.json")


def is_trusted(root: Path, settings: dict[str, Any], topic: str = SETTINGS_TOPIC) -> bool:
    return bool(
        state_file.load(_path(root), _Accepted, lean=True).get(topic) == json.loads(json.dumps(settings))
    )


def accept(root: Path, settings: dict[str, Any], topic: str = SETTINGS_TOPIC) -> None:
    with state_file.edit(_path(root), _Accepted, lean=True) as accepted:
        accepted[topic] = settings
