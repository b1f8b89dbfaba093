"""What in a workspace waits for the user's trust, and accepting it."""

from cockpit.base.workspace import trust
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.record import Untrusted
from cockpit.features.registry import FEATURES


def waiting_for_trust(workspace: Workspace) -> list[Untrusted]:
    settings = Untrusted(trust.SETTINGS_TOPIC, workspace.untrusted, workspace.untrusted)
    others = [feature.untrusted(workspace) for feature in FEATURES if feature.untrusted]
    return [one for one in (settings, *others) if one.values]


def accept_all(workspace: Workspace, waiting: list[Untrusted]) -> None:
    """Accept exactly what the user was shown, even if the files have changed since."""
    for one in waiting:
        trust.accept(workspace.root, one.values, one.topic)
