"""Applying decisions to users' files, and undoing them. Each decision replaces exactly one line."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NotRequired, TypedDict

from msgspec import Struct
from msgspec.structs import replace as replace_fields

from cockpit.base.files import state_file
from cockpit.base.files.dates import UnclearDate, day_start, find_date, local_day
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.state_records import Count
from cockpit.base.files.text import Document, edit_document, read_document
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.stays import path_today
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.triage.adding import move_loops
from cockpit.core.triage.documents import item_reader
from cockpit.core.triage.marking import marked
from cockpit.core.triage.records import OPEN_LOOP, Item

VERBS = {
    "close": "Closed",
    "keep": "Kept",
    "escalate": "Made a decision card for",
    "defer": "Deferred",
    "assign": "Assigned",
}
_NEARBY = 100
_UNDO_STEPS = 200
_UNITS = {"d": 1, "w": 7, "m": 30}


class Decision(Struct, frozen=True):
    item: Item
    """The item as the user saw it."""
    verb: str
    value: str = ""
    """The day for "defer", or the session for "assign"."""


def future_day(text: str, now: float) -> str:
    """A date, or a distance such as `3d`, `2w` or `1m`, as YYYY-MM-DD."""
    today, text = local_day(now), text.strip().lower().removeprefix("+").replace("tomorrow", "1d")
    try:
        if text[:-1].isdecimal() and text[-1:] in _UNITS:
            day = today + timedelta(days=min(36_500, int(text[:-1]) * _UNITS[text[-1]]))
        elif when := find_date(text, day_start(today + timedelta(days=364))):
            day = local_day(when.ts)
        else:
            raise CockpitError(f"{text!r} is not a date. Write YYYY-MM-DD, or 3d, 2w or 1m.")
    except UnclearDate as error:
        raise CockpitError(str(error)) from None
    if day <= today:
        raise CockpitError(f"{day} is not in the future.")
    return str(day)


def _took_effect(decision: Decision, after: Item | None, now: float) -> bool:
    if after is None:
        return False
    if decision.verb == "close":
        return not after.open
    days = [str(local_day(ts)) if ts else "" for ts in (after.kept, after.deferred_until)]
    checks = {
        "keep": days[0] == str(local_day(now)),
        "defer": days[1] == decision.value,
        "escalate": "ESCALATED" in after.status,
        "assign": after.session == decision.value,
    }
    return after.open and checks[decision.verb]


class _Change(TypedDict):
    path: str
    id: str
    offset: Count
    old: str
    new: str
    name: NotRequired[str]
    """The name of the step, if its maker gave it one."""


class _Journal(TypedDict, total=False):
    steps: list[list[_Change]]


def _steps(workspace: Workspace) -> list[list[_Change]]:
    steps = state_file.load(workspace.state / "undo.json", _Journal).get("steps", [])
    for step in steps:
        for change in step:
            change["path"] = path_today(workspace.key, change["path"])
    return steps


def _keep_steps(workspace: Workspace, steps: list[list[_Change]]) -> None:
    with state_file.edit(workspace.state / "undo.json", _Journal) as journal:
        if steps or "steps" in journal:
            journal["steps"] = steps


def _shows_nearby(
    before: Document,
    after: Document,
    read: Callable[[Document], list[Item]],
    decision: Decision,
    current: dict[str, Item],
    now: float,
) -> bool:
    """Whether the decision shows in the lines around its item, which spares reading all of a long
    registry.
    """
    item = current[decision.item.id]
    if len(before.lines) < 10 * _NEARBY or is_session_file(before.path.name):
        return False
    start, end = max(0, item.line - _NEARBY), item.line + len(item.lines) + _NEARBY
    old, new = (
        {
            one.line + start: one
            for one in read(replace(whole, path=Path("nearby"), lines=whole.lines[start:end]))
        }
        for whole in (before, after)
    )
    is_faithful = (
        item.line in old
        and replace_fields(old[item.line], id=item.id, path=item.path, line=item.line) == item
    )
    same = [one.id for one in old.values()] == [one.id for one in new.values()]
    return is_faithful and same and _took_effect(decision, new.get(item.line), now)


def _edit(
    document: Document, read: Callable[[Document], list[Item]], decisions: list[Decision], now: float
) -> list[_Change]:
    document.refuse_conflict()
    current = {item.id: item for item in read(document)}
    changes, before = [], replace(document, lines=document.lines.copy())
    for decision in decisions:
        item = current.get(decision.item.id)
        if item is None or item.lines != decision.item.lines:
            raise FileError(document.path, f"“{decision.item.title}” has changed meanwhile; look at it again")
        if not item.open:
            raise FileError(document.path, f"“{item.title}” is closed already")
        offset, text = marked(item, decision.verb, decision.value, local_day(now))
        index = item.line - 1 + offset
        if text != document.lines[index]:
            old = document.lines[index]
            changes.append(_Change(path=str(document.path), id=item.id, offset=offset, old=old, new=text))
            document.lines[index] = text
    if not decisions[1:] and _shows_nearby(before, document, read, decisions[0], current, now):
        return changes
    after = {item.id: item for item in read(document)}
    for decision in decisions:
        if after.keys() != current.keys() or not _took_effect(decision, after.get(decision.item.id), now):
            cause = f"“{decision.item.title}” is written in a way that Cockpit cannot mark; edit it by hand"
            raise FileError(document.path, cause)
    return changes


def decide(workspace: Workspace, decisions: Sequence[Decision], now: float, name: str = "") -> None:
    """Apply decisions as one step of undo, under `name`. Every file is tried before any is written."""
    if loops := [decision.item for decision in decisions if decision.item.style == OPEN_LOOP]:
        moved = move_loops(workspace, loops, now)
        decisions = [replace_fields(one, item=moved.get(one.item.id, one.item)) for one in decisions]
    read, by_path = item_reader(workspace, now), dict[Path, list[Decision]]()
    for decision in {(decision.item.path, decision.item.id): decision for decision in decisions}.values():
        by_path.setdefault(decision.item.path, []).append(decision)
    if len(by_path) > 1:
        for path, own in by_path.items():
            _edit(read_document(path), read, own, now)
    changes: dict[Path, list[_Change]] = {}

    def record() -> None:
        step = [change for own in changes.values() for change in own]
        if name:
            for change in step:
                change["name"] = name
        _keep_steps(workspace, [*earlier, step][-_UNDO_STEPS:] if step else earlier)

    def edit(document: Document) -> None:
        changes[document.path] = _edit(document, read, by_path[document.path], now)
        # Before the file is written, so that no crash leaves a change that undo does not know.
        record()

    with Lock(workspace.state / "triage"):
        earlier = _steps(workspace)
        for path in by_path:
            try:
                edit_document(path, edit)
            except FileError:
                if changes.pop(path, None):
                    with contextlib.suppress(FileError):
                        record()
                raise


def undo(workspace: Workspace, now: float, step_name: str = "") -> tuple[int, list[str]]:
    """Take back the last step, or the one with that name.

    Returns how many lines were restored, and those changed since, which stay.
    """
    read = item_reader(workspace, now)
    with Lock(workspace.state / "triage"):
        steps = _steps(workspace)
        fitting = [
            at for at, step in enumerate(steps) if not step_name or step_name in (c.get("name") for c in step)
        ]
        if not fitting:
            raise CockpitError("There is nothing to undo.")
        steps.append(steps.pop(fitting[-1]))
        missed: dict[tuple[str, str], str] = {(c["path"], c["id"]): c["old"].strip() for c in steps[-1]}

        def restore(document: Document) -> None:
            items = {item.id: item for item in read(document)}
            for change in (change for change in steps[-1] if change["path"] == str(document.path)):
                item, key = items.get(change["id"]), (change["path"], change["id"])
                missed[key] = change["old"].strip()
                if item and change["new"] in item.lines:
                    same_place = item.lines[change["offset"] : change["offset"] + 1] == (change["new"],)
                    offset = change["offset"] if same_place else item.lines.index(change["new"])
                    document.lines[item.line - 1 + offset] = change["old"]
                    del missed[key]
                elif item and change["old"] in item.lines:
                    # The decision, or an earlier undo of it, was cut short.
                    del missed[key]

        for name in dict.fromkeys(change["path"] for change in steps[-1]):
            if Path(name).exists():
                edit_document(Path(name), restore)
        _keep_steps(workspace, steps[:-1])
    return len(steps[-1]) - len(missed), list(missed.values())
