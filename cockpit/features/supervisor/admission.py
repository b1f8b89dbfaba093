"""This module decides whether a session may start one more subagent. A quick hook asks it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from cockpit.agents.claude.hook_words import todo_subjects
from cockpit.base.files import phrases
from cockpit.base.files.recent_records import recent
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.features.supervisor.budget import admit

_DAY = 86_400


class SubagentStart(NamedTuple):
    session: str
    thread: str
    transcript: str
    call: str


class Admission(NamedTuple):
    is_allowed: bool
    for_thread: str = ""
    for_user: str = ""


def _overdue_titles(workspace: Workspace, session: str) -> str:
    from cockpit.core.sessions.survey import Survey
    from cockpit.core.triage.late import late_items

    late = late_items(Survey(workspace))
    return "\n".join(item.title for item in late if item.is_overdue and item.session == session)


def _logged_starts(workspace: Workspace, start: SubagentStart, now: float) -> list[float]:
    """A user's own logger may name no tool, and then only the transcript tells a to-do item from a start."""
    lines = recent(fanout_log(workspace), now - _DAY, now)
    calls = [call for call in lines if call.owner in (start.session, start.thread) and call.is_dispatch]
    todos = set() if all(call.tool for call in calls) else todo_subjects(start.transcript)
    return [call.ts for call in calls if call.tool or call.subject not in todos]


def judge_start(
    workspace: Workspace, start: SubagentStart, review: Callable[[], tuple[str | None, str]]
) -> Admission:
    """`review` is called only past the budget. It gives a verdict on the subagent's prompt, and its words."""
    session, now = start.session, time.time()
    if workspace.config.blocked_mode == "hard" and (titles := _overdue_titles(workspace, session)):
        return Admission(
            False,
            f"Cockpit: session {session} starts no subagents until the user has decided what is overdue. "
            f"Do not retry. Ask them about:\n{phrases.quotation(titles, 1000)}",
        )
    verdict, limit = admit(workspace, session, start.call, _logged_starts(workspace, start, now), now)
    if verdict == "allow":
        return Admission(True)
    spent = f"Cockpit: session {session} has used its {limit} subagent starts for today."
    if verdict == "deny":
        advice = "Do not retry. Ask the user to bank this session; they can allow more from Cockpit."
        return Admission(False, f"{spent} {advice}")
    vote, opinion = review()
    if vote == "reject":
        return Admission(False, f"{spent} {opinion}\nRewrite the prompt, or do the work without a subagent.")
    if verdict == "warn":
        return Admission(True, f"{spent} Start more only if the work needs it. {opinion}".strip(), spent)
    return Admission(True, f"Cockpit: {opinion}" if opinion else "")
