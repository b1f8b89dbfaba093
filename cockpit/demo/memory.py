"""The demo shop's instructions, rules, facts and vault."""

import tomllib
from importlib.resources import files

from cockpit.base.files.atomic import write_bytes
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.budget import Budget
from cockpit.features.memory.places import auto_memory


def write_memory(workspace: Workspace, now: float) -> None:
    notes = tomllib.loads(files("cockpit.demo").joinpath("memory.toml").read_text(encoding="utf-8"))
    own = auto_memory(workspace)
    for name, text in notes.items():
        path = own / name[2:] if name.startswith("~/") else workspace.root / name
        write_bytes(path, text.encode(), durable=False)
    Budget(workspace).accept(now, room=100)
