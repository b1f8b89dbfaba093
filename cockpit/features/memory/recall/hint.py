"""Saying, once, that a model would find more."""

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
    """After a search. Empty unless its words found little and the user has never been told."""
    path = os.path.join(state_folder(), "model-hint.json")
    if model.model_folder(engine.workspace) or state_file.load(path, _Given):
        return ""
    if not (engine.found_little and engine.index.between(0, 4e9, 1)):
        return ""
    with contextlib.suppress(FileError), state_file.edit(path, _Given) as stored:
        stored["given"] = True
    install = "pip install '.[semantic]' in Cockpit's clone, and then " * (not model.has_extra())
    command = f"{install}`cockpit memory index --semantic`"
    return f"Few of those words matched. To search by meaning too, run {command}."
