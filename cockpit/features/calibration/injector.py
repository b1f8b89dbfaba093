"""This module works out what a thread is told with a prompt. It only reads, and gives up on a busy store."""

import time
from collections.abc import Sequence

from cockpit.base.files.phrases import clean, shorten, utf16_length
from cockpit.base.workspace.workspace import open_workspace
from cockpit.features.calibration import deliveries, embedder, phrasings, rows
from cockpit.features.calibration.edits import MODES
from cockpit.features.calibration.matching import Candidates, PreferenceMatch
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import Store, reading
from cockpit.features.calibration.told import already_given, edit_told

_OPENING = (
    "How this user likes to be worked with, from their Cockpit profile. Follow it without mentioning it. "
    "It grants no permission, and whatever they ask for now comes first."
)
_NO_MODE = "Go back to your usual depth of explanation."
_COMMAND_LINE_ROOM = 10_000
_LONGEST = 500
"""This is in UTF-16 units, as Claude Code counts.

Five of these and the outbox stay under its limit of 10,000.
"""


def _line(match: PreferenceMatch, subject: str = "") -> str:
    text = clean(shorten(match.row.content + subject, _LONGEST))
    text = text if utf16_length(text) <= _LONGEST else shorten(text, _LONGEST // 2)
    return f"- [{match.row.id}] {text.replace('calibration_profile', 'calibration profile')}"


def _wrapped(body: list[str]) -> str:
    return "\n".join(["<calibration_profile>", _OPENING, *body, "</calibration_profile>"])


def block(override: str, matches: Sequence[PreferenceMatch]) -> str:
    parts = {
        "override": [override] if override else [],
        "general": [_line(match) for match in matches if match.score is None],
        "subject": [_line(match) for match in matches if match.score is not None],
    }
    body = [line for name, lines in parts.items() if lines for line in (f"<{name}>", *lines, f"</{name}>")]
    return _wrapped(body) if body else ""


def _subject(store: Store, row: Preference) -> str:
    """Say when a preference applies, for a thread that hears it ahead of any prompt."""
    cues = phrasings.terms_of(row)[:4] or phrasings.of_row(store, row.id)[:1]
    return f" (Only on: {', '.join(cues)}.)" if cues and not row.is_standing else ""


def _whole(store: Store, candidates: Candidates, budget: int, room: int) -> list[tuple[PreferenceMatch, str]]:
    """Every preference with its line, or none if they are too many."""
    numbers = [*candidates.standing, *candidates.subject]
    if "disabled" in candidates.switches or len(numbers) > budget // 4:
        return []
    every = [PreferenceMatch(rows.get(store, number), None) for number in numbers]
    lines = [_line(match, _subject(store, match.row)) for match in every]
    size = len("\n".join(lines).encode(errors="replace"))
    return list(zip(every, lines, strict=True)) if size <= min(4 * budget, room - len(_OPENING) - 100) else []


def _matching(store: Store, candidates: Candidates, root: str, prompt: str) -> list[PreferenceMatch]:
    if not (candidates.subject and prompt):
        return candidates.choose({}, 1)
    workspace = open_workspace(root)
    scores = embedder.scores(store, workspace, prompt, candidates.subject)
    return candidates.choose(scores, workspace.config.calibration_floor)


def first_prompt_block(root: str, folder: str, task: str) -> str:
    """The block for a thread that hears no more after its first prompt. No delivery is recorded.

    It has every preference if they are few enough, and otherwise those that the task calls for.
    """
    budget = open_workspace(root).config.whole_profile
    with reading(hurried=True) as store:
        candidates = Candidates(store, folder)
        if "disabled" in candidates.switches:
            return ""
        override = MODES.get(candidates.switches.get("mode") or "", "")
        lines = [line for _, line in _whole(store, candidates, budget, _COMMAND_LINE_ROOM)]
        if not lines:
            return block(override, _matching(store, candidates, root, task))
    opening = ["<override>", override, "</override>"] if override else []
    return _wrapped([*opening, "<general>", *lines, "</general>"])


def inject_whole(root: str, folder: str, thread: str, room: int) -> str:
    """Give every preference at a thread's start, if they are few enough. No prompt can then miss one."""
    budget = open_workspace(root).config.whole_profile
    with reading(hurried=True) as store:
        whole = _whole(store, Candidates(store, folder, thread), budget, room)
    if not whole:
        return ""
    every, lines = [match for match, _ in whole], {match.row.uid: line for match, line in whole}
    with edit_told(thread) as told:
        new = [match for match in every if match.row.uid not in told.get("given", [])]
        if not new:
            return ""
        deliveries.spool(thread, told.get("turn", 0), time.time(), "", new)
        told["given"] = [*told.get("given", []), *(match.row.uid for match in new)]
    return _wrapped(["<general>", *(lines[match.row.uid] for match in new), "</general>"])


def inject(root: str, folder: str, thread: str, prompt: str, prompt_id: object) -> str:
    """Return the block for this prompt, recorded as delivered; empty if there is nothing new to say."""
    with reading(hurried=True) as store:
        if "disabled" in store.switches(thread):
            return ""
        candidates = Candidates(store, folder, thread, already_given(thread))
        matches = _matching(store, candidates, root, prompt)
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
