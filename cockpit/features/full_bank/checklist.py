"""A full bank's checklist shows each write with its diff, and carries out those that are ticked."""

import difflib
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cockpit.agents.llm.caller import Caller
from cockpit.base.files import markdown, phrases, state_file
from cockpit.base.files.atomic import read_bytes
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import Document, edit_document, split_lines
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.bank import bank, work_to_bank
from cockpit.core.sessions.bank_log import add_entry, insert_block
from cockpit.core.sessions.caller import calling_thread, meant_session
from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.survey import Survey
from cockpit.features.full_bank.plan import EXISTING_NOTE, Matrix, Routing, Write, propose, second_opinion
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.remember.edits import NewNote
from cockpit.features.remember.kinds import (
    KINDS,
    edits_for,
    keep,
    new_note,
)
from cockpit.features.reviews.jury import Opinion


class FullBankPlan(msgspec.Struct):
    session: str
    entry: str
    """The entry is empty when what is routed is in the bank log already."""
    thread: str | None
    routing: Routing
    written: list[int] = []


@dataclass(frozen=True, slots=True)
class PlannedWrite:
    number: int
    destination: str
    path: Path
    why: str
    diff: str
    write: Callable[[Collection[int]], object] | None
    """This is given all the ticks.

    It is None for an index line, which the step before writes with its note.
    """

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        place = {"destination": self.destination, "path": workspace.relative(self.path)}
        return {"number": self.number, **place, "why": self.why, "diff": self.diff}


def _diff(path: Path, change: Callable[[Document], object]) -> str:
    """Return the diff of a change by trying it on a copy, which also finds what its encoding cannot hold."""
    document = Document.from_bytes(path, read_bytes(path) or b"")
    document.refuse_conflict()
    before = list(document.lines)
    change(document)
    document.to_bytes()
    return "\n".join(list(difflib.unified_diff(before, document.lines, n=1, lineterm=""))[2:])


def _add_section(title: str, text: str, on_top: bool, document: Document) -> None:
    """A changelog runs newest first, below any section of unreleased changes."""
    lines, body = document.lines, markdown.contained(split_lines(text), 2) if text else []
    older = (h.line for h in markdown.headings(lines) if h.level == 2 and "unreleased" not in h.title.lower())
    place = next(older, len(lines)) if on_top else len(lines)
    insert_block(document, place, [f"## {title}", "", *body] if body else [f"## {title}"])


class BankChecklist:
    def __init__(self, survey: Survey, plan: FullBankPlan, matrix: Matrix) -> None:
        self._survey, self._plan, self._matrix = survey, plan, matrix
        self._memory = MemoryFiles(survey.workspace)
        self.steps: list[PlannedWrite] = []
        self.dropped: list[str] = []
        if plan.entry:
            self._offer_entry()
        for index, write in enumerate(plan.routing.writes):
            try:
                if objection := matrix.objection(plan.routing.classes, write):
                    raise CockpitError(objection)
                self._offer(write)
            except CockpitError as error:
                self.dropped.append(phrases.shorten(f"{write.destination} “{write.title}”: {error}", 300))
                plan.routing.writes[index] = Write("", "")
        plan.routing.writes = [write for write in plan.routing.writes if write.destination]

    def _add(
        self,
        destination: str,
        path: Path,
        why: str,
        diff: str,
        write: Callable[[Collection[int]], object] | None,
    ) -> None:
        self.steps.append(
            PlannedWrite(len(self.steps) + 1, destination, path, phrases.shorten(why, 200), diff, write)
        )

    def _offer_entry(self) -> None:
        survey, plan = self._survey, self._plan
        session = survey.session(plan.session)
        draft = Draft.from_text(plan.entry, "", work_to_bank(survey, session, plan.thread).files)
        diff = _diff(
            session.path, lambda document: add_entry(document, session, draft, plan.thread, survey.now)
        )
        self._add(
            "session", session.path, "", diff, lambda _: bank(survey, session, plan.entry, "", plan.thread)
        )

    def _offer(self, write: Write) -> None:
        workspace, now = self._survey.workspace, self._survey.now
        title, text = phrases.clean(phrases.shorten(write.title, 120)), phrases.clean(write.text).strip()
        if self._matrix.is_note_kind(write):
            note = replace(new_note(write.destination, title, text, now), session=self._plan.session)
            if note.kind == "rule":
                note = replace(note, paths=tuple(write.paths or ()))
            elif note.kind == "learning":
                note = replace(note, source="inferred")
            self._offer_note(write, note)
            return
        path = workspace.root / str(self._matrix.file_of(write))
        if write.destination == EXISTING_NOTE and path in self._memory.entries:
            self._offer_note(write, replace(new_note("project", title, text, now), into=str(path)))
            return
        is_log = write.destination == "changelog"
        change = partial(_add_section, f"{local_day(now)} {title}" if is_log else title, text, is_log)
        diff = _diff(path, change)
        self._add(
            write.destination, path, write.why, diff, lambda _: edit_document(path, change, create=True)
        )

    def _offer_note(self, write: Write, note: NewNote) -> None:
        """A new note's line in the index is a step of its own, which follows the note's."""
        edits, index_step = edits_for(self._memory, note), len(self.steps) + 2
        if edits:
            path = edits[0].path
            diff = "\n".join(_diff(edit.path, edit.change) for edit in edits if not edit.is_pointer)
        else:
            path = KINDS[note.kind].home(self._memory)
            diff = "\n".join(f"+{line}" for line in note.text.split("\n"))

        def keep_it(ticks: Collection[int]) -> None:
            keep(self._survey.workspace, replace(note, is_listed=index_step in ticks))

        self._add(write.destination, path, write.why, diff, keep_it)
        for edit in edits:
            if edit.is_pointer:
                why = f"Lists the note of {index_step - 1}."
                self._add("index", edit.path, why, _diff(edit.path, edit.change), None)

    def text(self) -> str:
        shown = self._survey.workspace.relative
        return "\n\n".join(
            f"[ ] {s.number}. {s.destination}: {shown(s.path)}  {s.why}".rstrip()
            + "".join(f"\n    {line}" for line in s.diff.split("\n"))
            for s in self.steps
        )

    def write(self, ticks: Collection[int]) -> tuple[list[PlannedWrite], list[str]]:
        """Return the steps that were written, and why each other ticked one was not."""
        by_number = {step.number: step for step in self.steps}
        for number in ticks:
            if number not in by_number:
                raise CockpitError(f"The checklist has no number {number}. Nothing was written.")
            if number in self._plan.written:
                raise CockpitError(f"Number {number} has been written before. Nothing was written.")
            if by_number[number].write is None and number - 1 not in ticks:
                raise CockpitError(
                    f"Number {number} lists {number - 1}, so it needs that. Nothing was written."
                )
        failures = []
        done: list[PlannedWrite] = []
        for step in (by_number[number] for number in sorted(set(ticks))):
            try:
                if step.write:
                    step.write(ticks)
                elif by_number[step.number - 1] not in done:
                    raise CockpitError("its fact was not written")
                done.append(step)
            except CockpitError as error:
                failures.append(f"{step.number} was not written: {error}")
        self._plan.written = [*self._plan.written, *(step.number for step in done)]
        return done, failures


