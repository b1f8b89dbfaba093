"""Bringing what was left in worktrees into the workspace's own notes. No worktree's file is changed."""

from functools import partial

from cockpit.base.files.atomic import create, read_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.text import Document, edit_document, read_document
from cockpit.core.actions.prompter import Prompter, Step
from cockpit.core.sessions import leftovers, lifecycle
from cockpit.core.sessions.bank_log import append_entry
from cockpit.core.sessions.header_edits import add_thread
from cockpit.core.sessions.leftovers import Leftover
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def _bring(survey: Survey, leftover: Leftover) -> None:
    copy, original, entries = leftover
    if copy.unreadable or copy.conflicted:
        read_document(copy.path).refuse_conflict()
        raise FileError(copy.path, copy.problems[0].message)
    survey.refresh()
    if original is None and all(one.id != copy.id for one in (*survey.sessions, *survey.files.archived())):
        target = lifecycle.folder_for_new(survey.workspace, survey.sessions) / copy.path.name
        if not create(target, read_bytes(copy.path) or b""):
            raise FileError(target, "it already exists")
        return
    session: Session = original or lifecycle.create_session(
        survey.workspace, copy.name, survey.now, parent=copy
    )

    def add(document: Document) -> None:
        for entry in entries:
            append_entry(document, [f"### {entry.heading}", *entry.body.split("\n")])
        for thread in copy.threads:
            add_thread(document, session, thread, "gathered", survey.now)

    edit_document(session.path, add)


async def gather(survey: Survey, prompter: Prompter, *, dismiss: bool = False) -> int:
    """Offer to bring over what was left in worktrees, and return how many things were dealt with."""
    modes = ("dismiss", "bring", "") if dismiss else ("bring", "dismiss", "")
    steps: list[Step[Leftover | str]] = [
        Step(
            one,
            one.copy.label,
            "; ".join(e.summary for e in one.entries) or "the whole session",
            modes,
            modes[0],
        )
        for one in await prompter.work(lambda: list(leftovers.leftovers(survey)))
    ]
    steps += [
        Step(one, "Cockpit's own state", one, modes, modes[0]) for one in leftovers.leftover_state(survey)
    ]
    if not steps:
        prompter.report("No worktree has anything that the workspace lacks.")
        return 0
    await prompter.choose("Left in worktrees", steps, modes[0])
    for step in (step for step in steps if step.mode):
        if isinstance(step.value, str):
            aside = await prompter.work(
                partial(leftovers.gather_state, survey, step.value, copy=step.mode == "bring")
            )
            prompter.report(f"The worktree's state is set aside in {aside}")
            continue
        if step.mode == "bring":
            await prompter.work(partial(_bring, survey, step.value))
            prompter.report(f"Brought over what {step.value.copy.path} had.")
        leftovers.settle(survey, step.value)
    return sum(bool(step.mode) for step in steps)
