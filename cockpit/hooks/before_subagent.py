"""Before a subagent starts: the fan-out budget, and two checks that are slower and so are opt-in."""

from __future__ import annotations

import time
from typing import Any

from cockpit.agents.claude.hook_words import denial, todo_subjects
from cockpit.base.files import phrases
from cockpit.base.files.recent_records import recent
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.features.supervisor.budget import admit
from cockpit.hooks.event import HookEvent
from cockpit.hooks.failure_log import log_failure

_DAY = 86_400
_LONGEST_REVIEW = 50
"""Claude Code ends this hook after a minute."""


def before_subagent(event: HookEvent, session: str) -> dict[str, Any] | None:
    workspace = open_workspace(event.root)
    if workspace.config.blocked_mode == "hard" and (titles := _overdue(workspace, session)):
        return denial(
            f"Cockpit: session {session} starts no subagents until the user has decided what is overdue. "
            f"Do not retry. Ask them about:\n{phrases.quotation(titles, 1000)}"
        )
    verdict, limit = _admit(event, workspace, session)
    spent = f"Cockpit: session {session} has used its {limit} subagent starts for today."
    if verdict == "deny":
        advice = "Do not retry. Ask the user to bank this session; they can allow more from Cockpit."
        return denial(f"{spent} {advice}")
    vote, opinion = _review(event, workspace) if verdict != "allow" else (None, "")
    if vote == "reject":
        return denial(f"{spent} {opinion}\nRewrite the prompt, or do the work without a subagent.")
    if verdict == "warn":
        told = f"{spent} Start more only if the work needs it. {opinion}"
        return {"systemMessage": spent, **event.inject(told.strip())}
    return event.inject(f"Cockpit: {opinion}") if opinion else None


def _overdue(workspace: Workspace, session: str) -> str:
    from cockpit.core.sessions.survey import Survey
    from cockpit.core.triage.late import late_items

    late = late_items(Survey(workspace))
    return "\n".join(item.title for item in late if item.is_overdue and item.session == session)


def _review(event: HookEvent, workspace: Workspace) -> tuple[str | None, str]:
    """The verdict on the subagent's prompt, and the words for the thread. Nothing, if nobody gave one."""
    config = workspace.config
    if not config.fanout_review:
        return None, ""
    deadline = time.monotonic() + min(config.fanout_review_seconds, _LONGEST_REVIEW)
    try:
        from cockpit.agents.llm.caller import Caller
        from cockpit.base.files.secrets import mask
        from cockpit.features.staff.jury import review

        caller = Caller(workspace, "review:subagent", deadline=deadline)
        prompt = mask(str(event.inner("tool_input").get("prompt")))
        done = review(caller, "prompt", prompt, config.fanout_review)
    except Exception as error:
        log_failure(event.name, error)
        return None, ""
    return done.verdict, done.for_thread("this subagent's prompt") if done.verdict else ""


def _admit(event: HookEvent, workspace: Workspace, session: str) -> tuple[str, int]:
    now = time.time()
    lines = recent(fanout_log(workspace), now - _DAY, now)
    calls = [call for call in lines if call.owner in (session, event.thread) and call.is_dispatch]
    todos = (
        todo_subjects(str(event.fields.get("transcript_path")))
        if any(not call.tool for call in calls)
        else set()
    )
    logged = [call.ts for call in calls if call.tool or call.subject not in todos]
    return admit(workspace, session, str(event.fields.get("tool_use_id") or ""), logged, now)
