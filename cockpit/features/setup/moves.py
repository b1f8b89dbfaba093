"""This module asks about a repository that may be a copy of a missing one, or may be that one moved."""

from cockpit.base.workspace.boundary import own_root
from cockpit.base.workspace.identity import family_of, find_nearby, is_at_home, still_exists
from cockpit.base.workspace.identity_file import identities
from cockpit.core.actions.findings import Finding
from cockpit.core.sessions.survey import Survey


def possible_moves(survey: Survey) -> list[Finding]:
    """Only an earlier workspace can be the original, and only a person is told where it was."""
    known, key = identities(), survey.workspace.key
    if own_root() or key not in known or not known[key]["token"]:
        return []
    own, found = known[key], []
    for other in list(known)[: list(known).index(key)]:
        original = known[other]
        is_kin = (family_of(original["token"]), original["part"]) == (family_of(own["token"]), own["part"])
        if is_kin and still_exists(other) is None and not (is_at_home(original) or find_nearby(original)):
            message = f"This counts as a copy of {original['root']}, which cannot be found."
            advice = (
                "If you moved it here, `cockpit workspaces claim` with that path brings its notes and hours."
            )
            found.append(Finding("moved", message, advice, headline="moved here?", subject=other))
    return found
