"""Decisions that dashboards left in the inbox folder. They are proposals until the user applies them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.json_text import parse_json, plain_keys
from cockpit.base.files.markdown import words
from cockpit.base.files.paths import Memo, listing
from cockpit.base.files.problems import Problem
from cockpit.base.files.state_records import Time
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.core.triage.decisions import Decision, decide, future_day
from cockpit.core.triage.records import Item

_VERBS = {
    "close": "close",
    "done": "close",
    "kill": "close",
    "keep": "keep",
    "escalate": "escalate",
    "defer": "defer",
}


class Proposal(Struct, frozen=True):
    id: str
    path: Path
    subject: str
    """The item's id or title, as the dashboard gave it."""
    choice: str
    until: str
    note: str

    @property
    def verb(self) -> str:
        """A triage decision, or "answer" for any other choice."""
        return _VERBS.get(words(self.choice), "answer")

    @property
    def words(self) -> str:
        text = f"answer “{self.choice}”" if self.verb == "answer" else f"{self.verb} {self.until}".strip()
        return f"{text}, from {self.path.parent.name}" + (f": {self.note}" if self.note else "")


def with_items(proposals: Sequence[Proposal], items: Sequence[Item]) -> list[tuple[Proposal, Item | None]]:
    """Each with the one open item that it names by id or title, if there is just one."""
    by_id: dict[str, list[Item]] = {}
    by_title: dict[str, list[Item]] = {}
    if proposals:
        for item in (item for item in items if item.open):
            by_id.setdefault(item.id, []).append(item)
            by_title.setdefault(words(item.title), []).append(item)
    named = ((p, by_id.get(p.subject) or by_title.get(words(p.subject), [])) for p in proposals)
    return [(proposal, found[0] if len(found) == 1 else None) for proposal, found in named]


def _first(entry: dict[str, Any], *keys: str) -> str:
    return next((str(entry[key]).strip() for key in keys if entry.get(key)), "")


def _read(path: Path) -> list[Proposal] | Problem:
    try:
        envelope = parse_json(read_document(path).text)
    except FileError as error:
        return Problem(path, None, error.cause)
    except ValueError as error:
        line = getattr(error, "lineno", None)
        return Problem(path, line, "it is not JSON" if line else str(error))
    holder = plain_keys(envelope).get("payload", envelope) if isinstance(envelope, dict) else None
    entries = plain_keys(holder).get("decisions") if isinstance(holder, dict) else None
    if isinstance(entries, dict):
        entries = [{"id": key, **(v if isinstance(v, dict) else {"choice": v})} for key, v in entries.items()]
    proposals = []
    for index, entry in enumerate(entries if isinstance(entries, list) else []):
        if isinstance(entry, dict):
            seed = f"{path.parent.name}/{path.name}/{index}".encode(errors="replace")
            fields = (
                ("id", "item", "title"),
                ("action", "choice", "decision"),
                ("until",),
                ("note", "comment"),
            )
            subject, choice, until, note = (_first(plain_keys(entry), *keys) for keys in fields)
            proposals.append(
                Proposal(hashlib.sha256(seed).hexdigest()[:8], path, subject, choice, until, note)
            )
    return [proposal for proposal in proposals if proposal.choice]


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.folder = workspace.path(workspace.config.inbox_folder)
        self._settled = workspace.state / "inbox-settled.json"
        self._read = Memo(_read)
        self.problems: list[Problem] = []

    @property
    def folders(self) -> list[Path]:
        return [self.folder / name for name in listing(self.folder)]

    def proposals(self) -> list[Proposal]:
        files = [
            folder / name
            for folder in self.folders
            for name in listing(folder)
            if name.lower().endswith(".json")
        ]
        read = [self._read(path) for path in files]
        settled = state_file.load(self._settled, dict[str, Time]) if files else {}
        self.problems = [found for found in read if isinstance(found, Problem)]
        return [p for found in read if isinstance(found, list) for p in found if p.id not in settled]

    def dismiss(self, proposals: Sequence[Proposal], now: float) -> None:
        """The dashboard's file is left as it is: other programs may read the folder too."""
        with state_file.edit(self._settled, dict[str, Time]) as settled:
            settled.update({proposal.id: now for proposal in proposals})

    def apply(self, proposals: Sequence[Proposal], items: Sequence[Item], now: float) -> list[str]:
        """Each stands or falls by itself. Returns why those that stay in the inbox were refused."""
        refused: dict[Proposal, str] = {}
        decisions: dict[Proposal, Decision] = {}
        for proposal, item in with_items(proposals, items):
            try:
                if item is None:
                    raise CockpitError("it is not one open item.")
                if proposal.verb == "answer":
                    save_answer(
                        self._workspace, item, CardAnswer(proposal.choice, "confirmed", proposal.note)
                    )
                else:
                    value = future_day(proposal.until, now) if proposal.verb == "defer" else ""
                    decisions[proposal] = Decision(item, proposal.verb, value)
            except CockpitError as error:
                refused[proposal] = str(error)
        try:
            # Together they are one step of undo.
            decide(self._workspace, list(decisions.values()), now)
        except CockpitError:
            for proposal, decision in decisions.items():
                try:
                    decide(self._workspace, [decision], now)
                except CockpitError as error:
                    refused[proposal] = str(error)
        self.dismiss([proposal for proposal in proposals if proposal not in refused], now)
        return [f"{p.path.name}: “{p.subject}” was not applied: {why}" for p, why in refused.items()]
