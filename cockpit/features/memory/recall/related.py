"""This module finds what the memory holds about a session's next action, for a thread that is catching up."""

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.tiers import RecallResult, tiered

_HITS = 3
_BUDGET = 600


def related_to(workspace: Workspace, session: Session) -> list[RecallResult]:
    """Find related notes, but not what the thread has anyway: the always-on tier, and the pointer.

    It leaves out the session's own file too, whose old entries hold lines that have since been settled.
    """
    query = session.pointer or session.last_touch
    if not query:
        return []
    recall = Recall(workspace)
    try:
        recall.refresh(patience=1)
        hits = recall.search(query[:1000], 30, literal=True)
    except CockpitError:
        # A resume must not fail for the sake of a cache.
        return []
    always = {loaded.path for loaded in recall.memory.loading.always}
    fresh = [
        hit
        for hit in hits
        if hit.path not in always
        and not hit.is_retired
        and hit.path != session.path
        and not (hit.passage.kind == "digest" and query in hit.passage.text)
    ]
    return tiered(recall.memory, fresh[:_HITS], _BUDGET)
