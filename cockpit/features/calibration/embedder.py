"""This module reaches the embedding model for code that must also work without it."""

import math
from collections.abc import Collection

from cockpit.base.files.errors import CockpitError
from cockpit.base.search import model
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.calibration.matching import Nearness, scores_for
from cockpit.features.calibration.store import Store, reading


def load(workspace: Workspace) -> model.Model | None:
    """Return the model, or None if it is missing or broken. `why_not` then says which."""
    folder = model.model_folder(workspace)
    try:
        return model.Model(folder) if folder else None
    except CockpitError:
        return None


def why_not(workspace: Workspace) -> str:
    """Return why the model cannot be used, or nothing if it loads."""
    if not model.has_extra():
        return model.NEEDS_EXTRA
    if not (folder := model.model_folder(workspace)):
        return "`cockpit memory index --semantic` downloads the embedding model."
    try:
        model.Model(folder)
    except CockpitError as error:
        return str(error)
    return ""


def nearness(store: Store, loaded: model.Model | None) -> Nearness | None:
    if loaded is None:
        return None
    from cockpit.features.calibration.meaning import Embedded

    return Embedded(store, loaded).nearness


def backfill(workspace: Workspace, seconds: float = math.inf, loaded: model.Model | None = None) -> int:
    """Embed what lacks it, if there is a model; that is loaded only if there is work for it."""
    folder = model.model_folder(workspace)
    with reading() as store:
        sql = "SELECT (SELECT count(*) FROM rows) > (SELECT count(*) FROM vectors WHERE model = ?)"
        is_behind = folder and store.run(sql, model.kind_of(folder)).fetchone()[0]
    if not (is_behind and (loaded := loaded or load(workspace))):
        return 0
    from cockpit.features.calibration import meaning

    return meaning.backfill(loaded, seconds)


def is_worth_loading(store: Store, among: Collection[int]) -> bool:
    """The model adds a quarter of a second to a prompt, and earns that only on rows with example prompts."""
    return any(
        row in among for (row,) in store.run("SELECT DISTINCT row FROM phrasings WHERE kind = 'given'")
    )


def scores(store: Store, workspace: Workspace, prompt: str, among: Collection[int]) -> dict[int, float]:
    loaded = load(workspace) if is_worth_loading(store, among) else None
    return scores_for(store, prompt, nearness(store, loaded))
