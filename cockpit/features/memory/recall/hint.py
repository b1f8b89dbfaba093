"""The user is told, once, that a model would find more."""

import contextlib
import os
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.search import model
from cockpit.features.memory.recall.engine import Recall


class _Given(TypedDict, total=False):
    given: bool


def model_hint(engine: Recall) -> str:
    """Return the hint after a search whose words found little, unless the user has had it before."""
    path = os.path.join(state_folder(), "model-hint.json")
    if model.model_folder(engine.workspace) or state_file.load(path, _Given):
        return ""
    if not (engine.found_little and engine.index.between(0, 4e9, 1)):
        return ""
    with contextlib.suppress(FileError), state_file.edit(path, _Given) as stored:
        stored["given"] = True
    command = "`cockpit memory index --semantic`"
    if not model.has_extra():
        return f"Few of those words matched. {model.NEEDS_EXTRA} Then run {command}."
    return f"Few of those words matched. To search by meaning too, run {command}."