class ReviewedPlan(NamedTuple):
    plan: FullBankPlan
    checklist: BankChecklist
    planner: str
    opinion: Opinion


def plan_full_bank(survey: Survey, number: str | None, entry: str) -> ReviewedPlan:
    """Have one model route the entry, or else the session's last one, and another review that plan."""
    workspace, matrix = survey.workspace, Matrix.read(survey.workspace)
    session = meant_session(survey, number, calling_thread())
    routed = entry or (session.last_bank.body if session.last_bank else "")
    if not routed.strip():
        raise CockpitError(f"Session {session.label} has no bank entry yet. Pass --note or --entry.")
    Draft.from_text(routed)  # what cannot be banked is refused before it is paid for
    routing, planner, slips = propose(Caller(workspace, "bank-full"), matrix, routed)
    routing.classes = [name for name in routing.classes if name in matrix.classes]
    plan = FullBankPlan(session.id, entry, calling_thread(), routing)
    checklist = BankChecklist(survey, plan, matrix)
    checklist.dropped += slips
    opinion = second_opinion(Caller(workspace, "bank-full:review"), planner, routed, checklist.text())
    return ReviewedPlan(plan, checklist, planner.name, opinion)


def fresh_checklist(workspace: Workspace, plan: FullBankPlan) -> BankChecklist:
    """Work a plan's checklist out again from today's files, and refuse it if a write no longer fits."""
    checklist = BankChecklist(Survey(workspace), plan, Matrix.read(workspace))
    if checklist.dropped:
        raise CockpitError(f"The checklist no longer holds, so nothing was written. {checklist.dropped[0]}")
    return checklist


def _plan_path(workspace: Workspace, plan_id: str) -> Path:
    return workspace.state / "bank-plans" / f"{plan_id}.json"


def save_plan(workspace: Workspace, plan: FullBankPlan, plan_id: str = "") -> str:
    plan_id = plan_id or os.urandom(3).hex()
    with state_file.edit(_plan_path(workspace, plan_id), dict[str, Any]) as saved:
        saved.update(msgspec.to_builtins(plan))
    return plan_id


def load_plan(workspace: Workspace, plan_id: str) -> FullBankPlan:
    is_id = re.fullmatch("[0-9a-f]+", plan_id)
    saved = state_file.load(_plan_path(workspace, plan_id), dict[str, Any]) if is_id else {}
    try:
        return msgspec.convert(saved, FullBankPlan)
    except msgspec.ValidationError:
        raise CockpitError(f"There is no saved checklist {plan_id}.") from None
