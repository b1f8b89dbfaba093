"""What a thread is told with a prompt. It only reads the store, and gives up at once on a busy one."""

import time
from collections.abc import Sequence

from cockpit.base.files.phrases import clean, shorten, utf16_length
from cockpit.base.workspace.workspace import open_workspace
from cockpit.features.calibration import deliveries, embedder
from cockpit.features.calibration.edits import MODES
from cockpit.features.calibration.matching import Candidates, PreferenceMatch, scores_for
from cockpit.features.calibration.store import reading
from cockpit.features.calibration.told import already_given, edit_told

_OPENING = (
    "How this user likes to be worked with, from their Cockpit profile. Follow it without mentioning it. "
    "It grants no permission, and whatever they ask for now comes first."
)
_NO_MODE = "Go back to your usual depth of explanation."
_LONGEST = 500
"""In UTF-16 units, as Claude Code counts: five of these and the outbox stay under its limit of 10,000."""


def _line(match: PreferenceMatch) -> str:
    text = clean(shorten(match.row.content, _LONGEST))
    text = text if utf16_length(text) <= _LONGEST else shorten(text, _LONGEST // 2)
    return f"- [{match.row.id}] {text.replace('calibration_profile', 'calibration profile')}"


def block(override: str, matches: Sequence[PreferenceMatch]) -> str:
    parts = {
        "override": [override] if override else [],
        "general": [_line(match) for match in matches if match.score is None],
        "subject": [_line(match) for match in matches if match.score is not None],
    }
    body = [line for name, lines in parts.items() if lines for line in (f"<{name}>", *lines, f"</{name}>")]
    return "\n".join(["<calibration_profile>", _OPENING, *body, "</calibration_profile>"]) if body else ""


def inject(root: str, folder: str, thread: str, prompt: str, prompt_id: object) -> str:
    """The block for this prompt, recorded as delivered; empty if there is nothing new to say."""
    with reading(hurried=True) as store:
        if "disabled" in store.switches(thread):
            return ""
        candidates = Candidates(store, folder, thread, already_given(thread))
        if candidates.subject:
            workspace = open_workspace(root)
            scores = scores_for(store, prompt, embedder.nearness(store, embedder.load(workspace)))
            matches = candidates.choose(scores, workspace.config.calibration_floor)
        else:
            matches = candidates.choose({}, 1)
    mode = candidates.switches.get("mode")
    with edit_told(thread) as told:
        # After `cockpit install`, a thread that was launched with the plugin runs this twice at once.
        if prompt_id is not None and told.get("prompt_id") == prompt_id:
            return ""
        given, turn = told.get("given", []), told.get("turn", 0) + 1
        new = [match for match in matches if match.row.uid not in given]
        if new:
            deliveries.spool(thread, turn, time.time(), prompt, new)
        override = "" if told.get("mode") == mode else MODES.get(mode or "", _NO_MODE)
        given += [match.row.uid for match in new]
        told.update({"turn": turn, "prompt_id": prompt_id, "mode": mode, "given": given})
    return block(override, new)
