"""The requests that wait for the user: those that a hook or an agent holds, or else a transcript shows."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from cockpit.agents.records import Process
from cockpit.agents.registry import AGENTS
from cockpit.agents.requests import Asked
from cockpit.base.files.dates import iso
from cockpit.base.files.paths import listing, stamp
from cockpit.base.files.phrases import visible
from cockpit.core.sessions.survey import Survey

_SETTLING = 2


class WaitingRequest(Struct, frozen=True):
    id: str
    session: str | None
    thread: str
    asked: Asked
    folder: str
    since: float
    answerable: bool
    by_subagent: bool = False

    @property
    def headline(self) -> str:
        return f"{self.asked.verb}: {self.asked.line}"

    def as_json(self) -> dict[str, Any]:
        asked = self.asked
        return {
            "id": self.id,
            "session": self.session,
            "thread": self.thread,
            "kind": asked.kind,
            "tool": asked.tool,
            "text": asked.text,
            "choices": [choice for question in asked.questions for choice in question.choices],
            "questions": [
                {"text": q.text, "choices": list(q.choices), "several": q.several} for q in asked.questions
            ],
            "rules": list(asked.rules),
            "cwd": self.folder,
            "since": iso(self.since),
            "answerable": self.answerable,
        }


def session_of(survey: Survey, thread: str) -> str | None:
    """A wrap-up's fork asks on behalf of its session, and a teammate on behalf of its lead's."""
    thread = survey.threads.transcripts.leads.get(thread, thread)
    return next((s.id for s in survey.filing.owners(thread)), None) or survey.filing.binding(thread).session


def _held(survey: Survey, covered: set[str]) -> Iterator[WaitingRequest]:
    from cockpit.agents.claude.permissions import describe
    from cockpit.core.requests.held import held_files, receipts, sweep_requests

    state = survey.workspace.state
    sweep_requests(state, survey.now)
    covered.update(one["thread"] for one in receipts(state) if survey.now - one["taken"] < _SETTLING)
    for file in held_files(state):
        if (held := file.read()) is None:
            continue
        thread = held["thread"]
        if "decision" not in held and file.hook.is_held():
            covered.add(thread)
            asked = describe(held["tool"], held["given"], held["suggestions"])
            session, folder, can = (
                session_of(survey, thread),
                visible(held["cwd"]),
                survey.workspace.config.answering,
            )
            yield WaitingRequest(
                file.id, session, thread, asked, folder, held["since"], can, bool(held["subagent"])
            )


def _from_agent(survey: Survey, process: Process) -> Iterator[WaitingRequest]:
    thread, session = process.thread, session_of(survey, process.thread)
    for one in AGENTS[process.agent].requests(process):
        can = one.answerable and survey.workspace.config.answering
        yield WaitingRequest(one.id, session, thread, one.asked, one.folder, one.since, can, one.by_subagent)


def _from_transcript(survey: Survey, process: Process) -> Iterator[WaitingRequest]:
    from cockpit.agents.claude.calls import waiting_call
    from cockpit.agents.claude.locate import subagent_files
    from cockpit.agents.claude.permissions import describe

    thread, path = process.thread, survey.threads.path(process.thread)
    if path is None:
        return
    theirs = sorted(subagent_files(path), key=lambda file: stamp(file) or (0,), reverse=True)
    fresh = [file for file in theirs[:5] if (stamp(file) or (0,))[0] / 1e9 > (process.since or 0) - 60]
    for file in (str(path), *fresh):
        if (call := waiting_call(file)) and isinstance(call.given, dict):
            asked, since = describe(call.tool, call.given), process.since or call.ts
            key, session = visible(call.id[-8:]), session_of(survey, thread)
            yield WaitingRequest(
                key, session, thread, asked, visible(process.cwd), since, False, file in fresh
            )
            return


def waiting_requests(survey: Survey) -> list[WaitingRequest]:
    """The requests that wait, oldest first. While none does, as is usual, this imports and reads nothing."""
    covered: set[str] = set()
    found = list(_held(survey, covered)) if listing(survey.workspace.state / "requests") else []
    for thread, process in survey.threads.live.items():
        is_asking = process.needs_user and thread not in covered and not process.in_own_menu
        if is_asking and (session_of(survey, thread) or survey.threads.is_ours(thread)):
            found += _from_agent(survey, process) if process.askers else _from_transcript(survey, process)
    return sorted(found, key=lambda request: request.since)
